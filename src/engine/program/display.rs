//! A virtual screen for one run: an X server beside the program, and the picture that the program left there.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::anyhow;
use picture::Picture;
use tempfile::TempDir;

use super::machine::Machine;
use crate::course::SCREEN_FILE;
use base::fault::{Blame, Fault, Result};
use base::files;
use sandbox::{Command, End, Job, Limits, Outcome, Readiness, RunError, Screen, Shot, Written};
use syntax::Language;

pub const X_SERVER: &str = "Xvfb";

/// Every run has a network of its own, so all use one number.
const NUMBER: u16 = 77;
const PORT: u16 = 6000 + NUMBER;
/// Runs share no memory or files with it, so it listens by TCP. It keeps no copies of windows, since those would hide
/// the pixels that a closed one leaves.
const OPTIONS: &str = "-screen 0 1920x1080x24 -dpi 96 -listen tcp -nolisten unix -nolisten local -nolisten inet6 -ac \
    -extension MIT-SHM -extension GLX -extension Composite -bs -nocursor -noreset -s 0 -displayfd 1";
const VARIABLES: [(&str, &str); 6] = [
    // A program that is stopped would lose what it had printed.
    ("PYTHONUNBUFFERED", "1"),
    ("PYGAME_HIDE_SUPPORT_PROMPT", "1"),
    ("SDL_AUDIODRIVER", "dummy"),
    ("SDL_FRAMEBUFFER_ACCELERATION", "0"),
    ("SDL_VIDEODRIVER", "x11"),
    ("NO_AT_BRIDGE", "1"),
];
const FONTS: [&str; 2] = ["/etc/fonts", "/var/cache/fontconfig"];
const TIME_TO_START: Duration = Duration::from_secs(20);

pub struct Display {
    server: Command,
    /// Holds what Python runs first.
    folder: TempDir,
}

impl Display {
    pub fn new(machine: &Machine, language: &Language) -> Result<Self> {
        let tool = machine.tool(X_SERVER)?;
        if language.tools.contains_key("java") {
            let home = machine.tool("java").ok().and_then(|java| java.prefix());
            home.as_deref().map_or(Ok(()), require_windows)?;
        }
        let server = tool.command().with_args([format!(":{NUMBER}")]).with_args(OPTIONS.split_whitespace());
        let folder = machine.runner.temporary_folder().blame_machine()?;
        files::write(&folder.path().join("sitecustomize.py"), include_str!("on_screen.py"))
            .blame_machine()?;
        Ok(Self { server, folder })
    }

    /// Hands `job` to `run`, with the screen added. The outcome has the picture in place of the written `screen.png`.
    pub fn run(
        &self,
        job: &Job,
        run: impl FnOnce(&Job) -> Result<Outcome, RunError>,
    ) -> Result<Outcome, RunError> {
        let says = Some(format!("{NUMBER}\n"));
        let readiness = Readiness { port: PORT, says, most_cpu: TIME_TO_START, most_idle: TIME_TO_START };
        // It does the program's drawing.
        let limits = Limits::TOOL.with_cpu(Limits::TOOL.cpu + 2 * job.limits.wall);
        let server = Job { readiness: Some(&readiness), ..Job::new(&self.server, limits) };
        let (services, command) = ([&[server], job.services].concat(), self.connected(job.command));
        let screen = Some(Screen { port: PORT });
        let mut outcome = run(&Job { command: &command, services: &services, screen, ..*job })?;
        let server = outcome.services.remove(0);
        if server.end != End::Dismissed {
            let cause = server.complaint();
            return Err(anyhow!(
                "the virtual screen failed, so no one is blamed; mend or reinstall {X_SERVER}: {cause}"
            )
            .into());
        }
        let png = outcome.shot.as_mut().map(take_png);
        if let Some(index) = job.writes.iter().position(|name| name == SCREEN_FILE) {
            outcome.written[index] = png.map_or(Written::Missing, Written::File);
        }
        Ok(outcome)
    }

    /// The case's own variables come later, and so win.
    fn connected(&self, command: &Command) -> Command {
        let mut command = command.clone();
        let variables = VARIABLES.map(|(name, value)| (name.into(), value.into()));
        command
            .env
            .splice(0..0, variables.into_iter().chain([("DISPLAY".into(), format!("127.0.0.1:{NUMBER}"))]));
        command.package_paths.push(("PYTHONPATH", self.folder.path().to_string_lossy().into()));
        command.readable.extend(FONTS.map(PathBuf::from).into_iter().chain([self.folder.path().into()]));
        command
    }
}

/// A headless Java builds a Swing program, and fails it only when it runs.
fn require_windows(java_home: &Path) -> Result<()> {
    let has = |library: &str| java_home.join("lib").join(library).exists();
    if has("libawt.so") && !has("libawt_xawt.so") {
        return Err(Fault::machine(format!(
            "the Java in {} is headless and opens no window, so no one is blamed; \
             install a full one (Debian, Ubuntu: sudo apt install default-jdk)",
            java_home.display()
        )));
    }
    Ok(())
}

fn take_png(shot: &mut Shot) -> Vec<u8> {
    let pixels = std::mem::take(&mut shot.pixels);
    let colours = pixels.as_chunks().0.iter().map(|&[blue, green, red, _]| [red, green, blue, u8::MAX]);
    Picture::new(shot.width, shot.height, colours).to_png()
}

#[cfg(test)]
mod tests {
    use super::require_windows;

    #[test]
    fn a_headless_java_is_the_machines_fault() {
        let home = tempfile::tempdir().unwrap();
        let lib = home.path().join("lib");
        std::fs::create_dir(&lib).unwrap();
        std::fs::write(lib.join("libawt.so"), "").unwrap();
        assert!(require_windows(home.path()).is_err_and(|fault| fault.to_string().contains("default-jdk")));
        std::fs::write(lib.join("libawt_xawt.so"), "").unwrap();
        assert!(require_windows(home.path()).is_ok());
    }
}
