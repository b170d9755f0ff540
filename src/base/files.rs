//! Reading with a size limit, and writing so that no file is ever half written.

use std::fs::{self, File, Permissions};
use std::io::{BufWriter, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub const MIB: u64 = 1 << 20;
const LARGEST_FILE: u64 = 256 * MIB;

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        read_stream(file, size)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_stream(reader: impl Read, expected_size: u64) -> Result<Vec<u8>> {
    let too_large = || format!("it is larger than the limit of {} MiB", LARGEST_FILE / MIB);
    ensure!(expected_size <= LARGEST_FILE, too_large());
    let mut bytes = Vec::with_capacity(expected_size as usize + 1);
    reader.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= LARGEST_FILE, too_large());
    Ok(bytes)
}

/// The file as clean text, whatever its encoding and line ends.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(crate::text::clean(&read(path)?).into_owned())
}

/// A file that the grader wrote, if it is there.
pub fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let read = || Ok::<_, anyhow::Error>(serde_json::from_slice(&fs::read(path)?)?);
    let mend = || format!("{} is damaged; restore it, or remove it", path.display());
    path.exists().then(|| read().with_context(mend)).transpose()
}

/// Replaces `path` in one step, making its folder if needed.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |file| Ok(file.write_all(contents.as_ref())?))
}

/// [`write`], unless the file already holds just that. Replacing a file makes ext4 flush it.
pub fn update(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == contents.as_ref()) { Ok(()) } else { write(path, contents) }
}

/// [`write`], and it is on the disk when this returns.
pub fn write_durably(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let write = || -> Result<()> {
        create_durably(folder_of(path))?;
        let mut draft = draft_beside(path)?;
        draft.write_all(contents.as_ref())?;
        draft.as_file().sync_all()?;
        draft.persist(path)?;
        Ok(File::open(folder_of(path))?.sync_all()?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Makes the folder and those above it, so that a power cut does not take them away again.
pub fn create_durably(folder: &Path) -> Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    create_durably(folder_of(folder))?;
    let created = fs::create_dir_all(folder).and_then(|()| File::open(folder_of(folder))?.sync_all());
    created.with_context(|| format!("cannot create {}", folder.display()))
}

fn draft_beside(path: &Path) -> Result<tempfile::NamedTempFile> {
    let folder = folder_of(path);
    fs::create_dir_all(folder)?;
    Ok(tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?)
}

pub fn write_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let write = || -> Result<()> {
        // A rename would replace /dev/stdout, a pipe or a link, where the user means to write through it.
        if path.symlink_metadata().is_ok_and(|existing| !existing.is_file()) {
            return fill(&mut File::create(path)?);
        }
        let mut buffered = BufWriter::new(draft_beside(path)?);
        fill(&mut buffered)?;
        buffered.into_inner().map_err(|error| error.into_error())?.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Whether a file's mode lets its owner run it.
pub fn has_run_bit(mode: u32) -> bool {
    mode & 0o100 != 0
}

pub fn make_executable(path: &Path) -> Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o755))
        .with_context(|| format!("cannot make {} executable", path.display()))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The path that `file` means when it names `path`.
pub fn beside(file: &Path, path: &Path) -> PathBuf {
    file.parent().unwrap_or(file).join(path)
}

/// The way from `folder` to `path`. Both exist.
pub fn relative(path: &Path, folder: &Path) -> Result<PathBuf> {
    let real = |path: &Path| path.canonicalize().with_context(|| format!("cannot find {}", path.display()));
    let way = pathdiff::diff_paths(real(path)?, real(folder)?).unwrap_or_default();
    Ok(if way.as_os_str().is_empty() { ".".into() } else { way })
}

pub fn name_of(path: impl AsRef<Path>) -> String {
    path.as_ref().file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn stem_of(path: impl AsRef<Path>) -> String {
    path.as_ref().file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// In lower case; empty when there is none.
pub fn extension_of(path: impl AsRef<Path>) -> String {
    path.as_ref().extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// What `folder` holds, sorted, without dot files.
pub fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let list = || fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>();
    let mut paths = list().with_context(|| format!("cannot list {}", folder.display()))?;
    paths.retain(|path| !name_of(path).starts_with('.'));
    paths.sort();
    Ok(paths)
}

/// Every file under `folder`, sorted, by its path from there.
pub fn list_tree(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    let is_wanted = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || ![".git", "__pycache__", "__MACOSX"].contains(&&*name_of(entry.path()))
    };
    for entry in walkdir::WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_wanted) {
        let entry = entry.with_context(|| format!("cannot walk {}", folder.display()))?;
        if entry.file_type().is_file() {
            paths.push(entry.path().strip_prefix(folder)?.to_owned());
        }
    }
    paths.sort();
    Ok(paths)
}

pub fn read_tree(folder: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    list_tree(folder)?.into_iter().map(|path| read(&folder.join(&path)).map(|bytes| (path, bytes))).collect()
}
