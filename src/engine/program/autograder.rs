//! The folder `/autograder`, as Gradescope lays it out, and the tools that an autograder may call in it.

use std::collections::BTreeSet;
use std::sync::Arc;

use base::fault::Result;
use base::{files, paths, shell, text};
use sandbox::{Command, InputFile};
use serde_json::json;
use syntax::{Languages, shebang};

use super::built::Program;
use super::machine::Machine;
use super::plan::Plan;
use super::toolchain::package_of;
use crate::course::{AUTOGRADER_SCRIPT, ProgramSettings, text_of};

pub const AUTOGRADER_FOLDER: &str = "/autograder";
/// From [`AUTOGRADER_FOLDER`].
pub const RESULTS_FILE: &str = "results/results.json";

impl Plan {
    /// The hand-in's files. A main file of another name is also there under that of `sources`.
    pub fn as_submitted(&self, settings: &ProgramSettings) -> Vec<InputFile> {
        let mut copies = self.layout.copies();
        let is_absent = |wanted: &&str| copies.iter().all(|file| file.name != *wanted);
        let renamed = settings.wanted_file().filter(is_absent).and_then(|wanted| {
            let is_asked_for = settings.sources.contains(&self.entry);
            let is_of_its_kind = files::extension_of(wanted) == files::extension_of(&self.entry);
            let main =
                copies.iter().find(|file| file.name == self.entry && is_of_its_kind && !is_asked_for)?;
            Some(InputFile { name: wanted.into(), ..main.clone() })
        });
        copies.extend(renamed);
        copies
    }
}

impl Program {
    /// It has no command line, and nothing of `plan` but what `prepare` installed.
    pub fn of_autograder(
        machine: &Machine,
        plan: &Plan,
        source: &[InputFile],
        submission: &[InputFile],
        total_points: &str,
    ) -> Result<Self> {
        let mut command = Command::default();
        for tool in tools_called_by(source).iter().filter_map(|name| machine.tool(name).ok()) {
            tool.lend_to(&mut command);
        }
        if let Some(prepared) = plan.dependencies.prepared(machine)? {
            prepared.lend_to(&mut command);
        }
        let inside = |folder, file: InputFile| InputFile { name: paths::join(folder, &file.name), ..file };
        let mut all = Vec::from(["source", "submission", "results"].map(InputFile::folder));
        all.push(InputFile::plain("submission_metadata.json", metadata(total_points)));
        all.extend(source.iter().filter(|file| file.name == AUTOGRADER_SCRIPT).map(runnable));
        all.extend(source.iter().map(|file| inside("source", runnable(file))));
        all.extend(submission.iter().map(|file| inside("submission", file.clone())));
        Ok(Self::of_command(command, String::new()).with_provided(Arc::new(all)))
    }
}

/// A zip that was made on Windows has scripts with CRLF, and no run bits.
fn runnable(file: &InputFile) -> InputFile {
    let is_shells = file.name == AUTOGRADER_SCRIPT || file.name.ends_with(".sh");
    let Some(text) = text_of(file).filter(|text| is_shells || text.starts_with("#!")) else {
        return file.clone();
    };
    let lacks_first_line = file.name == AUTOGRADER_SCRIPT && !text.starts_with("#!");
    let text = if lacks_first_line { format!("#!/usr/bin/env bash\n{text}") } else { text };
    InputFile { executable: true, ..InputFile::plain(&file.name, text) }
}

/// The known tools that any of its files names, and whatever its scripts call.
pub fn tools_called_by(source: &[InputFile]) -> BTreeSet<String> {
    let mut called = BTreeSet::new();
    for text in source.iter().filter_map(|file| text_of(&runnable(file))) {
        let words: BTreeSet<_> = text.split(|c: char| !(c.is_alphanumeric() || "+-_".contains(c))).collect();
        let known = words.into_iter().filter(|word| package_of(word, Languages::shipped()).is_some());
        called.extend(known.map(String::from));
        if text.starts_with("#!") {
            called.extend(shell::programs(&text));
        }
    }
    called
}

/// What the `#!` line of its script looks for on the `PATH`.
pub fn interpreter_of(source: &[InputFile]) -> Option<String> {
    let script = text::clean(source.iter().find(|file| file.name == AUTOGRADER_SCRIPT)?.bytes.as_deref()?);
    shebang(script.as_bytes())?.into_iter().next().filter(|name| !name.contains('/'))
}

/// The same for everyone, and always on time: deadlines and attempts are the term's to count.
fn metadata(total_points: &str) -> String {
    let (early, late) = ("2000-01-01T12:00:00.000000-08:00", "2099-01-01T12:00:00.000000-08:00");
    let assignment = json!({
        "id": 1,
        "course_id": 1,
        "title": "Assignment",
        "total_points": total_points,
        "release_date": early,
        "due_date": late,
        "late_due_date": null,
        "group_size": null,
        "group_submission": false,
    });
    let metadata = json!({
        "id": 1,
        "created_at": early,
        "assignment": assignment,
        "submission_method": "upload",
        "users": [{"id": 1, "name": "Student", "email": "student@example.com", "sid": "1"}],
        "previous_submissions": [],
    });
    metadata.to_string()
}
