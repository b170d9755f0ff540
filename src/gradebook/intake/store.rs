//! Where a repository keeps its objects and branches, in each form that one is handed in. Git is not run here.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use walkdir::WalkDir;

use base::fault::Blame;
use base::files::{self, MIB};
use base::{digest, paths};
use engine::handin::archive::{self, Contents};
use engine::handin::is_clutter;

const MOST_PACKED_BYTES: u64 = 512 * MIB;
const MOST_WALKED: usize = 50_000;
const DEEPEST_SUBMODULE: usize = 6;

#[derive(Clone)]
pub enum Store {
    Folder(GitFolder),
    /// A zip or a tar, with the path of the git folder in it.
    Packed {
        archive: PathBuf,
        folder: String,
    },
    Bundle(PathBuf),
    /// There is a `.git`, of no use for this reason.
    Broken(String),
}

#[derive(Clone)]
pub struct GitFolder {
    /// It has the objects and the branches.
    pub common: PathBuf,
    /// It has `HEAD`. Only a worktree's is not the common one.
    pub own: PathBuf,
    /// `None` for a bare repository.
    pub checkout: Option<PathBuf>,
}

/// An archive drops `refs` when it is empty.
pub fn is_git_folder(folder: &Path) -> bool {
    let has_branches = folder.join("refs").is_dir() || folder.join("packed-refs").is_file();
    folder.join("HEAD").is_file() && folder.join("objects").is_dir() && has_branches
}

/// Empty unless it is a plain file of a sane size.
pub fn small_file(path: &Path) -> String {
    let is_small = path.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() <= 16 * MIB);
    is_small.then(|| files::read_text(path).ok()).flatten().unwrap_or_default()
}

impl Store {
    /// A clone, a worktree, a submodule or a bare repository.
    pub fn of_folder(folder: &Path) -> Option<Self> {
        let folder = folder.canonicalize().ok()?;
        if folder.join(".git").symlink_metadata().is_err() {
            return is_git_folder(&folder).then(|| Self::Folder(GitFolder::plain(folder, None)));
        }
        Some(
            GitFolder::of_checkout(folder).map_or_else(|cause| Self::Broken(cause.to_string()), Self::Folder),
        )
    }

    /// A bundle, or an archive that holds one repository and nothing beside it.
    pub fn of_file(file: &Path) -> Option<Self> {
        if files::extension_of(file) == "bundle" {
            return Some(Self::Bundle(file.into()));
        }
        archive::stem(&files::name_of(file))?;
        let mut names = Vec::new();
        read_archive(file, |entry| {
            let is_file = matches!(entry.contents, Contents::File(_));
            names.extend(paths::contained(&entry.name).filter(|_| is_file));
            Ok(())
        })
        .ok()?;
        let heads = names.iter().filter(|name| paths::name_of(name) == "HEAD");
        let folder = paths::folder_of(heads.min_by_key(|name| name.matches('/').count())?);
        let has_objects = names.iter().any(|name| paths::is_inside(name, &paths::join(folder, "objects")));
        let top = checkout_of(folder).unwrap_or(folder);
        let is_all = names.iter().all(|name| paths::is_inside(name, top) || name.split('/').any(is_clutter));
        (has_objects && is_all).then(|| Self::Packed { archive: file.into(), folder: folder.into() })
    }

    /// Whether the student's files lie beside it.
    pub fn has_checkout(&self) -> bool {
        match self {
            Self::Folder(folder) => folder.checkout.is_some(),
            Self::Packed { folder, .. } => checkout_of(folder).is_some(),
            Self::Bundle(_) => false,
            Self::Broken(_) => true,
        }
    }

    /// Changes whenever `HEAD` or a branch comes to mean another commit.
    pub fn state(&self) -> Result<String> {
        match self {
            Self::Folder(GitFolder { common, own, .. }) => {
                let loose = WalkDir::new(common.join("refs")).sort_by_file_name().into_iter().flatten();
                let loose = loose.take(MOST_WALKED).filter(|entry| entry.file_type().is_file());
                let lists = ["packed-refs", "reftable/tables.list", "shallow"].map(|name| common.join(name));
                let all = loose.map(|entry| entry.into_path()).chain(lists).chain([own.join("HEAD")]);
                Ok(digest::of_parts(all.flat_map(|path| [files::name_of(&path), small_file(&path)])))
            }
            Self::Packed { archive: file, .. } | Self::Bundle(file) => {
                ensure!(file.metadata()?.len() <= MOST_PACKED_BYTES, "the repository is too large");
                Ok(digest::of_parts([fs::read(file)?]))
            }
            Self::Broken(cause) => bail!("{cause}"),
        }
    }

    /// What is packed is written under `scratch`. A bundle's pack is left for git to index.
    pub fn open(&self, scratch: &Path) -> Result<GitFolder> {
        match self {
            Self::Folder(folder) => Ok(folder.clone()),
            Self::Packed { archive, folder } => unpack(archive, folder, scratch),
            Self::Bundle(file) => unbundle(file, scratch),
            Self::Broken(cause) => bail!("{cause}"),
        }
    }
}

impl GitFolder {
    fn plain(folder: PathBuf, checkout: Option<PathBuf>) -> Self {
        Self { common: folder.clone(), own: folder, checkout }
    }

    fn of_checkout(checkout: PathBuf) -> Result<Self> {
        let dot_git = checkout.join(".git");
        let named = small_file(&dot_git).strip_prefix("gitdir:").map(|path| checkout.join(path.trim()));
        let Ok(own) = named.unwrap_or(dot_git).canonicalize() else { bail!("`.git` leads nowhere") };
        let is_inside = own.starts_with(&checkout);
        ensure!(is_inside || belongs_to(&own, &checkout), "`.git` leads to another folder's repository");
        // Git keeps a worktree's folder in `worktrees/` of the common one.
        let is_worktree = !is_inside && own.join("commondir").is_file();
        let common = own.ancestors().nth(if is_worktree { 2 } else { 0 }).unwrap_or(&own).to_owned();
        ensure!(is_git_folder(&common), "`.git` is incomplete");
        Ok(Self { common, own, checkout: Some(checkout) })
    }

    /// Its own, those that it borrows after `git clone --reference`, and its submodules'.
    pub fn object_folders(&self) -> Vec<PathBuf> {
        let objects = self.common.join("objects");
        let alternates = small_file(&objects.join("info/alternates"));
        let borrowed = alternates.lines().filter_map(|line| objects.join(line).canonicalize().ok());
        let borrowed = borrowed.filter(|path| is_git_folder(files::folder_of(path)));
        let roots = [self.own.join("modules")].into_iter().chain(self.checkout.clone());
        let may_lead_to_one = |entry: &walkdir::DirEntry| {
            let name = files::name_of(entry.path());
            entry.file_type().is_dir() && name != "objects" && (name == ".git" || !is_clutter(&name))
        };
        let walk = |root: PathBuf| {
            let entries = WalkDir::new(root).max_depth(DEEPEST_SUBMODULE).into_iter();
            entries.filter_entry(may_lead_to_one).flatten().take(MOST_WALKED).map(|entry| entry.into_path())
        };
        let nested = roots.flat_map(walk).filter(|path| *path != self.common && is_git_folder(path));
        let nested = nested.map(|path| path.join("objects")).filter(|path| !path.is_symlink());
        [objects.clone()].into_iter().chain(borrowed).chain(nested).collect()
    }
}

/// A `.git` that is a file could name a classmate's repository. So the folder that it names must name the checkout in
/// turn, as a worktree's and a submodule's do, or else be nobody's, as after `--separate-git-dir`.
fn belongs_to(git_folder: &Path, checkout: &Path) -> bool {
    let leads_to =
        |path: &str, end: &Path| git_folder.join(path.trim()).canonicalize().is_ok_and(|to| to == end);
    if git_folder.join("commondir").is_file() {
        return leads_to(&small_file(&git_folder.join("gitdir")), &checkout.join(".git"));
    }
    let config = small_file(&git_folder.join("config"));
    match config.lines().find_map(|line| line.trim().strip_prefix("worktree = ")) {
        Some(path) => leads_to(path.trim_matches('"'), checkout),
        None => files::name_of(git_folder) != ".git" && config.contains("bare = false"),
    }
}

fn checkout_of(git_folder: &str) -> Option<&str> {
    (paths::name_of(git_folder) == ".git").then(|| paths::folder_of(git_folder))
}

fn read_archive(file: &Path, visit: impl FnMut(archive::Entry) -> base::fault::Result<()>) -> Result<()> {
    Ok(archive::read(&files::name_of(file), BufReader::new(File::open(file)?), MOST_PACKED_BYTES, visit)?)
}

/// Only plain files are written, and none that could send git to another repository.
fn unpack(archive: &Path, folder: &str, scratch: &Path) -> Result<GitFolder> {
    let (mut room, mut count) = (MOST_PACKED_BYTES, 0);
    let is_wanted = |name: &String| {
        let is_of_git = paths::is_inside(name, folder) || name.split('/').any(|part| part == ".git");
        is_of_git && paths::name_of(name) != "alternates"
    };
    let mut extract = |name: &str, contents: &mut dyn Read| {
        let path = scratch.join(name);
        fs::create_dir_all(files::folder_of(&path))?;
        room -= io::copy(&mut contents.take(room), &mut File::create(path)?)?;
        count += 1;
        ensure!(room > 0 && count <= MOST_WALKED, "the repository is too large");
        Ok(())
    };
    read_archive(archive, |entry| match (paths::contained(&entry.name).filter(is_wanted), entry.contents) {
        (Some(name), Contents::File(contents)) => extract(&name, contents).blame_machine(),
        _ => Ok(()),
    })?;
    Ok(GitFolder::plain(scratch.join(folder), checkout_of(folder).map(|top| scratch.join(top))))
}

pub const BUNDLES_PACK: &str = "objects/pack/pack-bundle.pack";

/// A bundle is a list of branches, an empty line, and a pack.
fn unbundle(file: &Path, scratch: &Path) -> Result<GitFolder> {
    let bytes = fs::read(file)?;
    let Some(end) = bytes.windows(2).position(|pair| pair == b"\n\n") else { bail!("it is no git bundle") };
    let (mut head, mut branches) = ("ref: refs/heads/main", String::new());
    let header = String::from_utf8_lossy(&bytes[..end]);
    for line in header.lines().filter(|line| !line.starts_with(['#', '@'])) {
        ensure!(!line.starts_with('-'), "the bundle lacks its first commits");
        match line.strip_suffix(" HEAD") {
            Some(commit) => head = commit,
            None => branches += &format!("{line}\n"),
        }
    }
    let format = if header.contains("@object-format=sha256") { "objectformat = sha256" } else { "" };
    fs::create_dir_all(files::folder_of(&scratch.join(BUNDLES_PACK)))?;
    fs::write(scratch.join(BUNDLES_PACK), &bytes[end + 2..])?;
    for (name, text) in [("HEAD", head), ("packed-refs", &branches), ("config", format)] {
        fs::write(scratch.join(name), text)?;
    }
    Ok(GitFolder::plain(scratch.into(), None))
}
