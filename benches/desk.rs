//! The review desk: how long the next student takes to open, in a small class and in a large one, and a long
//! hand-in beside a short one.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/cli/http.rs"]
mod http;
mod support;

use std::cell::RefCell;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use support::programs::C;
use support::{gabarito, medians, seconds, write, write_course};

const SETTINGS: &str = "sources = ['double.c']\n[[rule]]\nname = 'style'\ncheck = 'review'\npenalty = 2";
const ITEMS: usize = 8;

struct Desk {
    process: Child,
    port: u16,
    path: String,
    page: RefCell<String>,
}

impl Desk {
    fn of_class(folder: &Path, students: u64) -> Self {
        for student in 0..students {
            write(&folder.join(format!("{students}/student-{student}/double.c")), C.program(student));
        }
        seconds(&mut gabarito(folder, &format!("class {students} --out out-{students}")), 0);
        let mut command = gabarito(folder, &format!("review out-{students} --no-open"));
        let mut process =
            command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("the desk starts");
        let address = BufReader::new(process.stdout.as_mut().expect("its output")).lines().next();
        let (port, path) = http::port_and_path(&address.expect("an address").expect("a line"));
        let desk = Self { process, port, path, page: RefCell::default() };
        desk.open("");
        desk
    }

    fn open(&self, query: &str) {
        let reply = http::send(self.port, "GET", &format!("{}{query}", self.path), "");
        assert_eq!(reply.status, 200, "{}", reply.body);
        self.page.replace(reply.body);
    }

    fn act(&self, mut command: Value) -> Value {
        for name in ["student", "seen", "version", "file"] {
            command[name] = http::field(&self.page.borrow(), name).into();
        }
        let reply = http::send(self.port, "POST", &format!("{}act", self.path), &command.to_string());
        serde_json::from_str(&reply.body).unwrap_or_else(|_| panic!("{}", reply.body))
    }

    /// The link to the page of whoever has this name.
    fn link_of(&self, student: &str) -> String {
        self.open("?view=queue");
        let page = self.page.borrow();
        let (before, _) = page.split_once(&format!("\">{student}</a>")).expect("a student");
        before.rsplit('"').next().unwrap_or_default().replace("&amp;", "&")
    }

    /// The key `j`.
    fn next(&self) {
        let page = self.page.borrow().clone();
        let link = page.split_once("\" data-key=\"j\"").and_then(|(before, _)| before.rsplit('"').next());
        self.open(&link.expect("a next student").replace("&amp;", "&"));
    }

    /// The key `d`.
    fn finish(&self) {
        self.open(self.act(json!({"do": "finish"}))["go"].as_str().expect("a next student"));
    }

    fn review(&self, students: usize) {
        for student in 0..students {
            self.act(json!({"do": "add-item", "text": format!("Item {}", student % ITEMS), "cost": "0.5", "rule": "style"}));
            self.open("");
            self.act(json!({"do": "comment", "text": format!("Comment {}", student % 100), "line": "3"}));
            self.finish();
        }
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn milliseconds(work: impl Fn()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1000.0
}

fn compare_lengths(folder: &Path) {
    for (name, lines) in [("short", 30), ("long", 3000)] {
        let function =
            |number| format!("int plus_{number}(int value) {{\n    return value + {number};\n}}\n");
        let functions: String = (0..lines / 3).map(function).collect();
        write(&folder.join(format!("2/{name}/double.c")), functions + &C.program(0));
    }
    let desk = Desk::of_class(folder, 2);
    let [short, long] = ["short", "long"].map(|name| desk.link_of(name));
    let [short, long] =
        medians(19, [&|| milliseconds(|| desk.open(&short)), &|| milliseconds(|| desk.open(&long))]);
    println!(
        "desk: a hand-in opens in {short:.2} ms with 30 lines, {long:.2} ms with 3,000: {:.2} times",
        long / short
    );
}

fn main() {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    write_course(&scratch.path().join("cases"), SETTINGS, 10);
    let [small, large] = [30, 3000].map(|students| Desk::of_class(scratch.path(), students));
    compare_lengths(scratch.path());
    small.review(10);
    large.review(1000);
    // The gradebook is written behind the reviews. `d` sets that off again, so its figure includes it.
    std::thread::sleep(Duration::from_secs(20));
    println!("desk: a third of each class is reviewed, with an item and a comment each");
    for (what, step) in
        [("the next student", Desk::next as fn(&Desk)), ("saving, and the next student", Desk::finish)]
    {
        let [few, many] = medians(19, [&|| milliseconds(|| step(&small)), &|| milliseconds(|| step(&large))]);
        println!("  {what}: {few:.2} ms with 30, {many:.2} ms with 3,000: {:.2} times", many / few);
    }
}
