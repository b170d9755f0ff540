//! What is being imported: its files, and the names that its exercises get.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::draft::{Draft, inside};
use base::files::{self, MIB};
use base::text;
use engine::course::{Holds, input_files};
use sandbox::InputFile;
use syntax::Languages;

const DEEPEST: usize = 32;
const MOST_FILES: usize = 100_000;
const LONGEST_NAME: usize = 48;
const CLUTTER: [&str; 7] =
    [".git", ".gitkeep", ".DS_Store", "__pycache__", "__MACOSX", "node_modules", ".venv"];

#[derive(Default)]
pub struct Source {
    /// No link may lead out of it.
    root: PathBuf,
    /// From `--exercise`.
    name: Option<String>,
    /// Whether it gives more than one exercise.
    has_several: Cell<bool>,
    taken: RefCell<Vec<String>>,
}

impl Source {
    pub fn new(root: &Path, name: Option<&str>) -> Result<Self> {
        Ok(Self { root: root.canonicalize()?, name: name.map(String::from), ..Self::default() })
    }

    /// Call it before [`Self::draft`], with the number of exercises that some part of the source gives.
    pub fn expect_exercises(&self, count: usize) {
        self.has_several.update(|so_far| so_far || count > 1);
    }

    /// A new exercise, under a name that overlaps no other. If there are several, each name starts with `--exercise`.
    pub fn draft(&self, label: &str) -> Result<Draft> {
        let slug: String = text::slug(label).chars().take(LONGEST_NAME).collect();
        let slug = if slug.is_empty() { "exercise" } else { slug.trim_end_matches('-') };
        let wanted = match &self.name {
            Some(name) if self.has_several.get() => format!("{name}-{slug}"),
            name => name.clone().unwrap_or(slug.into()),
        };
        let mut taken = self.taken.borrow_mut();
        let overlap = |a: &str, b: &str| format!("{a}-").starts_with(&format!("{b}-"));
        let is_free = |name: &String| !taken.iter().any(|other| overlap(name, other) || overlap(other, name));
        let joined = wanted.replace('-', "_");
        let numbered = (2..).map(|number| format!("{joined}_{number}"));
        let name = [wanted, joined.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
        taken.push(name.clone());
        Draft::new(&name)
    }

    /// The folders above `folder`, up to what is imported.
    pub fn above<'p>(&self, folder: &'p Path) -> impl Iterator<Item = &'p Path> {
        let is_root = |path: &Path| path.canonicalize().is_ok_and(|real| real == self.root);
        let below_root = folder.ancestors().take_while(move |path| self.holds(path) && !is_root(path));
        below_root.map(files::folder_of)
    }

    pub fn holds(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|real| real.starts_with(&self.root))
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let (shown, leads_out) = (path.display(), !self.holds(path) && path.exists());
        ensure!(
            !leads_out,
            "{shown} is a link that leads out of what is imported; put the file itself there"
        );
        ensure!(path.is_file(), "{shown} is missing, or is no plain file");
        files::read(path)
    }

    /// However it was saved.
    pub fn read_text(&self, path: &Path, most_mib: u64) -> Result<String> {
        let (shown, size) = (path.display(), path.metadata().map_or(0, |file| file.len()));
        ensure!(size <= most_mib * MIB, "{shown} is larger than the limit of {most_mib} MiB; split it");
        Ok(text::clean(&self.read(path)?).into_owned())
    }

    pub fn file(&self, path: &Path, name: &str) -> Result<InputFile> {
        Ok(input_files::with_run_bit(name, Some(self.read(path)?), &path.metadata()?))
    }

    /// Each file under `folder`, by its path from there. A link that leads out is noted, and left.
    pub fn list(&self, folder: &Path, draft: &mut Draft) -> Result<Vec<String>> {
        let mut walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
        let mut found = Vec::new();
        while let Some(entry) = walk.next().filter(|_| folder.is_dir()) {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let path = error.path().unwrap_or(folder);
                    left_out(path, "it cannot be read, or is a broken link, so it is left out", draft);
                    continue;
                }
            };
            ensure!(
                entry.depth() <= DEEPEST && found.len() < MOST_FILES,
                "{} is past the limits of {MOST_FILES} files and folders {DEEPEST} deep",
                folder.display()
            );
            let (is_clutter, leads_out) =
                (CLUTTER.contains(&&*files::name_of(entry.path())), !self.holds(entry.path()));
            if leads_out && !is_clutter {
                left_out(entry.path(), "this link leads out of what is imported, so it is left out", draft);
            }
            match (entry.file_type().is_dir(), is_clutter || leads_out) {
                (true, true) => walk.skip_current_dir(),
                (false, false) if entry.file_type().is_file() => {
                    let inner = entry.path().strip_prefix(folder).context("a path outside its folder")?;
                    found.push(inner.to_string_lossy().into_owned());
                }
                _ => {}
            }
        }
        Ok(found)
    }

    /// A file, or all in a folder, as if it lay at `place`.
    pub fn files(&self, path: &Path, place: &str, draft: &mut Draft) -> Result<Vec<InputFile>> {
        if !path.is_dir() {
            return Ok(vec![self.file(path, place)?]);
        }
        let names = self.list(path, draft)?;
        names.iter().map(|name| Ok(inside(place, &self.file(&path.join(name), name)?))).collect()
    }

    /// [`Self::files`], into the exercise's folder.
    pub fn copy(&self, path: &Path, place: &str, draft: &mut Draft) -> Result<()> {
        self.files(path, place, draft)?.into_iter().for_each(|file| draft.add_file(file));
        Ok(())
    }
}

/// Anything but a document may be a test, or something that a test needs.
pub fn left_out(path: &Path, what: &str, draft: &mut Draft) {
    match &*files::extension_of(path) {
        "md" | "pdf" | "png" | "jpg" | "svg" | "html" | "tex" => draft.note(path, what),
        _ => draft.doubt(
            path,
            0,
            Holds::All,
            format!("{what}; if the tests need it, put the file itself there and import again"),
        ),
    }
}

/// What a folder holds. Nothing, if it is not there.
pub fn listing(folder: &Path) -> std::vec::IntoIter<PathBuf> {
    files::children(folder).unwrap_or_default().into_iter()
}

/// Also of `.` and `..`.
pub fn folder_name(folder: &Path) -> String {
    files::name_of(folder.canonicalize().unwrap_or(folder.into()))
}

pub fn is_source(name: &str) -> bool {
    Languages::shipped().of_name(name).is_some()
}
