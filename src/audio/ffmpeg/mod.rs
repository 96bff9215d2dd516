//! Every other format, through ffmpeg as a child process.
//!
//! It writes samples with their timestamps into a pipe, as Matroska, so our own reader and clock do the rest.

mod listing;
mod process;

use super::Source;
use super::containers::{Choice, Demuxer, Ending, Opened, Packet, check_stated, matroska};
use super::pipe::KEPT;
use super::source::OnDisk;
use super::time::{Nanos, SECOND, nanos};
use crate::{Error, Result, Warning};
use listing::Listing;
use process::Process;
use std::ffi::OsString;
use std::io::{ErrorKind, Seek};
use std::process::{Command, Stdio};

/// The starts of texts that only point to media. ffmpeg would follow them, and some versions to any address.
const PLAYLISTS: [&[u8]; 4] = [b"#EXTM3U", b"ffconcat", b"v=0", b"<"];

/// Reads `file`, and no other kind of thing than a file. One without a name is its standard input.
fn command(file: OnDisk, level: &str) -> Result<Command> {
    let (input, stdin) = match file {
        OnDisk::Named(path) => (OsString::from_iter(["file:".as_ref(), path.as_os_str()]), Stdio::null()),
        OnDisk::Unnamed(mut file) => {
            file.rewind()?;
            // Both can seek. The second needs ffmpeg 6.
            (if cfg!(unix) { "file:/dev/stdin" } else { "fd:" }.into(), file.into())
        }
    };
    let (mut command, protocols) = (Command::new("ffmpeg"), if input == "fd:" { "fd" } else { "file" });
    command.args(["-nostdin", "-hide_banner", "-loglevel", level, "-protocol_whitelist", protocols, "-i"]).arg(input);
    command.env("AV_LOG_FORCE_NOCOLOR", "1").env_remove("FFREPORT").stdin(stdin).stderr(Stdio::piped());
    Ok(command)
}

/// `cause` is why the built-in readers could not decode it.
pub fn open(source: &mut Source, cause: &str) -> Result<Opened> {
    let refusal = |why: &str| Error::Undecodable(format!("{cause}, and {why}"));
    if cfg!(target_family = "wasm") {
        return Err(refusal("only the whospoke command can ask ffmpeg to read it"));
    }
    // A pipe is first copied only so far, because one without audio may have no end.
    let start = source.on_disk(KEPT)?;
    let head = source.bytes()?.next(256)?;
    let head = head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&head).trim_ascii_start();
    if PLAYLISTS.iter().any(|start| head.starts_with(start)) {
        return Err(Error::Undecodable("it is not audio, but a playlist or a web page".into()));
    }
    let text = match Process::messages(command(start, "info")?) {
        Ok(text) => text,
        Err(error) if error.kind() == ErrorKind::TimedOut => return Err(refusal(&error.to_string())),
        Err(error) if error.kind() == ErrorKind::NotFound => return Err(refusal("ffmpeg is not on the PATH")),
        Err(error) => return Err(refusal(&format!("ffmpeg cannot be started: {error}"))),
    };
    let listing = Listing::parse(&text);
    if listing.is_guess || (listing.sounds.is_empty() && listing.picture.is_none()) {
        return Err(refusal("ffmpeg cannot open it either"));
    }
    let choice = Choice::among(listing.sounds.values().map(|line| line.contains("(default)")), source.audio_stream)?;
    let (index, description) = listing.sounds.iter().nth(choice.index).expect("the choice is among these");
    let whole = source.on_disk(u64::MAX)?;
    check_stated(listing.duration, source.bytes()?.length())?;

    let mut command = command(whole, "error")?;
    command.args(["-map", &format!("0:{index}"), "-map_metadata", "-1", "-map_chapters", "-1"]);
    command.args(["-c:a", "pcm_f32le", "-f", "matroska", "pipe:1"]);
    if let Some((index, _)) = listing.picture {
        // In a broadcast stream, ffmpeg counts time from the first of the streams that are in use.
        command.args(["-map", &format!("0:{index}"), "-c", "copy", "-frames:v", "1", "-f", "null", "-"]);
    }
    let (mut process, output) = Process::start(command, listing.picture.map(|(_, codec)| codec))?;
    let mut opened = matroska::open(output, None, Some(0)).or_else(|error| match error {
        Error::Io(_) => Err(error),
        _ => process.finish().and(Err(error)),
    })?;
    // The floats are only the way here: the depth is the source's own.
    opened.parameters.bits_per_sample = None;
    opened.bits = [("(24 bit)", 24), ("pcm_s32", 32), ("pcm_f", 32)]
        .into_iter()
        .find_map(|(words, bits)| description.contains(words).then_some(bits));
    let (stated, has_others) = (listing.duration, listing.sounds.len() > 1 || listing.picture.is_some());
    let channels = opened.parameters.channels.as_ref().map_or(1, |channels| channels.count() as u32);
    let byte_rate = opened.parameters.sample_rate.unwrap_or(1).saturating_mul(4 * channels).max(1);
    let (output, source) = (opened.demuxer, source.again());
    let demuxer = Box::new(Ffmpeg { process, output, byte_rate, stated, has_others, reached: 0, source });
    Ok(Opened { demuxer, stated, warnings: choice.notice.into_iter().collect(), ..opened })
}

struct Ffmpeg {
    process: Process,
    output: Box<dyn Demuxer>,
    byte_rate: u32,
    stated: Option<Nanos>,
    /// The file's length is that of its longest stream, which may then be another.
    has_others: bool,
    reached: Nanos,
    source: Source,
}

/// How far any stream of sound or pictures goes, which ffmpeg tells as it copies them to nowhere.
fn furthest(source: &mut Source) -> Option<Nanos> {
    let mut command = command(source.on_disk(u64::MAX).ok()?, "quiet").ok()?;
    command.args(["-map", "0:v?", "-map", "0:a", "-c", "copy", "-progress", "pipe:2", "-f", "null", "-"]);
    let time = |line: &str| line.strip_prefix("out_time_us=")?.trim().parse::<Nanos>().ok()?.checked_mul(1000);
    Process::messages(command).ok()?.lines().filter_map(time).max()
}

impl Demuxer for Ffmpeg {
    fn next(&mut self) -> Result<Option<Packet>> {
        let packet = self.output.next()?;
        let end = |packet: &Packet| Some(packet.time? + nanos(packet.data.len() as u64, self.byte_rate));
        if let Some(time) = packet.as_ref().and_then(end).filter(|&time| time > self.reached) {
            let share = |duration: Nanos| (time - self.reached) as f64 / duration.max(1) as f64;
            self.source.progress.advance(self.stated.map_or(0.0, share));
            self.reached = time;
        }
        Ok(packet)
    }

    fn finish(mut self: Box<Self>) -> Result<Ending> {
        // This closes the pipe, so the wait cannot last.
        let is_cut = self.output.finish()?.is_cut;
        let complaint = self.process.finish()?;
        if is_cut {
            return Err(Error::Undecodable("ffmpeg's output stops half-way".into()));
        }
        // The last packet and the codec's delay can together take a second.
        let is_short = |reached: Nanos| self.stated.is_some_and(|stated| stated > reached + 2 * SECOND);
        let is_cut = is_short(self.reached) && (!self.has_others || furthest(&mut self.source).is_some_and(is_short));
        let warning = complaint
            .map(|complaint| Warning::content(format!("some of it may be lost, since ffmpeg says: {complaint}")));
        Ok(Ending { is_cut, warning, rest: None })
    }
}
