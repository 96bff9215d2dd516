//! The `whospoke` command.

fn main() -> std::process::ExitCode {
    whospoke::cli::run(std::env::args_os()).into()
}
