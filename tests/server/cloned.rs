//! A student at a terminal, with a clone of their repository.

use std::process::Command;

use serde_json::Value;

use crate::served::{Client, Served};

pub struct Cloned<'s> {
    served: &'s Served,
    pub api: Client,
    /// With their token in it.
    pub remote: String,
    /// Within the lab.
    pub folder: String,
}

/// How a line of the shell ended, and all that it printed.
pub struct Ran {
    pub status: i32,
    pub printed: String,
}

impl<'s> Cloned<'s> {
    /// By their id.
    pub fn by(served: &'s Served, student: &str) -> Self {
        let api = served.as_person(student);
        let credentials = format!("http://anyone:{}@", api.token.as_ref().unwrap());
        let remote = format!("{}/git/{student}.git", served.url.replace("http://", &credentials));
        let cloned = Self { served, api, remote, folder: format!("home-{student}") };
        std::fs::create_dir_all(served.lab.path(&cloned.folder)).unwrap();
        cloned.run(&format!("git clone -q {} .", cloned.remote)).exits(0);
        cloned
    }

    /// With none of this machine's settings for git, and with `gabarito` installed.
    pub fn command(&self, line: &str) -> Command {
        let (mut shell, lab) = (self.served.lab.tool("sh"), &self.served.lab);
        let tools = std::path::Path::new(crate::support::GABARITO).parent().unwrap().display();
        shell
            .args(["-ec", &format!("exec 2>&1; PATH='{tools}':$PATH; {line}")])
            .current_dir(lab.path(&self.folder));
        shell
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_TERMINAL_PROMPT", "0");
        shell.envs(["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"].map(|name| (name, "student")));
        shell.env("EMAIL", "student@example.edu").env("no_proxy", "127.0.0.1").env_remove("LANGUAGE");
        shell
    }

    pub fn run(&self, line: &str) -> Ran {
        let output = self.command(line).output().unwrap();
        Ran { status: output.status.code().unwrap(), printed: String::from_utf8_lossy(&output.stdout).into() }
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        self.served.lab.write(&format!("{}/{path}", self.folder), contents);
    }

    pub fn read(&self, path: &str) -> String {
        self.served.lab.read(&format!("{}/{path}", self.folder))
    }

    /// Writes those files, commits all, and pushes.
    pub fn push(&self, files: &[(&str, &str)]) -> Ran {
        files.iter().for_each(|(path, contents)| self.write(path, contents));
        self.run("git add -A; git commit -q --allow-empty -m work; git push")
    }

    #[track_caller]
    pub fn submissions(&self, assignment: &str) -> Vec<Value> {
        let listed = self.api.get(&format!("/api/v1/assignments/{assignment}/submissions")).json(200);
        listed["submissions"].as_array().unwrap().clone()
    }

    /// Whether the server's `main` is where theirs is.
    pub fn is_pushed(&self) -> bool {
        self.run("git ls-remote origin refs/heads/main | grep -q $(git rev-parse HEAD)").status == 0
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}", self.printed);
        self
    }

    #[track_caller]
    pub fn says(self, part: &str) -> Self {
        assert!(self.printed.contains(part), "{part:?} is not in:\n{}", self.printed);
        self
    }

    #[track_caller]
    pub fn never_says(self, parts: &[&str]) -> Self {
        assert!(!parts.iter().any(|part| self.printed.contains(part)), "{parts:?} in:\n{}", self.printed);
        self
    }
}

/// Replaces text in the term's file, and publishes.
pub fn publish_with(served: &Served, from: &str, to: &str) {
    served.lab.write("term.toml", crate::support::edited(&served.lab.read("term.toml"), from, to));
    served.lab.run("publish --out out").success();
}

/// A second assignment, whose one case takes 1 to 3. `keys` are its own.
pub fn add_triple(lab: &crate::support::Lab, keys: &str) {
    lab.write("cases/triple/exercise.toml", "points = 10\n");
    lab.case("triple-1", "1\n", "3\n");
    lab.write(
        "term.toml",
        format!("{}[[assignment]]\nexercise = \"triple\"\n{keys}\n", lab.read("term.toml")),
    );
}
