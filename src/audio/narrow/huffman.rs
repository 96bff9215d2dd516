//! Huffman codes, decoded by at most two lookups.

/// The bits that the first lookup takes.
const FIRST: u32 = 11;

/// A value and the length of its code. If that is over [`FIRST`] in the first table, it leads to a second one at `value`.
#[derive(Clone, Copy, Default)]
struct Entry {
    value: u16,
    length: u16,
}

pub struct Codebook(Vec<Entry>);

impl Codebook {
    /// `text` has a paragraph for each: a line with its name, and then its codes in the standard's order, in hexadecimal
    /// behind a leading bit. `value` is told the paragraph's number, how many codes it has, and a code's place among them.
    pub fn all(text: &str, value: impl Fn(usize, usize, usize) -> u16) -> Vec<Self> {
        let book = |(number, paragraph): (usize, &str)| {
            let words = paragraph.lines().skip(1).flat_map(str::split_whitespace);
            let codes = Vec::from_iter(words.map(|word| u32::from_str_radix(word, 16).expect("it is hexadecimal")));
            Self::new(&codes, |place| value(number, codes.len(), place))
        };
        text.split("\n\n").enumerate().map(book).collect()
    }

    fn new(codes: &[u32], value: impl Fn(usize) -> u16) -> Self {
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
                    entries[start] = Entry { value: entries.len() as u16, length: length as u16 };
                    entries.resize(entries.len() + (1 << (length - FIRST)), Entry::default());
                }
                let spare = u32::from(entries[start].length) - length;
                (usize::from(entries[start].value) + ((code % (1 << (length - FIRST))) << spare), spare)
            };
            entries[first..][..1 << spare].fill(Entry { value: value(place), length: length as u16 });
        }
        Self(entries)
    }

    /// The value of the code at the top of `word`, and its length. The codes are complete, so any bits have one.
    #[inline(always)]
    pub fn read(&self, word: u64) -> (usize, usize) {
        let mut entry = self.0[(word >> (64 - FIRST)) as usize];
        if u32::from(entry.length) > FIRST {
            entry =
                self.0[usize::from(entry.value) + (word << FIRST >> (64 + FIRST - u32::from(entry.length))) as usize];
        }
        (entry.value.into(), entry.length.into())
    }
}
