//! Which container some bytes begin.

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Wave,
    Aiff,
    Caf,
    Flac,
    Ogg,
    Mp4,
    Matroska,
    Mpeg,
}

impl Kind {
    /// Takes the first 12 bytes or more.
    pub fn of(head: &[u8]) -> Option<Self> {
        let [first, second, third] = *head.as_chunks::<4>().0.first_chunk()?;
        Some(match (&first, &second, &third) {
            (b"RIFF" | b"RIFX" | b"RF64" | b"BW64", _, b"WAVE") => Self::Wave,
            (b"FORM", _, b"AIFF" | b"AIFC") => Self::Aiff,
            (b"caff", ..) => Self::Caf,
            (b"fLaC", ..) => Self::Flac,
            (b"OggS", ..) => Self::Ogg,
            (b"\x1a\x45\xdf\xa3", ..) => Self::Matroska,
            (_, b"ftyp" | b"moov" | b"mdat" | b"wide" | b"free" | b"skip", _) => Self::Mp4,
            _ => return None,
        })
    }
}
