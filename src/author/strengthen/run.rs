//! The stages of one run.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::Result;
use fastrand::Rng;
use itertools::Itertools;

use super::cases::{Cases, OnCases};
use super::clock::{Clock, Stage};
use super::cover::{Candidate, Cover};
use super::holes::{ClassTally, Holes, Purpose};
use super::mutants;
use crate::search::{
    self, AnswerKey, Comparison, Goal, Planned, Role, Search, Shape, Suspect, Tried, goldens_of, search_all,
};
use base::parallel;
use engine::course::{Case, RIGHT_FOLDER, WRONG_FOLDER};
use engine::grade::{Event, Grader, Listener};
use engine::handin::Handin;
use engine::program::Author;

/// An exercise with fewer cases than this is offered more, whether or not they catch a suspect.
const ENOUGH_CASES: usize = 30;

pub struct Strengthen<'a> {
    pub grader: &'a Grader<'a>,
    pub cases: &'a [&'a Case],
    /// Each student's name and hand-in, if it can be read.
    pub class: Option<&'a [(String, Option<Handin>)]>,
    pub time: Duration,
    pub seed: u64,
    pub saves: bool,
    /// Told each stage's name as it starts.
    pub begin: &'a dyn Fn(&str),
    pub listener: Listener<'a>,
}

/// The work on one of the exercise's programs.
struct Stages<'a, 'h> {
    request: &'a Strengthen<'a>,
    program: usize,
    clock: Clock,
    cases: Cases<'a>,
    suspects: Vec<Suspect<'a>>,
    has_unjudged: bool,
    holes: &'h mut Holes,
}

impl Strengthen<'_> {
    /// The exercise's programs share the time. Building the right ones is not counted, since nothing can be done without.
    pub fn run(&self) -> Result<Holes> {
        let (exercise, mut time_left) = (self.grader.exercise, self.time);
        let is_examined = |index: &usize| {
            self.cases.iter().any(|case| case.program == *index)
                && (exercise.programs[*index].reference.is_some() || !exercise.has_reference())
        };
        let programs: Vec<_> = (0..exercise.programs.len()).filter(is_examined).collect();
        let mut holes = Holes { complete: true, ..Holes::default() };
        for (done, &program) in programs.iter().enumerate() {
            (self.begin)("building");
            let (key, mut cases) =
                (AnswerKey::new(self.grader, program)?, Cases::new(self.grader, program, self.cases)?);
            let original = mutants::original(self.grader, program)?;
            if let Some(original) = &original {
                cases.set_patience(original)?;
            }
            let mut comparison = Comparison::new(Goal::NewCases, key, Vec::new());
            for name in
                comparison.add_right_examples(program, original.as_ref().map(|own| own.name.as_str()))?
            {
                holes.warnings.push(format!("{name} does not build here, so no proposal was tried on it"));
            }
            let (started, clock) = (Instant::now(), Clock::new(time_left / (programs.len() - done) as u32));
            let (suspects, holes) = (Vec::new(), &mut holes);
            let stages =
                Stages { request: self, program, clock, cases, suspects, has_unjudged: false, holes };
            stages.run(comparison, original)?;
            time_left = time_left.saturating_sub(started.elapsed());
        }
        Ok(holes)
    }
}

impl<'a> Stages<'a, '_> {
    fn run(mut self, mut comparison: Comparison<'a>, original: Option<Planned>) -> Result<()> {
        let (grader, program) = (self.request.grader, self.program);
        if let Some(class) = self.request.class {
            self.examine_class(class)?;
        }
        let wrong = Planned::examples(grader, WRONG_FOLDER, program)?;
        let results = self.try_each("wrong examples", &wrong, Stage::Class, |cases, example| {
            cases.try_program(example, Role::KnownWrong, None)
        })?;
        for (example, result) in wrong.iter().zip(results) {
            self.note(&example.name, Role::KnownWrong, result);
        }
        match &original {
            Some(original) => self.make_mutants(original)?,
            None => self.warn(format!(
                "there are no mutants, since neither the reference nor a program in {RIGHT_FOLDER}/ is in C, C++, Java, Python, Racket or Rust"
            )),
        }
        comparison.suspects = std::mem::take(&mut self.suspects);
        match Shape::all(grader.exercise, program, Goal::NewCases) {
            Ok(shapes) => self.propose(&comparison, &shapes)?,
            Err(why) => self.warn(format!("no case is proposed: {why}")),
        }
        self.holes.complete &= !self.clock.has_cut();
        Ok(())
    }

    fn warn(&mut self, warning: impl Into<String>) {
        self.holes.warnings.push(warning.into());
    }

    /// For each item, how it does on the cases, or `None` if there was no time for it.
    fn try_each<T: Sync>(
        &self,
        title: &str,
        items: &[T],
        stage: Stage,
        try_one: impl Fn(&Cases<'a>, &T) -> Result<OnCases<'a>> + Sync,
    ) -> Result<Vec<Option<OnCases<'a>>>> {
        let (has_time, cases, listener) = (self.clock.begin(stage), &self.cases, self.request.listener);
        (self.request.begin)(title);
        listener(Event::Planned(items.len()));
        parallel::try_map(items, self.request.grader.machine.jobs, |item| {
            let result = has_time().then(|| try_one(cases, item));
            result.transpose().inspect(|_| listener(Event::Finished))
        })
    }

    /// Makes a suspect of a program that passes, and warns of the first that cannot be judged.
    fn note(&mut self, name: &str, role: Role, result: Option<OnCases<'a>>) {
        match result {
            Some(OnCases::Passes(program)) => {
                self.suspects.push(Suspect { name: name.into(), role, program })
            }
            Some(OnCases::Unjudged(why)) if !self.has_unjudged => {
                self.has_unjudged = true;
                self.warn(format!("{name} cannot be judged, so it and any like it are left out: {why}"));
            }
            _ => {}
        }
    }

    /// The class is counted for the exercise's first program.
    fn examine_class(&mut self, class: &[(String, Option<Handin>)]) -> Result<()> {
        let (grader, program) = (self.request.grader, self.program);
        let results = self.try_each("hand-ins", class, Stage::Class, |cases, (name, handin)| {
            let plan = |own| Planned::of(grader, name.clone(), own, program, Author::Student);
            let Some(planned) = handin.clone().and_then(plan) else { return Ok(OnCases::Unbuilt) };
            cases.try_program(&planned, Role::Witness, None)
        })?;
        let examined = results.iter().flatten().count();
        class.iter().zip(results).for_each(|((name, _), result)| self.note(name, Role::Witness, result));
        let witnesses = self.suspects.len();
        self.holes.class.get_or_insert(ClassTally { handins: class.len(), examined, witnesses });
        Ok(())
    }

    fn make_mutants(&mut self, original: &Planned) -> Result<()> {
        let (grader, program) = (self.request.grader, self.program);
        let mutants = mutants::of(original, &mut Rng::with_seed(self.request.seed));
        let results = self.try_each("mutants", &mutants, Stage::Mutants, |cases, mutant| {
            let Some(planned) = mutant.planned(grader, original, program) else {
                return Ok(OnCases::Unbuilt);
            };
            cases.try_program(&planned, Role::Mutant, mutant.function(original))
        })?;
        let mut in_order: Vec<_> = mutants.iter().zip(results).collect();
        in_order.sort_by_key(|(mutant, _)| mutant.place());
        for (mutant, result) in in_order {
            let (survivor, passes) = (mutant.describe(), matches!(result, Some(OnCases::Passes(_))));
            self.holes.mutants.untried += usize::from(result.is_none());
            self.holes.mutants.caught += usize::from(matches!(result, Some(OnCases::Caught)));
            self.note(&survivor.name, Role::Mutant, result);
            self.holes.mutants.survivors.extend(passes.then_some(survivor));
        }
        let tally = &mut self.holes.mutants;
        let earlier = tally.of.take().map(|names| names + ", ").unwrap_or_default();
        tally.of = Some(earlier + &original.name);
        tally.made = tally.caught + tally.survivors.len();
        Ok(())
    }

    fn propose(&mut self, comparison: &Comparison, shapes: &[Shape]) -> Result<()> {
        let &Strengthen { seed, begin, listener, .. } = self.request;
        begin("inputs");
        let (mut searches, refusals) = Search::for_each(comparison, shapes, seed);
        refusals.iter().for_each(|why| self.warn(format!("no case is proposed: {why}")));
        let mut extras = extras(&mut searches, &self.clock, seed)?;
        let caught = search_all(&mut searches, &self.clock.begin(Stage::Search), listener)?;
        begin("shrinking");
        let (caught, has_time) = (Vec::from_iter(caught), self.clock.begin(Stage::Shrinking));
        let cover = Cover { comparison, searches: &searches, caught, has_time: &has_time };
        let (disputes, catching) = (cover.disputes()?, cover.fewest()?);
        // Their goldens would come from a reference that is in doubt. The right examples have all agreed to them.
        if disputes.iter().any(|dispute| dispute.by_class && !dispute.beyond_cases) {
            extras.clear();
        }
        self.holes.disputes.extend(disputes);
        let catching = catching.into_iter().map(|candidate| (Purpose::Catch, candidate));
        let extras = extras
            .into_iter()
            .map(|(purpose, index, tried)| (purpose, Candidate { search: &searches[index], tried }));
        let chosen: Vec<_> =
            catching.chain(extras).unique_by(|(_, own)| own.tried.test.invocation.digest()).collect();
        let tried: usize = searches.iter().map(|search| search.tried).sum();
        self.holes.tried += tried;
        if tried == 0 && !comparison.suspects.is_empty() && !searches.is_empty() {
            self.holes.warnings.push("no new input was tried: the time is too short, or the validator or the reference refuses each one".into());
        }
        if let undecided @ 1.. = comparison.undecided.load(Relaxed) {
            self.holes.warnings.push(format!(
                "on {undecided} new inputs too few programs agree to tell who is right, so those are dropped; a validator would let them count"
            ));
        }
        self.holes.add_proposals(self.request, &chosen)
    }
}

impl Holes {
    /// Saves them too, if that is asked for.
    fn add_proposals(&mut self, request: &Strengthen, chosen: &[(Purpose, Candidate)]) -> Result<()> {
        let saves = request.saves;
        let lacks_goldens = chosen.iter().any(|(_, candidate)| goldens_of(&candidate.tried.test).is_empty());
        if saves && lacks_goldens {
            let warning = "nothing is saved: an interactor's case has no golden to hold it back for review";
            self.warnings.push(warning.into());
        }
        let mut unsaved = 0;
        for (purpose, candidate) in chosen {
            let mut proposal = candidate.proposal(*purpose);
            for survivor in &mut self.mutants.survivors {
                survivor.caught_by_proposal |= proposal.catches.contains(&survivor.name);
            }
            if saves && !lacks_goldens {
                let Candidate { search, tried } = candidate;
                proposal.saved = search::save(search, &tried.test, "new", Some(&proposal.description()))?;
                unsaved += usize::from(proposal.saved.is_none());
            }
            self.proposals.push(proposal);
        }
        if unsaved > 0 {
            self.warnings.push(format!(
                "{unsaved} of the proposals are not saved, since they come from a hidden case and students would see them; \
                 add \"{}-new-*\" to `hidden`, and to a [[group]] and a [[program]] if there are any",
                request.grader.exercise.name
            ));
        }
        Ok(())
    }
}

/// What the cases lack in number and in size, each with the index of its search.
fn extras(searches: &mut [Search], clock: &Clock, seed: u64) -> Result<Vec<(Purpose, usize, Tried)>> {
    let cases: usize = searches.iter().map(|search| search.shape.cases.len()).sum();
    let for_each = ENOUGH_CASES.saturating_sub(cases).div_ceil(searches.len().max(1));
    let has_time = clock.begin(Stage::Drawing);
    let pools: Vec<_> = searches.iter_mut().map(|own| own.draw_unlike(for_each, &has_time)).try_collect()?;
    let (mut found, has_time) = (Vec::new(), clock.begin(Stage::Variety));
    for (index, (search, pool)) in searches.iter_mut().zip(pools).enumerate() {
        let unlike = search.unlike_inputs(pool, for_each, &has_time)?;
        found.extend(unlike.into_iter().map(|tried| (Purpose::Variety, index, tried)));
    }
    if let Some(first) = searches.first_mut() {
        let large = first.large_inputs(seed, &clock.begin(Stage::Size))?;
        found.extend(large.into_iter().map(|tried| (Purpose::Size, 0, tried)));
    }
    Ok(found)
}
