//! Choosing the fewest inputs that catch all who were caught, and making each small.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::Result;

use super::clock::{Clock, Stage};
use super::findings::{Dispute, Proposal};
use super::hearing::{Heard, Hearing, Panel};
use super::search::Search;
use super::suspects::Kind;
use base::parallel;

pub struct Cover<'a> {
    pub panel: &'a Panel<'a>,
    pub searches: &'a [Search<'a>],
    /// The suspects that some input caught.
    pub caught: &'a BTreeSet<usize>,
    pub clock: &'a Clock,
}

struct Candidate {
    search: usize,
    heard: Heard,
}

impl Candidate {
    fn input(&self) -> &[u8] {
        &self.heard.question.test.invocation.input
    }
}

impl Cover<'_> {
    /// Those that catch the most first.
    pub fn proposals(&self) -> Result<Vec<Proposal>> {
        let inputs = self
            .searches
            .iter()
            .enumerate()
            .flat_map(|(search, own)| own.catching.iter().map(move |input| (search, input)));
        let hear = |&(search, input): &(usize, &Vec<u8>)| self.candidate(search, input);
        let heard = parallel::try_map(&inputs.collect::<Vec<_>>(), self.panel.jobs(), hear)?;
        let mut chosen = self.choose(heard.into_iter().flatten().collect());
        for index in 0..chosen.len() {
            let own = first_caught_by(&chosen, index);
            if let Some(smaller) = self.shrunk(&chosen[index], &own)? {
                chosen[index] = smaller;
            }
        }
        Ok(self.choose(chosen).into_iter().map(|candidate| self.proposal(candidate)).collect())
    }

    /// Hears the input again with every caught suspect, so that one that failed only by chance drops out.
    fn candidate(&self, search: usize, input: &[u8]) -> Result<Option<Candidate>> {
        let hearing =
            self.panel.hear(self.searches[search].shape, input, &|suspect| self.caught.contains(&suspect))?;
        Ok(if let Hearing::Heard(heard) = hearing { Some(Candidate { search, heard }) } else { None })
    }

    /// Each time, the one that catches the most who are left. An input beyond the cases' values is used only for
    /// those whom no other catches.
    fn choose(&self, mut candidates: Vec<Candidate>) -> Vec<Candidate> {
        let (mut chosen, mut left) = (Vec::new(), self.caught.clone());
        loop {
            let gain = |candidate: &Candidate| {
                candidate.heard.caught.iter().filter(|suspect| left.contains(suspect)).count()
            };
            candidates.retain(|candidate| gain(candidate) > 0);
            let rank = |candidate: &Candidate| {
                (self.is_doubtful(candidate), Reverse(gain(candidate)), candidate.input().len())
            };
            let Some(best) = (0..candidates.len()).min_by_key(|&index| rank(&candidates[index])) else {
                break;
            };
            let best = candidates.remove(best);
            left.retain(|suspect| !best.heard.caught.contains(suspect));
            chosen.push(best);
        }
        // Later choices may have made an earlier one needless.
        for index in (0..chosen.len()).rev() {
            if self.is_needless(&chosen, index) {
                chosen.remove(index);
            }
        }
        chosen
    }

    fn is_doubtful(&self, candidate: &Candidate) -> bool {
        self.searches[candidate.search].inputs.is_doubtful(candidate.input())
    }

    fn is_needless(&self, chosen: &[Candidate], index: usize) -> bool {
        let replaces = |other: usize| {
            other != index && self.is_doubtful(&chosen[other]) <= self.is_doubtful(&chosen[index])
        };
        let is_caught_elsewhere = |suspect| {
            (0..chosen.len()).any(|other| replaces(other) && chosen[other].heard.caught.contains(suspect))
        };
        chosen[index].heard.caught.iter().all(is_caught_elsewhere)
    }

    /// A smaller one that still catches the suspects in `own`, and is neither refused nor disputed.
    fn shrunk(&self, candidate: &Candidate, own: &[usize]) -> Result<Option<Candidate>> {
        if own.is_empty() || !self.clock.allows(Stage::Shrinking) {
            return Ok(None);
        }
        let (panel, search) = (self.panel, &self.searches[candidate.search]);
        let holds = |input: &[u8]| {
            Ok(panel.catches_all(search.shape, input, own)?
                && matches!(
                    panel.hear(search.shape, input, &|suspect| suspect == own[0])?,
                    Hearing::Heard(_)
                ))
        };
        let input = search.shrink(panel, candidate.input().into(), self.clock, holds)?;
        let smaller = self.candidate(candidate.search, &input)?;
        Ok(smaller.filter(|smaller| own.iter().all(|suspect| smaller.heard.caught.contains(suspect))))
    }

    fn proposal(&self, candidate: Candidate) -> Proposal {
        let (search, beyond_cases) = (&self.searches[candidate.search], self.is_doubtful(&candidate));
        let Heard { question, caught } = candidate.heard;
        let caught = || caught.iter().map(|&suspect| &self.panel.suspects[suspect]);
        let students: Vec<_> = caught()
            .filter(|suspect| suspect.kind == Kind::Handin)
            .map(|suspect| suspect.name.clone())
            .collect();
        Proposal {
            expected: question.test.expected_stdout().into(),
            input: question.test.invocation.input,
            catches: caught().map(|suspect| suspect.name.clone()).collect(),
            agreed: self.panel.programs() - students.len(),
            programs: self.panel.programs(),
            students,
            validated: self.panel.referee.domain.vouches(),
            beyond_cases,
            like: search.shape.case.map(|case| case.name.clone()),
            saved: None,
            answer: question.answer,
            shape: candidate.search,
        }
    }

    /// One for each shape that has any, shrunk.
    pub fn disputes(&self) -> Result<Vec<Dispute>> {
        let mut disputes = Vec::new();
        for search in self.searches {
            let Some(first) = &search.dispute else { continue };
            let disputed = |input: &[u8]| -> Result<_> {
                let hearing = self.panel.hear(search.shape, input, &|_| !first.by_class)?;
                Ok(match hearing {
                    Hearing::Disputed(dispute) if dispute.by_class == first.by_class => Some(dispute),
                    _ => None,
                })
            };
            let input = search.shrink(self.panel, first.input.clone(), self.clock, |input| {
                Ok(disputed(input)?.is_some())
            })?;
            if let Some(dispute) = disputed(&input)? {
                disputes.push(Dispute { beyond_cases: search.inputs.is_doubtful(&input), ..dispute });
            }
        }
        Ok(disputes)
    }
}

/// Those whom no earlier choice catches. The earlier ones catch more, or are less in doubt.
fn first_caught_by(chosen: &[Candidate], index: usize) -> Vec<usize> {
    let is_new =
        |suspect: &usize| chosen[..index].iter().all(|earlier| !earlier.heard.caught.contains(suspect));
    chosen[index].heard.caught.iter().copied().filter(is_new).collect()
}
