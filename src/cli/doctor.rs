use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::json;

use super::{Shared, output};
use crate::language::Language;
use crate::report::text::{BAD, BOLD, GOOD, UNSURE, paint};
use crate::runner::{Command, Job, Limits, SandboxMode};
use crate::submission::{Kind, Machine, Recipe, Toolchain};
use crate::{report, text};

/// Show the protections in force, and try each toolchain inside them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito doctor --sandbox require")]
pub struct Arguments {}

#[derive(Serialize)]
struct Finding {
    name: &'static str,
    /// `ok`, `missing` or `broken`.
    status: &'static str,
    detail: String,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let as_json = shared.wants_json()?;
        let machine = shared.machine(SandboxMode::Auto)?;
        let protection = machine.runner.protection();
        let guard = |(name, by): (_, Option<&str>)| Finding {
            name,
            status: by.map_or("missing", |_| "ok"),
            detail: by.unwrap_or("not protected").into(),
        };
        let mut protections: Vec<_> = protection.guards().into_iter().map(guard).collect();
        if protection.landlock > 0 {
            protections.push(finding(
                "a trial of reading a secret",
                try_to_read_a_secret(&machine).map(|()| "denied".into()),
            ));
        }
        let mut toolchains: Vec<_> =
            Language::ALL.into_iter().map(|language| try_language(&machine, language)).collect();
        toolchains.push(try_tool(&machine, "node", &["-e", "0"]));
        toolchains.push(try_tool(&machine, "valgrind", &["-q", "--vgdb=no", "/bin/sh", "-c", ":"]));
        let is_sound = protections.iter().chain(&toolchains).all(|finding| finding.status != "broken");
        output::print(&if as_json {
            let (landlock, seccomp) = (protection.landlock, protection.seccomp);
            report::json(
                &json!({"schema": 1, "landlock_abi": landlock, "seccomp": seccomp, "protections": protections, "toolchains": toolchains}),
            )?
        } else {
            let kernel = format!(
                "Protections (Landlock ABI {}, seccomp {})",
                protection.landlock,
                if protection.seccomp { "on" } else { "off" }
            );
            let limits = "Time, memory, output, processes, disk and stack are always limited.";
            format!(
                "{}{limits}\n\n{}",
                table(&kernel, &protections),
                table("Toolchains, each tried inside them", &toolchains)
            )
        })?;
        Ok(is_sound)
    }
}

fn finding(name: &'static str, trial: Result<String>) -> Finding {
    match trial {
        Ok(detail) => Finding { name, status: "ok", detail },
        Err(error) => Finding { name, status: "broken", detail: format!("{error:#}") },
    }
}

fn if_installed(
    machine: &Machine,
    name: &'static str,
    tools: &[String],
    trial: impl FnOnce(&Toolchain) -> Result<()>,
) -> Finding {
    match tools.iter().map(|tool| machine.tool(tool)).collect::<Result<Vec<_>>>() {
        Ok(tools) => finding(name, trial(&tools[0]).map(|()| tools[0].path.display().to_string())),
        Err(error) => Finding { name, status: "missing", detail: error.to_string() },
    }
}

fn try_language(machine: &Machine, language: Language) -> Finding {
    let tools = Recipe::tool_names(&Default::default(), Some(language));
    if_installed(machine, language.name(), &tools, |_| machine.vouch_for(Kind::Source(language)))
}

fn try_tool(machine: &Machine, name: &'static str, arguments: &[&str]) -> Finding {
    if_installed(machine, name, &[name.into()], |tool| {
        let mut command = Command::default().with_args([&tool.path]).with_args(arguments);
        tool.lend_to(&mut command);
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
            "ok" => GOOD,
            "missing" => UNSURE,
            _ => BAD,
        };
        format!(
            "  {}  {:28}  {}\n",
            paint(style, format!("{:7}", finding.status)),
            finding.name,
            finding.detail.replace('\n', "\n    │ ")
        )
    };
    format!("{}\n{}", paint(BOLD, title), findings.iter().map(row).collect::<String>())
}
