//! The command and the library, as users meet them. They are one program, since each further one costs a link.

mod accuracy;
mod audio;
mod batch;
mod clock;
mod command_line;
mod common;
mod corrections;
mod demo;
mod diarize;
mod fetch;
mod ffmpeg;
mod formats;
mod headers;
mod label;
mod library;
mod listen;
mod mutation;
mod names;
mod networks;
mod outputs;
mod overlap;
mod overwrite;
mod score;
mod split;
mod tracks;
