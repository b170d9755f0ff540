//! Reading files, folders and archives within a hand-in's limits. What cannot be read is noted, and the rest goes on.

use std::collections::BTreeMap;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::archive::{self, Contents, Entry};
use super::contents::{File, Handin, LARGEST_SOURCE, Unread, is_clutter, is_foreign};
use super::tidying;
use base::fault::{Blame, Fault, Result, Unusable};
use base::files::{self, MIB};
use base::messages::Message;
use base::{encoding, paths, text};
use syntax::Languages;

pub const MOST_BYTES: u64 = 64 * MIB;
/// Of an archive that is in no other, with all that is skipped in it.
pub const LARGEST_ARCHIVE: u64 = 8 * MOST_BYTES;
const MOST_FILES: usize = 2000;
const MOST_ENTRIES: usize = 50_000;
const MOST_UNREAD: usize = 100;
const LONGEST_PATH: usize = 1024;
const LONGEST_NAME: usize = 255;
const DEEPEST_FOLDER: usize = 32;
const DEEPEST_ARCHIVE: usize = 3;
/// Their tools put no source at their top, but beginners do.
const ENVIRONMENTS: [&str; 2] = ["venv", ".venv"];

#[derive(Default)]
struct Used {
    bytes: u64,
    files: usize,
    unread: usize,
}

pub struct Reader<'a> {
    languages: &'a Languages,
    /// Read only what lies in a folder of this name.
    only: Option<&'a str>,
    files: BTreeMap<String, File>,
    unread: Vec<Unread>,
    /// Code has the limits to itself, so that no other file can crowd it out.
    by_code: Used,
    by_the_rest: Used,
    entries_seen: usize,
    /// What was taken for clutter, and may be the work if there is no other.
    hidden: Option<String>,
}

impl<'a> Reader<'a> {
    pub fn new(languages: &'a Languages, only: Option<&'a str>) -> Self {
        let (files, unread, by_code, by_the_rest) = Default::default();
        Self { languages, only, files, unread, by_code, by_the_rest, entries_seen: 0, hidden: None }
    }

    pub fn finish(mut self, name: &str) -> Handin {
        let has_source = self.files.keys().any(|path| self.languages.of_name(path).is_some());
        if let Some(path) = self.hidden.take().filter(|_| !has_source) {
            self.skip(&path, say!("handin.hidden-away", name = text::brief(&path, 80)));
        }
        Handin { name: name.into(), files: self.files, unread: self.unread, ..Handin::default() }
    }

    fn wants(&self, path: &str) -> bool {
        self.only.is_none_or(|folder| tidying::folder_around(path, folder).is_some())
    }

    fn used_by(&mut self, path: &str, size: u64) -> &mut Used {
        let is_code = self.languages.of_name(path).is_some()
            || archive::stem(path).is_some()
            || paths::name_of(path).eq_ignore_ascii_case("makefile");
        if is_code && size <= LARGEST_SOURCE { &mut self.by_code } else { &mut self.by_the_rest }
    }

    fn skip(&mut self, path: &str, reason: Message) {
        let used = self.used_by(path, 0);
        used.unread += 1;
        if used.unread <= MOST_UNREAD {
            self.unread.push(Unread { path: path.into(), reason });
        }
    }

    /// A file that its owner closed is the hand-in's trouble. Any other error is the machine's.
    fn skip_closed(&mut self, path: &str, error: io::Error) -> Result<()> {
        if error.kind() != io::ErrorKind::PermissionDenied {
            return Err(Fault::machine(format!("cannot read {}: {error}", text::visible(path))));
        }
        self.skip(path, say!("handin.closed-file", name = text::brief(path, 80)));
        Ok(())
    }

    /// False once there are too many to go on.
    fn count_entry(&mut self) -> bool {
        self.entries_seen += 1;
        if self.entries_seen == MOST_ENTRIES + 1 {
            let reason = say!("handin.too-many-files", limit = MOST_FILES);
            self.unread.push(Unread { path: String::new(), reason });
        }
        self.entries_seen <= MOST_ENTRIES
    }

    pub fn add_folder(&mut self, root: &Path) -> Result<()> {
        let languages = self.languages;
        let name_of = |path: &Path| {
            encoding::decode_name(path.strip_prefix(root).unwrap_or(path).as_os_str().as_bytes())
        };
        let mut hidden = None;
        let is_own = |entry: &DirEntry| {
            let (name, is_folder) = (name_of(entry.path()), entry.file_type().is_dir());
            if entry.depth() == 0 || (is_folder && ENVIRONMENTS.contains(&paths::name_of(&name))) {
                return true;
            }
            hidden = hidden.take().or_else(|| may_be_hidden_work(&name, languages).then(|| name.clone()));
            !(is_left_out(&name, languages) || (is_folder && is_foreign(entry.path())))
        };
        // Files come before folders, so that a limit falls on what lies deepest.
        let order = |entry: &DirEntry| (entry.file_type().is_dir(), entry.file_name().to_owned());
        for entry in WalkDir::new(root).sort_by_key(order).into_iter().filter_entry(is_own) {
            match entry {
                Err(error) => {
                    self.skip_closed(&error.path().map(name_of).unwrap_or_default(), error.into())?
                }
                Ok(entry) => match name_of(entry.path()) {
                    name if !self.wants(&name) => {}
                    _ if !self.count_entry() => break,
                    name if entry.path_is_symlink() => self.add_link(name, entry.path(), root)?,
                    name if entry.file_type().is_file() => self.add_from_disk(name, entry.path())?,
                    _ => {}
                },
            }
        }
        self.hidden = self.hidden.take().or(hidden);
        Ok(())
    }

    fn add_link(&mut self, name: String, link: &Path, root: &Path) -> Result<()> {
        let is_foreign = |folder: &Path| folder != root && folder.starts_with(root) && is_foreign(folder);
        let is_own = |target: &Path| target.starts_with(root) && !target.ancestors().any(is_foreign);
        match link.canonicalize().ok().filter(|target| is_own(target)) {
            Some(target) if target.is_file() => return self.add_from_disk(name, &target),
            Some(_) => {}
            None => self.skip(&name, archive::leads_out(&name)),
        }
        Ok(())
    }

    pub fn add_from_disk(&mut self, name: String, path: &Path) -> Result<()> {
        let mut file = match std::fs::File::open(path) {
            Ok(file) => file,
            Err(error) => return self.skip_closed(&name, error),
        };
        if archive::stem(&name).is_some() {
            return self.add_archive(&format!("{name}/"), &name, BufReader::new(file), 1);
        }
        let about = file.metadata().blame_machine()?;
        self.add_file(name, files::has_run_bit(about.permissions().mode()), about.len(), &mut file, 0)
    }

    /// Counts the file against the limits, or says which it would pass.
    fn make_room(&mut self, path: &str, size: u64) -> Result<(), Message> {
        let is_too_long = path.len() > LONGEST_PATH || path.split('/').any(|part| part.len() > LONGEST_NAME);
        if is_too_long || path.split('/').count() > DEEPEST_FOLDER {
            return Err(say!("handin.too-deep", name = text::brief(path, 60)));
        }
        let used = self.used_by(path, size);
        if used.files == MOST_FILES {
            return Err(say!("handin.too-many-files", limit = MOST_FILES));
        }
        if size > MOST_BYTES - used.bytes {
            let limit = text::format_size(MOST_BYTES);
            return Err(say!("handin.large-file", name = text::brief(path, 80), limit = limit));
        }
        (used.files, used.bytes) = (used.files + 1, used.bytes + size);
        Ok(())
    }

    /// `depth` counts the archives around it.
    fn add_file(
        &mut self,
        name: String,
        executable: bool,
        size: u64,
        from: &mut dyn Read,
        depth: usize,
    ) -> Result<()> {
        if let Err(reason) = self.make_room(&name, size) {
            self.skip(&name, reason);
            return Ok(());
        }
        let mut bytes = Vec::new();
        let read = match from.take(size + 1).read_to_end(&mut bytes) {
            Ok(length) if length as u64 != size => Err(io::Error::other("its size is not as stated")),
            read => read.map(drop),
        };
        match read {
            Err(error) if depth == 0 => return self.skip_closed(&name, error),
            Err(error) => self.skip(&name, archive::unreadable(&name, error).0),
            // Under a folder of its own, so that it does not mix with the sources beside it.
            Ok(()) if archive::is_archive(&name, &bytes) => {
                return self.add_archive(&format!("{name}/"), &name, Cursor::new(bytes), depth + 1);
            }
            Ok(()) => drop(self.files.insert(name, File { bytes: bytes.into(), executable })),
        }
        Ok(())
    }

    pub fn add_archive(
        &mut self,
        prefix: &str,
        name: &str,
        from: impl Read + Seek,
        depth: usize,
    ) -> Result<()> {
        if depth > DEEPEST_ARCHIVE {
            self.skip(name, say!("handin.too-nested", limit = DEEPEST_ARCHIVE));
            return Ok(());
        }
        let (most_bytes, mut links) = (if depth == 1 { LARGEST_ARCHIVE } else { 2 * MOST_BYTES }, Vec::new());
        let read =
            archive::read(name, from, most_bytes, |Entry { name: written, executable, size, contents }| {
                let path = format!("{prefix}{}", archive::without_way_out(&written));
                if self.hidden.is_none() && may_be_hidden_work(&path, self.languages) {
                    self.hidden = Some(path.clone());
                }
                // A name that climbs must not replace a plain one.
                let is_second = paths::contained(&written).is_none() && self.files.contains_key(&path);
                if is_second
                    || !self.wants(&path)
                    || is_left_out(&path, self.languages)
                    || !self.count_entry()
                {
                    return Ok(());
                }
                match contents {
                    _ if path == prefix => {}
                    Contents::File(contents) => self.add_file(path, executable, size, contents, depth)?,
                    Contents::Link(target) => links.push((path, paths::contained(&target))),
                    Contents::Unreadable(cause) => self.skip(&path, archive::unreadable(name, cause).0),
                    Contents::Folder => {}
                }
                Ok(())
            });
        match read {
            Err(Fault::Student(Unusable(reason))) => self.skip(name, reason),
            read => read?,
        }
        for (path, target) in links {
            match target.and_then(|target| self.files.get(&format!("{prefix}{target}")).cloned()) {
                Some(File { bytes, executable }) => {
                    self.add_file(path, executable, bytes.len() as u64, &mut &bytes[..], depth)?
                }
                None => self.skip(&path, archive::leads_out(&path)),
            }
        }
        Ok(())
    }
}

fn is_left_out(path: &str, languages: &Languages) -> bool {
    let (folder, name) = (paths::folder_of(path), paths::name_of(path));
    let is_stray_source = ENVIRONMENTS.contains(&paths::name_of(folder)) && languages.of_name(name).is_some();
    let around = if is_stray_source { paths::folder_of(folder) } else { folder };
    is_clutter(name) || around.split('/').any(is_clutter)
}

/// A source whose name starts with a dot, or a folder that is named as builds name theirs.
fn may_be_hidden_work(path: &str, languages: &Languages) -> bool {
    let (folder, name) = (paths::folder_of(path), paths::name_of(path));
    let is_source = languages.of_name(name).is_some() && !name.starts_with("._");
    let is_dotted = is_source && name.starts_with('.') && !folder.split('/').any(is_clutter);
    let first_clutter = path.split('/').find(|part| is_clutter(part));
    is_dotted || matches!(first_clutter, Some("target" | "compiled"))
}
