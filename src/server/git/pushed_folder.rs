//! The files of one assignment's folder in a commit.

use std::collections::BTreeMap;

use super::backend::{Entry, Mode, Objects};
use super::material::MARKS_OF_THE_COURSE;
use crate::http::Refusal;
use crate::limits::{LARGEST_UPLOAD, MOST_FILES, MOST_PUSHED_OBJECTS};
use base::messages::Message;
use base::{encoding, paths, text};
use engine::handin::is_clutter;
use gradebook::received::{FileKind, SentFile};
use syntax::Languages;

const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";
const LONGEST_PATH: usize = 1024;
const MOST_REMARKS: usize = 5;

#[derive(Default)]
pub struct PushedFolder {
    pub files: Vec<SentFile>,
    /// On what could not be handed in.
    pub remarks: Vec<Message>,
}

struct Reader<'r> {
    objects: &'r mut Objects,
    languages: &'r Languages,
    files: BTreeMap<String, SentFile>,
    remarks: Vec<Message>,
    /// A tree may name one folder many times over, so these are counted as they are met.
    entries: usize,
    bytes: u64,
}

impl PushedFolder {
    pub fn read(objects: &mut Objects, folder: &Entry, languages: &Languages) -> Result<Self, Refusal> {
        let (files, remarks) = Default::default();
        let mut reader = Reader { objects, languages, files, remarks, entries: 0, bytes: 0 };
        let name = text::brief(&folder.name, 80);
        match folder.mode {
            Mode::Folder => reader.add_folder("", &folder.id)?,
            Mode::Submodule => reader.remarks.push(say!("push.submodule", name = name)),
            _ => reader.remarks.push(say!("push.no-folder", name = name)),
        }
        reader.remarks.truncate(MOST_REMARKS);
        Ok(Self { files: reader.files.into_values().collect(), remarks: reader.remarks })
    }
}

impl Reader<'_> {
    fn add_folder(&mut self, folder: &str, tree: &str) -> Result<(), Refusal> {
        let entries = self.objects.list(tree)?;
        let is_mark = |entry: &Entry| MARKS_OF_THE_COURSE.iter().any(|mark| mark.as_bytes() == entry.name);
        self.entries += entries.len();
        if self.entries > MOST_PUSHED_OBJECTS {
            return Err(Refusal::too_large());
        }
        if !folder.is_empty() && entries.iter().any(is_mark) {
            return Ok(());
        }
        let is_in_clutter = is_clutter(paths::name_of(folder));
        for entry in entries {
            let name = encoding::decode_name(&entry.name);
            let path = paths::join(folder, &name);
            // Of a tool's files, grading looks only at a source that may be the work, misplaced.
            let is_of_tool = is_in_clutter || (is_clutter(&name) && entry.mode != Mode::Folder);
            if is_of_tool && (entry.mode == Mode::Folder || self.languages.of_name(&name).is_none()) {
                continue;
            }
            let is_odd =
                name.contains(['\\', '/']) || name.contains(char::is_control) || path.len() > LONGEST_PATH;
            let shown = text::brief(&path, 80);
            match entry.mode {
                _ if is_odd || self.files.contains_key(&path) => {
                    self.remarks.push(say!("push.odd-name", name = shown))
                }
                Mode::Folder => self.add_folder(&path, &entry.id)?,
                Mode::Submodule => self.remarks.push(say!("push.submodule", name = shown)),
                Mode::File => self.add_file(path, FileKind::Plain, &entry.id)?,
                Mode::Executable => self.add_file(path, FileKind::Executable, &entry.id)?,
                Mode::Link => self.add_file(path, FileKind::Link, &entry.id)?,
            }
        }
        Ok(())
    }

    fn add_file(&mut self, path: String, kind: FileKind, id: &str) -> Result<(), Refusal> {
        let (bytes, name) = (self.objects.read(id, LARGEST_UPLOAD - self.bytes)?, text::brief(&path, 80));
        self.bytes += bytes.len() as u64;
        if self.files.len() == MOST_FILES {
            return Err(Refusal::too_large());
        }
        let leads_out = || {
            let target = String::from_utf8_lossy(&bytes);
            target.starts_with('/')
                || paths::contained(&paths::join(paths::folder_of(&path), &target)).is_none()
        };
        match kind {
            FileKind::Link if leads_out() => self.remarks.push(say!("push.link", name = name)),
            _ if bytes.starts_with(LFS_POINTER) => self.remarks.push(say!("push.lfs", name = name)),
            _ => drop(self.files.insert(path.clone(), SentFile { path, kind, bytes })),
        }
        Ok(())
    }
}
