//! The `gabarito` command: arguments in, exit status out. Its flags, exit statuses and JSON are the stable interface.

#[macro_use]
extern crate base;

mod cli;

fn main() -> std::process::ExitCode {
    // First, since the grader starts copies of its own executable to supervise programs.
    sandbox::supervise_if_asked().unwrap_or_else(cli::main)
}
