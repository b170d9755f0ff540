//! What an edition is made from: the teacher's own files, a pushed commit, or the published copy with a freeze.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::copying::{self, Listing, Original};
use super::edition::Edition;
use super::freezing::Freeze;
use super::history;
use super::origin::OwnFiles;
use super::preparing::{Copied, Draft};
use super::preview::Preview;
use super::repository::CourseRepository;
use super::undoing::Versions;
use crate::folder::Folder;
use base::messages::Message;
use base::{digest, text};

const PUSHED: &str = "pushed";

pub(super) enum Source<'s> {
    /// `overwrites` what was published on the page.
    OwnFiles {
        files: OwnFiles,
        bundled: &'s [(&'s str, &'s [u8])],
        overwrites: bool,
    },
    Pushed(&'s str),
    Freeze(&'s Freeze),
}

/// What an attempt has found so far.
#[derive(Default)]
pub(super) struct Progress {
    pub preview: Preview,
    /// The digest of the teacher's own files, if those are the source.
    pub own_digest: Option<String>,
    /// The start of each path of a copy, and what the teacher knows it by.
    renamings: Vec<(String, String)>,
}

impl Progress {
    fn rename(&mut self, from: &Path, to: &Path) {
        let [from, to] = [from, to].map(|path| path.display().to_string());
        self.renamings.push((
            format!("{from}/"),
            if to.is_empty() { to.clone() } else { format!("{}/", to.trim_end_matches('/')) },
        ));
        self.renamings.push((from, to));
    }

    pub fn renamed(&self, words: &str) -> String {
        self.renamings.iter().fold(words.to_owned(), |words, (from, to)| words.replace(from, to))
    }

    /// Each message comes once, with the teacher's own paths.
    pub fn into_preview(mut self) -> Preview {
        let mut preview = std::mem::take(&mut self.preview);
        for list in [&mut preview.problems, &mut preview.remarks] {
            list.iter_mut().for_each(|message| self.rename_in(message));
            *list = std::mem::take(list).into_iter().unique_by(digest::of_value).collect();
        }
        preview
    }

    fn rename_in(&self, message: &mut Message) {
        match message {
            Message::Text(words) => *words = self.renamed(words),
            Message::Phrase { with, .. } => with.iter_mut().for_each(|(_, value)| self.rename_in(value)),
            _ => {}
        }
    }
}

impl Source<'_> {
    /// Copies it into the draft's folder.
    pub fn fill(
        &self,
        draft: &Draft,
        old: Option<&Edition>,
        repository: &CourseRepository,
        progress: &mut Progress,
    ) -> Result<Copied> {
        let published = || old.context("the published edition is gone; run `gabarito publish` on the server");
        let copied = match self {
            Self::OwnFiles { files, bundled, overwrites } => {
                let listing = list_own(draft.folder, files, bundled)?;
                progress.rename(&draft.source(), &listing.top);
                progress.own_digest = Some(listing.copy(Some(&draft.source()))?);
                if let Some(old) = old.filter(|_| !overwrites) {
                    progress.preview.problems.extend(undone(draft, old, repository)?);
                }
                progress.preview.remarks.extend(repository.pushed().map(|_| say!("publish.pushed-waits")));
                Copied {
                    layout: listing.layout(),
                    own_files: files.clone(),
                    is_pushed: false,
                    is_bundled: files.cases.is_none(),
                }
            }
            Self::Pushed(commit) => {
                let (old, checkout) = (published()?, draft.place.join(PUSHED));
                if !repository.is_up_to_date(commit) {
                    progress.preview.problems.push(say!("publish.behind", number = old.number));
                }
                progress.rename(&checkout, Path::new(""));
                repository.check_out(commit, &checkout)?;
                let copied = copy_like(old, &checkout, draft, progress)?;
                std::fs::remove_dir_all(&checkout).map(|()| copied)?
            }
            Self::Freeze(freeze) => {
                let copied = copy_like(published()?, &published()?.source(), draft, progress)?;
                freeze.apply(&draft.source().join(&copied.layout.term_file)).map(|()| copied)?
            }
        };
        let changed = old.map(|old| copying::differing(&old.source(), &draft.source())).transpose()?;
        progress.preview.files =
            changed.iter().flatten().map(|path| text::visible(path.display().to_string())).collect();
        Ok(copied)
    }
}

/// From a folder that is laid out as `old` is, and that nothing may lead out of.
fn copy_like(old: &Edition, top: &Path, draft: &Draft, progress: &mut Progress) -> Result<Copied> {
    progress.rename(&draft.source(), Path::new(""));
    progress.rename(old.term.path(), &old.layout.term_file);
    let [term_file, cases] =
        [&old.layout.term_file, &old.layout.cases].map(|inner| PathBuf::from_iter(&top.join(inner)));
    let original = Original { term_file: &term_file, cases: Some(&cases), bundled: &[], fence: Some(top) };
    Listing::of(&original, draft.folder)?.copy(Some(&draft.source()))?;
    let own_files = OwnFiles { lang: old.lang, ..old.own_files.clone() };
    Ok(Copied { layout: old.layout.clone(), own_files, is_pushed: true, is_bundled: false })
}

fn undone(draft: &Draft, old: &Edition, repository: &CourseRepository) -> Result<Option<Message>> {
    let Some(last) = draft.folder.db.read(history::last_from_shell)? else { return Ok(None) };
    let versions = Versions { base: &last.commit, published: &old.source(), own: &draft.source() };
    let undone = versions.undone(repository, &draft.place)?;
    let files = text::listed(undone.iter().map(|path| path.display().to_string()));
    let folder = old.source().display().to_string();
    Ok((!undone.is_empty()).then(|| say!("publish.would-undo", files = files, folder = folder)))
}

pub(super) fn list_own(folder: &Folder, own: &OwnFiles, bundled: &[(&str, &[u8])]) -> Result<Listing> {
    let (term_file, cases) = (&own.term_file, own.cases.as_deref());
    let mend = "name the term's file where it is now, as in `gabarito publish term.toml --out DIR`";
    ensure!(term_file.exists(), "there is no {}; {mend}", term_file.display());
    if let Some(cases) = cases.filter(|cases| !cases.is_dir()) {
        bail!("there is no course in {}; name its place with --cases", cases.display());
    }
    Listing::of(&Original { term_file, cases, bundled, fence: None }, folder)
}
