//! A hand-in's files as one commit has them, with those of its submodules, packed as a tar.

use anyhow::Context;
use itertools::Itertools;

use super::git::{Git, Kind, Node};
use base::fault::{Blame, Result, Unusable};
use base::{paths, text};
use engine::handin::{MOST_BYTES, is_clutter};

const MOST_SUBMODULES: usize = 50;

pub struct Snapshot {
    /// Empty where there is no file.
    pub tar: Vec<u8>,
    pub absent_submodule: Option<String>,
}

impl Snapshot {
    pub fn take(git: &Git, top: &Node) -> Result<Self> {
        let (mut waiting, mut files) = (vec![(top.clone(), 0)], Vec::new());
        let (mut absent_submodule, mut submodules) = (None, 0);
        while let Some((node, size)) = waiting.pop() {
            if !node.kind.holds_files() {
                files.push((node, size));
                continue;
            }
            submodules += usize::from(node.kind == Kind::Submodule);
            match (submodules <= MOST_SUBMODULES).then(|| git.files_in(&node.id)) {
                Some(Ok(listed)) => waiting.extend(own_files(&node.path, listed)),
                Some(Err(error)) if node.kind == Kind::Folder => return Err(error).blame_machine(),
                _ => {
                    absent_submodule =
                        Some(text::brief(if node.path.is_empty() { "." } else { &node.path }, 80))
                }
            }
        }
        if files.iter().map(|(_, size)| size).sum::<u64>() > MOST_BYTES {
            return Err(Unusable(say!("handin.too-large", limit = text::format_size(MOST_BYTES))).into());
        }
        // A link is followed only to a file that came before it.
        let files = files.into_iter().map(|(node, _)| node).sorted_by_key(|node| node.kind == Kind::Link);
        Ok(Self { tar: pack(git, &files.collect_vec()).blame_machine()?, absent_submodule })
    }
}

fn own_files(folder: &str, listed: Vec<(Node, u64)>) -> impl Iterator<Item = (Node, u64)> {
    let kept = listed.into_iter().filter(|(node, _)| !node.path.split('/').any(is_clutter));
    kept.map(move |(node, size)| (Node { path: paths::join(folder, &node.path), ..node }, size))
}

fn pack(git: &Git, files: &[Node]) -> anyhow::Result<Vec<u8>> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let contents = git.objects(&files.iter().map(|file| file.id.clone()).collect_vec())?;
    let mut tar = tar::Builder::new(Vec::new());
    for (file, bytes) in files.iter().zip(contents) {
        let bytes = bytes.with_context(|| format!("the repository lacks {}", file.path))?;
        let mut header = tar::Header::new_gnu();
        header.set_mode(if file.kind == Kind::Executable { 0o755 } else { 0o644 });
        if file.kind == Kind::Link {
            header.set_entry_type(tar::EntryType::Symlink);
            header.set_size(0);
            tar.append_link(&mut header, &file.path, &*String::from_utf8_lossy(&bytes))?;
        } else {
            header.set_size(bytes.len() as u64);
            tar.append_data(&mut header, &file.path, &bytes[..])?;
        }
    }
    Ok(tar.into_inner()?)
}
