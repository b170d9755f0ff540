//! The files of a framework itself, where a course ships them with its tests.

use std::sync::Arc;

use base::paths;
use itertools::Itertools;
use sandbox::InputFile;

use super::layout::Layout;
use super::plan::Plan;
use crate::course::{Framework, ProgramSettings};
use crate::handin::File;

/// In the layout: what `{support}/precompiled` names.
pub const PRECOMPILED: &str = ".support/precompiled";

impl Layout {
    /// The framework's own files are no sources of the program: nothing reads, edits or compiles them with it.
    pub(super) fn lay_suite_over(
        &mut self,
        files: &[InputFile],
        settings: &ProgramSettings,
        framework: &Framework,
    ) {
        let (own, tests): (Vec<_>, Vec<_>) =
            files.iter().cloned().partition(|file| framework.owns(&file.name));
        self.lay_over(&tests, settings);
        for (name, bytes) in own.into_iter().filter_map(|file| Some((file.name, file.bytes?))) {
            self.add(&paths::join(&self.home, &name), File { bytes: bytes.into(), executable: false }, None);
        }
        self.units.retain(|unit| !framework.owns(unit.path()));
        let Some(erased) = framework.erases.as_ref().and_then(|pattern| pattern.compiled().ok()) else {
            return;
        };
        for index in 0..self.units.len() {
            if let std::borrow::Cow::Owned(text) = erased.replace_all(&self.units[index].source.text, "") {
                self.rewrite(index, &text);
            }
        }
    }

    /// What `{own_folders}` stands for. The folder above each is there for `#include <catch2/catch.hpp>`.
    pub(super) fn folders_of(&self, framework: &Framework) -> String {
        let folders =
            self.files.keys().filter(|path| framework.owns(path)).map(|path| paths::folder_of(path));
        let with_above = folders.flat_map(|folder| [folder, paths::folder_of(folder)]);
        let inside = with_above.filter(|folder| *folder == self.home || paths::is_inside(folder, &self.home));
        inside
            .unique()
            .map(|folder| format!("{{folder}}/{}", folder[self.home.len()..].trim_start_matches('/')))
            .join(":")
    }
}

impl Plan {
    pub fn with_precompiled(mut self, bytes: Option<Arc<[u8]>>) -> Self {
        if let Some(bytes) = bytes {
            self.layout.add(PRECOMPILED, File { bytes, executable: true }, None);
        }
        self
    }
}
