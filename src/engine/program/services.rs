//! The services of one run: what starts each, and whose fault it is when one of the teacher's fails.

use std::sync::Arc;
use std::time::Duration;

use super::built::Program;
use super::machine::Machine;
use super::postgresql::{self, Database};
use super::run::{Run, require_tools, with_crash_named};
use crate::course::Service;
use base::fault::{Blame, Fault, Result};
use base::text;
use sandbox::{Command, End, InputFile, Job, Limits, Outcome, Readiness};

/// What a student's server has to start in, beyond its time limit.
const TIME_TO_START: Duration = Duration::from_secs(5);
const TEACHERS_TIME_TO_START: Duration = Duration::from_secs(10);
const TEACHERS_LIMITS: Limits = Limits { processes: 256, ..Limits::TOOL };
/// How much longer than the run the teacher's services are watched alone.
const MARGIN: Duration = Duration::from_millis(300);
/// One that gives up on its client after a while must not stop a class for a student who never connects.
const LONGEST_WATCH: Duration = Duration::from_secs(1);

/// Empty for most runs.
pub(super) struct Services<'a> {
    run: &'a Run<'a>,
    each: Vec<Prepared<'a>>,
    /// Each with its port.
    databases: Vec<(Arc<Database>, u16)>,
}

struct Prepared<'a> {
    service: &'a Service,
    command: Command,
    /// For the student's program, the case's own.
    setup: Option<Command>,
    files: Vec<&'a InputFile>,
    readiness: Readiness,
}

/// A service may end when its work is done.
pub fn has_failed(service: &Outcome) -> bool {
    !service.listening.was_ready || !matches!(service.end, End::Dismissed | End::Exited(0))
}

/// The CPU time, and the time asleep, in which it must listen. `limits` are the case's.
pub fn time_to_start(service: &Service, limits: &Limits) -> (Duration, Duration) {
    match service.start_limit {
        Some(limit) => (limit, limit),
        None if service.is_students() => (limits.cpu + TIME_TO_START, limits.wall),
        None => (Limits::TOOL.cpu, TEACHERS_TIME_TO_START),
    }
}

impl<'a> Services<'a> {
    pub fn prepare(machine: &Machine, run: &'a Run<'a>) -> Result<Self> {
        let settings = &*run.invocation.settings;
        let mut services = Self { run, each: Vec::new(), databases: Vec::new() };
        if settings.network.is_some() {
            machine.runner.protection().require_own_network().blame_machine()?;
        }
        for service in settings.services().iter().filter(|service| service.is_postgresql()) {
            services.databases.push((Database::of(machine, service)?, service.port));
        }
        for service in settings.services() {
            services.each.push(services.prepare_one(machine, service)?);
        }
        Ok(services)
    }

    /// The one that `{run}` starts in a service.
    fn program(&self) -> &'a Program {
        self.run.program.served.as_deref().unwrap_or(self.run.program)
    }

    fn prepare_one(&self, machine: &Machine, service: &'a Service) -> Result<Prepared<'a>> {
        let (run, program) = (self.run, self.program());
        let mut files: Vec<_> = service.files.contents.iter().chain(program.provided.iter()).collect();
        let (mut says, mut setup) = (service.ready.clone(), None);
        let command = if let Some((database, port)) = self.databases.iter().find(|own| own.1 == service.port)
        {
            files.clear();
            says = Some(postgresql::READY.into());
            database.command(*port)
        } else if service.is_students() {
            setup = run
                .invocation
                .settings
                .setup
                .as_ref()
                .map(|line| self.teachers_line(machine, line))
                .transpose()?;
            self.told(run.starting_in_shell(
                machine,
                &service.run,
                program,
                program.command_in_copy(&run.limits),
            ))
        } else {
            self.teachers_line(machine, &service.run)?
        };
        let (most_cpu, most_idle) = time_to_start(service, &run.limits);
        let readiness = Readiness { port: service.port, says, most_cpu, most_idle };
        Ok(Prepared { service, command, setup, files, readiness })
    }

    pub fn teachers_line(&self, machine: &Machine, line: &str) -> Result<Command> {
        Ok(self.told(self.run.without_program(machine, line)?))
    }

    /// `command`, told where the databases are. The case's own `env` still wins.
    pub fn told(&self, mut command: Command) -> Command {
        for (database, port) in &self.databases {
            command.env.splice(0..0, database.variables(*port));
            command.search_path.splice(0..0, database.tools.search_path.iter().cloned());
            command.readable.extend(database.tools.readable.iter().cloned());
        }
        command
    }

    pub fn jobs(&self) -> Vec<Job<'_>> {
        self.each.iter().map(|prepared| self.job_of(prepared)).collect()
    }

    fn job_of<'j>(&'j self, prepared: &'j Prepared) -> Job<'j> {
        let (run, is_students) = (self.run, prepared.service.is_students());
        let is_under_test = is_students && run.is_client();
        Job {
            files: &prepared.files,
            setup: prepared.setup.as_ref(),
            readiness: Some(&prepared.readiness),
            writes: if is_under_test { run.writes } else { &[] },
            has_log: is_under_test && run.has_log,
            ..Job::new(&prepared.command, if is_students { run.limits } else { TEACHERS_LIMITS })
        }
    }

    /// Makes `outcome` that of the student's program as a whole, wherever it ran.
    pub fn settle(&self, machine: &Machine, outcome: &mut Outcome) -> Result<()> {
        let mut served = std::mem::take(&mut outcome.services);
        for (Prepared { service, .. }, own) in self.each.iter().zip(&mut served) {
            require_tools(machine, &Default::default(), &service.run, own)?;
            own.end = with_crash_named(own.end);
            outcome.shortage = outcome.shortage.or(own.shortage.filter(|_| has_failed(own)));
            if service.is_students() {
                own.stdout = self.program().own_words(std::mem::take(&mut own.stdout));
                own.stderr = self.program().own_words(std::mem::take(&mut own.stderr));
                self.add_students(own, outcome);
            }
            if service.is_stdout_compared {
                outcome.stdout.extend(&own.stdout);
                outcome.stdout_length += own.stdout_length;
            }
        }
        self.require_teachers_working(machine, &served, outcome.usage.wall)?;
        outcome.services = served;
        Ok(())
    }

    /// A limit that it passed always counts. A crash only explains a failure, since it may come after the last answer.
    fn add_students(&self, own: &Outcome, outcome: &mut Outcome) {
        let has_passed_limit = !matches!(own.end, End::Dismissed | End::Exited(_) | End::Signalled(_));
        if has_passed_limit && own.listening.was_ready {
            outcome.end = own.end;
        }
        outcome.stderr.extend(&own.stderr);
        if !self.run.is_client() {
            return;
        }
        (outcome.usage.cpu, outcome.usage.memory) = (own.usage.cpu, own.usage.memory);
        outcome.log.clone_from(&own.log);
        let line = self.run.invocation.settings.shell.as_deref().unwrap_or_default();
        for ((name, written), by_server) in self.run.writes.iter().zip(&mut outcome.written).zip(&own.written)
        {
            // The client's copy of a file that it only sent says nothing of the server.
            let is_as_given =
                |file: &InputFile| file.name == *name && file.bytes.as_deref() == written.bytes();
            if !line.contains(name.as_str()) || self.run.given_files().any(is_as_given) {
                written.clone_from(by_server);
            }
        }
    }

    /// One that fails with none of a student's code in its network is the course's fault. Any other failure may be a
    /// student's doing, which must not stop a class.
    fn require_teachers_working(
        &self,
        machine: &Machine,
        served: &[Outcome],
        lasted: Duration,
    ) -> Result<()> {
        let before_students = self.each.iter().take_while(|own| !own.service.is_students()).count();
        let first_failed = |all: &[Outcome]| all.iter().take(before_students).position(has_failed);
        let Some(index) = first_failed(served) else { return Ok(()) };
        if !served[index].listening.was_ready {
            return Err(self.each[index].fault(&served[index]));
        }
        let lasted = lasted.min(LONGEST_WATCH) + MARGIN;
        let waiting = Command::default().with_args(["sleep".into(), lasted.as_secs_f64().to_string()]);
        let (jobs, limits) = (self.jobs(), Limits::TOOL.with_cpu(lasted));
        let alone = machine.run(&Job { services: &jobs[..before_students], ..Job::new(&waiting, limits) })?;
        first_failed(&alone.services)
            .map_or(Ok(()), |index| Err(self.each[index].fault(&alone.services[index])))
    }
}

impl Prepared<'_> {
    fn fault(&self, outcome: &Outcome) -> Fault {
        let (Readiness { port, says, .. }, addresses) = (&self.readiness, &outcome.listening.addresses);
        let (what, mend) =
            match (addresses.iter().find(|own| own.port() == *port).or(addresses.first()), says) {
                _ if outcome.listening.was_ready => ("ended by itself".into(), "mend it"),
                (Some(other), _) if other.port() != *port => {
                    (format!("listens on port {}, and not on {port}", other.port()), "mend its `port`")
                }
                (Some(_), Some(words)) => {
                    (format!("never printed `{}`", text::visible(words)), "mend its `ready`")
                }
                _ => (format!("never listened on port {port}"), "mend its `run`, or raise its `start_limit`"),
            };
        let how = match outcome.end {
            End::WallLimit => text::excerpt(&outcome.stderr, 15),
            _ => format!("it ended with {}", outcome.complaint()),
        };
        let (name, printed) = (text::brief(&self.service.run, 80), text::excerpt(&outcome.stdout, 15));
        Fault::course(
            format!("the service `{name}` {what}, so no one is blamed; {mend}\n{how}\n{printed}").trim_end(),
        )
    }
}
