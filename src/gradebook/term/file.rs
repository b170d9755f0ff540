//! Reading a term's file.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use jiff::Timestamp;

use crate::person::plain;
use crate::policy::{Policy, PolicyFiles, Source, TermKeys};
use base::files;
use engine::course::toml_file::TomlFile;

/// The term's own folders and columns.
const RESERVED: [&str; 6] = ["feedback", "reviews", "student", "id", "final", "provisional"];

pub struct Term {
    file: TomlFile,
    pub(super) keys: TermKeys,
    names: Vec<String>,
    /// In the order of their deadlines, which is the order in which slip days are used.
    pub assignments: Vec<Assignment>,
}

pub struct Assignment {
    /// Its place in the file.
    pub(super) index: usize,
    /// Of its column and its folder.
    pub name: String,
    pub exercise: String,
    pub handins: PathBuf,
    pub(super) weight: f64,
    /// Without the files that it names, which need not exist before it is due.
    pub rules: Policy,
}

impl Term {
    pub fn load(path: &Path) -> Result<Self> {
        Self::of(TomlFile::read(path)?)
    }

    pub fn of(file: TomlFile) -> Result<Self> {
        let keys: TermKeys = file.parse()?;
        if keys.assignment.is_empty() {
            let cause = "the term has no assignment; add an [[assignment]] with `exercise` and `handins`";
            return Err(file.error(&[], cause));
        }
        let names =
            keys.assignment.iter().map(|own| own.name.clone().unwrap_or(own.exercise.clone())).collect();
        let mut term = Self { file, keys, names, assignments: Vec::new() };
        term.assignments =
            (0..term.names.len()).map(|index| term.assignment(index)).collect::<Result<_>>()?;
        term.assignments.sort_by_key(|assignment| assignment.rules.deadline.unwrap_or(Timestamp::MAX));
        Ok(term)
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn text(&self) -> &str {
        self.file.text()
    }

    fn assignment(&self, index: usize) -> Result<Assignment> {
        let (own, name) = (&self.keys.assignment[index], &self.names[index]);
        let refuse =
            |key: &str, cause: &str| Err(self.file.error(&["assignment", &index.to_string(), key], cause));
        let is_folders_name = name.starts_with(char::is_alphanumeric)
            && !name.contains(['/', '\\'])
            && !name.contains(char::is_control);
        if own.exercise.is_empty() || own.handins.as_os_str().is_empty() {
            return refuse("exercise", "an assignment needs `exercise` and `handins`; add what it lacks");
        }
        let is_reserved = RESERVED.contains(&&*name.to_lowercase())
            || ["csv", "json", "html", "toml"].contains(&&*files::extension_of(name));
        if !is_folders_name || is_reserved {
            let cause = format!("`{name}` cannot name a folder and a column of the results");
            return refuse("name", &format!("{cause}; give the assignment another `name`"));
        }
        if self.names[..index].iter().any(|earlier| plain(earlier) == plain(name)) {
            let cause = format!("two assignments are called `{name}`; give one of them another `name`");
            return refuse("name", &cause);
        }
        let rules = Policy::without_files(&self.source(index))?;
        if rules.deadline.is_none() && (own.late_penalty.is_some() || !own.extensions.is_empty()) {
            return refuse("deadline", "a late penalty or an extension needs a `deadline`");
        }
        Ok(Assignment {
            index,
            name: name.clone(),
            exercise: own.exercise.clone(),
            handins: files::beside(self.path(), &own.handins),
            weight: own.weight.map_or(1.0, |weight| weight.0),
            rules,
        })
    }

    fn source(&self, index: usize) -> Source<'_> {
        let assignment = Some((self.keys.assignment[index].policy(), index));
        let (file, top) = (Some(&self.file), self.keys.policy());
        Source { file, top, assignment, name: &self.names[index], all_names: &self.names }
    }

    /// `out` is the term's output folder.
    pub fn policy(&self, assignment: &Assignment, out: &Path) -> Result<Policy> {
        let folder = out.join(&assignment.name);
        let policy = Policy::read(&self.source(assignment.index), &PolicyFiles::default(), &folder)?;
        let has_times =
            policy.roster.iter().any(|person| person.submitted.is_some() || person.extension.is_some());
        ensure!(
            !has_times || self.assignments.len() == 1,
            "{}: the term's roster has hand-in times or extensions, which would count for every assignment; \
             move those columns to a file that one [[assignment]] names as its own `roster`",
            self.file.place(&["roster"])
        );
        Ok(policy)
    }

    /// The file and line of one of the assignment's keys.
    pub fn place(&self, assignment: &Assignment, key: &str) -> String {
        self.file.place(&["assignment", &assignment.index.to_string(), key])
    }
}
