//! Huffman codes, decoded by at most two lookups.

/// The bits that the first lookup takes.
const FIRST: u32 = 11;

/// A `length` over [`FIRST`] in the first table leads to a second one at `value`.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub value: u16,
    /// Of the code, and with the signs that follow it. The next code waits for that, so it is not counted each time.
    pub length: u8,
    pub signed_length: u8,
}

pub struct Codebook(Vec<Entry>);

impl Codebook {
    /// `text` has a paragraph for each: a line with its name, and then its codes in the standard's order, in hexadecimal
    /// behind a leading bit. `value` is told the paragraph's number, how many codes it has, and a code's place among them.
    /// It gives the signs that follow, too.
    pub fn all(text: &str, value: impl Fn(usize, usize, usize) -> (u16, u8)) -> Vec<Self> {
        let book = |(number, paragraph): (usize, &str)| {
            let words = paragraph.lines().skip(1).flat_map(str::split_whitespace);
            let codes = Vec::from_iter(words.map(|word| u32::from_str_radix(word, 16).expect("it is hexadecimal")));
            Self::new(&codes, |place| value(number, codes.len(), place))
        };
        text.split("\n\n").enumerate().map(book).collect()
    }

    fn new(codes: &[u32], value: impl Fn(usize) -> (u16, u8)) -> Self {
        let mut entries = vec![Entry::default(); 1 << FIRST];
        let mut order = Vec::from_iter(0..codes.len());
        // The longest code with each start comes first, and gives the size of their table.
        order.sort_unstable_by_key(|&place| std::cmp::Reverse(codes[place]));
        for place in order {
            let length = codes[place].ilog2();
            let code = (codes[place] - (1 << length)) as usize;
            let (first, spare) = if length <= FIRST {
                (code << (FIRST - length), FIRST - length)
            } else {
                let start = code >> (length - FIRST);
                if entries[start].length == 0 {
                    entries[start] = Entry { value: entries.len() as u16, length: length as u8, signed_length: 0 };
                    entries.resize(entries.len() + (1 << (length - FIRST)), Entry::default());
                }
                let spare = u32::from(entries[start].length) - length;
                (usize::from(entries[start].value) + ((code % (1 << (length - FIRST))) << spare), spare)
            };
            let ((value, signs), length) = (value(place), length as u8);
            entries[first..][..1 << spare].fill(Entry { value, length, signed_length: length + signs });
        }
        Self(entries)
    }

    /// That of the code at the top of `word`. The codes are complete, so any bits have one.
    #[inline(always)]
    pub fn read(&self, word: u64) -> Entry {
        let mut entry = self.0[(word >> (64 - FIRST)) as usize];
        if u32::from(entry.length) > FIRST {
            entry =
                self.0[usize::from(entry.value) + (word << FIRST >> (64 + FIRST - u32::from(entry.length))) as usize];
        }
        entry
    }
}
