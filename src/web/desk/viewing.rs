//! One assignment, as one reviewer may see and change it. Every page and every command goes through here.

use anyhow::{Context, Result};

use super::address::Address;
use super::assignment::Assignment;
use super::command::Gone;
use super::mask::Mask;
use super::queue::Work;
use super::visitor::Reviewer;
use crate::pages::score_in;
use base::text;
use gradebook::ReviewState;
use gradebook::mistakes::MistakeGroup;
use gradebook::review::SubjectPath;

pub struct Viewing<'d> {
    pub assignment: &'d Assignment,
    pub reviewer: &'d Reviewer,
    /// The hand-ins that they may see, in the order in which they meet them.
    pub visible: Vec<usize>,
    /// Those of them that are theirs to review.
    pub queue: Vec<usize>,
}

impl<'d> Viewing<'d> {
    pub fn new(assignment: &'d Assignment, reviewer: &'d Reviewer) -> Self {
        let mut viewing = Self { assignment, reviewer, visible: Vec::new(), queue: Vec::new() };
        let all = &assignment.queue;
        let mut visible =
            if reviewer.hides_names() { all.shuffled.clone() } else { (0..all.works.len()).collect() };
        if reviewer.is_held_to_sections() {
            visible.retain(|&work| viewing.sees(work));
        }
        viewing.queue = visible.clone();
        if let Some(share) = viewing.share().filter(|_| !reviewer.preferences.sees_everyone) {
            viewing.queue.retain(|&work| all.works[work].share == *share);
        }
        Self { visible, ..viewing }
    }

    pub fn work(&self, work: usize) -> &'d Work {
        &self.assignment.queue.works[work]
    }

    /// A team's review moves each member's mark, so all of them must be within the reviewer's sections.
    pub fn sees(&self, work: usize) -> bool {
        let Some(allowed) = &self.reviewer.sections else { return true };
        self.work(work).sections.iter().all(|own| own.as_ref().is_some_and(|own| allowed.contains(own)))
    }

    fn sees_owner(&self, owner: &str) -> bool {
        let works = self.assignment.queue.all_with_owner(owner);
        !works.is_empty() && works.iter().all(|&work| self.sees(work))
    }

    /// Whether all whom the subject bears on are theirs to review.
    pub fn may_change(&self, subject: &SubjectPath) -> bool {
        if !self.reviewer.is_held_to_sections() {
            return true;
        }
        match subject.kind() {
            "score" | "placement" => subject.person().is_some_and(|owner| self.sees_owner(owner)),
            "pair" => subject.people().all(|owner| self.sees_owner(owner)),
            "item" | "comment" => {
                self.assignment.reviews.uses_of(subject).all(|(user, _)| self.may_change(user))
            }
            "item-order" => true,
            _ => false,
        }
    }

    /// What they may not see is answered as what is not there.
    pub fn find(&self, token: &str) -> Result<usize> {
        self.assignment.queue.with_token(token).filter(|&work| self.sees(work)).context(Gone)
    }

    pub fn find_at(&self, address: &Address) -> Result<usize> {
        let Some(person) = &address.person else { return self.find(&address.of) };
        self.visible.iter().copied().find(|&work| self.work(work).people.contains(person)).context(Gone)
    }

    pub fn members_of(&self, group: &MistakeGroup) -> Vec<usize> {
        group.members.iter().copied().filter(|&member| self.sees(member)).collect()
    }

    pub fn groups(&self) -> impl Iterator<Item = &'d MistakeGroup> {
        self.assignment.groups.iter().filter(|group| group.members.iter().any(|&member| self.sees(member)))
    }

    /// Their places among the assignment's alike pairs.
    pub fn pairs(&self) -> Vec<usize> {
        let subjects = &self.assignment.pair_subjects;
        (0..subjects.len()).filter(|&pair| self.may_change(&subjects[pair])).collect()
    }

    /// With those that are too many to list.
    pub fn count_of_pairs(&self) -> usize {
        if self.reviewer.is_held_to_sections() { self.pairs().len() } else { self.assignment.alike.total }
    }

    pub fn disputes(&self) -> impl Iterator<Item = &'d Vec<SubjectPath>> {
        self.assignment.disputes.iter().filter(|subjects| subjects.iter().all(|own| self.may_change(own)))
    }

    /// How many hand-ins have the item.
    pub fn holders_of(&self, item: &str) -> usize {
        match self.reviewer.is_held_to_sections() {
            true => self.visible.iter().filter(|&&work| self.work(work).given.contains(item)).count(),
            false => self.assignment.queue.holders.get(item).copied().unwrap_or(0),
        }
    }

    /// The reviewer's name as the shares have it.
    pub fn share(&self) -> Option<&'d String> {
        let own = text::slug(&self.reviewer.name);
        self.assignment.queue.reviewers.iter().find(|name| text::slug(name) == own)
    }

    pub fn count_done(&self) -> usize {
        self.queue.iter().filter(|&&work| self.work(work).state == ReviewState::Done).count()
    }

    /// The first after `current` that is not done, going round to the start.
    pub fn next_waiting(&self, current: Option<usize>) -> Option<usize> {
        let passed = self.queue.iter().position(|&work| Some(work) == current).map_or(0, |place| place + 1);
        let (before, after) = self.queue.split_at(passed);
        after.iter().chain(before).copied().find(|&work| self.work(work).state != ReviewState::Done)
    }

    pub fn label(&self, work: usize) -> String {
        let own = self.work(work);
        if !self.reviewer.hides_names() {
            return own.names.clone();
        }
        let before = self.visible.partition_point(|&other| self.work(other).token < own.token);
        words!(self.reviewer.lang, "desk.anonymous", number = before + 1)
    }

    pub fn mark(&self, work: usize) -> String {
        score_in(self.reviewer.lang, self.work(work).score)
    }

    pub fn link_of(&self, work: usize) -> String {
        self.reviewer.link(&self.assignment.address_of(work))
    }

    pub fn mask(&self, works: impl IntoIterator<Item = usize>) -> Mask {
        let hidden = works.into_iter().filter(|_| self.reviewer.hides_names());
        Mask::of(hidden.flat_map(|work| self.assignment.roll.names_in_team(self.work(work).row)))
    }
}
