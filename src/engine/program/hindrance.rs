//! What, on this machine, may have kept a right program from passing: a shortage, the confinement, a missing package,
//! an old Go, or a project that leaves out one of its files. It is asked only after a failure.

use std::path::Path;

use base::finding::{Cause, Doubt, Finding};
use base::messages::{Lang, Message};
use base::{paths, text};
use regex::regex;
use sandbox::{End, Outcome, Protection, Runner, Shortage};
use syntax::Unit;

use super::plan::Plan;
use super::{missing_package, newer_go, undefined_symbols};

const SHORTAGE: &str = "machine-short";

impl Plan {
    /// `said` is what the compiler said.
    pub fn doubt_of_build(&self, outcome: &Outcome, said: &str) -> Option<Box<Doubt>> {
        let doubt = outcome.shortage.map(of_shortage).or_else(|| missing_package::doubt_of(self, said));
        let doubt = doubt.or_else(|| self.command_not_run(said));
        doubt.or_else(|| newer_go::doubt_of(self, said)).or_else(|| self.unlisted_source(said)).map(Box::new)
    }

    /// The linker lacks what the student defines in a file that the teacher's CMake project does not name.
    fn unlisted_source(&self, said: &str) -> Option<Doubt> {
        let is_project =
            |path: &str| paths::name_of(path) == "CMakeLists.txt" && self.layout.is_provided(path);
        let projects = self.layout.files.iter().filter(|(path, _)| is_project(path));
        let project: String = projects.map(|(_, file)| format!("{}\n", text::clean(&file.bytes))).collect();
        if project.is_empty() {
            return None;
        }
        let is_listed =
            |name: &str| regex!(r"[\w.+-]+").find_iter(&project).any(|word| word.as_str() == name);
        // In C++ it comes with its scope and its parameters.
        let symbols = undefined_symbols(said);
        let words =
            symbols.iter().flat_map(|symbol| symbol.split(['(', '[']).next().unwrap_or_default().split("::"));
        let lacking: Vec<&str> = words.filter(|word| *word != "main").collect();
        let unit = self.units.iter().find(|unit| {
            let path = unit.path();
            let is_left_out =
                path != self.main_file && !unit.language.is_header(path) && !is_listed(paths::name_of(path));
            let mut defined = unit.outline.definitions.iter().flat_map(|found| found.name.split("::"));
            is_left_out && defined.any(|name| lacking.contains(&name))
        })?;
        let reason = say!("code.unlisted-source", name = text::brief(unit.path(), 80));
        Some(Doubt::too_low("unlisted-source", say!("code.unlisted-source-question"), reason))
    }

    /// Gives the finding of a failed run its doubt, if there is one. `expected` is what it should have printed.
    pub fn doubt_failure(&self, runner: &Runner, finding: &mut Finding, outcome: &Outcome, expected: &[u8]) {
        // A terminal mixes stderr into stdout, and a framework tells of an error in its own report.
        let summary = finding.message.words(Lang::En);
        let last_output = &outcome.stdout[outcome.stdout.len().saturating_sub(4096)..];
        let panels =
            finding.evidence.iter().flat_map(|evidence| &evidence.panels).map(|panel| panel.text.as_bytes());
        let reported = panels.chain([summary.as_bytes()]).filter(|_| finding.cause == Cause::FailedTest);
        let said =
            [&outcome.stderr[..], last_output].into_iter().chain(reported).collect::<Vec<_>>().join(&b'\n');
        let (said, expected) = (String::from_utf8_lossy(&said), String::from_utf8_lossy(expected));
        let mut doubt = outcome.shortage.map(of_shortage).or_else(|| missing_package::doubt_of(self, &said));
        if doubt.is_none()
            && let Some((name, what)) = self.refusal(runner, outcome, &said, &expected)
        {
            let question = say!("machine.confined-ask", what = what.clone());
            doubt = Some(Doubt::too_low(
                format!("not-offered:{name}"),
                question,
                say!("machine.confined", what = what),
            ));
            if name != "files" && finding.cause != Cause::FailedTest {
                finding.explain_by(Cause::NotOffered);
            }
        }
        let doubt = doubt.or_else(|| self.unlisted_source(&said)).or_else(|| self.command_not_run(&said));
        finding.doubt = finding.doubt.take().or(doubt.map(Box::new));
    }

    /// What the confinement refused it, by a plain name and in words. A program that handles the refusal itself
    /// shows no sign of it but in its source.
    fn refusal(
        &self,
        runner: &Runner,
        outcome: &Outcome,
        said: &str,
        expected: &str,
    ) -> Option<(&'static str, Message)> {
        let Protection { seccomp, landlock, is_apart, broker, ref holder, .. } = *runner.protection();
        let mentions =
            |names: &[&str]| self.units.iter().any(|unit| names.iter().any(|name| unit.mentions(name)));
        let no_route = regex!(
            "etwork is unreachable|failure in name resolution|UnknownHostException|ENETUNREACH|EAI_AGAIN|Could not resolve host"
        );
        let uses_internet =
            mentions(&["AF_INET", "AF_INET6", "ServerSocket", "Socket", "TcpListener", "create_server"]);
        let uses_named_socket = mentions(&["AF_UNIX", "AF_LOCAL", "UnixListener"]) && mentions(&["bind"]);
        if ((seccomp || is_apart) && no_route.is_match(said))
            || (seccomp && !is_apart && uses_internet)
            || (seccomp && landlock < 9 && uses_named_socket)
        {
            return Some(("network", say!("machine.network")));
        }
        if seccomp
            && (mentions(&["mq_open"]) || (holder.is_none() && mentions(&["shmget", "semget", "msgget"])))
        {
            return Some(("shared-memory", say!("machine.shared-memory")));
        }
        let lacks_stand_ins = !broker && mentions(&["tmpfile", "mkstemp", "sem_open", "shm_open"]);
        if holder.is_none() && landlock > 0 && (lacks_stand_ins || self.units.iter().any(names_shared_folder))
        {
            return Some(("temporary-files", say!("machine.temporary-files")));
        }
        let needs_broker =
            mentions(&["chmod", "fchmod", "utime", "utimes"]) || (landlock < 6 && mentions(&["kill"]));
        let is_absent =
            said.contains("unction not implemented") || outcome.end == End::Signalled(libc::SIGSYS);
        if seccomp && (is_absent || (!broker && needs_broker)) {
            return Some(("system-call", say!("machine.system-call")));
        }
        let denial =
            regex!(r"[:\](] ?(?:[Pp]ermission denied|[Oo]peration not permitted)|AccessDeniedException");
        let mut denials = said.lines().filter(|line| denial.is_match(line) && !denial.is_match(expected));
        let is_confined = seccomp || landlock > 0;
        (is_confined && denials.any(|line| !names_forbidden_place(line, runner)))
            .then(|| ("files", say!("machine.files")))
    }
}

fn names_shared_folder(unit: &Unit) -> bool {
    let named = regex!(r#"["'](?:/tmp|/var/tmp|/dev/shm)/"#);
    unit.source.text.lines().any(|line| named.is_match(line) && !line.contains("XXXXXX"))
}

/// The course's secrets, or a place that an ordinary user is denied on any computer.
fn names_forbidden_place(line: &str, runner: &Runner) -> bool {
    let mut paths =
        regex!(r#"(?:^|[\s'"(])(/[^\s'":)]*)"#).captures_iter(line).filter_map(|found| found.get(1));
    paths.any(|path| {
        let path = Path::new(path.as_str());
        let is_systems = ["/etc", "/root", "/proc"].iter().any(|folder| path.starts_with(folder));
        runner.is_courses(path) || is_systems || path.parent() == Some(Path::new("/"))
    })
}

fn of_shortage(shortage: Shortage) -> Doubt {
    let (name, what) = match shortage {
        Shortage::Disk => ("disk", say!("machine.disk")),
        Shortage::Memory => ("memory", say!("machine.memory")),
        Shortage::Processes => ("processes", say!("machine.processes")),
        Shortage::CpuTime => ("cpu-time", say!("machine.cpu-time")),
    };
    let question = say!("machine.short-ask", what = what.clone());
    Doubt::too_low(format!("{SHORTAGE}:{name}"), question, say!("machine.short", what = what))
}

/// Whether it may be gone by the next grading, so that its answer must not be kept.
pub fn is_transient(doubt: Option<&Doubt>) -> bool {
    doubt.is_some_and(|doubt| doubt.cause.starts_with(SHORTAGE))
}
