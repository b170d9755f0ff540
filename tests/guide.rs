//! Runs the manual's commands, and holds them to the output that its pages show.
//!
//! In a `console` block, a line that starts with `$ ` is a command, and the lines below it are its output.
//! There, `...` stands for any lines, and `^C` interrupts the command. A block marked `file=PATH` or
//! `append=PATH` is saved. `gabarito serve` runs until the page ends, on a free port that stands for its usual one.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::LazyLock;

use assert_cmd::prelude::*;
use regex::Regex;
use rustix::process::{Pid, Signal, kill_process};

#[macro_use]
#[path = "cli/skipping.rs"]
mod skipping;

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");
const ANY_LINES: &str = "...";
const INTERRUPT: &str = "^C";
const SHOW_STATUS: &str = "echo $?";
const SERVE: &str = "gabarito serve ";
const USUAL_ADDRESS: &str = "127.0.0.1:8080";

enum Step {
    Save { path: String, text: String, appends: bool },
    Run { command: String, shown: Vec<String> },
}

fn steps_of(page: &str) -> Vec<Step> {
    let (mut steps, mut lines) = (Vec::new(), page.lines());
    while let Some(line) = lines.next() {
        let Some(label) = line.strip_prefix("```") else { continue };
        let block = lines.by_ref().take_while(|line| *line != "```");
        if let Some((how, path)) = label.split_once('=') {
            let text = block.map(|line| format!("{line}\n")).collect();
            steps.push(Step::Save { path: path.into(), text, appends: how.ends_with("append") });
            continue;
        }
        for line in block.filter(|_| label == "console") {
            match (line.strip_prefix("$ "), steps.last_mut()) {
                (Some(command), _) => steps.push(Step::Run { command: command.into(), shown: Vec::new() }),
                (None, Some(Step::Run { shown, .. })) => shown.push(line.into()),
                (None, _) => panic!("a console block starts with output: {line}"),
            }
        }
    }
    steps
}

/// Without what differs from one run to the next.
fn steady(line: &str) -> String {
    static CHANGING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b\d+([.,]\d+)? (ms|s|KiB|MiB)\b|http://127\.0\.0\.1:\S+").unwrap());
    CHANGING.replace_all(line, "#").split_whitespace().collect::<Vec<_>>().join(" ")
}

fn fits(shown: &[String], printed: &[String]) -> bool {
    match shown.split_first() {
        None => printed.is_empty(),
        Some((first, rest)) if first == ANY_LINES => {
            (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..]))
        }
        Some((first, rest)) => printed.first() == Some(first) && fits(rest, &printed[1..]),
    }
}

struct Server {
    process: Child,
    address: String,
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// A reader's terminal, opened in a clone of the project.
struct Terminal {
    root: PathBuf,
    folder: PathBuf,
    status: i32,
    server: Option<Server>,
}

impl Terminal {
    fn open(root: &Path) -> Self {
        let root = root.canonicalize().unwrap();
        ["clone", "home"].iter().for_each(|name| fs::create_dir(root.join(name)).unwrap());
        let mut copy = Command::new("cp");
        copy.current_dir(PROJECT).args(["-R", "cases", "docs"]).arg(root.join("clone")).assert().success();
        Self { folder: root.join("clone"), root, status: 0, server: None }
    }

    fn save(&self, path: &str, text: &str, appends: bool) {
        let path = self.folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let file = File::options().create(true).write(true).append(appends).truncate(!appends).open(path);
        file.unwrap().write_all(text.as_bytes()).unwrap();
    }

    fn shell(&self, script: &str) -> Command {
        let grader = Path::new(env!("CARGO_BIN_EXE_gabarito")).parent().unwrap().display();
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).current_dir(&self.folder).env_clear();
        shell.env("PATH", format!("{grader}:{}", std::env::var("PATH").unwrap()));
        shell.env("HOME", self.root.join("home")).env("LANG", "C.UTF-8").env("TZ", "UTC");
        shell.stdin(std::process::Stdio::null());
        shell
    }

    fn run(&mut self, command: &str) -> Vec<String> {
        let note = self.root.join("folder");
        let address = self.server.as_ref().map_or(USUAL_ADDRESS, |server| &server.address);
        let command = command.replace(USUAL_ADDRESS, address);
        let script =
            format!("exec 2>&1; trap 'pwd > {}' EXIT; (exit {}); {command}", note.display(), self.status);
        let output = self.shell(&script).output().unwrap();
        self.status = output.status.code().unwrap();
        self.folder = fs::read_to_string(note).unwrap().trim_end().into();
        String::from_utf8(output.stdout).unwrap().lines().map(|line| self.as_shown(line)).collect()
    }

    /// Reads `count` lines, and then does what Ctrl-C does.
    fn run_and_interrupt(&self, command: &str, count: usize) -> Vec<String> {
        let mut shell = self.shell(&format!("exec {command} 2>&1"));
        let mut child = shell.stdout(std::process::Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        let lines = output.by_ref().lines().take(count).map(|line| self.as_shown(&line.unwrap()));
        let printed = lines.chain([INTERRUPT.into()]).collect();
        kill_process(Pid::from_child(&child), Signal::INT).unwrap();
        child.wait().unwrap();
        printed
    }

    /// Returns the address that it prints. Its log, on stderr, goes to a file.
    fn serve(&mut self, command: &str) -> Vec<String> {
        let log = self.root.join("log");
        let mut shell = self.shell(&format!("exec {command} --listen 127.0.0.1:0"));
        shell.stdout(std::process::Stdio::piped()).stderr(File::create(&log).unwrap());
        let server = self.server.insert(Server { process: shell.spawn().unwrap(), address: String::new() });
        let url = BufReader::new(server.process.stdout.as_mut().unwrap()).lines().next();
        let url = url.unwrap_or_else(|| panic!("{}", fs::read_to_string(log).unwrap())).unwrap();
        server.address = url.trim_start_matches("http://").into();
        vec![url]
    }

    fn as_shown(&self, line: &str) -> String {
        let place = |name: &str| self.root.join(name).display().to_string();
        line.replace(&place("home"), "~").replace(&place("clone"), ".")
    }
}

fn follow(page: &str) {
    let steps = steps_of(&fs::read_to_string(format!("{PROJECT}/docs/{page}.md")).unwrap());
    assert!(steps.iter().any(|step| matches!(step, Step::Run { .. })), "{page} has no command");
    let root = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::open(root.path());
    for step in &steps {
        match step {
            Step::Save { path, text, appends } => terminal.save(path, text, *appends),
            Step::Run { command, shown } => {
                assert!(
                    terminal.status < 2 || command == SHOW_STATUS,
                    "the command before `{command}` failed"
                );
                let printed = match shown.iter().position(|line| line == INTERRUPT) {
                    Some(count) => terminal.run_and_interrupt(command, count),
                    None if command.starts_with(SERVE) => terminal.serve(command),
                    None => terminal.run(command),
                };
                require_fit(command, shown, &printed);
            }
        }
    }
    assert!(terminal.status < 2, "the last command failed");
}

fn require_fit(command: &str, shown: &[String], printed: &[String]) {
    let steady_lines = |lines: &[String]| -> Vec<String> {
        lines.iter().map(|line| steady(line)).filter(|line| !line.is_empty()).collect()
    };
    assert!(
        fits(&steady_lines(shown), &steady_lines(printed)),
        "$ {command}\n--- the page shows\n{}\n--- it printed\n{}",
        shown.join("\n"),
        printed.join("\n")
    );
}

macro_rules! pages {
    ($($(#[$only:meta])? $test:ident: $page:literal needs $($tool:literal)+;)+) => {
        $(#[test]
        $(#[$only])?
        fn $test() {
            needs!($($tool),+);
            follow($page);
        })+

        #[test]
        fn every_page_of_the_guide_is_followed() {
            for entry in fs::read_dir(format!("{PROJECT}/docs/guide")).unwrap() {
                let name = entry.unwrap().file_name().into_string().unwrap();
                let Some(page) = name.strip_suffix(".md") else { continue };
                assert!([$($page),+].contains(&format!("guide/{page}").as_str()), "{name} is not listed here");
            }
        }
    };
}

pages! {
    start: "guide/README" needs "gcc";
    grade: "guide/grade" needs "gcc" "python3";
    exercise: "guide/exercise" needs "gcc" "python3";
    class: "guide/class" needs "gcc" "python3";
    #[cfg(feature = "server")]
    server: "guide/server" needs "gcc" "git";
    import: "importing" needs "gcc";
    review: "assistants" needs "gcc";
    term: "term" needs "gcc";
    students: "students" needs "gcc" "python3";
    students_in_portuguese: "students.pt" needs "gcc" "python3";
}
