//! Making one commit, through `git fast-import`.

use anyhow::Result;
use jiff::Timestamp;

use super::backend::Repository;
use engine::handin::File;

pub struct Commit {
    branch: &'static str,
    stream: Vec<u8>,
}

fn quoted(path: &str) -> String {
    format!("\"{}\"", path.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

impl Commit {
    /// It starts with the files of its `parent`.
    pub fn on(branch: &'static str, parent: Option<&str>, message: &str) -> Self {
        let (time, length) = (Timestamp::now().as_second(), message.len());
        let mut head =
            format!("commit refs/heads/{branch}\ncommitter gabarito <gabarito@localhost> {time} +0000\n");
        head += &format!("data {length}\n{message}\n");
        head.extend(parent.map(|parent| format!("from {parent}\n")));
        Self { branch, stream: head.into() }
    }

    pub fn add_file(&mut self, path: &str, File { bytes, executable }: &File) {
        let mode = if *executable { "100755" } else { "100644" };
        self.stream.extend(format!("M {mode} inline {}\ndata {}\n", quoted(path), bytes.len()).bytes());
        self.stream.extend(bytes.iter().chain(b"\n"));
    }

    /// The repository must be able to read that tree.
    pub fn add_folder(&mut self, path: &str, tree: &str) {
        self.stream.extend(format!("M 040000 {tree} {}\n", quoted(path)).bytes());
    }

    /// `new_branch` is made at this commit too.
    pub fn save(mut self, repository: &Repository, new_branch: Option<&str>) -> Result<()> {
        if let Some(name) = new_branch {
            self.stream
                .extend(format!("\nreset refs/heads/{name}\nfrom refs/heads/{}\n", self.branch).bytes());
        }
        repository.run(&["fast-import", "--quiet"], &self.stream).map(drop)
    }
}
