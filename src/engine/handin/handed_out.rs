//! What the course gave out, which is never a student's work.

use std::collections::HashSet;
use std::sync::OnceLock;

use super::contents::{File, Handin};
use crate::course::{Exercise, STARTER_FOLDER};
use base::fault::{Blame, Result};
use base::notebook::{CellKind, Notebook};
use base::{digest, paths, text};
use syntax::{Languages, Unit};

/// Larger ones are data, which nothing takes for a program.
const LARGEST_PROVIDED: usize = 128 << 10;

/// What the server puts in each assignment's folder. Make reads `GNUmakefile` first, which leaves `Makefile` to the student.
pub const COURSE_MAKEFILES: [(&str, &str); 2] =
    [("GNUmakefile", include_str!("GNUmakefile.in")), ("Makefile", include_str!("Makefile.in"))];

pub(super) fn is_course_makefile(path: &str, file: &File) -> bool {
    COURSE_MAKEFILES
        .iter()
        .any(|(name, given)| paths::name_of(path) == *name && text::clean(&file.bytes) == *given)
}

#[derive(Default)]
pub struct HandedOut {
    starter: Handin,
    /// Of the starter, the provided files, and the programs in the key `handed_out`.
    digests: HashSet<String>,
    starter_units: OnceLock<Vec<Unit>>,
}

impl HandedOut {
    pub fn of(exercise: &Exercise) -> Result<Self> {
        let mut given = Self::default();
        for (path, bytes) in exercise.files_in(STARTER_FOLDER).blame_course()? {
            given.digests.insert(digest::of_text(&bytes));
            let file = File { bytes: bytes.into(), executable: false };
            given.starter.files.insert(path.to_string_lossy().into_owned(), file);
        }
        for program in &exercise.programs {
            let texts = program.provided()?.iter().filter_map(|file| file.bytes.as_deref());
            given.digests.extend(texts.filter(|text| text.len() <= LARGEST_PROVIDED).map(digest::of_text));
        }
        given.digests.extend(exercise.settings.handed_out.values().cloned());
        Ok(given)
    }

    pub fn has(&self, file: &File) -> bool {
        !self.digests.is_empty() && self.digests.contains(&digest::of_text(&file.bytes))
    }

    /// Whether it is a starter file in which no more than comments have changed.
    pub fn is_starter(&self, unit: &Unit, languages: &Languages) -> bool {
        let starters = self.starter_units.get_or_init(|| self.starter.units(languages));
        starters.iter().any(|starter| starter.has_same_code_as(unit))
    }

    /// Whether it is a notebook with text of the student's own between its code cells.
    pub fn lacks_prose_of(&self, file: &File) -> bool {
        let prose = |file: &File| {
            let cells = Notebook::of_sources("", &file.bytes).ok()?.cells.into_iter();
            let texts = cells.filter(|cell| cell.kind != CellKind::Code);
            Some(texts.map(|cell| cell.source.split_whitespace().collect::<String>()).collect::<String>())
        };
        let own = prose(file).filter(|own| !own.is_empty());
        own.is_some() && self.starter.files.values().all(|starter| prose(starter) != own)
    }

    /// Whether the file is neither blank nor the course's.
    pub fn leaves_to_student(&self, file: &File) -> bool {
        !file.bytes.trim_ascii().is_empty() && !self.has(file)
    }
}
