//! `whospoke completions` and `whospoke man`, both made from the definitions of the arguments.

use crate::cli::failure::Outcome;
use crate::cli::sink::print;
use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;
use std::io;

const EXIT_STATUS: &str =
    ".SH \"EXIT STATUS\"\n0 on success, 1 if an input or an output failed, and 2 if a flag is wrong.\n";

pub fn completions(shell: Shell, command: Command) -> Outcome {
    // The generators would offer hidden commands too.
    let visible = command.get_subcommands().filter(|command| !command.is_hide_set());
    let mut command = Command::new("whospoke").version(env!("CARGO_PKG_VERSION")).subcommands(visible);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "whospoke", &mut script);
    Ok(print(&script)?)
}

/// One page, with a section for each command.
pub fn page(command: Command) -> Outcome {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let top = roff(
        &command,
        &[Man::render_title, Man::render_name_section, Man::render_synopsis_section, Man::render_options_section],
    );
    Ok(print(&(top + &command.get_subcommands().map(section).collect::<String>() + EXIT_STATUS))?)
}

fn section(command: &Command) -> String {
    if command.is_hide_set() {
        return String::new();
    } else if command.has_subcommands() {
        return command.get_subcommands().map(section).collect();
    }
    let mut parts: Vec<Part> =
        vec![Man::render_synopsis_section, Man::render_description_section, Man::render_options_section];
    parts.extend(command.get_after_help().map(|_| Man::render_extra_section as Part));
    let title = command.get_bin_name().unwrap_or_default().to_uppercase();
    format!(".SH \"{title}\"\n{}", roff(command, &parts).replace(".SH EXTRA", ".PP").replace(".SH ", ".SS "))
}

type Part = fn(&Man, &mut dyn io::Write) -> io::Result<()>;

fn roff(command: &Command, parts: &[Part]) -> String {
    let (man, mut text) = (Man::new(command.clone()), Vec::new());
    parts.iter().for_each(|part| part(&man, &mut text).expect("memory can be written"));
    String::from_utf8_lossy(&text).into()
}
