//! A running `gabarito review`, and the commands that its pages send.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::class::{WRONG_SH, lab, run};
use crate::http::{self, Reply, field};
use crate::support::*;

pub const STYLE_RULE: &str = "[[rule]]\nname = 'style'\ncheck = 'review'\npenalty = 2";

/// Graded into `out`: ana is right, and bia and caio make one same mistake.
pub fn reviewable_class() -> Lab {
    let lab = lab(STYLE_RULE);
    lab.script("class/ana/a.sh", "read number\n# twice\necho $((2 * number))");
    lab.script("class/bia/a.sh", WRONG_SH);
    lab.script("class/caio/a.sh", "echo $((6 * 7))");
    run(&lab, "class");
    lab
}

/// The page from the first form that has this hidden field.
pub fn form_with<'p>(page: &'p str, name: &str) -> &'p str {
    let field = page
        .find(&format!("type=\"hidden\" name=\"{name}\""))
        .unwrap_or_else(|| panic!("no {name} in {page}"));
    &page[page[..field].rfind("<form").unwrap()..]
}

/// Dropping it kills it.
pub struct Desk {
    process: Child,
    pub address: String,
    pub port: u16,
    pub path: String,
}

impl Desk {
    pub fn open(lab: &Lab, arguments: &str) -> Self {
        let mut command = lab.command(&format!("review {arguments} --no-open"));
        let (mut process, mut address) =
            (command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap(), String::new());
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut address).unwrap();
        let (port, path) = http::port_and_path(&address);
        Self { process, address: address.trim().into(), port, path }
    }

    /// As Ctrl-C does.
    pub fn close(mut self) {
        kill_process(Pid::from_child(&self.process), Signal::INT).unwrap();
        assert!(self.process.wait().unwrap().success());
    }

    #[track_caller]
    pub fn page(&self, query: &str) -> String {
        let reply = http::send(self.port, "GET", &format!("{}?{query}", self.path), "");
        assert_eq!(reply.status, 200, "{}", reply.body);
        reply.body.replace("&#x2f;", "/")
    }

    pub fn page_of(&self, student: &str) -> String {
        let queue = self.page("view=queue");
        let (before, _) = queue.split_once(&format!("\">{student}</a>")).unwrap();
        self.page(&format!("view=student&of={}", before.rsplit_once("of=").unwrap().1))
    }

    pub fn post(&self, command: Value) -> Reply {
        http::send(self.port, "POST", &format!("{}act", self.path), &command.to_string())
    }

    /// What the reviewer is told.
    pub fn told(&self, command: Value) -> String {
        self.post(command).body
    }

    /// Sends a command from a student's page.
    pub fn post_from(&self, page: &str, mut command: Value) -> Reply {
        for name in ["assignment", "student", "seen", "version", "file"] {
            command.as_object_mut().unwrap().entry(name).or_insert(field(page, name).into());
        }
        self.post(command)
    }

    #[track_caller]
    pub fn act(&self, student: &str, command: Value) {
        let reply = self.post_from(&self.page_of(student), command);
        assert_eq!(reply.status, 200, "{}", reply.body);
    }

    /// Gives an item under `style`, making it if it is new, and finishes the review.
    #[track_caller]
    pub fn score(&self, student: &str, text: &str, cost: &str) {
        self.act(student, json!({"do": "add-item", "text": text, "cost": cost, "rule": "style"}));
        self.act(student, json!({"do": "finish"}));
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
