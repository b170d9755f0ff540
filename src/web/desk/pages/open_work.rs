//! The hand-in that a page is about, and the files that it has.

use anyhow::{Context, Result};
use itertools::Itertools;

use crate::desk::address::{Address, Show, token_of};
use crate::desk::assignment::Assignment;
use crate::desk::command::Gone;
use crate::desk::mask::Mask;
use crate::desk::viewing::Viewing;
use base::messages::Lang;
use base::text;
use gradebook::evidence::Evidence;
use gradebook::results::records;
use gradebook::{Record, Row};

pub struct OpenWork<'d> {
    pub viewing: &'d Viewing<'d>,
    pub assignment: &'d Assignment,
    pub lang: Lang,
    /// Its place in the queue.
    pub index: usize,
    pub row: Row<'d>,
    pub record: &'d Record,
    pub mask: Mask,
    pub address: Address,
}

impl<'d> OpenWork<'d> {
    pub fn new(viewing: &'d Viewing<'d>, index: usize) -> Result<Self> {
        let (assignment, lang) = (viewing.assignment, viewing.reviewer.lang);
        let (row, mask, address) =
            (assignment.row(index)?, viewing.mask([index]), assignment.address_of(index));
        Ok(Self { viewing, assignment, lang, index, record: row.record.context(Gone)?, row, mask, address })
    }

    pub fn evidence(&self) -> Evidence<'d> {
        Evidence::of(&self.assignment.folder.path, self.record)
    }

    /// The team's submission that had this version.
    pub fn earlier(&self, version: &str) -> Option<Record> {
        let Assignment { stored, roll, folder, .. } = self.assignment;
        let is_theirs = |&handin: &usize| self.row.owners.contains(&roll.owner_of(handin, &stored.batch));
        let mut handins = (0..stored.batch.handins.len()).filter(is_theirs);
        handins.find_map(|handin| {
            records::of_version(&folder.path, &stored.batch.handins[handin].sender, version)
        })
    }

    /// Those that are the student's own to be read, the program first.
    pub fn own_paths(&self) -> Vec<&'d str> {
        let documents = self.record.documents.iter().map(|file| &*file.path);
        self.record.sources.iter().map(|source| &*source.path).chain(documents).collect()
    }

    /// With what the course handed out, and what was built.
    pub fn all_paths(&self) -> impl Iterator<Item = &'d str> {
        self.own_paths().into_iter().chain(self.record.files.keys().map(String::as_str)).unique()
    }

    pub fn path_with(&self, token: &str) -> Option<&'d str> {
        self.all_paths().find(|path| token_of([path]) == token)
    }

    pub fn shown(&self, words: &str) -> String {
        text::visible(self.mask.over(words))
    }

    pub fn link(&self, show: Show, part: &str) -> String {
        self.viewing.reviewer.link(&self.address.showing(show, part))
    }

    pub fn link_to_file(&self, path: &str) -> String {
        self.link(Show::File, &token_of([path]))
    }

    pub fn link_to_lines(&self, path: &str) -> String {
        self.link(Show::Source, &token_of([path]))
    }

    pub fn link_to_line(&self, path: &str, line: usize) -> String {
        format!("{}#L{line}", self.link_to_lines(path))
    }
}
