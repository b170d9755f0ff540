use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::json;

use super::{Shared, output};
use base::{parallel, text};
use engine::course::{Commands, DEFAULT_FOLDER};
use engine::grade::SCHEMA;
use engine::program::{self, Machine, Toolchain};
use engine::report;
use engine::report::text::{BAD, BOLD, GOOD, UNSURE, paint};
use sandbox::{Command, Job, Limits, SandboxMode};
use syntax::{Language, Languages};

/// Show the protections in force, and try each toolchain inside them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito doctor --sandbox require")]
pub struct Arguments {}

#[derive(Serialize)]
struct Finding {
    name: String,
    status: Status,
    detail: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    Missing,
    Broken,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let as_json = shared.wants_json()?;
        let machine = shared.machine(SandboxMode::Auto)?;
        let protection = machine.runner.protection();
        let guard = |(name, by): (&str, Option<&str>)| Finding {
            name: name.into(),
            status: by.map_or(Status::Missing, |_| Status::Ok),
            detail: by.unwrap_or("not protected").into(),
        };
        let mut protections: Vec<_> = protection.guards().into_iter().map(guard).collect();
        if protection.landlock > 0 {
            let trial = try_to_read_a_secret(&machine).map(|()| "denied".into());
            protections.push(finding("a trial of reading a secret", trial));
        }
        let languages = languages(shared, &machine)?;
        let mut toolchains =
            parallel::map(&languages, machine.jobs, |language| try_language(&machine, language));
        toolchains.push(try_tool(&machine, "node", &["-e", "0"]));
        toolchains.push(try_tool(&machine, "valgrind", &["-q", "--vgdb=no", "/bin/sh", "-c", ":"]));
        toolchains.push(try_tool(&machine, program::X_SERVER, &["-help"]));
        let is_sound = protections.iter().chain(&toolchains).all(|finding| finding.status != Status::Broken);
        let (landlock, seccomp) = (protection.landlock, protection.seccomp);
        output::print(&if as_json {
            report::json(
                &json!({"schema": SCHEMA, "landlock_abi": landlock, "seccomp": seccomp, "protections": protections, "toolchains": toolchains}),
            )?
        } else {
            let seccomp = if seccomp { "on" } else { "off" };
            let kernel = format!("Protections (Landlock ABI {landlock}, seccomp {seccomp})");
            let limits = "Time, memory, output, processes, disk and stack are always limited.";
            let tried = table("Toolchains, each tried inside them", &toolchains);
            format!("{}{limits}\n\n{tried}", table(&kernel, &protections))
        })?;
        Ok(is_sound)
    }
}

fn finding(name: &str, trial: Result<String>) -> Finding {
    match trial {
        Ok(detail) => Finding { name: name.into(), status: Status::Ok, detail },
        Err(error) => Finding { name: name.into(), status: Status::Broken, detail: format!("{error:#}") },
    }
}

fn if_installed(
    machine: &Machine,
    name: &str,
    tools: &[String],
    trial: impl FnOnce(&[Toolchain]) -> Result<()>,
) -> Finding {
    let path_of = |tool: &Toolchain| tool.path.display().to_string();
    match tools.iter().map(|tool| machine.tool(tool)).collect::<Result<Vec<_>, _>>() {
        Ok(tools) => finding(name, trial(&tools).map(|()| tools.first().map(path_of).unwrap_or_default())),
        Err(error) => Finding { name: name.into(), status: Status::Missing, detail: error.to_string() },
    }
}

/// The shipped ones as the course has them, and those that it adds.
fn languages(shared: &Shared, machine: &Machine) -> Result<Vec<Arc<Language>>> {
    let mut languages: Vec<_> = Languages::shipped().iter().cloned().collect();
    if shared.cases.is_none() && !Path::new(DEFAULT_FOLDER).is_dir() {
        return Ok(languages);
    }
    let exercises = shared.course(machine).and_then(|course| course.exercises(shared.exercise.as_deref()));
    let exercises = exercises
        .inspect_err(|error| output::warn(&format!("the course's own languages were not tried: {error:#}")));
    for declared in exercises.unwrap_or_default().iter().flat_map(|exercise| exercise.declared_languages()) {
        match languages.iter_mut().find(|known| known.id == declared.id) {
            Some(known) => *known = declared.clone(),
            None => languages.push(declared.clone()),
        }
    }
    Ok(languages)
}

fn try_language(machine: &Machine, language: &Arc<Language>) -> Finding {
    let tools = program::required_tools(Some(language), &Commands::default());
    let mut finding = if_installed(machine, &language.name, &tools, |_| {
        Ok(program::try_language(machine, language, &Commands::default())?)
    });
    if language.trial.is_none() && finding.status == Status::Ok {
        finding.detail += " (found, but not tried: give it a `trial`)";
    }
    finding
}

fn try_tool(machine: &Machine, name: &str, arguments: &[&str]) -> Finding {
    if_installed(machine, name, &[name.into()], |tools| {
        let command = tools[0].command().with_args(arguments);
        let outcome = machine.runner.run(&Job::new(&command, Limits::TOOL))?;
        ensure!(outcome.succeeded(), outcome.complaint());
        Ok(())
    })
}

fn try_to_read_a_secret(machine: &Machine) -> Result<()> {
    let folder = machine.runner.temporary_folder()?;
    let secret = folder.path().join("secret");
    std::fs::write(&secret, "leaked")?;
    let command = Command::default().with_args(["/bin/sh", "-c", "echo ran; cat \"$0\""]).with_args([secret]);
    let outcome = machine.runner.run(&Job::new(&command, Limits::PROGRAM))?;
    ensure!(outcome.stdout == b"ran\n", "a confined program printed `{}`", text::brief(&outcome.stdout, 40));
    Ok(())
}

fn table(title: &str, findings: &[Finding]) -> String {
    let row = |finding: &Finding| {
        let style = match finding.status {
            Status::Ok => GOOD,
            Status::Missing => UNSURE,
            Status::Broken => BAD,
        };
        let status = paint(style, format!("{:7}", report::name_in_json(finding.status)));
        format!("  {status}  {:28}  {}\n", finding.name, finding.detail.replace('\n', "\n    │ "))
    };
    format!("{}\n{}", paint(BOLD, title), findings.iter().map(row).collect::<String>())
}
