//! Every other format, through ffmpeg as a child process.
//!
//! It writes samples with their timestamps into a pipe, as Matroska, so our own reader and clock do the rest.

use super::Source;
use super::bytes::Bytes;
use super::containers::{Choice, Demuxer, Ending, Opened, Packet, check_stated, matroska};
use super::pipe::KEPT;
use super::source::OnDisk;
use super::time::{Nanos, SECOND};
use crate::progress::Progress;
use crate::{Error, Result, Warning};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{BufRead, BufReader, ErrorKind, Read, Seek};
use std::process::{Child, Command, Stdio};
use std::thread::JoinHandle;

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
    // A pipe is first copied only so far, because one without audio may have no end.
    let start = source.on_disk(KEPT)?;
    let head = source.bytes()?.next(256)?;
    let head = head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&head).trim_ascii_start();
    if PLAYLISTS.iter().any(|start| head.starts_with(start)) {
        return Err(Error::Undecodable("it is not audio, but a playlist or a web page".into()));
    }
    let text = match command(start, "info")?.output() {
        Ok(output) => String::from_utf8_lossy(&output.stderr).into_owned(),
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
    let mut opened = matroska::open(output, None, Some(0)).or_else(|error| process.finish().and(Err(error)))?;
    // The floats are only the way here: the depth is the source's own.
    opened.parameters.bits_per_sample = None;
    opened.bits = [("(24 bit)", 24), ("pcm_s32", 32), ("pcm_f", 32)]
        .into_iter()
        .find_map(|(words, bits)| description.contains(words).then_some(bits));
    // The file's length is that of its longest stream.
    let stated = listing.duration.filter(|_| listing.sounds.len() == 1 && listing.picture.is_none());
    let (duration, progress) = (listing.duration, source.progress.clone());
    let demuxer = Box::new(Ffmpeg { process, output: opened.demuxer, stated, duration, reached: 0, progress });
    Ok(Opened { demuxer, stated, warnings: choice.notice.into_iter().collect(), ..opened })
}

/// What ffmpeg says of a file when it is given no output.
#[derive(Default)]
struct Listing<'a> {
    /// The description of each audio stream, by its index.
    sounds: BTreeMap<usize, &'a str>,
    /// The index and the codec of the first video stream.
    picture: Option<(usize, &'a str)>,
    /// None if it is guessed from the bit rate.
    duration: Option<Nanos>,
    /// Whether ffmpeg doubts the format. It would decode such a file into noise.
    is_guess: bool,
}

impl<'a> Listing<'a> {
    fn parse(text: &'a str) -> Self {
        let mut listing = Self { is_guess: text.contains("only with low score"), ..Self::default() };
        for line in text.lines().map(str::trim_start) {
            if let Some(rest) = line.strip_prefix("Stream #0:") {
                let digits = rest.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
                let Ok(index) = digits.parse() else { continue };
                if let Some((_, description)) = rest.split_once(": Audio: ") {
                    listing.sounds.insert(index, description);
                } else if let Some((_, video)) = rest.split_once(": Video: ").filter(|_| !rest.contains("attached pic"))
                {
                    listing.picture.get_or_insert((index, video.split([' ', ',']).next().unwrap_or_default()));
                }
            } else if let Some(rest) = line.strip_prefix("Duration: ") {
                let mut fields = rest.split(", ");
                let mut clock = fields.next().unwrap_or_default().split(':');
                let end = clock.try_fold(0.0, |sum, part| Some(60.0 * sum + part.parse::<f64>().ok()?));
                // Some containers count their duration from 0, and not from their start.
                let start = fields.find_map(|field| field.strip_prefix("start: ")?.parse::<f64>().ok()).unwrap_or(0.0);
                let length = |end: f64| if (0.0..end).contains(&start) { end - start } else { end };
                let end = end.filter(|_| !text.contains("Estimating duration"));
                listing.duration = end.map(|end| (length(end) * SECOND as f64) as Nanos);
            }
        }
        listing
    }
}

/// A running ffmpeg, which is ended when this is dropped.
struct Process {
    child: Child,
    /// Gives its first complaint.
    listener: Option<JoinHandle<Option<String>>>,
}

impl Process {
    /// Complaints of the picture's codec do not concern us.
    fn start(mut command: Command, picture: Option<&str>) -> Result<(Self, Bytes)> {
        let mut child = command.stdout(Stdio::piped()).spawn()?;
        let (output, messages) = child.stdout.take().zip(child.stderr.take()).expect("both are piped");
        let mut process = Self { child, listener: None };
        let ignored = picture.map(|codec| format!("[{codec} @"));
        process.listener = Some(std::thread::Builder::new().spawn(move || first_complaint(messages, ignored))?);
        Ok((process, Bytes::of_pipe(output)))
    }

    /// Waits for its end, and gives the complaint of a run that went on in spite of it.
    fn finish(&mut self) -> Result<Option<String>> {
        let status = self.child.wait()?;
        let complaint = self.listener.take().and_then(|listener| listener.join().ok().flatten());
        if status.success() {
            return Ok(complaint);
        }
        Err(Error::Undecodable(format!("ffmpeg failed before its end ({})", complaint.unwrap_or(status.to_string()))))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Reads all the messages, since ffmpeg would stop at a full pipe.
fn first_complaint(messages: impl Read, ignored: Option<String>) -> Option<String> {
    let lines = BufReader::new(messages).split(b'\n').map_while(std::io::Result::ok);
    let complaints = lines.map(|line| String::from_utf8_lossy(&line).into_owned()).filter(|line| {
        !line.trim().is_empty() && !line.starts_with(' ') && !ignored.as_ref().is_some_and(|tag| line.starts_with(tag))
    });
    // The tag holds an address in memory, which would make two runs differ.
    let untagged = |line: String| line.rsplit("] ").next().unwrap_or_default().trim().chars().take(200).collect();
    complaints.reduce(|first, _| first).map(untagged)
}

struct Ffmpeg {
    process: Process,
    output: Box<dyn Demuxer>,
    stated: Option<Nanos>,
    duration: Option<Nanos>,
    reached: Nanos,
    progress: Progress,
}

impl Demuxer for Ffmpeg {
    fn next(&mut self) -> Result<Option<Packet>> {
        let packet = self.output.next()?;
        if let Some(time) = packet.as_ref().and_then(|packet| packet.time).filter(|&time| time > self.reached) {
            let share = |duration: Nanos| (time - self.reached) as f64 / duration.max(1) as f64;
            self.progress.advance(self.duration.map_or(0.0, share));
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
        let is_cut = self.stated.is_some_and(|stated| stated > self.reached + 2 * SECOND);
        let warning = complaint
            .map(|complaint| Warning::content(format!("some of it may be lost, since ffmpeg says: {complaint}")));
        Ok(Ending { is_cut, warning, rest: None })
    }
}
