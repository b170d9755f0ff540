//! Drawing new inputs of one shape until they stop catching suspects.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use fastrand::Rng;

use super::clock::{Clock, Stage};
use super::findings::Dispute;
use super::hearing::{Hearing, Panel};
use super::novelty::Novelty;
use crate::hunt::{Inputs, Shape};
use base::parallel;
use builtin::LARGEST_SIZE;
use engine::grade::{Event, Listener};

/// It does not depend on the number of jobs, and so neither do the results.
const BATCH: usize = 8;
/// The search ends after so many allowed inputs in a row have caught nothing new.
const IDLE_INPUTS: usize = 400;
const MOST_BATCHES: usize = 2000;
/// For every so many suspects, one more batch is drawn to choose from.
const SUSPECTS_FOR_A_DRAW: usize = 3;
const MOST_DRAWS: usize = 6;

pub struct Search<'a> {
    pub shape: &'a Shape<'a>,
    pub inputs: Inputs<'a>,
    rng: Rng,
    novelty: Novelty,
    seen: HashSet<Vec<u8>>,
    batches: usize,
    idle: usize,
    pub tried: usize,
    /// Those that caught a suspect that no earlier input had.
    pub catching: Vec<Vec<u8>>,
    /// The one with the simplest input.
    pub dispute: Option<Dispute>,
}

/// The shapes take turns. Returns the suspects that were caught.
pub fn search_all(
    panel: &Panel,
    searches: &mut [Search],
    clock: &Clock,
    listener: Listener,
) -> Result<BTreeSet<usize>> {
    let mut caught = BTreeSet::new();
    // With a class, an input may still show that the reference is wrong.
    let has_work =
        |caught: &BTreeSet<_>| caught.len() < panel.suspects.len() || !panel.witnesses().is_empty();
    let goes_on = |search: &Search| search.idle < IDLE_INPUTS && search.batches < MOST_BATCHES;
    while let Some(search) =
        searches.iter_mut().filter(|search| goes_on(search)).min_by_key(|search| search.batches)
        && has_work(&caught)
        && clock.allows(Stage::Search)
    {
        search.try_batch(panel, &mut caught, clock, listener)?;
    }
    Ok(caught)
}

impl<'a> Search<'a> {
    pub fn new(panel: &'a Panel, shape: &'a Shape, seed: u64) -> Result<Self> {
        Ok(Self {
            shape,
            inputs: Inputs::new(&panel.referee, shape)?,
            rng: Rng::with_seed(seed),
            seen: shape
                .cases
                .iter()
                .flat_map(|case| case.invocation())
                .map(|invocation| invocation.input)
                .collect(),
            novelty: Novelty::default(),
            batches: 0,
            idle: 0,
            tried: 0,
            catching: Vec::new(),
            dispute: None,
        })
    }

    /// Where there is both a generator and a validator, generated and varied inputs take turns.
    fn draw(&mut self, panel: &Panel) -> Result<Vec<Vec<u8>>> {
        let (domain, jobs) = (&panel.referee.domain, panel.jobs());
        self.batches += 1;
        if !domain.has_generator() || (domain.has_validator() && self.batches.is_multiple_of(2)) {
            return Ok(self.inputs.varied(&mut self.rng, BATCH));
        }
        let largest = (self.batches as u32 * 2).min(LARGEST_SIZE);
        let sizes: Vec<_> = (0..BATCH).map(|_| self.rng.u32(1..=largest)).collect();
        self.inputs.generated(&mut self.rng, &sizes, jobs)
    }

    /// The more `suspects` there are to be run, the more it pays to choose.
    fn choose(&mut self, panel: &Panel, suspects: usize, clock: &Clock) -> Result<Vec<Vec<u8>>> {
        let draws = (1 + suspects / SUSPECTS_FOR_A_DRAW).min(MOST_DRAWS);
        let mut drawn = (0..draws).map(|_| self.draw(panel)).collect::<Result<Vec<_>>>()?.concat();
        drawn.retain(|input| self.seen.insert(input.clone()));
        if draws == 1 {
            return Ok(drawn);
        }
        let answer = |input: &Vec<u8>| {
            if clock.allows(Stage::Search) { panel.answer(self.shape, input) } else { Ok(None) }
        };
        let answers = parallel::try_map(&drawn, panel.jobs(), answer)?;
        let answered = drawn.into_iter().zip(answers).filter_map(|(input, answer)| Some((input, answer?)));
        Ok(self.novelty.rarest(answered.collect(), BATCH))
    }

    fn try_batch(
        &mut self,
        panel: &Panel,
        caught: &mut BTreeSet<usize>,
        clock: &Clock,
        listener: Listener,
    ) -> Result<()> {
        let batch = self.choose(panel, panel.suspects.len() - caught.len(), clock)?;
        let hear = |input: &Vec<u8>| match clock.allows(Stage::Search) {
            true => panel.hear(self.shape, input, &|suspect| !caught.contains(&suspect)),
            false => Ok(Hearing::Refused),
        };
        let hearings = parallel::try_map(&batch, panel.jobs(), hear)?;
        for (input, hearing) in batch.into_iter().zip(hearings) {
            match hearing {
                Hearing::Refused => continue,
                Hearing::Disputed(dispute) => self.keep_if_simplest(dispute),
                Hearing::Heard(heard) => {
                    self.inputs.keep(&input);
                    if heard.caught.iter().any(|suspect| !caught.contains(suspect)) {
                        caught.extend(heard.caught);
                        self.catching.push(input);
                        self.idle = 0;
                    }
                }
            }
            self.tried += 1;
            self.idle += 1;
            listener(Event::Finished);
        }
        Ok(())
    }

    fn keep_if_simplest(&mut self, dispute: Dispute) {
        let dispute = Dispute { beyond_cases: self.inputs.is_doubtful(&dispute.input), ..dispute };
        let rank = |own: &Dispute| (!own.by_class, own.beyond_cases, own.input.len());
        if self.dispute.as_ref().is_none_or(|known| rank(&dispute) < rank(known)) {
            self.dispute = Some(dispute);
        }
    }

    /// The simplest input that is found from `input` by steps that each keep `holds` true.
    pub fn shrink(
        &self,
        panel: &Panel,
        mut input: Vec<u8>,
        clock: &Clock,
        holds: impl Fn(&[u8]) -> Result<bool> + Sync,
    ) -> Result<Vec<u8>> {
        const MOST_TRIES: usize = 600;
        let (domain, jobs) = (&panel.referee.domain, panel.jobs());
        let mut failed = HashSet::new();
        loop {
            let (mut candidates, mut unique) = (self.inputs.simpler(&input), HashSet::new());
            candidates.retain(|other| {
                domain.complexity(other) < domain.complexity(&input)
                    && !failed.contains(other)
                    && unique.insert(other.clone())
            });
            candidates.truncate(MOST_TRIES.saturating_sub(failed.len()));
            let mut first_that_holds = None;
            for batch in candidates.chunks(jobs).take_while(|_| clock.allows(Stage::Shrinking)) {
                let results = parallel::try_map(batch, jobs, |candidate| holds(candidate))?;
                let failures = results.iter().take_while(|holds| !**holds).count();
                failed.extend(batch[..failures].iter().cloned());
                first_that_holds = batch.get(failures).cloned();
                if first_that_holds.is_some() {
                    break;
                }
            }
            let Some(simpler) = first_that_holds else { return Ok(input) };
            input = simpler;
        }
    }
}
