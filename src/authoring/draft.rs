//! A new exercise, gathered in memory so that it is written whole or not at all.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use crate::course::{Course, GOLDEN_FILE, INPUT_FILE, SETTINGS_FILE};
use crate::{files, golden, text};

pub struct Draft {
    pub name: String,
    /// The text of its `exercise.toml`.
    pub settings: String,
    pub case_names: Vec<String>,
    pub warnings: Vec<String>,
    /// By their paths from the course's root.
    files: BTreeMap<PathBuf, Vec<u8>>,
}

impl Draft {
    pub fn new(name: &str) -> Result<Self> {
        let is_plain = name.starts_with(char::is_alphanumeric)
            && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        ensure!(is_plain, "`{}` cannot name an exercise; use letters, digits, - and _", text::visible(name));
        Ok(Self {
            name: name.into(),
            settings: String::new(),
            case_names: Vec::new(),
            warnings: Vec::new(),
            files: BTreeMap::new(),
        })
    }

    /// A file of the exercise's own folder.
    pub fn add_file(&mut self, path: impl AsRef<Path>, contents: impl Into<Vec<u8>>) {
        self.files.insert(Path::new(&self.name).join(path), contents.into());
    }

    /// `label` becomes the end of the case's name, which is returned.
    pub fn add_case(&mut self, label: &str, input: Vec<u8>, expected: &[u8]) -> String {
        let plain: String =
            label.chars().map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' }).collect();
        let mut name = format!("{}-{plain}", self.name);
        while self.files.contains_key(&Path::new(&name).join(INPUT_FILE)) {
            name.push('_');
        }
        self.files.insert(Path::new(&name).join(INPUT_FILE), input);
        self.files.insert(Path::new(&name).join(GOLDEN_FILE), golden::encode(expected).into());
        self.case_names.push(name.clone());
        name
    }

    /// Overwrites nothing.
    pub fn write(&self, root: &Path) -> Result<()> {
        if root.exists()
            && let Some(existing) = Course::open(root)?.collision(&self.name)
        {
            bail!(
                "{} is in the way of an exercise named `{}`, and nothing is overwritten; \
                 choose another name, or another course with --cases DIR",
                root.join(existing).display(),
                self.name
            );
        }
        for (path, contents) in &self.files {
            files::write(&root.join(path), contents)?;
        }
        files::write(&root.join(&self.name).join(SETTINGS_FILE), &self.settings)
    }
}

/// An exercise that already grades, to be edited into the teacher's own.
pub fn starter_exercise(name: &str, has_python: bool) -> Result<Draft> {
    let mut draft = Draft::new(name)?;
    let (reference, source) = match has_python {
        true => ("reference.py", include_str!("templates/reference.py")),
        false => ("reference.c", include_str!("templates/reference.c")),
    };
    draft.settings =
        include_str!("templates/exercise.toml.in").replace("@NAME@", name).replace("@REFERENCE@", reference);
    draft.add_file(reference, source);
    draft.add_file(
        "statement.md",
        format!("# {name}\n\nRead a whole number and print its double, followed by a newline.\n"),
    );
    draft.add_case("example-1", "21\n".into(), b"42\n");
    draft.add_case("negative", "-4\n".into(), b"-8\n");
    Ok(draft)
}
