//! Telling one person from their classmates, in a cell, a row or a sentence. A name that a namesake shares is nobody's.

use std::cmp::Reverse;

use anyhow::Result;
use itertools::Itertools;
use regex::{Captures, Regex};

use crate::people::Directory;
use crate::sheet::{Header, SheetRow};
use crate::{Person, roster};

/// It stands where they were named, and is no key.
pub const ERASED: &str = "(erased)";
/// In a sentence, a shorter number is more likely an input than an id.
const SHORTEST_NUMBER: usize = 6;
const SHORTEST_WORD: usize = 3;
const PROSE: Header = "note comment observacao comentario why teammates";

pub struct Names {
    pub key: String,
    /// They are the first.
    directory: Directory,
    /// What they are called in a sentence, if anything is theirs alone.
    words: Vec<String>,
    /// Those words, and the classmates' names that hold one.
    pattern: Option<Regex>,
}

fn all_names(person: &Person) -> impl Iterator<Item = &String> {
    [&person.name].into_iter().chain(&person.ids).chain(&person.former)
}

impl Names {
    pub(super) fn new(person: &Person, classmates: &[Person]) -> Result<Self> {
        let mut directory = Directory::default();
        [person].into_iter().chain(classmates).for_each(|person| _ = directory.add(person.clone()));
        let is_telling = |word: &&String| {
            let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
            word.chars().count() >= if is_number { SHORTEST_NUMBER } else { SHORTEST_WORD }
        };
        let own = all_names(person).filter(is_telling).filter(|word| directory.all_called(word) == [0]);
        let words = own.cloned().collect_vec();
        let holds_one = |name: &&String| words.iter().any(|word| name.contains(word));
        let longer = directory.all[1..].iter().flat_map(all_names).filter(holds_one);
        let choices = words.iter().chain(longer).sorted_by_key(|word| Reverse(word.len()));
        let pattern =
            format!(r"\b{{start-half}}(?:{})\b{{end-half}}", choices.map(|own| regex::escape(own)).join("|"));
        let pattern = (!words.is_empty()).then(|| Regex::new(&pattern)).transpose()?;
        Ok(Self { key: person.key.clone(), directory, words, pattern })
    }

    /// By a name, an id or their key. A key may be an id that has since passed to someone else.
    pub fn is_called(&self, alias: &str) -> bool {
        self.directory.find(alias).map_or(alias == self.key, |found| found == 0)
    }

    pub(super) fn own_name(&self) -> &str {
        &self.directory.all[0].name
    }

    pub(super) fn name_of(&self, key: &str) -> String {
        let person = self.directory.all.iter().find(|person| person.key == key);
        person.map_or(key, |person| &person.name).into()
    }

    /// An id decides, if the name could be its bearer's: numbers from different systems can collide.
    pub(super) fn owns_row(&self, name: Option<&str>, ids: &[String]) -> bool {
        let fits = |&person: &usize| name.is_none_or(|name| self.directory.all[person].could_be_called(name));
        let bearer = ids.iter().find_map(|id| self.directory.find(id).filter(fits));
        let by_key = || (ids.contains(&self.key) && fits(&0)).then_some(0);
        bearer.or_else(by_key).or_else(|| self.directory.find(name?)) == Some(0)
    }

    /// Of several people with ` & ` between them, the others.
    pub(super) fn others_in(&self, team: &str) -> String {
        team.split(" & ").filter(|member| !self.is_called(member)).join(" & ")
    }

    pub fn masked(&self, prose: &str) -> String {
        let Some(pattern) = &self.pattern else { return prose.into() };
        let mask =
            |found: &Captures| if self.is_word(&found[0]) { ERASED.into() } else { found[0].to_owned() };
        pattern.replace_all(prose, mask).into_owned()
    }

    pub fn are_in(&self, prose: &str) -> bool {
        self.pattern.iter().any(|pattern| pattern.find_iter(prose).any(|found| self.is_word(found.as_str())))
    }

    fn is_word(&self, found: &str) -> bool {
        self.words.iter().any(|word| word == found)
    }

    /// A roster, a sheet of marks or a gradebook, saved as it was. `None` if it does not name them, or is none of those.
    pub fn sheet_without(&self, saved: &[u8]) -> Result<Option<Vec<u8>>> {
        let Ok(sheet) = roster::sheet_of("".as_ref(), saved) else { return Ok(None) };
        let (named, prose) = (sheet.columns(roster::NAME).next(), sheet.columns(PROSE).collect_vec());
        sheet.edited(|row: SheetRow, cells| {
            let (name, ids) = (
                roster::name_in(&row),
                row.all(roster::IDS).chain(row.all("key person")).map(String::from).collect_vec(),
            );
            if let Some(team) =
                named.and_then(|column| cells.get_mut(column)).filter(|own| own.contains(" & "))
            {
                *team = self.others_in(team);
            } else if self.owns_row(name.as_deref(), &ids) {
                return false;
            }
            for (_, cell) in cells.iter_mut().enumerate().filter(|(column, _)| prose.contains(column)) {
                *cell = self.masked(cell);
            }
            true
        })
    }
}
