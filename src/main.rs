//! The `whospoke` command.

fn main() -> std::process::ExitCode {
    // Windows' shells leave wildcards to the program.
    whospoke::cli::run(wild::args_os()).into()
}
