//! One run: a program, given all that an invocation holds.

use bstr::ByteSlice;
use itertools::Itertools;

use super::built::Program;
use super::display::Display;
use super::machine::{Machine, fault_of};
use super::prepare::Dependencies;
use super::{cells, screen};
use crate::course::{Delivery, Exit, INPUT_FILE, Invocation};
use base::fault::{Fault, Result, Unusable};
use base::{shell, text};
use sandbox::{Command, End, Feed, InputFile, Job, Limits, Outcome, RunError, Runner};

/// A shell reports a child's death by one of these as 128 plus its number.
const CRASH_SIGNALS: [i32; 5] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGABRT, libc::SIGILL];

#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub program: &'a Program,
    pub invocation: &'a Invocation,
    pub limits: Limits,
    pub writes: &'a [String],
    pub gathers: Option<sandbox::Gather<'a>>,
    /// How much of stdout is worth keeping.
    pub stdout_kept: usize,
    /// At a terminal, more output than this after the end of the input means that it asks without end.
    pub most_output: u64,
    /// Without a verdict at stake, a run that the wall clock ended is not tried again.
    pub decides_verdict: bool,
    pub has_log: bool,
    /// On a virtual screen, it is stopped soon after its picture stops changing.
    pub is_in_haste: bool,
}

impl<'a> Run<'a> {
    pub fn new(program: &'a Program, invocation: &'a Invocation) -> Self {
        let settings = &invocation.settings;
        Self {
            program,
            invocation,
            limits: settings.limits,
            writes: &settings.writes,
            gathers: None,
            stdout_kept: usize::MAX,
            most_output: u64::MAX,
            decides_verdict: true,
            has_log: false,
            is_in_haste: false,
        }
    }

    pub fn outcome(&self, machine: &Machine) -> Result<Outcome> {
        let run = if self.decides_verdict { Runner::run } else { Runner::run_once };
        let first = self.outcome_by(machine, |job| run(&machine.runner, job))?;
        let variable = self.program.has_cells.then(|| cells::for_second_try(&first, &self.limits));
        let Some(variable) = variable.flatten() else { return Ok(first) };
        let mut program = self.program.clone();
        program.command.env.push(variable);
        let second =
            Run { program: &program, ..*self }.outcome_by(machine, |job| run(&machine.runner, job))?;
        Ok(if cells::has_stopped_one(&second) { second } else { first })
    }

    /// `run` hands the job to the runner.
    pub fn outcome_by(
        &self,
        machine: &Machine,
        run: impl FnOnce(&Job) -> Result<Outcome, RunError>,
    ) -> Result<Outcome> {
        let (program, invocation, settings) = (self.program, self.invocation, &*self.invocation.settings);
        let command = self.command(machine);
        let mut with_packages = Command::default();
        if settings.setup.is_some()
            && let Some(prepared) = program.dependencies.prepared(machine)?
        {
            prepared.lend_to(&mut with_packages);
        }
        let in_shell = |line: &String| self.in_shell(machine, line, line.clone(), with_packages.clone());
        let setup = settings.setup.as_ref().map(in_shell);
        let as_file = matches!(settings.delivery, Delivery::File | Delivery::Code)
            .then(|| InputFile::argument(INPUT_FILE, &invocation.input));
        let files: Vec<_> = as_file.iter().chain(&invocation.files).chain(program.provided.iter()).collect();
        let is_typed = settings.delivery == Delivery::Terminal;
        let job = Job {
            stdin: if as_file.is_some() || settings.uses_interactor { &[] } else { &invocation.input },
            feed: if is_typed { Feed::Typed { most_output: self.most_output } } else { Feed::Whole },
            files: &files,
            setup: setup.as_ref(),
            writes: self.writes,
            gathers: self.gathers,
            stdout_kept: self.stdout_kept,
            has_log: self.has_log,
            whole_stderr: settings.stderr,
            ..Job::new(&command, self.limits)
        };
        let display =
            settings.pictures.display.then(|| Display::new(machine, self.is_in_haste)).transpose()?;
        let ran = match display {
            Some(display) => display.run(&job, run),
            None => run(&job),
        };
        let mut outcome = ran.map_err(|error| match error {
            RunError::CannotStart(cause) if program.is_executable() => cannot_start(&cause),
            other => fault_of(other),
        })?;
        outcome.stderr = program.own_words(outcome.stderr);
        if settings.is_conversation() {
            screen::show(program, &mut outcome);
        } else if is_typed {
            screen::without_echo(program, &mut outcome);
        } else if !invocation.is_plain() && !settings.uses_interactor {
            outcome.stdout = program.own_words(outcome.stdout);
        }
        if let Some(line) = &settings.shell {
            require_tools(machine, &program.dependencies, line, &outcome)?;
        }
        if let End::Exited(status) = outcome.end
            && command.argv[0] == "/bin/sh"
            && CRASH_SIGNALS.contains(&(status - 128))
            && settings.exit != Exit::Status(status)
        {
            outcome.end = End::Signalled(status - 128);
        }
        self.require_libraries(&outcome).map(|()| outcome)
    }

    fn command(&self, machine: &Machine) -> Command {
        let settings = &self.invocation.settings;
        let mut command = self.program.command_under(&self.limits);
        let Some(line) = &settings.shell else {
            command.env.extend(settings.env.clone());
            // Its own folder is read-only, so it is started from the copies in the working folder.
            if let Some((in_full, name)) = &self.program.movable_entry {
                for word in command.argv.iter_mut().filter(|word| **word == *in_full) {
                    *word = name.into();
                }
                command.beside.splice(0..0, self.program.sources.iter().cloned());
            }
            let input_file = (settings.delivery == Delivery::File).then_some(INPUT_FILE);
            return command.with_args(&settings.args).with_args(input_file);
        };
        let start = command.argv.drain(..).map(|word| text::shell_word(&word.to_string_lossy())).join(" ");
        command.beside.extend(self.program.sources.iter().cloned());
        self.in_shell(machine, line, line.replace("{run}", &start), command)
    }

    /// `command`, made to run `filled` in a shell, with the tools that `line` calls.
    fn in_shell(&self, machine: &Machine, line: &str, filled: String, mut command: Command) -> Command {
        for tool in shell::programs(line).filter_map(|name| machine.tool(&name).ok()) {
            tool.lend_to(&mut command);
        }
        command.env.extend(self.invocation.settings.env.clone());
        command.with_args(["/bin/sh", "-c"]).with_args([filled])
    }

    /// A ready-made binary that the loader rejects never ran, so it has no verdict.
    fn require_libraries(&self, outcome: &Outcome) -> Result<()> {
        let said = &outcome.stderr;
        let is_from_loader = || {
            said.contains_str("error while loading shared libraries") || said.contains_str(": version `GLIBC")
        };
        if self.program.is_executable() && matches!(outcome.end, End::Exited(1 | 127)) && is_from_loader() {
            let (_, cause) =
                said.lines().next().and_then(|line| line.split_once_str(": ")).unwrap_or_default();
            return Err(cannot_start(&text::brief(cause, 200)));
        }
        Ok(())
    }

    /// The shell lines with which a student can repeat it.
    pub fn by_hand(&self) -> String {
        let (settings, start) = (&self.invocation.settings, &self.program.by_hand);
        let variables =
            settings.env.iter().map(|(name, value)| format!("export {name}={}", text::shell_word(value)));
        let arguments: String =
            settings.args.iter().map(|word| format!(" {}", text::shell_word(word))).collect();
        let has_stdin = settings.delivery == Delivery::Stdin
            && !settings.uses_interactor
            && !self.invocation.input.is_empty();
        let line = match &settings.shell {
            Some(line) if has_stdin => format!("({}) < {INPUT_FILE}", line.trim().replace("{run}", start)),
            Some(line) => line.trim().replace("{run}", start),
            None if has_stdin => format!("{start}{arguments} < {INPUT_FILE}"),
            None if settings.delivery == Delivery::File => format!("{start}{arguments} {INPUT_FILE}"),
            None => format!("{start}{arguments}"),
        };
        let lines =
            variables.chain(settings.setup.iter().map(|setup| setup.trim().into())).chain([line]).join("\n");
        lines.lines().take(20).map(|line| text::brief(line, 400)).join("\n")
    }
}

fn cannot_start(cause: &str) -> Fault {
    Unusable(say!("handin.cannot-start", cause = text::visible(cause))).into()
}

/// A tool that the teacher's line calls, and that this machine lacks, is no student's fault.
pub fn require_tools(
    machine: &Machine,
    dependencies: &Dependencies,
    line: &str,
    outcome: &Outcome,
) -> Result<()> {
    let says = |name: &str, words| outcome.stderr.contains_str(format!(" {name}: {words}"));
    let was_missed = |name: &String| says(name, "not found") || says(name, "command not found");
    for name in shell::programs(line).filter(was_missed) {
        if dependencies.prepared(machine)?.and_then(|prepared| prepared.tool(&name)).is_none() {
            machine.tool(&name)?;
        }
    }
    if !outcome.stderr.contains_str("No module named pytest") {
        return Ok(());
    }
    let runs_pytest = |words: &Vec<String>| words[1..].starts_with(&["-m".into(), "pytest".into()]);
    // A program can print those words too, so Python is asked again with none of its code.
    for words in shell::commands(line).into_iter().filter(runs_pytest) {
        let python = machine.tool(&words[0])?.command().with_args(["-c", "import pytest"]);
        if !machine.run(&Job::new(&python, Limits::TOOL))?.succeeded() {
            let install = format!("{} -m pip install pytest", words[0]);
            return Err(Fault::machine(format!("pytest is needed; install it with `{install}`")));
        }
    }
    Ok(())
}
