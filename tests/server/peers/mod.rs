//! Servers that others wrote, run in a lab's folder for as long as a test lasts.

use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::support::Lab;

pub struct Peer {
    /// The first line that it printed.
    pub address: String,
    process: Child,
    _stdout: BufReader<ChildStdout>,
}

impl Peer {
    pub fn start(lab: &Lab, program: &str, script: &str) -> Self {
        let script = format!("{}/tests/server/peers/{script}", env!("CARGO_MANIFEST_DIR"));
        let mut command = Command::new(program);
        let mut process =
            command.arg(script).current_dir(lab.path("")).stdout(Stdio::piped()).spawn().unwrap();
        let (mut stdout, mut address) = (BufReader::new(process.stdout.take().unwrap()), String::new());
        stdout.read_line(&mut address).unwrap();
        Self { address: address.trim().into(), process, _stdout: stdout }
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
