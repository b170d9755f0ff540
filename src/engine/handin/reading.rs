//! From a path, an archive or a list of files to a hand-in.

use std::io::Cursor;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::Context;

use super::contents::{File, Handin};
use super::handed_out::HandedOut;
use super::reader::Reader;
use super::{archive, neighbours, patch, tidying};
use crate::course::Exercise;
use base::fault::{Blame, Fault, Result, Unusable};
use base::{encoding, files};
use syntax::Languages;

/// What reading needs to know of the exercise.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub languages: &'a Languages,
    pub folder: Option<&'a str>,
    exercise: Option<&'a Exercise>,
}

impl<'a> Scope<'a> {
    pub fn of(exercise: &'a Exercise) -> Self {
        let (languages, folder) = (&exercise.programs[0].languages, exercise.settings.folder());
        Self { languages, folder, exercise: Some(exercise) }
    }

    /// All of a hand-in, whichever folders it has.
    pub fn whole(languages: &'a Languages) -> Self {
        Self { languages, folder: None, exercise: None }
    }

    pub fn any_exercise() -> Self {
        Self::whole(Languages::shipped())
    }
}

/// A folder, an archive, a patch in `wrong/`, or a file with the neighbours that it includes, imports or starts.
pub fn read(path: &Path, scope: Scope) -> Result<Handin> {
    let missing = || format!("cannot find the submission {}", path.display());
    let real = path.canonicalize().with_context(missing).blame_machine()?;
    let name = encoding::decode_name(path.file_name().or(real.file_name()).unwrap_or_default().as_bytes());
    if real.is_dir() {
        return collect(&name, scope, |reader| reader.add_folder(&real));
    }
    if !real.is_file() {
        let path = path.display();
        return Err(Fault::machine(format!("the submission {path} is neither a file nor a folder")));
    }
    if patch::is_example(&real) {
        let patched = patch::apply(&real, |program| Ok(read(program, scope)?));
        return patched.with_context(|| format!("cannot apply {}", path.display())).blame_course();
    }
    let file = File::read(path).blame_machine()?;
    if archive::is_archive(&name, &file.bytes) {
        return unpack(&name, &file.bytes, scope);
    }
    let folder = std::path::absolute(files::folder_of(path)).blame_machine()?;
    let names_folder = file.is_text() && encoding::decode(&file.bytes).contains(&*folder.to_string_lossy());
    let files = neighbours::with_those_needed(&folder, &name, file, scope.languages);
    let named_in_full = files.keys().filter(|_| names_folder).map(|name| folder.join(name)).collect();
    Ok(Handin { lone: Some(name.clone()), name, files, named_in_full, ..Handin::default() })
}

/// The files of a zip or a tar. It fails if none of them can be read.
pub fn unpack(name: &str, bytes: &[u8], scope: Scope) -> Result<Handin> {
    let handin = collect(name, scope, |reader| reader.add_archive("", name, Cursor::new(bytes), 1))?;
    match handin.unread.first().filter(|_| handin.files.is_empty()) {
        Some(unread) => Err(Unusable(unread.reason.clone()).into()),
        None => Ok(handin),
    }
}

/// Files, folders and archives, each under the name given, and nothing that lies beside them.
pub fn gather(name: &str, parts: &[(&str, &Path)], scope: Scope) -> Result<Handin> {
    collect(name, scope, |reader| {
        parts.iter().try_for_each(|&(name, path)| match path.is_dir() {
            true => reader.add_folder(&path.canonicalize().blame_machine()?),
            false => reader.add_from_disk(name.into(), path),
        })
    })
}

/// The exercise's folder is looked for first, so that nothing outside it can count against a limit.
fn collect(name: &str, scope: Scope, fill: impl Fn(&mut Reader) -> Result<()>) -> Result<Handin> {
    let read = |only| -> Result<Handin> {
        let mut reader = Reader::new(scope.languages, only);
        fill(&mut reader)?;
        Ok(tidying::without_foreign(reader.finish(name)))
    };
    let mut handin = read(scope.folder)?;
    if let Some(folder) = scope.folder {
        let given = scope.exercise.map(HandedOut::of).transpose()?.unwrap_or_default();
        let is_work = |path: &str, file: &File| {
            scope.languages.of_name(path).is_some() && given.leaves_to_student(file)
        };
        if !tidying::has_work_in(&handin, folder, &is_work) {
            handin = read(None)?;
        }
        tidying::keep_to(&mut handin, folder, &is_work);
    }
    Ok(tidying::unwrapped(handin))
}
