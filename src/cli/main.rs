fn main() -> std::process::ExitCode {
    whospoke::cli::main()
}
