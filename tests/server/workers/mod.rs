//! Workers, through a real nats-server.

mod abilities;
mod apart;
mod grading;
mod troubles;

use std::fs::File;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::publishing::edit;
use crate::served::{Client, RIGHT, Served, course};
use crate::support::{Lab, wait_until};

/// A process that a test started, in a lab of its own, whose file `log` has all that it prints.
struct Started {
    process: Child,
    lab: Lab,
}

struct Nats {
    lab: Lab,
    host: &'static str,
    port: u16,
    process: Option<Child>,
}

fn spawn_logged(command: &mut Command, lab: &Lab) -> Child {
    let log = File::options().create(true).append(true).open(lab.path("log")).unwrap();
    command.stdin(Stdio::piped()).stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap()
}

impl Started {
    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    #[track_caller]
    fn wait_for(&self, words: &str) {
        wait_until(words, || self.lab.read("log").contains(words));
    }

    /// Whether it has begun the submission whose source holds `mark`.
    fn is_running(&self, mark: &str) -> bool {
        let files = walkdir::WalkDir::new(self.lab.path("tmp")).into_iter().flatten();
        let mut sources = files.filter(|file| file.file_name() == "double.sh");
        sources.any(|file| std::fs::read_to_string(file.path()).is_ok_and(|text| text.contains(mark)))
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
        if std::thread::panicking() {
            eprintln!("a worker said:\n{}", self.lab.read("log"));
        }
    }
}

impl Nats {
    /// It is not yet started. `settings` are added to its own.
    fn new(host: &'static str, settings: &str) -> Self {
        let (lab, port) = (Lab::new(), TcpListener::bind((host, 0)).unwrap().local_addr().unwrap().port());
        let store = lab.absolute("store");
        lab.write(
            "nats.conf",
            format!("listen: {host}:{port}\njetstream {{ store_dir: \"{store}\" }}\n{settings}"),
        );
        Self { lab, host, port, process: None }
    }

    fn started() -> Self {
        let mut nats = Self::new("127.0.0.1", "");
        nats.start();
        nats
    }

    fn start(&mut self) {
        self.process = Some(spawn_logged(self.lab.tool("nats-server").args(["-c", "nats.conf"]), &self.lab));
        wait_until("the broker listens", || TcpStream::connect((self.host, self.port)).is_ok());
    }

    fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            let _ = process.kill().and_then(|()| process.wait());
        }
    }

    fn flag(&self) -> String {
        format!("--queue nats://{}:{}", self.host, self.port)
    }

    fn serve(&self, lab: &Lab, flags: &str) -> Command {
        lab.command(&format!("serve term.toml --out out --listen 127.0.0.1:0 {} {flags}", self.flag()))
    }

    fn server(&self, lab: Lab) -> Served {
        Served::start_by(self.serve(&lab, "--jobs 0"), lab)
    }

    fn worker(&self, jobs: usize) -> Started {
        self.worker_in(Lab::new(), &format!("--jobs {jobs}"))
    }

    fn worker_in(&self, lab: Lab, flags: &str) -> Started {
        Started {
            process: spawn_logged(&mut lab.command(&format!("worker {} {flags}", self.flag())), &lab),
            lab,
        }
    }
}

impl Drop for Nats {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Its programs may sleep.
fn patient_course() -> Lab {
    let lab = course("");
    edit(&lab, "cases/double/exercise.toml", "points = 10", "points = 10\nwall_limit = \"60s\"");
    lab
}

/// It is right, and sleeps in the public case.
fn slow(seconds: u32, mark: &str) -> String {
    format!("{RIGHT}[ $n != 21 ] || sleep {seconds} # {mark}\n")
}

#[track_caller]
fn send(student: &Client, script: &str) -> Value {
    student.upload("double", &[("double.sh", script.as_bytes())]).json(201)
}

fn state(student: &Client, sent: &Value) -> Value {
    student.get(&format!("/api/v1/submissions/{}", sent["id"].as_str().unwrap())).json(200)["state"].clone()
}

#[track_caller]
fn wait_for_staff(staff: &Client, words: &str) {
    wait_until(words, || {
        std::thread::sleep(std::time::Duration::from_millis(100));
        staff.get("/staff").text(200).contains(words)
    });
}
