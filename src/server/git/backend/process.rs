//! A git process with limits, and with none of the machine's or the user's settings. It never outlives the server.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Sender};

use anyhow::{Context, Result};

use crate::limits::{GIT_MEMORY, LONGEST_GIT, LONGEST_GIT_CPU};

const SETTINGS: [&str; 13] = [
    "core.fsync=objects,reference",
    "core.packedGitWindowSize=32m",
    "core.packedGitLimit=256m",
    "fastimport.unpackLimit=0",
    "gc.auto=0",
    "http.getAnyFile=false",
    "http.receivePack=true",
    "pack.threads=1",
    "pack.windowMemory=64m",
    "receive.autoGc=false",
    "receive.fsckObjects=true",
    // A pack is kept as it came, so that it takes no more room than was measured.
    "receive.unpackLimit=1",
    "repack.writeBitmaps=false",
];

/// Kills its process group when its input ends, as that does however the server dies.
const WATCHDOG: &str = "read -r _; kill -s KILL 0";

/// It is killed, with all that it started, when this is dropped or its time is up.
pub struct Running {
    pub child: Child,
    watchdog: Child,
    keep_alive: Option<Sender<()>>,
}

/// Its stderr is also its descriptor 3, which hooks inherit.
pub fn git(repository: &Path) -> Command {
    let (seconds, kib) = (LONGEST_GIT_CPU.as_secs(), GIT_MEMORY >> 10);
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &format!("ulimit -t {seconds}; ulimit -v {kib}; exec git \"$@\" 3>&2"), "git"]);
    command.args(SETTINGS.into_iter().flat_map(|setting| ["-c", setting]));
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command
        .envs(["GIT_CONFIG_NOSYSTEM", "GIT_NO_REPLACE_OBJECTS", "GIT_LITERAL_PATHSPECS"].map(|on| (on, "1")));
    command.current_dir(repository).env("GIT_DIR", ".");
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    command
}

impl Running {
    pub fn start(mut command: Command) -> Result<Self> {
        let mut watchdog = Command::new("/bin/sh");
        watchdog.args(["-c", WATCHDOG]).env_clear().process_group(0);
        watchdog.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut watchdog = watchdog.spawn().context("cannot start a shell")?;
        let (input, (keep_alive, dropped)) = (watchdog.stdin.take(), mpsc::channel());
        let timer = std::thread::Builder::new().spawn(move || {
            let _ = dropped.recv_timeout(LONGEST_GIT);
            drop(input);
        });
        match timer.and_then(|_| command.process_group(watchdog.id() as i32).spawn()) {
            Ok(child) => Ok(Self { child, watchdog, keep_alive: Some(keep_alive) }),
            Err(error) => {
                drop(keep_alive);
                let _ = watchdog.wait();
                Err(error).context("cannot start git")
            }
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.keep_alive = None;
        let _ = self.watchdog.wait();
        let _ = self.child.wait();
    }
}
