//! The command line: one file for each command.
//!
//! Exit status, for every command: 0, all is well; 1, the submission (for `check`, the course) falls
//! short; 2, the job could not be done. A fault of ours is never a student's zero.

mod assignment;
mod attempt;
#[cfg(feature = "server")]
mod backup;
mod bless;
mod check;
mod class;
mod connect;
mod doctor;
mod embedded;
#[cfg(feature = "server")]
mod erase;
#[cfg(feature = "server")]
mod export;
mod grade;
mod help;
mod hunt;
mod import;
mod init;
mod init_term;
#[cfg(feature = "server")]
mod invite;
mod kit;
mod merge;
mod output;
mod pack;
#[cfg(feature = "server")]
mod publish;
mod questions;
mod record;
mod replay;
#[cfg(feature = "server")]
mod restore;
mod review;
mod schema;
#[cfg(feature = "server")]
mod serve;
mod settle;
mod shared;
mod similar;
mod solve;
mod strengthen;
#[cfg(feature = "server")]
mod submit;
mod summary;
mod term;
#[cfg(feature = "server")]
mod token;
mod vote;
#[cfg(feature = "server")]
mod worker;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use shared::Shared;

/// An autograder for programming courses: one binary, plain files, no root, no Docker
#[derive(Parser)]
#[command(
    name = "gabarito",
    version,
    max_term_width = 100,
    after_help = "\
Example:
  gabarito grade prog.c

Exit status: 0, all is well; 1, the submission (for `check`, the course) falls short;
2, the job could not be done."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Subcommand)]
enum Command {
    Grade(grade::Arguments),
    Solve(solve::Arguments),
    #[command(hide = true)]
    Connect(connect::Arguments),
    Replay(replay::Arguments),
    Bless(bless::Arguments),
    Check(check::Arguments),
    Hunt(hunt::Arguments),
    Strengthen(strengthen::Arguments),
    Class(class::Arguments),
    Term(term::Arguments),
    #[cfg(feature = "server")]
    Serve(serve::Arguments),
    #[cfg(feature = "server")]
    Invite(invite::Arguments),
    #[cfg(feature = "server")]
    Token(token::Arguments),
    #[cfg(feature = "server")]
    Publish(publish::Arguments),
    #[cfg(feature = "server")]
    Backup(backup::Arguments),
    #[cfg(feature = "server")]
    Restore(restore::Arguments),
    #[cfg(feature = "server")]
    Export(export::Arguments),
    #[cfg(feature = "server")]
    Erase(erase::Arguments),
    #[cfg(feature = "server")]
    Worker(worker::Arguments),
    Review(review::Arguments),
    Settle(settle::Arguments),
    Merge(merge::Arguments),
    Similar(similar::Arguments),
    Init(init::Arguments),
    Import(import::Arguments),
    Record(record::Arguments),
    Schema(schema::Arguments),
    Kit(kit::Arguments),
    Pack(pack::Arguments),
    #[cfg(feature = "server")]
    Submit(submit::Arguments),
    Doctor(doctor::Arguments),
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  gabarito completions bash > ~/.local/share/bash-completion/completions/gabarito"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
}

fn command_line() -> clap::Command {
    help::with_own_flags(Arguments::command())
}

pub fn main() -> ExitCode {
    let mut root = command_line();
    let given = root.get_matches_mut();
    let arguments = help::refuse_unused(&mut root, &given).and_then(|()| Arguments::from_arg_matches(&given));
    let Arguments { command, mut shared } = arguments.unwrap_or_else(|error| error.exit());
    shared.exercise = shared.exercise_names.first().cloned();
    // A panic is a fault of ours like any other, so it too must be status 2.
    match base::fault::catching_panics(|| run(command, &shared)) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            output::error(&error, shared.lang());
            ExitCode::from(2)
        }
    }
}

/// Returns whether all is well.
fn run(command: Command, shared: &Shared) -> Result<bool> {
    anyhow::ensure!(
        shared.exercise_names.len() < 2 || matches!(command, Command::Kit(_)),
        "only `kit` takes --exercise more than once"
    );
    #[cfg(feature = "server")]
    let has_workers = matches!(&command, Command::Serve(arguments) if arguments.has_workers());
    #[cfg(not(feature = "server"))]
    let has_workers = false;
    anyhow::ensure!(
        shared.jobs != Some(0) || has_workers,
        "--jobs must be 1 or more, except in `serve --queue`"
    );
    match command {
        Command::Grade(arguments) => arguments.run(shared),
        Command::Solve(arguments) => arguments.run(),
        Command::Connect(arguments) => arguments.run(),
        Command::Replay(arguments) => arguments.run(shared),
        Command::Bless(arguments) => arguments.run(shared),
        Command::Check(arguments) => arguments.run(shared),
        Command::Hunt(arguments) => arguments.run(shared),
        Command::Strengthen(arguments) => arguments.run(shared),
        Command::Class(arguments) => arguments.run(shared),
        Command::Term(arguments) => arguments.run(shared),
        #[cfg(feature = "server")]
        Command::Serve(arguments) => arguments.run(shared),
        #[cfg(feature = "server")]
        Command::Invite(arguments) => arguments.run(),
        #[cfg(feature = "server")]
        Command::Token(arguments) => arguments.run(),
        #[cfg(feature = "server")]
        Command::Publish(arguments) => arguments.run(shared),
        #[cfg(feature = "server")]
        Command::Backup(arguments) => arguments.run(),
        #[cfg(feature = "server")]
        Command::Restore(arguments) => arguments.run(),
        #[cfg(feature = "server")]
        Command::Export(arguments) => arguments.run(shared),
        #[cfg(feature = "server")]
        Command::Erase(arguments) => arguments.run(),
        #[cfg(feature = "server")]
        Command::Worker(arguments) => arguments.run(shared),
        Command::Review(arguments) => arguments.run(shared),
        Command::Settle(arguments) => arguments.run(shared),
        Command::Merge(arguments) => arguments.run(shared),
        Command::Similar(arguments) => arguments.run(shared),
        Command::Init(arguments) => arguments.run(shared),
        Command::Import(arguments) => arguments.run(shared),
        Command::Record(arguments) => arguments.run(shared),
        Command::Schema(arguments) => arguments.run(),
        Command::Kit(arguments) => arguments.run(shared),
        Command::Pack(arguments) => arguments.run(shared),
        #[cfg(feature = "server")]
        Command::Submit(arguments) => arguments.run(shared),
        Command::Doctor(arguments) => arguments.run(shared),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command_line(), "gabarito", &mut script);
            output::print(&String::from_utf8(script)?).map(|()| true)
        }
    }
}
