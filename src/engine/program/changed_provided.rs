//! A student's changed copies of provided files. The mark is never built with them.

use super::members;
use super::namesakes::is_caller;
use super::plan::Plan;
use super::readings::Readings;
use base::fault::Result;
use base::{digest, paths, text};
use sandbox::InputFile;
use syntax::Unit;

pub struct ChangedCopy {
    /// In the hand-in.
    pub path: String,
    /// Among the provided files.
    name: String,
    /// Its text, if it is a header, and neither a client nor a test.
    header: Option<String>,
}

impl Readings<'_> {
    /// `plan` is the one that was graded, if any was.
    pub fn changed_copies(&self, plan: Option<&Plan>) -> Result<Vec<ChangedCopy>> {
        Ok(self.settings.provided()?.iter().filter_map(|file| self.changed_copy(file, plan)).collect())
    }

    fn changed_copy(&self, provided: &InputFile, plan: Option<&Plan>) -> Option<ChangedCopy> {
        let (name, bytes, files) = (&provided.name, provided.bytes.as_deref()?, &self.view.handin.files);
        let is_copy = |path: &&String| {
            paths::name_of(path).eq_ignore_ascii_case(paths::name_of(name))
                && plan.is_none_or(|plan| self.is_displaced(path, name, plan))
        };
        let is_changed = |path: &&String| {
            let file = &files[*path];
            file.is_text() && !self.given.has(file) && digest::of_text(&file.bytes) != digest::of_text(bytes)
        };
        let path = files.keys().filter(is_copy).find(is_changed)?;
        let mut header = None;
        if let Some(own) = self.view.unit(path) {
            let teachers = Unit::new(name, &own.language, bytes);
            if own.has_same_code_as(&teachers) || self.given.is_starter(own, &self.settings.languages) {
                return None;
            }
            let tries_the_program =
                teachers.is_test() || is_caller(&teachers) || self.settings.main.as_ref() == Some(name);
            header = (own.is_header() && !tries_the_program).then(|| own.source.text.clone());
        }
        Some(ChangedCopy { path: path.clone(), name: name.clone(), header })
    }

    /// Whether the provided file `name` lies where the hand-in has `path`, or is included in its stead.
    fn is_displaced(&self, path: &str, name: &str, plan: &Plan) -> bool {
        let way =
            paths::relative(&paths::join(&plan.layout.home, name), paths::folder_of(&plan.layout.chosen));
        let place = paths::contained(&paths::beside(&plan.main_file, &way));
        let is_included = || {
            let own: Vec<_> = plan.own_files().filter_map(|own| self.view.index_of(own)).collect();
            let included = members::imported_by_any(&self.view.units, &own);
            self.view.index_of(path).is_some_and(|index| included.contains(&index))
        };
        plan.own_files().all(|own| own != path)
            && (place.is_some_and(|place| place.eq_ignore_ascii_case(path)) || is_included())
    }
}

impl Plan {
    /// The same with the student's headers among `copies`, and their names. None if there is no header.
    pub fn with_own_headers(&self, copies: &[ChangedCopy]) -> Option<(Self, String)> {
        let (mut plan, mut used) = (self.clone(), Vec::new());
        for copy in copies {
            let Some(text) = &copy.header else { continue };
            for layout in [&mut plan.layout].into_iter().chain(&mut plan.library) {
                if let Some(index) = layout.index_of(&paths::join(&layout.home, &copy.name)) {
                    layout.rewrite(index, text);
                }
            }
            used.push(&copy.path);
        }
        if used.is_empty() {
            return None;
        }
        if !plan.is_as_is {
            plan.find_members();
        }
        Some((plan, text::listed(used)))
    }
}
