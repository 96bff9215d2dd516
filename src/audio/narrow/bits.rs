//! Bits, from the highest of each byte down.

/// Zeros follow the last byte, so a reader checks its place once, at the end.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    bytes: &'a [u8],
    pub place: usize,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, place: 0 }
    }

    /// The next 57 or more, from the top of the word.
    #[inline(always)]
    pub fn peek(&self) -> u64 {
        let rest = self.bytes.get(self.place / 8..).unwrap_or_default();
        u64::from_be_bytes(rest.first_chunk().copied().unwrap_or_else(|| padded(rest))) << (self.place % 8)
    }

    /// Passes up to 33, and gives the next 24 or more. The load need not wait for the `count`.
    #[inline(always)]
    pub fn pass(&mut self, count: usize) -> u64 {
        let word = self.peek();
        self.place += count;
        word << count
    }

    /// Up to 32.
    #[inline(always)]
    pub fn take(&mut self, count: usize) -> usize {
        let value = self.peek() >> 32 >> (32 - count);
        self.place += count;
        value as usize
    }

    #[inline(always)]
    pub fn flag(&mut self) -> bool {
        self.take(1) == 1
    }

    pub fn is_past_the_end(&self) -> bool {
        self.place > 8 * self.bytes.len()
    }
}

#[cold]
fn padded(rest: &[u8]) -> [u8; 8] {
    std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0))
}
