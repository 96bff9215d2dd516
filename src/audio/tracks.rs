//! A recording in any of its forms.

use super::codec::Wanted;
use super::packets::{Packets, Samples};
use super::time::samples;
use super::{Channel, MOST_CHANNELS, RATE, Reader, Source, alignment};
use crate::annotation::Span;
use crate::error::check_range;
use crate::progress::Progress;
use crate::{Result, Warning};
use ndarray::{ArrayView2, Axis, aview1};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A recording: a file, its bytes, its samples, or a track for each microphone. Nothing that takes one asks which.
///
/// It holds no decoded sound, and is read from the start each time that it is used.
///
/// ```
/// use std::time::Duration;
/// use whospoke::audio::Channel;
/// use whospoke::{Audio, Diarizer, Options};
///
/// let audio = Audio::open("fixtures/conversation.wav")?;
/// let found = Diarizer::default().diarize_audio(&audio, &Options::default())?;
/// let first = found.timeline.turns()[0].span();
/// audio.read(&[first.clone()], Channel::Mix, |_signal, _span, samples| {
///     assert_eq!(Duration::from_secs(samples.len() as u64) / 16_000, first.end - first.start);
/// })?;
/// # Ok::<(), whospoke::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Audio<'a> {
    tracks: Vec<Track<'a>>,
}

/// One file or array.
#[derive(Clone)]
pub(crate) struct Track<'a> {
    /// Of whoever has this microphone, if it is one of several.
    pub speaker: Option<String>,
    content: Content<'a>,
    /// After the start of the first track.
    delay: Duration,
}

enum Content<'a> {
    Encoded(Source),
    Samples(Samples<'a>),
}

impl<'a> Audio<'a> {
    /// Opens a file or a named pipe.
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File), if it cannot be read or is empty.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Source::open(path).map(Self::from)
    }

    /// Takes the content of a file.
    ///
    /// # Errors
    /// If it is empty.
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self> {
        Source::from_bytes(bytes).map(Self::from)
    }

    /// Takes mono samples with full scale at ±1, and their rate in hertz.
    ///
    /// # Errors
    /// If the rate is past a limit.
    pub fn from_samples(samples: &'a [f32], rate: u32) -> Result<Self> {
        Self::from_array(aview1(samples).insert_axis(Axis(0)), 1.0, rate)
    }

    /// Takes an array in any layout, with a row for each channel. It makes no copy.
    ///
    /// # Errors
    /// If the rate is past a limit, or it has no channels or over 64.
    pub fn from_array<T>(rows: ArrayView2<'a, T>, full_scale: f64, rate: u32) -> Result<Self>
    where
        T: Copy + Into<f64> + Sync,
    {
        Samples::new(rows, full_scale, rate).map(|samples| Self::of(Content::Samples(samples)))
    }

    /// Takes recordings of one occasion, each with the name of whoever has its microphone.
    ///
    /// It reads their first minutes. One that starts up to 6 s after another which it overhears is moved to fit.
    ///
    /// # Errors
    /// Unless there are 2 to 64.
    pub fn from_tracks(tracks: impl IntoIterator<Item = (String, Self)>) -> Result<Self> {
        let named = |(speaker, audio): (String, Self)| {
            audio.tracks.into_iter().map(move |track| Track { speaker: Some(speaker.clone()), ..track })
        };
        let mut tracks: Vec<Track> = tracks.into_iter().flat_map(named).collect();
        check_range("the number of tracks", tracks.len(), 2..=MOST_CHANNELS)?;
        let onsets = |track: &Track| match &track.content {
            Content::Encoded(source) if source.is_pipe() => Vec::new(),
            _ => track.open(Channel::Mix, Wanted::default()).map(alignment::onsets).unwrap_or_default(),
        };
        let delays = alignment::delays(&tracks.par_iter().map(onsets).collect::<Vec<_>>());
        tracks.iter_mut().zip(delays).for_each(|(track, delay)| track.delay += delay);
        Ok(Self { tracks })
    }

    fn of(content: Content<'a>) -> Self {
        Self { tracks: vec![Track { speaker: None, content, delay: Duration::ZERO }] }
    }

    /// Copies a pipe, so that it can be read more than once. The copy has no name, so nothing can leave it behind.
    ///
    /// # Errors
    /// If the pipe cannot be read, or the copy written.
    pub fn rereadable(mut self) -> Result<Self> {
        for track in &mut self.tracks {
            if let Content::Encoded(source) = &mut track.content {
                source.spool().map_err(|error| error.in_file(&source.path))?;
            }
        }
        Ok(self)
    }

    /// Hands `take` the samples of each span at [`RATE`], after the number of their signal and the span's index.
    ///
    /// The signals are the tracks, or the channels that are split, from 0. A span is cut at the end of its signal, and
    /// one that lies past it never comes.
    ///
    /// # Errors
    /// As for [`Reader::resample`].
    pub fn read(&self, spans: &[Span], channel: Channel, mut take: impl FnMut(usize, usize, &[f32])) -> Result<()> {
        let sample = |time: Duration| samples(time.as_nanos() as i128, RATE);
        let ranges: Vec<_> = spans.iter().map(|span| sample(span.start)..sample(span.end.max(span.start))).collect();
        let mut order: Vec<usize> = (0..spans.len()).collect();
        order.sort_by_key(|&index| ranges[index].start);
        let mut first = 0;
        for track in &self.tracks {
            let mut reader = track.reader_for_analysis(channel)?;
            let (mut waiting, mut position, count) = (order.iter().copied().peekable(), 0, reader.signals());
            let mut open: BTreeMap<usize, Vec<Vec<f32>>> = BTreeMap::new();
            let mut give = |(index, signals): (usize, Vec<Vec<f32>>)| {
                (first..).zip(signals).for_each(|(signal, samples)| take(signal, index, &samples));
            };
            reader.blocks(|blocks| {
                let end = position + blocks[0].len();
                while let Some(index) = waiting.next_if(|&index| ranges[index].start < end) {
                    open.insert(index, vec![Vec::new(); count]);
                }
                for (&index, signals) in &mut open {
                    let part = ranges[index].start.max(position) - position..ranges[index].end.min(end) - position;
                    signals.iter_mut().zip(&*blocks).for_each(|(own, block)| own.extend(&block[part.clone()]));
                }
                open.extract_if(.., |&index, _| ranges[index].end <= end).for_each(&mut give);
                blocks.iter_mut().for_each(Vec::clear);
                position = end;
            })?;
            open.into_iter().for_each(give);
            first += count;
        }
        Ok(())
    }

    pub(crate) fn tracks(&self) -> &[Track<'a>] {
        &self.tracks
    }

    pub(crate) fn track(&self, index: usize) -> Self {
        Self { tracks: vec![self.tracks[index].clone()] }
    }

    /// The same recording with this audio stream, if one is given, which tells `progress` how far it has been read.
    pub(crate) fn reading(&self, audio_stream: Option<usize>, progress: &Progress) -> Self {
        let (mut audio, progress) = (self.clone(), progress.part(1.0 / self.tracks.len() as f64));
        for track in &mut audio.tracks {
            match &mut track.content {
                Content::Encoded(source) => {
                    (source.audio_stream, source.progress) = (audio_stream.or(source.audio_stream), progress.clone());
                }
                Content::Samples(samples) => samples.progress = progress.clone(),
            }
        }
        audio
    }
}

impl From<Source> for Audio<'_> {
    fn from(source: Source) -> Self {
        Self::of(Content::Encoded(source))
    }
}

impl<'a> Track<'a> {
    /// Empty unless it has one.
    pub fn path(&self) -> &Path {
        if let Content::Encoded(source) = &self.content { &source.path } else { Path::new("") }
    }

    /// What messages call it, if it is one of several.
    pub fn title(&self) -> Option<String> {
        let speaker = self.speaker.clone()?;
        Some(if self.path() == "" { speaker } else { self.path().display().to_string() })
    }

    /// A warning of this track as one of the recording.
    pub fn own(&self, warning: Warning) -> Warning {
        self.title().into_iter().fold(warning, |warning, track| Warning::Track { track, warning: warning.into() })
    }

    /// So many bytes from each of so many evenly spaced places, and then its length. A pipe has none.
    #[cfg(feature = "tasks")]
    pub fn excerpts(&self, places: u64, size: u64) -> Option<Vec<u8>> {
        let (length, parts): (u64, Option<Vec<Vec<u8>>>) = match &self.content {
            Content::Encoded(source) => {
                let mut bytes = source.bytes().ok()?;
                let length = bytes.length()?;
                (length, (0..places).map(|place| bytes.look_at(length / places * place, size).ok()).collect())
            }
            Content::Samples(samples) => {
                let length = samples.length as u64;
                (length, (0..places).map(|place| Some(samples.bytes_at(length / places * place, size))).collect())
            }
        };
        Some([parts?.concat(), length.to_le_bytes().into()].concat())
    }

    #[cfg(feature = "tasks")]
    pub fn reader(&self, channel: Channel) -> Result<Reader<dyn Packets + 'a>> {
        self.open(channel, Wanted::default())
    }

    /// One that will only [hand over blocks](Reader::blocks), and so may read far ahead and decode at another rate.
    pub fn reader_for_analysis(&self, channel: Channel) -> Result<Reader<dyn Packets + 'a>> {
        self.open(channel, Wanted { analysis: true, mix: channel == Channel::Mix })
    }

    fn open(&self, channel: Channel, wanted: Wanted) -> Result<Reader<dyn Packets + 'a>> {
        let reader = match &self.content {
            Content::Encoded(source) => Reader::decoding(source.again(), channel, wanted)?,
            Content::Samples(own) => Reader::of(Box::new(own.clone()), channel, PathBuf::new(), own.progress.clone()),
        };
        Ok(if self.delay.is_zero() { reader } else { reader.delayed(self.delay) })
    }
}

impl Clone for Content<'_> {
    fn clone(&self) -> Self {
        match self {
            Self::Encoded(source) => Self::Encoded(source.again()),
            Self::Samples(samples) => Self::Samples(samples.clone()),
        }
    }
}

impl std::fmt::Debug for Track<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Track").field("speaker", &self.speaker).field("path", &self.path()).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::sample_signal;
    use std::io::Cursor;
    use std::time::Duration;

    #[test]
    fn every_form_gives_the_samples_of_any_spans_as_often_as_asked() {
        let (samples, bytes) = (sample_signal(), std::fs::read("fixtures/conversation.wav").unwrap());
        let pipe = Audio::from(Source::from_reader(Cursor::new(bytes.clone())).unwrap()).rereadable();
        let forms = [Audio::open("fixtures/conversation.wav"), Audio::from_bytes(bytes), pipe];
        let forms = forms.into_iter().chain([Audio::from_samples(&samples, RATE)]);
        let audio = Audio::from_tracks(forms.map(|form| (String::new(), form.unwrap()))).unwrap();
        let milliseconds = [(9_500, 31_000), (0, 10), (30_000, 30_500), (49_000, 99_000), (70_000, 71_000)];
        let spans = milliseconds.map(|(start, end)| Duration::from_millis(start)..Duration::from_millis(end));
        for _ in 0..2 {
            let mut seen = Vec::new();
            let take = |signal: usize, span: usize, found: &[f32]| {
                let (start, end) = milliseconds[span];
                assert!(
                    found == &samples[16 * start as usize..samples.len().min(16 * end as usize)],
                    "{signal} {span}"
                );
                seen.push(4 * signal + span);
            };
            audio.read(&spans, Channel::Mix, take).unwrap();
            seen.sort_unstable();
            assert_eq!(seen, Vec::from_iter(0..16));
        }
    }
}
