//! The command line: takes arguments, and gives output, messages and an exit status. It alone prints.
//!
//! It holds flags, messages and progress, and uses only the library's public API. The binary and the Python package
//! both call [`run`].

mod commands;
mod console;
mod demo;
mod download;
mod extension;
mod failure;
mod options;
mod sink;
mod summary;
mod text;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};
use commands::{
    changes, compare, convert, count, diarize, fetch, label, link, listen, manual, mute, score, split, stages, stats,
};
use failure::Failure;
use std::ffi::OsString;

/// Says who spoke when in a recording, where the speaker changes, and how many people spoke.
#[derive(Parser)]
#[command(name = "whospoke", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Say who spoke when
    Diarize(diarize::Arguments),
    /// Say who is speaking in a live stream, while they speak
    Listen(listen::Arguments),
    /// List the moments where the speaker changes
    Changes(changes::Arguments),
    /// Say how many people spoke, and how sure that is
    Count(count::Arguments),
    /// Say whether two recordings are of the same person
    Compare(compare::Arguments),
    /// Give each person one label across many recordings
    Link(link::Arguments),
    /// Score turns against a reference: DER, JER, counts and changes
    Score(score::Arguments),
    /// Write a page to listen to the result and correct it
    Report(commands::report::Arguments),
    /// Put speakers on transcripts, and write them as documents or subtitles
    Label(label::Arguments),
    /// Write a WAV file for each speaker, or for each turn
    Split(split::Arguments),
    /// Write a recording with some speakers silenced
    Mute(mute::Arguments),
    /// Write turns in another format
    Convert(convert::Arguments),
    /// Count talk time, turns, interruptions, overlap and pauses
    Stats(stats::Arguments),
    /// See model selection at work on a small problem
    #[command(subcommand)]
    Demo(commands::demo::Demo),
    /// Download the models for --overlap and --accurate
    Fetch(fetch::Arguments),
    /// Print a script that completes commands and flags in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, in roff
    Man,
    #[command(hide = true)]
    Stages(stages::Arguments),
}

/// Gives the exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    crate::audio::silence_caught_panics();
    let outcome = match Cli::try_parse_from(arguments).map(|cli| cli.command) {
        Ok(Command::Diarize(arguments)) => arguments.run(),
        Ok(Command::Listen(arguments)) => arguments.run(),
        Ok(Command::Changes(arguments)) => arguments.run(),
        Ok(Command::Count(arguments)) => arguments.run(),
        Ok(Command::Compare(arguments)) => arguments.run(),
        Ok(Command::Score(arguments)) => arguments.run(),
        Ok(Command::Report(arguments)) => arguments.run(),
        Ok(Command::Label(arguments)) => arguments.run(),
        Ok(Command::Split(arguments)) => arguments.run(),
        Ok(Command::Mute(arguments)) => arguments.run(),
        Ok(Command::Link(arguments)) => arguments.run(),
        Ok(Command::Convert(arguments)) => arguments.run(),
        Ok(Command::Stats(arguments)) => arguments.run(),
        Ok(Command::Demo(demo)) => demo.run(),
        Ok(Command::Fetch(arguments)) => arguments.run(),
        Ok(Command::Completions { shell }) => manual::completions(shell, Cli::command()),
        Ok(Command::Stages(arguments)) => arguments.run(),
        Ok(Command::Man) => manual::page(Cli::command()),
        Err(help) if !help.use_stderr() || help.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            help.exit()
        }
        Err(error) => Err(error.into()),
    };
    outcome.map_or_else(Failure::report, |()| 0)
}
