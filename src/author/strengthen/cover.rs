//! Choosing the fewest inputs that catch all who were caught, and making each small.

use std::cmp::Reverse;

use anyhow::Result;

use super::holes::{Dispute, Proposal, Purpose};
use crate::search::{Comparison, HasTime, Role, Search, Shrinker, Tried, Wanted};
use base::parallel;

pub struct Cover<'a> {
    pub comparison: &'a Comparison<'a>,
    pub searches: &'a [Search<'a>],
    /// The suspects that some input caught.
    pub caught: Vec<usize>,
    pub has_time: HasTime<'a>,
}

/// An input that may be proposed.
pub struct Candidate<'a> {
    pub search: &'a Search<'a>,
    pub tried: Tried,
}

impl Candidate<'_> {
    fn is_doubtful(&self) -> bool {
        self.tried.is_beyond_cases
    }

    fn catches(&self, suspect: &usize) -> bool {
        self.tried.caught.contains(suspect)
    }

    /// An input beyond the cases is a question for the teacher, and names no student.
    pub fn proposal(&self, purpose: Purpose) -> Proposal {
        let (comparison, test) = (self.search.comparison, &self.tried.test);
        let caught = self.tried.caught.iter().map(|&suspect| &comparison.suspects[suspect]);
        let differing = caught.clone().filter(|suspect| suspect.role == Role::Witness).count();
        let named = caught.filter(|suspect| suspect.role != Role::Witness || !self.is_doubtful());
        let students = named.clone().filter(|suspect| suspect.role == Role::Witness);
        Proposal {
            purpose,
            input: test.invocation.input.clone(),
            expected: test.expected_stdout().into(),
            catches: named.map(|suspect| suspect.name.clone()).collect(),
            students: students.map(|suspect| suspect.name.clone()).collect(),
            agreed: self.tried.voters - differing,
            programs: self.tried.voters,
            validated: comparison.key.domain.vouches(),
            beyond_cases: self.is_doubtful(),
            like: self.search.shape.case.map(|case| case.name.clone()),
            saved: None,
        }
    }
}

impl<'a> Cover<'a> {
    /// Those that catch the most first.
    pub fn fewest(&self) -> Result<Vec<Candidate<'a>>> {
        let catching =
            self.searches.iter().flat_map(|search| search.catching.iter().map(move |own| (search, own)));
        let again = |&(search, own): &(&'a Search, &Tried)| self.candidate(search, own.input());
        let candidates = parallel::try_map(&catching.collect::<Vec<_>>(), self.comparison.jobs(), again)?;
        let mut chosen = self.choose(candidates.into_iter().flatten().collect());
        for index in 0..chosen.len() {
            // Those whom no earlier choice catches. The earlier ones catch more, or are less in doubt.
            let mut own = chosen[index].tried.caught.clone();
            own.retain(|suspect| !chosen[..index].iter().any(|earlier| earlier.catches(suspect)));
            if let Some(smaller) = self.shrunk(&chosen[index], &own)? {
                chosen[index] = smaller;
            }
        }
        Ok(self.choose(chosen))
    }

    /// Tries the input again on every caught suspect, so that one that failed only by chance drops out.
    fn candidate(&self, search: &'a Search<'a>, input: &[u8]) -> Result<Option<Candidate<'a>>> {
        let tried = search.try_input(input, Wanted::Any(&self.caught))?;
        Ok(tried.map(|tried| Candidate { search, tried }))
    }

    /// Each time, the one that catches the most who are left. An input beyond the cases' values is used only for
    /// those whom no other catches.
    fn choose(&self, mut candidates: Vec<Candidate<'a>>) -> Vec<Candidate<'a>> {
        let (mut chosen, mut left) = (Vec::new(), self.caught.clone());
        loop {
            let gain =
                |candidate: &Candidate| left.iter().filter(|suspect| candidate.catches(suspect)).count();
            candidates.retain(|candidate| gain(candidate) > 0);
            let rank = |own: &Candidate| (own.is_doubtful(), Reverse(gain(own)), own.tried.input().len());
            let best = (0..candidates.len()).min_by_key(|&index| rank(&candidates[index]));
            let Some(best) = best else { break };
            let best = candidates.remove(best);
            left.retain(|suspect| !best.catches(suspect));
            chosen.push(best);
        }
        // Later choices may have made an earlier one needless.
        for index in (0..chosen.len()).rev() {
            let own = chosen.remove(index);
            let others = || chosen.iter().filter(|other| other.is_doubtful() <= own.is_doubtful());
            if !own.tried.caught.iter().all(|suspect| others().any(|other| other.catches(suspect))) {
                chosen.insert(index, own);
            }
        }
        chosen
    }

    /// A smaller one that still catches the suspects in `own`, and is neither dropped nor disputed.
    fn shrunk(&self, candidate: &Candidate<'a>, own: &[usize]) -> Result<Option<Candidate<'a>>> {
        let Candidate { search, tried } = candidate;
        if own.is_empty() || !(self.has_time)() {
            return Ok(None);
        }
        let holds = |small: &Tried| small.dispute.is_none() && small.is_beyond_cases <= tried.is_beyond_cases;
        let small = self.shrink(search, tried.input(), Wanted::All(own), holds)?;
        let Some(small) = small else { return Ok(None) };
        let smaller = self.candidate(search, small.input())?;
        Ok(smaller.filter(|smaller| own.iter().all(|suspect| smaller.catches(suspect))))
    }

    /// The smallest input found from `input` for which `holds` stays true. `None` if it was true only by chance.
    fn shrink(
        &self,
        search: &Search,
        input: &[u8],
        wanted: Wanted,
        holds: impl Fn(&Tried) -> bool + Sync,
    ) -> Result<Option<Tried>> {
        let attempt = |input: &[u8]| Ok(search.try_input(input, wanted)?.filter(&holds));
        let Some(first) = attempt(input)? else { return Ok(None) };
        let mut shrinker = Shrinker::new(search, first, &attempt);
        shrinker.take_steps(self.has_time)?;
        Ok(Some(shrinker.best))
    }

    /// One for each shape that has any, shrunk.
    pub fn disputes(&self) -> Result<Vec<Dispute>> {
        let (mut disputes, everyone) = (Vec::new(), Vec::from_iter(0..self.comparison.suspects.len()));
        for search in self.searches {
            let Some(first) = &search.disputed else { continue };
            let by_class = first.is_disputed_by_witnesses();
            // Right examples are run only on an input that catches someone.
            let wanted = Wanted::Any(if by_class { &[] } else { &everyone });
            let holds = |tried: &Tried| {
                tried.dispute.is_some()
                    && tried.is_disputed_by_witnesses() == by_class
                    && tried.is_beyond_cases <= first.is_beyond_cases
            };
            if let Some(Tried {
                test,
                failure: Some(failure),
                dispute: Some(opponents),
                is_beyond_cases,
                ..
            }) = self.shrink(search, first.input(), wanted, holds)?
            {
                disputes.push(Dispute {
                    beyond_cases: is_beyond_cases,
                    input: test.invocation.input,
                    expected: failure.expected,
                    actual: failure.outcome.stdout,
                    opponents: opponents.names.len(),
                    against: if is_beyond_cases { Vec::new() } else { opponents.names },
                    by_class,
                });
            }
        }
        Ok(disputes)
    }
}
