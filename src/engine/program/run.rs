//! One run: a program, given all that an invocation holds.

use bstr::ByteSlice;
use itertools::Itertools;

use super::built::Program;
use super::cells::SecondTry;
use super::display::Display;
use super::machine::{Machine, fault_of};
use super::prepare::Dependencies;
use super::screen;
use super::services::Services;
use crate::course::{Delivery, Exit, INPUT_FILE, Invocation};
use base::fault::{Fault, Result, Unusable};
use base::{shell, text};
use sandbox::{Command, End, Feed, InputFile, Job, Limits, Outcome, RunError, Runner, Warm};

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
    pub warm: Option<&'a Warm>,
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
            warm: None,
        }
    }

    pub fn outcome(&self, machine: &Machine) -> Result<Outcome> {
        let run = if self.decides_verdict { Runner::run } else { Runner::run_once };
        let first = self.outcome_by(machine, |job| run(&machine.runner, job))?;
        let second_try = self.program.has_cells.then(|| SecondTry::after(&first));
        let Some(second_try) = second_try.flatten() else { return Ok(first) };
        let mut program = self.program.clone();
        program.command.env.push(second_try.variable(&self.limits));
        let second =
            Run { program: &program, ..*self }.outcome_by(machine, |job| run(&machine.runner, job))?;
        Ok(if second_try.is_better(&first, &second) { second } else { first })
    }

    /// What `accept` makes of a run that starts by its language's shortcut, and ends well. Anything else is for a plain
    /// run to decide, and so is a run that comes near a limit.
    pub fn quickly<T>(&self, machine: &Machine, accept: impl FnOnce(Outcome) -> Option<T>) -> Option<T> {
        let (program, settings) = (self.program, &*self.invocation.settings);
        let is_by_itself =
            settings.shell.is_none() && settings.network.is_none() && !settings.pictures.display;
        let reads_a_file = settings.delivery != Delivery::Terminal && !settings.uses_interactor;
        let quick =
            program.quick_run.as_ref().filter(|_| is_by_itself && reads_a_file && !program.has_cells)?;
        if settings.delivery == Delivery::Code && !quick.suits(&text::clean(&self.invocation.input)) {
            return None;
        }
        let Limits { cpu, wall, memory, .. } = self.limits;
        let limits = Limits { cpu: cpu * 3 / 4, wall: wall * 3 / 4, memory: memory / 4 * 3, ..self.limits };
        quick.attempt(machine, program, |program, warm| {
            let run = Run { program, limits, warm, decides_verdict: false, ..*self };
            accept(run.outcome(machine).ok().filter(Outcome::succeeded)?)
        })
    }

    /// `run` hands the job to the runner.
    pub fn outcome_by(
        &self,
        machine: &Machine,
        run: impl FnOnce(&Job) -> Result<Outcome, RunError>,
    ) -> Result<Outcome> {
        let (program, invocation, settings) = (self.program, self.invocation, &*self.invocation.settings);
        let (services, is_client) = (Services::prepare(machine, self)?, self.is_client());
        let command = services.told(self.command(machine)?);
        // It readies the program's own folder, and must not depend on what a student's server answers.
        let setup = settings.setup.as_ref().filter(|_| !settings.is_teachers_client());
        let setup = setup.map(|line| services.teachers_line(machine, line)).transpose()?;
        let as_file = matches!(settings.delivery, Delivery::File | Delivery::Code)
            .then(|| InputFile::argument(INPUT_FILE, &invocation.input));
        let files: Vec<_> = as_file.iter().chain(self.given_files()).collect();
        let is_typed = settings.delivery == Delivery::Terminal;
        let (wall, output) = (self.limits.wall, self.limits.output);
        let limits = if is_client { Limits { wall, output, ..Limits::TOOL } } else { self.limits };
        let beside = services.jobs();
        let job = Job {
            needs_network: settings.network.is_some(),
            services: &beside,
            stdin: if as_file.is_some() || settings.uses_interactor { &[] } else { &invocation.input },
            feed: if is_typed { Feed::Typed { most_output: self.most_output } } else { Feed::Whole },
            files: &files,
            setup: setup.as_ref(),
            writes: self.writes,
            gathers: self.gathers,
            stdout_kept: self.stdout_kept,
            has_log: self.has_log,
            warm: self.warm,
            whole_stderr: settings.stderr,
            ..Job::new(&command, limits)
        };
        let display =
            settings.pictures.display.then(|| Display::new(machine, &program.language)).transpose()?;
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
            && settings.exit != Exit::Status(status)
        {
            outcome.end = with_crash_named(outcome.end);
        }
        services.settle(machine, &mut outcome)?;
        self.require_libraries(&outcome).map(|()| outcome)
    }

    /// What its working folder starts with. Of two that have one name, the first is there.
    pub(super) fn given_files(&self) -> impl Iterator<Item = &InputFile> {
        let network = self.invocation.settings.network.iter();
        let of_client = network.flat_map(|network| &network.client_files.contents);
        self.invocation.files.iter().chain(of_client).chain(self.program.provided.iter())
    }

    /// Whether it is the teacher's client that runs, while the program is one of its services.
    pub(super) fn is_client(&self) -> bool {
        self.invocation.settings.is_teachers_client() && self.program.served.is_none()
    }

    /// Where a case with no `shell` line sends its input.
    fn served_port(&self) -> Option<u16> {
        let services = self.invocation.settings.services().iter().filter(|_| self.is_client());
        services.filter(|service| service.is_students()).map(|service| service.port).next()
    }

    fn command(&self, machine: &Machine) -> Result<Command> {
        let (program, settings) = (self.program, &self.invocation.settings);
        Ok(match (&settings.shell, self.served_port()) {
            (Some(line), Some(_)) => self.without_program(machine, line)?,
            (None, Some(port)) => Program::own(["connect", &port.to_string()])?.command,
            (Some(line), None) => {
                self.starting_in_shell(machine, line, program, program.command_under(&self.limits))
            }
            (None, None) => {
                let mut command = program.command_in_copy(&self.limits);
                command.env.extend(settings.env.clone());
                let input_file = (settings.delivery == Delivery::File).then_some(INPUT_FILE);
                command.with_args(&settings.args).with_args(input_file)
            }
        })
    }

    /// A line of the teacher's, with the exercise's packages and nothing of the student's.
    pub(super) fn without_program(&self, machine: &Machine, line: &str) -> Result<Command> {
        let (program, mut command) =
            (self.program.served.as_deref().unwrap_or(self.program), Command::default());
        if let Some(prepared) = program.dependencies.prepared(machine)? {
            prepared.lend_to(&mut command);
        }
        Ok(self.in_shell(machine, line, line.into(), command))
    }

    /// `line` in a shell, where `{run}` is `command`, which starts `program`.
    pub(super) fn starting_in_shell(
        &self,
        machine: &Machine,
        line: &str,
        program: &Program,
        mut command: Command,
    ) -> Command {
        let start = command.argv.drain(..).map(|word| text::shell_word(&word.to_string_lossy())).join(" ");
        command.beside.extend(program.sources.iter().cloned());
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
        let settings = &self.invocation.settings;
        let has_postgresql = settings.services().iter().any(|service| service.is_postgresql());
        let on_postgresql = self.program.by_hand_on_postgresql.as_ref().filter(|_| has_postgresql);
        let start = on_postgresql.unwrap_or(&self.program.by_hand);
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
            None if let Some(port) = self.served_port() => format!("nc -N 127.0.0.1 {port} < {INPUT_FILE}"),
            None if has_stdin => format!("{start}{arguments} < {INPUT_FILE}"),
            None if settings.delivery == Delivery::File => format!("{start}{arguments} {INPUT_FILE}"),
            None => format!("{start}{arguments}"),
        };
        let services = settings.services().iter().filter(|service| !service.is_postgresql());
        let services = services.map(|service| format!("{} &", service.run.trim().replace("{run}", start)));
        let setup = settings.setup.iter().map(|setup| setup.trim().into());
        let lines = variables.chain(setup).chain(services).chain([line]).join("\n");
        lines.lines().take(20).map(|line| text::brief(line, 400)).join("\n")
    }
}

/// For the end of a shell.
pub(super) fn with_crash_named(end: End) -> End {
    match end {
        End::Exited(status) if CRASH_SIGNALS.contains(&(status - 128)) => End::Signalled(status - 128),
        other => other,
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
    for name in shell::programs(line).filter(|name| was_missed(name) && !shell::is_own_word(name)) {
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
