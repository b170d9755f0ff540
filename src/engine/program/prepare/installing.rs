//! Running the teacher's `prepare` line: confined as a build is, but with the machine's network.

use std::io::IsTerminal;
use std::path::Path;
use std::time::Duration;

use itertools::Itertools;

use super::registries::RegistrySettings;
use crate::course::Project;
use crate::program::{Machine, Toolchain, require_tools};
use base::fault::{Blame, Fault, Result};
use base::files::{self, MIB};
use base::{shell, text};
use sandbox::{Command, End, Job, Limits, Outcome};

/// Holds the teacher's files, and what the line makes beside them.
pub const PROJECT_FOLDER: &str = "project";

const LIMITS: Limits = Limits {
    cpu: Duration::from_mins(30),
    wall: Duration::from_mins(30),
    memory: 4096 * MIB,
    disk: 8192 * MIB,
    processes: 256,
    ..Limits::TOOL
};

pub fn install(
    machine: &Machine,
    project: &Project,
    tools: &[Toolchain],
    settings: &RegistrySettings,
    folder: &Path,
) -> Result<()> {
    let line = text::brief(&project.line, 200);
    if std::io::stderr().is_terminal() {
        eprintln!("Preparing the exercise, this once: {line}");
    }
    let home = machine.runner.temporary_folder().blame_machine()?;
    settings.copy_to(home.path()).and_then(|()| lay_out(project, folder)).blame_machine()?;

    let mut command = Command::default().with_args(["/bin/sh", "-ec", &script_of(project, home.path())]);
    let called = shell::programs(&project.line).filter_map(|name| machine.tool(&name).ok()).collect_vec();
    tools.iter().chain(&called).for_each(|tool| tool.lend_to(&mut command));
    // A package that the teacher has for their own user must not pass for installed.
    command.package_paths.clear();
    command.readable.extend([home.path(), folder].map(Path::to_owned));
    command.readable.extend(project.managers.iter().flat_map(|manager| manager.reads.clone()));
    command.readable.extend(settings.readable(&project.line));
    command.env.extend(settings.variables.clone());
    command.env.push(("GABARITO_PREPARED".into(), folder.to_string_lossy().into()));
    command.env.push(("GABARITO_SOURCES".into(), project.sources.join("\n")));

    let runner = machine.runner.online(&settings.of_system()).blame_machine()?;
    let job = Job { folder: Some(folder), subfolder: PROJECT_FOLDER, ..Job::new(&command, LIMITS) };
    let outcome = runner.run_once(&job).blame_machine()?;
    if !outcome.succeeded() {
        let failed = format!("`prepare` failed, so no one is marked: {line}");
        require_tools(machine, &Default::default(), &project.line, &outcome)
            .map_err(|fault| fault.context(&failed))?;
        return Err(Fault::course(format!("{failed}\n{}", complaint_of(project, settings, outcome))));
    }
    let Some(path) = settings.find_secret_in(folder) else { return Ok(()) };
    Err(Fault::course(format!(
        "`prepare` left a password of this machine's registry in {}, where programs could read it; \
         keep it out of the project's files, or let the line remove that one",
        path.strip_prefix(folder.join(PROJECT_FOLDER)).unwrap_or(&path).display()
    )))
}

/// Text is written clean, since a script or a list may have been saved on Windows.
fn lay_out(project: &Project, folder: &Path) -> anyhow::Result<()> {
    let top = folder.join(PROJECT_FOLDER);
    std::fs::create_dir(&top)?;
    for file in project.files.iter() {
        let place = top.join(&file.name);
        match &file.bytes {
            None => std::fs::create_dir_all(&place)?,
            Some(bytes) if project.is_list(&file.name) || file.name.ends_with(".sh") => {
                files::write(&place, &*text::clean(bytes))?
            }
            Some(bytes) => files::write(&place, bytes)?,
        }
        if file.executable {
            files::make_executable(&place)?;
        }
    }
    Ok(())
}

/// The teacher's line has a shell of its own, so that its `cd` or `exit` ends with it.
fn script_of(project: &Project, settings: &Path) -> String {
    let settings = text::shell_word(&settings.to_string_lossy());
    let start = format!("export HOME=\"$TMPDIR/home\"\ncp -R {settings}/. \"$HOME\"");
    let own = format!("/bin/sh -ec {}", text::shell_word(&project.line));
    let before = project.managers.iter().map(|manager| &manager.before);
    let after = project.managers.iter().map(|manager| &manager.after);
    [&start].into_iter().chain(before).chain([&own]).chain(after).join("\n")
}

fn complaint_of(project: &Project, settings: &RegistrySettings, outcome: Outcome) -> String {
    // Maven complains on stdout.
    let said = if outcome.stderr.trim_ascii().is_empty() { &outcome.stdout } else { &outcome.stderr };
    let said = text::both_ends(&String::from_utf8_lossy(&settings.without_secrets(said)), 20);
    let given = project.files.iter().filter(|file| !file.name.contains('/')).map(|file| &file.name);
    let given = Some(text::listed(given)).filter(|names| !names.is_empty()).unwrap_or("no file".into());
    let ending = match outcome.end {
        End::WallLimit => format!("it took over {}", text::format_duration(LIMITS.wall)),
        _ => Outcome { stderr: Vec::new(), ..outcome }.complaint(),
    };
    format!(
        "{said}\n{ending}; it was given {given}\n\
         to mend it, make the line work on this machine in a folder with only those, or add what it lacks to `provided`"
    )
}
