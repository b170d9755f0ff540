//! The rows of one assignment.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Result, bail, ensure};

use super::{Awaited, Inputs, Roll, Row};
use crate::doubts::{Question, QuestionView};
use crate::people::{Owners, Register};
use crate::policy::marks_file::Blank;
use crate::results::AssignmentFolder;
use crate::review::{Reviews, SubjectPath};
use crate::{Batch, GradedHandin, Platform, Policy};
use base::messages::{Lang, Message};
use base::text;
use engine::report::name_in_json;
use syntax::similarity::Pair;

pub struct Gradebook<'a> {
    pub batch: &'a Batch,
    pub rows: Vec<Row<'a>>,
    /// About the reviews.
    pub warnings: Vec<Message>,
    pub roll: Roll,
}

impl<'a> Gradebook<'a> {
    pub fn new(inputs: Inputs<'a, '_>, register: &mut Register) -> Result<Self> {
        let Inputs { batch, policy, setting, reviews } = inputs;
        ensure!(
            policy.is_typed
                || policy.is_served
                || !policy.is_due(setting.as_of)
                || batch.handins.iter().any(GradedHandin::has_work),
            "no student has a hand-in for {}, so no one is marked; check the path after the `*`",
            batch.about.exercise
        );
        let roll = Roll::new(inputs, register)?;
        let mut book = Self { batch, rows: roll.rows(inputs)?, warnings: Vec::new(), roll };
        book.require_own_worksheet(policy)?;
        book.check_reviews(reviews);
        Ok(book)
    }

    /// Moodle numbers its participants anew for each assignment. Another's worksheet would give its times.
    fn require_own_worksheet(&self, policy: &Policy) -> Result<()> {
        let people = &self.roll.people;
        let number_fits = |(handin, owners): (&GradedHandin, &Owners)| {
            let (platform, number) = people.directory.all[*owners.senders.first()?].number.as_ref()?;
            let is_comparable = *platform == Platform::Moodle
                && handin.sender.platform == Some(*platform)
                && !owners.is_from_group;
            is_comparable.then_some(handin.sender.id.as_ref()? == number)
        };
        let fits: Vec<_> = self.batch.handins.iter().zip(&people.owners).filter_map(number_fits).collect();
        match &policy.worksheet {
            Some(worksheet) if fits.len() > 1 && !fits.contains(&true) => bail!(
                "{} and the hand-ins give the same students other participant numbers, so they are of different Moodle assignments; download both from one",
                worksheet.sheet.path().display()
            ),
            _ => Ok(()),
        }
    }

    fn check_reviews(&mut self, reviews: &Reviews) {
        let known: HashSet<_> = (0..self.batch.handins.len())
            .flat_map(|handin| self.roll.owners_of(Some(handin), &self.batch.handins[handin]))
            .collect();
        let stands = |subject: &&SubjectPath| reviews.settled(subject).is_some();
        let reviewed =
            reviews.subjects().filter(|subject| subject.person().is_some_and(|key| !known.contains(key)));
        let strangers: BTreeSet<_> = reviewed.filter(stands).filter_map(SubjectPath::person).collect();
        if !strangers.is_empty() {
            self.warnings.push(say!("doubt.reviews-of-strangers", students = text::listed(strangers)));
        }
        if reviews.subjects().any(|subject| reviews.sides(std::slice::from_ref(subject)).len() > 1) {
            self.warnings.push(say!("doubt.disagreements"));
        }
    }

    /// One for each cause of the doubts that are open.
    pub fn questions(&self, folder: &AssignmentFolder, lang: Lang) -> Vec<QuestionView> {
        let view = |question: &Question| question.view(&self.rows, &folder.name, &folder.path, lang);
        Question::all_in(&self.rows).iter().map(view).collect()
    }

    /// What a reviewer's ruling on the pair is stored under.
    pub fn subject_of(&self, pair: &Pair) -> SubjectPath {
        SubjectPath::pair(
            &self.roll.owner_of(pair.left, self.batch),
            &self.roll.owner_of(pair.right, self.batch),
        )
    }

    /// The students whose hand-in it is.
    pub fn authors_of(&self, handin: usize) -> String {
        let members = &self.roll.team_of(self.roll.people.owners[handin].member).members;
        let rows = members.iter().filter_map(|member| self.roll.row_of.get(member));
        let labels: Vec<_> = rows.map(|&row| &*self.rows[row].label).collect();
        if labels.is_empty() {
            text::visible(&self.batch.handins[handin].sender.name)
        } else {
            labels.join(" & ")
        }
    }

    /// The row of the one student who sent a hand-in. A group's has none.
    pub(crate) fn row_of_sender(&self, handin: usize) -> Option<&Row<'a>> {
        let owners = Some(&self.roll.people.owners[handin]).filter(|owners| !owners.is_from_group)?;
        Some(&self.rows[*self.roll.row_of.get(owners.senders.first()?)?])
    }

    /// What awaits review, once for each team, and what each person's mark awaits of its own.
    pub(crate) fn blanks(&self) -> Vec<Blank> {
        let mut blanks: Vec<Blank> = Vec::new();
        let mut places = HashMap::new();
        for (row, item) in self.rows.iter().flat_map(|row| row.awaited_rules().map(move |item| (row, item))) {
            let place = *places.entry((row.handin_index, &item.name)).or_insert(blanks.len());
            if place == blanks.len() {
                blanks.push(Blank {
                    students: Vec::new(),
                    item: item.name.clone(),
                    out_of: Some(item.max_penalty),
                });
            }
            blanks[place].students.push(row.label.clone());
        }
        let own = |row: &Row, awaited: &Awaited| {
            let out_of = (*awaited == Awaited::Mark).then_some(row.max_score);
            let blank = || Blank { students: vec![row.label.clone()], item: name_in_json(awaited), out_of };
            matches!(awaited, Awaited::Presentation | Awaited::Declaration | Awaited::Mark).then(blank)
        };
        blanks.extend(
            self.rows.iter().flat_map(|row| row.awaits.iter().filter_map(|awaited| own(row, awaited))),
        );
        blanks
    }
}
