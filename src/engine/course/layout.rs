//! What the files and folders of a course are called.

use std::path::{Path, PathBuf};

use base::finding::Output;
use base::text;

pub const DEFAULT_FOLDER: &str = "cases";
pub const COURSE_FILE: &str = "course.toml";

// In an exercise.
pub const SETTINGS_FILE: &str = "exercise.toml";
pub const STARTER_FOLDER: &str = "starter";
pub const RIGHT_FOLDER: &str = "right";
pub const WRONG_FOLDER: &str = "wrong";

/// The golden that lists a suite's tests.
pub fn tests_file(suite: &str) -> String {
    format!("{suite}.tests.snap")
}

// In a case.
pub const CASE_FILE: &str = "case.toml";
pub const INPUT_FILE: &str = "input";
pub const FILES_FOLDER: &str = "files";
pub const GOLDEN_FILE: &str = "expected.snap";
/// What a program showed on its virtual screen is taken for a written file of this name.
pub const SCREEN_FILE: &str = "screen.png";
pub const WRITTEN_GOLDENS_FOLDER: &str = "expected.files";

/// From the case's folder.
pub fn golden_file(output: &Output) -> String {
    match output {
        Output::Stdout => GOLDEN_FILE.into(),
        Output::Stderr => "expected.stderr.snap".into(),
        Output::File(name) => format!("{WRITTEN_GOLDENS_FOLDER}/{name}.snap"),
    }
}

/// Where a proposed golden awaits review.
pub fn pending_file(golden: &Path) -> PathBuf {
    golden.with_extension("snap.new")
}

/// The ` --cases DIR` that a suggested command needs to reach the course at `root`.
pub fn cases_flag(root: &Path) -> String {
    if root == Path::new(DEFAULT_FOLDER) {
        return String::new();
    }
    format!(" --cases {}", text::shell_word(&root.to_string_lossy()))
}
