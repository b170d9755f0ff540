//! What the grader has offered for upload, so that it can tell its own grades and comments from the teacher's when
//! they come back from the platform. It never learns which files were uploaded, except from what a download shows.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::lines::{Line, Shown, Worksheet};
use crate::results::migrations;
use crate::sheet::number_in;
use base::{digest, files, text};

#[derive(Default, Serialize, Deserialize)]
pub struct Written {
    /// The digest of the last worksheet that was read. Each is judged once, before any offer is made from it.
    download: String,
    /// By the platform's number.
    students: BTreeMap<String, Account>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Account {
    /// Those that the platform may hold, now or after an upload, the oldest first.
    offers: Vec<Offer>,
    /// The digest of every comment that was ever offered.
    comments: BTreeSet<String>,
    /// The grade in the last download, and the date that it bore.
    seen: Option<(String, String)>,
    is_typed: bool,
    /// The last offer before that grade was typed.
    typed_over: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Offer {
    grade: String,
    comments: BTreeSet<String>,
    since: Timestamp,
    /// Earlier releases offered provisional marks too.
    is_surely_final: bool,
}

/// What a student's [`Account`] says of the present download.
#[derive(Default)]
pub(super) struct Past {
    pub is_typed: bool,
    pub typed_over: Option<String>,
    /// The platform has, or may have, a grade of ours above zero.
    pub has_points: bool,
}

/// As it would be after a trip through the platform and a spreadsheet.
pub fn stored_grade(grade: &str) -> String {
    number_in(grade).map_or_else(|| grade.into(), |number| number.to_string())
}

pub fn words_of(comment: &str) -> String {
    let entities = ["&amp;", "&lt;", "&gt;", "&quot;", "&#039;", "<p>", "</p>"];
    text::slug(&entities.iter().fold(comment.to_owned(), |text, entity| text.replace(entity, " ")))
}

pub fn comment_digest(comment: &str) -> String {
    digest::of_parts([words_of(comment)])[..Written::DIGEST_LENGTH].into()
}

fn number_of(line: &Line) -> &str {
    line.person.number.as_ref().map_or("", |(_, number)| number)
}

impl Written {
    pub const FILE: &str = "worksheet-written.json";
    pub const DIGEST_LENGTH: usize = 12;

    /// With what `worksheet` teaches, if it is new.
    pub fn load(out: &Path, worksheet: &Worksheet) -> Result<Self> {
        let mut written = match files::read_json(&out.join(Self::FILE)) {
            Ok(Some(written)) => written,
            Ok(None) => migrations::written(out).unwrap_or_default(),
            Err(error) => migrations::written(out).ok_or(error)?,
        };
        written.learn_from(worksheet);
        Ok(written)
    }

    pub fn json(&self) -> Result<String> {
        Ok(serde_json::to_string(self)? + "\n")
    }

    /// Grades and digests of comments that were offered by `time`, in no known order.
    pub fn add_unordered(
        &mut self,
        number: &str,
        grades: Vec<String>,
        comments: Vec<String>,
        time: Timestamp,
    ) {
        let account = self.students.entry(number.into()).or_default();
        let offer = |grade| Offer { grade, comments: BTreeSet::new(), since: time, is_surely_final: false };
        account.offers.extend(grades.into_iter().map(offer));
        account.comments.extend(comments);
    }

    pub(super) fn account_of(&mut self, line: &Line) -> &mut Account {
        self.students.entry(number_of(line).into()).or_default()
    }

    pub(super) fn past_of(&self, line: &Line) -> Past {
        let Some(account) = self.students.get(number_of(line)) else { return Past::default() };
        let has_points = account.offers.iter().any(|offer| number_in(&offer.grade) > Some(0.0));
        Past { is_typed: account.is_typed, typed_over: account.typed_over.clone(), has_points }
    }

    fn learn_from(&mut self, worksheet: &Worksheet) {
        let download =
            digest::of_parts([worksheet.sheet.saved(), format!("{:?}", worksheet.grades).as_bytes()]);
        if std::mem::replace(&mut self.download, download.clone()) == download {
            return;
        }
        let arrived = |line: &Line| self.students.get(number_of(line))?.arrived(&line.shown);
        let uploaded = worksheet.lines.iter().filter_map(arrived).max();
        for line in &worksheet.lines {
            self.account_of(line).learn(&line.shown, worksheet.saved.unwrap_or(Timestamp::MAX), uploaded);
        }
    }
}

impl Offer {
    fn has_comment_of(&self, shown: &Shown) -> bool {
        shown.comment.as_ref().is_some_and(|comment| self.comments.contains(comment))
    }
}

impl Account {
    /// A file at least this recent was uploaded, or the student's grade or comment would not be there.
    fn arrived(&self, shown: &Shown) -> Option<Timestamp> {
        let by_grade = self.offers.iter().find(|offer| !offer.grade.is_empty() && shown.fits(&offer.grade));
        let by_comment = self.offers.iter().find(|offer| offer.has_comment_of(shown));
        by_grade.into_iter().chain(by_comment).map(|offer| offer.since).max()
    }

    /// The download was no later than `saved`, and a file at least as recent as `uploaded` went up before it.
    fn learn(&mut self, shown: &Shown, saved: Timestamp, uploaded: Option<Timestamp>) {
        let seen = Some((shown.grade.clone(), text::slug(&shown.graded)));
        let is_unchanged = std::mem::replace(&mut self.seen, seen.clone()) == seen;
        if is_unchanged && (self.is_typed || !shown.graded.is_empty()) {
            return;
        }
        self.is_typed = !shown.grade.is_empty() && !self.is_own(shown, saved, uploaded);
        if self.is_typed {
            self.typed_over = std::mem::take(&mut self.offers).pop().map(|offer| offer.grade);
        } else if !is_unchanged {
            self.forget_replaced(shown, saved);
        }
    }

    /// A grade that a later offer was to replace is still ours if that one never went up. Else it was typed back.
    fn is_own(&self, shown: &Shown, saved: Timestamp, uploaded: Option<Timestamp>) -> bool {
        let Some(own) = self.offers.iter().rfind(|offer| shown.fits(&offer.grade)) else { return false };
        let mut later = self.offers.iter().filter(|offer| offer.since > own.since && offer.since < saved);
        let Some(next) = later.find(|offer| !offer.grade.is_empty()) else { return true };
        // A zero is what one types to annul work, so with nothing to go by it is asked about.
        own.has_comment_of(shown) || (uploaded < Some(next.since) && own.grade != "0")
    }

    /// Keeps the offer that the download shows, and those that may yet go up.
    fn forget_replaced(&mut self, shown: &Shown, saved: Timestamp) {
        let fitting = || self.offers.iter().rev().skip_while(|offer| !shown.fits(&offer.grade));
        // Rounding may make several offers look alike, and then only the comment tells them apart.
        let alike = || fitting().take_while(|offer| shown.fits(&offer.grade));
        let own = alike().find(|offer| offer.has_comment_of(shown)).or(alike().last()).or(self.offers.last());
        let Some((grade, since)) = own.map(|own| (own.grade.clone(), own.since)) else { return };
        self.offers
            .retain(|offer| offer.since > since.min(saved) || (offer.since == since && offer.grade == grade));
    }

    pub fn has_comment(&self, digest: &str) -> bool {
        self.comments.contains(digest)
    }

    /// Whether the platform holds `grade`, whichever of the files since the download went up.
    pub fn is_sure_of(&self, shown: &Shown, grade: &str) -> bool {
        shown.fits(grade) && self.offers.iter().all(|offer| offer.grade == grade)
    }

    pub fn has_any_grade(&self) -> bool {
        self.offers.iter().any(|offer| !offer.grade.is_empty())
    }

    /// Whether a final mark that the download does not show was offered after it.
    pub fn has_outdated(&self, shown: &Shown, saved: Timestamp) -> bool {
        self.offers
            .iter()
            .any(|offer| offer.is_surely_final && offer.since > saved && !shown.fits(&offer.grade))
    }

    /// The grades that may have gone up since the download, each with the time when it was first offered.
    pub fn unseen<'a>(&'a self, shown: &Shown) -> impl Iterator<Item = (&'a str, Timestamp)> + use<'a> {
        let is_first_shown = self.offers.first().is_some_and(|offer| shown.fits(&offer.grade));
        self.offers.iter().skip(is_first_shown.into()).map(|offer| (&*offer.grade, offer.since))
    }

    /// Returns since when that grade has been the one on offer.
    pub fn offer(&mut self, grade: &str, now: Timestamp) -> Timestamp {
        let newest = self.offers.last().map(|offer| offer.since);
        let mut on_offer = self.offers.iter().filter(|offer| Some(offer.since) == newest);
        if let Some(since) = newest.filter(|_| on_offer.all(|offer| offer.grade == grade)) {
            return since;
        }
        self.offers.push(Offer {
            grade: grade.into(),
            comments: BTreeSet::new(),
            since: now,
            is_surely_final: true,
        });
        now
    }

    /// It goes with the grade that is on offer.
    pub fn offer_comment(&mut self, digest: String) {
        if let Some(offer) = self.offers.last_mut() {
            offer.comments.insert(digest.clone());
        }
        self.comments.insert(digest);
    }
}
