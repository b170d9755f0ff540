//! A suite that is a Gradescope autograder: its files, and the limits that it has there.

use std::sync::LazyLock;

use base::fault::{Fault, Result};
use base::{paths, text};
use itertools::Itertools;
use regex::regex;
use sandbox::InputFile;
use toml::{Table, Value};

use super::suite::Suite;
use super::{Results, layers};

pub const AUTOGRADER_SCRIPT: &str = "run_autograder";
/// Its tests are known only once it has run, so this one case stands for them.
pub(super) const ALL_TESTS: &str = "all";

/// They are for its whole run, where an exercise's limits are for one case.
static LIMITS: LazyLock<Table> = LazyLock::new(|| {
    let keys = r#"
        time_limit = "10min"
        wall_limit = "10min"
        memory_limit = "2048MiB"
        output_limit = "64MiB"
        disk_limit = "512MiB"
        process_limit = 256
    "#;
    keys.parse().expect("a fixed table")
});

/// A suite's `own` keys, with an autograder's limits where it states none.
pub(super) fn with_limits(own: &Table) -> Table {
    let mut keys = LIMITS.clone();
    if own.contains_key("time_limit") {
        keys.remove("wall_limit");
    }
    layers::overlay(&mut keys, own);
    keys
}

/// A key that cannot hold for this kind of suite, and why.
pub(super) fn objection(keys: &Table, is_autograder: bool) -> Option<(&'static str, String)> {
    let is_zero = |amount: &Value| amount.as_integer() == Some(0) || amount.as_float() == Some(0.0);
    if keys.get("out_of").is_some_and(|amount| is_zero(amount) || !is_autograder) {
        return Some(("out_of", "`out_of` must be above 0, and needs results = \"gradescope\"".into()));
    }
    let mut idle = ["framework", "build", "run_one", "written_by", "points"].into_iter();
    let key = idle.find(|key| is_autograder && keys.contains_key(*key))?;
    Some((key, format!("an autograder builds, runs and scores its tests by itself; remove `{key}`")))
}

/// The paths within a hand-in that an autograder's `files` spell out.
pub fn submitted_paths<'f>(files: impl IntoIterator<Item = &'f InputFile>) -> Vec<String> {
    let named = regex!(r"(?:autograder|\.\.)/submission/([\w./*$-]+)");
    let texts = files.into_iter().filter_map(text_of);
    let found =
        texts.flat_map(|text| named.captures_iter(&text).map(|found| found[1].to_owned()).collect_vec());
    found.filter_map(|path| paths::contained(&path)).filter(|path| !path.is_empty()).unique().collect()
}

pub fn text_of(file: &InputFile) -> Option<String> {
    file.bytes
        .as_deref()
        .filter(|bytes| base::encoding::is_text(bytes))
        .map(|bytes| text::clean(bytes).into())
}

impl Suite {
    pub fn is_autograder(&self) -> bool {
        self.framework.results == Results::Gradescope
    }

    /// Whatever its tests say of themselves.
    pub fn is_hidden(&self) -> bool {
        self.table.hidden
    }

    /// Its files as they would be in its zip, which has its script at the top.
    pub fn autograder_source(&self) -> Result<Vec<InputFile>> {
        let files = self.files()?;
        let scripts = files.iter().filter(|file| paths::name_of(&file.name) == AUTOGRADER_SCRIPT);
        let top = scripts.map(|script| paths::folder_of(&script.name)).min_by_key(|folder| folder.len());
        if top.is_none() && self.table.run.is_none() {
            return Err(Fault::course(format!(
                "the suite `{}` has no {AUTOGRADER_SCRIPT}; list the folder that holds it in `files`",
                self.name()
            )));
        }
        let prefix = top.map(|top| format!("{top}/")).unwrap_or_default();
        let from_top = |file: &InputFile| InputFile {
            name: file.name.strip_prefix(&prefix).unwrap_or(&file.name).into(),
            ..file.clone()
        };
        Ok(files.iter().map(from_top).collect())
    }
}
