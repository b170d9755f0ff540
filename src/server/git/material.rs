//! Telling the work from what the course put around it, so that the same work is one submission whichever way it comes.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use crate::app::App;
use crate::db::{Json, Queries};
use author::kit::Part;
use base::{digest, paths};
use engine::course::{CASE_FILE, Exercise, GOLDEN_FILE, SETTINGS_FILE};
use engine::handin::{self, Scope, archive};
use gradebook::received::{FileKind, SentFile};

/// A folder with one of these is an exercise or a case, which grading never reads.
pub const MARKS_OF_THE_COURSE: [&str; 3] = [SETTINGS_FILE, GOLDEN_FILE, CASE_FILE];

/// All that was ever in one assignment's folder.
pub struct Material {
    /// By path: the digest and the part of each version.
    versions: HashMap<String, Vec<(String, Part)>>,
}

impl Material {
    pub fn of(app: &App, assignment: &str) -> Result<Self> {
        let sql = "SELECT path, digest, part FROM handed_out WHERE assignment = ?";
        let rows: Vec<(String, String, Json<Part>)> =
            app.db().read(|db| db.all(sql, [assignment], |row| row.try_into()))?;
        let mut versions: HashMap<_, Vec<_>> = HashMap::new();
        for (path, digest, Json(part)) in rows {
            versions.entry(path).or_default().push((digest, part));
        }
        Ok(Self { versions })
    }

    /// If the course gave just this file. It may have come with folders around it, or other line ends.
    fn part_of(&self, path: &str, bytes: &[u8]) -> Option<Part> {
        let longest_first = Vec::from_iter(paths::endings(path)).into_iter().rev();
        let mut versions = longest_first.filter_map(|ending| self.versions.get(ending)).flatten().peekable();
        let digest = versions.peek().map(|_| digest::of_text(bytes))?;
        versions.find(|(known, _)| *known == digest).map(|(_, part)| *part)
    }

    pub fn has_all(&self, files: &[SentFile]) -> bool {
        files.iter().all(|file| self.part_of(&file.path, &file.bytes).is_some())
    }

    /// Without the statement, the Makefiles, the public cases and the provided files, where those are unchanged.
    /// If there is nothing else, nothing is left.
    pub fn leave_out(&self, files: Vec<SentFile>, exercise: &Exercise) -> Vec<SentFile> {
        let mut files = self.with_archive_opened(files, exercise);
        let marks = files.iter().filter(|file| MARKS_OF_THE_COURSE.contains(&paths::name_of(&file.path)));
        let of_course: HashSet<_> = marks.map(|mark| paths::folder_of(&mark.path).to_owned()).collect();
        let part_of = |file: &SentFile| {
            let mut around = paths::upwards(paths::folder_of(&file.path)).filter(|folder| !folder.is_empty());
            let is_in_course = around.any(|folder| of_course.contains(folder));
            if is_in_course { Some(Part::Material) } else { self.part_of(&file.path, &file.bytes) }
        };
        let work = files.iter().filter(|file| matches!(part_of(file), None | Some(Part::Starter)));
        let top =
            work.map(|file| paths::folder_of(&file.path)).min_by_key(|folder| paths::upwards(folder).count());
        let Some(top) = top.map(String::from) else { return Vec::new() };
        // Grading puts its own copies beside the work. One that lies elsewhere may be needed there.
        let provided =
            exercise.programs.iter().filter_map(|program| program.provided().ok()).flat_map(|own| own.iter());
        let replaced: HashSet<_> = provided.map(|file| paths::join(&top, &file.name)).collect();
        files.retain(|file| match part_of(file) {
            Some(Part::Material) => false,
            Some(Part::Provided) => !replaced.contains(&file.path),
            Some(Part::Starter) | None => true,
        });
        files
    }

    /// For a zip of the whole folder. Any other archive stays packed.
    fn with_archive_opened(&self, files: Vec<SentFile>, exercise: &Exercise) -> Vec<SentFile> {
        let [SentFile { path, bytes, .. }] = &files[..] else { return files };
        let unpack = || handin::unpack(path, bytes, Scope::whole(&exercise.languages)).ok();
        let Some(inside) = archive::is_archive(path, bytes).then(unpack).flatten() else { return files };
        let is_the_courses = |(path, file): (&String, &handin::File)| {
            matches!(self.part_of(path, &file.bytes), Some(Part::Material | Part::Provided))
        };
        if !inside.unread.is_empty() || !inside.files.iter().any(is_the_courses) {
            return files;
        }
        let sent = |(path, file): (&String, &handin::File)| SentFile {
            path: paths::join(&inside.wrapper, path),
            kind: if file.executable { FileKind::Executable } else { FileKind::Plain },
            bytes: file.bytes.to_vec(),
        };
        inside.files.iter().map(sent).collect()
    }
}
