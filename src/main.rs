fn main() -> std::process::ExitCode {
    gabarito::main()
}
