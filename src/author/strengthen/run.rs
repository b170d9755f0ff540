//! The stages of one run, for one of an exercise's programs.

use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;

use super::clock::{Clock, Stage};
use super::cover::Cover;
use super::findings::{Class, Findings, Proposal};
use super::hearing::Panel;
use super::mutants;
use super::search::{Search, search_all};
use super::suspects::{Cases, Kind, Standing, Subject, Suspect};
use crate::hunt::{self, Example, NewCase, Referee, Shape};
use base::parallel;
use engine::course::{Case, RIGHT_FOLDER, WRONG_FOLDER};
use engine::grade::{Built, Event, Grader, Listener};
use engine::handin::Handin;
use engine::program::Author;

pub struct Request<'a> {
    pub grader: &'a Grader<'a>,
    pub program: usize,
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

struct Run<'a> {
    request: &'a Request<'a>,
    clock: Clock,
    cases: Cases<'a>,
    findings: Findings,
    suspects: Vec<Suspect>,
    has_unjudged: bool,
}

pub fn strengthen(request: &Request) -> Result<Findings> {
    let (grader, program, clock) = (request.grader, request.program, Clock::new(request.time));
    (request.begin)("building");
    let (referee, cases) = (Referee::new(grader, program)?, Cases::new(grader, program, request.cases)?);
    let mut run = Run {
        request,
        clock,
        cases,
        findings: Findings::default(),
        suspects: Vec::new(),
        has_unjudged: false,
    };
    let original = mutants::original(grader, program)?;
    if let Some(original) = &original {
        run.cases.set_patience(original)?;
    }
    if let Some(class) = request.class {
        run.examine_class(class)?;
    }
    run.examine_known_wrong()?;
    match &original {
        Some(original) => run.make_mutants(original)?,
        None => run.findings.warnings.push(format!(
            "there are no mutants, since neither the reference nor a program in {RIGHT_FOLDER}/ is in C, C++, Java, Python, Racket or Rust"
        )),
    }
    match Shape::all(grader.exercise, program) {
        Ok(shapes) => run.propose(referee, &shapes, original.as_ref())?,
        Err(why) => run.findings.warnings.push(format!("no case is proposed: {why}")),
    }
    Ok(Findings { complete: !run.clock.has_cut(), ..run.findings })
}

impl Run<'_> {
    /// For each item, how it does on the cases, or `None` if there was no time for it.
    fn standings<'s, T: Sync>(
        &self,
        items: &[T],
        stage: Stage,
        kind: Kind,
        program_of: impl Fn(&T) -> Option<Subject<'s>> + Sync,
    ) -> Result<Vec<Option<Standing>>> {
        let (clock, cases, listener) = (&self.clock, &self.cases, self.request.listener);
        listener(Event::Planned(items.len()));
        parallel::try_map(items, self.request.grader.machine.jobs, |item| {
            let standing = || {
                program_of(item).map_or(Ok(Standing::Unbuilt), |subject| cases.standing_of(&subject, kind))
            };
            clock.allows(stage).then(standing).transpose().inspect(|_| listener(Event::Finished))
        })
    }

    /// Makes a suspect of a program that passes, and warns of the first that cannot be judged.
    fn note_standing(&mut self, name: &str, kind: Kind, standing: Option<Standing>) {
        match standing {
            Some(Standing::Passes(built)) => self.suspects.push(Suspect { name: name.into(), kind, built }),
            Some(Standing::Unjudged(why)) if !self.has_unjudged => {
                self.has_unjudged = true;
                self.findings
                    .warnings
                    .push(format!("{name} cannot be judged, so it and any like it are left out: {why}"));
            }
            _ => {}
        }
    }

    fn examine_class(&mut self, class: &[(String, Option<Handin>)]) -> Result<()> {
        let &Request { grader, program, begin, .. } = self.request;
        begin("hand-ins");
        let standings = self.standings(class, Stage::Class, Kind::Handin, |(_, handin)| {
            let plan =
                grader.planner.plans(handin.as_ref()?, Author::Student).ok()?.swap_remove(program).ok()?;
            Some(Subject { handin: handin.clone()?, plan, function: None })
        })?;
        let examined = standings.iter().flatten().count();
        for ((name, _), standing) in class.iter().zip(standings) {
            self.note_standing(name, Kind::Handin, standing);
        }
        self.findings.class = Some(Class { handins: class.len(), examined, witnesses: self.suspects.len() });
        Ok(())
    }

    fn examine_known_wrong(&mut self) -> Result<()> {
        let examples = hunt::examples(self.request.grader, WRONG_FOLDER, self.request.program)?;
        (self.request.begin)("wrong examples");
        let standings =
            self.standings(&examples, Stage::Class, Kind::KnownWrong, |own| Some(Subject::of(own)))?;
        for (example, standing) in examples.iter().zip(standings) {
            self.note_standing(&example.name, Kind::KnownWrong, standing);
        }
        Ok(())
    }

    fn make_mutants(&mut self, original: &Example) -> Result<()> {
        let &Request { grader, program, seed, begin, .. } = self.request;
        begin("mutants");
        let mutants = mutants::of(original, &mut Rng::with_seed(seed));
        let standings = self.standings(&mutants, Stage::Mutants, Kind::Mutant, |mutant| {
            let handin = mutant.handin(original);
            let plan = grader.planner.plan(&handin, program, Author::Teacher).ok()?;
            Some(Subject { handin, plan, function: mutant.function(original) })
        })?;
        let mut in_order: Vec<_> = mutants.iter().zip(standings).collect();
        in_order.sort_by_key(|(mutant, _)| mutant.place());
        for (mutant, standing) in in_order {
            let (survivor, passes) = (mutant.describe(), matches!(standing, Some(Standing::Passes(_))));
            self.findings.mutants.untried += usize::from(standing.is_none());
            self.findings.mutants.caught += usize::from(matches!(standing, Some(Standing::Caught)));
            self.note_standing(&survivor.name, Kind::Mutant, standing);
            self.findings.mutants.survivors.extend(passes.then_some(survivor));
        }
        let tally = &mut self.findings.mutants;
        tally.of = Some(original.name.clone());
        tally.made = tally.caught + tally.survivors.len();
        Ok(())
    }

    fn propose(&mut self, referee: Referee, shapes: &[Shape], original: Option<&Example>) -> Result<()> {
        let &Request { seed, saves, begin, listener, .. } = self.request;
        begin("inputs");
        let rights = self.right_programs()?;
        let original =
            rights.iter().position(|(name, _)| Some(name) == original.map(|original| &original.name));
        let panel = Panel { referee, rights, original, suspects: std::mem::take(&mut self.suspects) };
        let mut searches = Vec::new();
        for shape in shapes {
            match Search::new(&panel, shape, seed) {
                Ok(search) => searches.push(search),
                Err(why) => self.findings.warnings.push(format!("no case is proposed: {why}")),
            }
        }
        let caught = search_all(&panel, &mut searches, &self.clock, listener)?;
        begin("shrinking");
        let cover = Cover { panel: &panel, searches: &searches, caught: &caught, clock: &self.clock };
        self.findings.disputes = cover.disputes()?;
        self.findings.proposals = cover.proposals()?;
        self.findings.tried = searches.iter().map(|search| search.tried).sum();
        for survivor in &mut self.findings.mutants.survivors {
            survivor.caught_by_proposal =
                self.findings.proposals.iter().any(|own| own.catches.contains(&survivor.name));
        }
        if self.findings.tried == 0 && !panel.suspects.is_empty() && !searches.is_empty() {
            self.findings.warnings.push("no new input was tried: the time is too short, or the validator or the reference refuses each one".into());
        }
        if saves { self.save(&searches) } else { Ok(()) }
    }

    /// One that cannot be run here could be failed by a proposal, so the teacher is told.
    fn right_programs(&mut self) -> Result<Vec<(String, Built)>> {
        let &Request { grader, program, .. } = self.request;
        let rights = hunt::right_programs(grader, program)?;
        let all = hunt::examples(grader, RIGHT_FOLDER, program)?;
        let unbuilt = all.iter().filter(|example| rights.iter().all(|(name, _)| *name != example.name));
        self.findings.warnings.extend(
            unbuilt.map(|own| format!("{} does not build here, so no proposal was tried on it", own.name)),
        );
        Ok(rights)
    }

    fn save(&mut self, searches: &[Search]) -> Result<()> {
        for proposal in &mut self.findings.proposals {
            if proposal.answer.is_empty() {
                self.findings.warnings.push(
                    "nothing is saved: an interactor's case has no golden to hold it back for review".into(),
                );
                break;
            }
            let Proposal { input, answer, catches, agreed, programs, .. } = &*proposal;
            // It stays in the golden, which students may get, so it names nobody.
            let description = Some(format!(
                "Proposed by strengthen. Programs that agree: {agreed} of {programs}. It catches: {}.",
                catches.len()
            ));
            let case = NewCase { input, answer, origin: "new", description };
            proposal.saved = Some(case.save(self.request.grader.exercise, searches[proposal.shape].shape)?);
        }
        Ok(())
    }
}
