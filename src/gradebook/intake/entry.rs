//! One hand-in, before it is read.

use std::path::PathBuf;

use super::home::Home;
use super::{Repository, Sender};
use base::fault::{self, Unusable};
use base::files;
use engine::handin::{self, Handin, Scope, Unread};

#[derive(Default)]
pub struct Entry {
    /// The sender's name, with the id where two senders share one.
    pub name: String,
    pub sender: Sender,
    pub repository: Option<Repository>,
    /// Each file or folder, with the name that its student gave it.
    pub(super) parts: Vec<(String, PathBuf)>,
    pub(super) refusal: Option<Unusable>,
    /// For one that a pattern found.
    pub(super) home: Option<Home>,
    /// What could not be unpacked from the class's download.
    pub(super) unread: Vec<Unread>,
}

impl Entry {
    pub fn read(&self, scope: Scope) -> fault::Result<Handin> {
        if let Some(refusal) = &self.refusal {
            return Err(refusal.clone().into());
        }
        let present = self.parts.iter().filter(|(_, path)| path.is_dir() || path.is_file());
        let parts: Vec<_> = present.map(|(name, path)| (name.as_str(), path.as_path())).collect();
        let mut handin = handin::gather(&self.sender.name, &parts, scope)?;
        handin.unread.splice(0..0, self.unread.iter().cloned());
        Ok(handin)
    }

    /// Looks for a repository inside the one file or folder that was handed in.
    pub(super) fn unwrap_repository(&mut self) {
        let ([(_, only)], None) = (&self.parts[..], &self.repository) else { return };
        self.repository = Repository::within(only);
        if self.repository.as_ref().is_some_and(|repository| !repository.has_checkout()) {
            self.parts.clear();
        }
    }

    /// A student's folder may lack this assignment, and a bare repository has no files at all.
    pub fn is_on_disk(&self) -> bool {
        self.refusal.is_some() || !self.parts.is_empty()
    }

    /// Moodle and Canvas save what was typed into their own editor as a page.
    pub fn is_typed_text(&self) -> bool {
        let is_page = |(name, path): &(String, PathBuf)| {
            ["text.html", "link.html"].contains(&name.as_str())
                || files::name_of(path).contains("_onlinetext")
        };
        self.sender.platform.is_some() && self.parts.iter().all(is_page)
    }
}
