//! A server with one C exercise of ten cases, whose students' ids are 1, 2 and so on.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Instant;

use serde_json::Value;
use tempfile::TempDir;
use ureq::unversioned::multipart::{Form, Part};

use crate::support::{gabarito, proc_number, write, write_course};

pub struct Served {
    folder: TempDir,
    process: Child,
    flags: String,
    pub url: String,
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let (started, made) = (Instant::now(), work());
    (started.elapsed().as_secs_f64(), made)
}

fn spawn(folder: &Path, flags: &str) -> (Child, String) {
    let mut command = gabarito(folder, &format!("serve term.toml --out out --listen 127.0.0.1:0 {flags}"));
    let mut process =
        command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("the server starts");
    let mut lines = BufReader::new(process.stdout.as_mut().expect("a pipe")).lines();
    let url = lines.next().expect("an address").expect("text");
    (process, url)
}

/// Each request has a connection of its own, as each student would.
fn agent() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).build().into()
}

impl Served {
    /// `settings` are the exercise's.
    pub fn start(students: u64, settings: &str) -> Self {
        Self::start_with(students, settings, "--jobs 2")
    }

    pub fn start_with(students: u64, settings: &str, flags: &str) -> Self {
        let folder = tempfile::tempdir().expect("a scratch folder");
        write_course(&folder.path().join("cases"), &format!("sources = ['double.c']\n{settings}"), 10);
        let rows: String = (1..=students).map(|id| format!("student-{id},{id}\n")).collect();
        write(&folder.path().join("roster.csv"), format!("name,id\n{rows}"));
        write(
            &folder.path().join("term.toml"),
            "roster = 'roster.csv'\n[[assignment]]\nexercise = 'double'\n",
        );
        let (process, url) = spawn(folder.path(), flags);
        Self { folder, process, flags: flags.into(), url }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn stop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }

    pub fn start_again(&mut self) {
        (self.process, self.url) = spawn(self.folder.path(), &self.flags);
    }

    pub fn token(&self, person: impl std::fmt::Display) -> String {
        let made = gabarito(self.path(), &format!("token --out out {person}")).output().expect("it starts");
        assert!(made.status.success(), "{made:?}");
        String::from_utf8_lossy(&made.stdout).trim().into()
    }

    pub fn get(&self, token: &str, path: &str) -> String {
        let request =
            agent().get(format!("{}{path}", self.url)).header("authorization", format!("Bearer {token}"));
        request.call().and_then(|reply| reply.into_body().read_to_string()).expect(path)
    }

    /// Returns the submission's id.
    pub fn upload(&self, token: &str, source: &str) -> String {
        let request = agent().post(format!("{}/api/v1/assignments/double/submissions", self.url));
        let form = Form::new().part("file", Part::bytes(source.as_bytes()).file_name("double.c"));
        let reply = request.header("authorization", format!("Bearer {token}")).send(form).expect("a receipt");
        let receipt: Value = serde_json::from_reader(reply.into_body().as_reader()).expect("JSON");
        receipt["id"].as_str().expect("an id").into()
    }

    pub fn wait_for(&self, token: &str, id: &str) {
        let shown: Value =
            serde_json::from_str(&self.get(token, &format!("/api/v1/submissions/{id}?wait=120")))
                .expect("JSON");
        assert_eq!(shown["state"], "graded");
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    /// Resident, without the files that it maps.
    pub fn memory_mib(&self) -> f64 {
        proc_number(&format!("/proc/{}/status", self.process.id()), "RssAnon:", 0).expect("/proc") / 1024.0
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.stop();
    }
}
