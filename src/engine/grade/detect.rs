//! Which exercise a submission attempts, also when it is buggy.

use std::time::Duration;

use itertools::Itertools;

use super::grader::Grader;
use crate::course::{Case, Check, Exercise};
use crate::handin::Handin;
use crate::judge::{self, Oracle, Test};
use crate::program::{self, Author, Machine, Plan, Planner, Program, Run, Started};
use crate::trial::{self, Start};
use base::fault::{Fault, Result};
use base::messages::Message;
use base::{files, parallel, paths, text};
use syntax::{Languages, Unit};

const EXAMPLES_TRIED: usize = 3;
const BYTES_COMPARED: usize = 400;
const TRIAL_TIME: Duration = Duration::from_secs(2);
const LEAST_LIKENESS: f32 = 0.5;
const LEAST_LEAD: f32 = 0.1;

/// The exercise and the reason, for the report. `None` when it cannot tell.
pub fn detect<'a>(
    machine: &Machine,
    exercises: &'a [Exercise],
    handin: &Handin,
) -> Result<Option<(&'a Exercise, Message)>> {
    let units = handin.units(Languages::shipped());
    let only = |fits: &dyn Fn(&Exercise) -> bool, reason: Message| {
        Some((exercises.iter().filter(|exercise| fits(exercise)).exactly_one().ok()?, reason))
    };
    let by_name = only(&|exercise| defines_marked(&units, exercise, false), say!("detect.functions"))
        .or_else(|| only(&|exercise| is_named_after(handin, exercise), say!("detect.name")))
        .or_else(|| only(&|exercise| defines_required(&units, exercise), say!("detect.functions")));
    if by_name.is_some() {
        return Ok(by_name);
    }
    let plain = Planner::plain(handin, Languages::shipped(), Author::Student);
    let program = match &plain {
        Ok(plan) => program::build(machine, plan)?.ready(),
        Err(Fault::Student(_)) => None,
        Err(_) => return plain.map(|_| None),
    };
    let as_it_stands = plain.as_ref().ok().zip(program.as_ref());
    if let Some(exercise) = by_output(machine, exercises, handin, as_it_stands)? {
        return Ok(Some((exercise, say!("detect.output"))));
    }
    let plan = plain?;
    if program.is_none() {
        program::try_language_of(machine, &plan)?;
    }
    let is_in_language = |exercise: &Exercise| {
        let students = exercise.programs[0].language.as_ref();
        program.is_none() && students.is_some_and(|students| students.id == plan.language.id)
    };
    Ok(only(&|exercise| holds_words_of(&handin.files[&plan.main_file].bytes, exercise), say!("detect.words"))
        .or_else(|| only(&|exercise| defines_marked(&units, exercise, true), say!("detect.functions")))
        .or_else(|| only(&is_in_language, say!("detect.language"))))
}

/// The exercise whose examples it answers most nearly, if that one clearly leads.
fn by_output<'a>(
    machine: &Machine,
    exercises: &'a [Exercise],
    handin: &Handin,
    as_it_stands: Option<(&Plan, &Program)>,
) -> Result<Option<&'a Exercise>> {
    let mut ranking = Vec::new();
    for exercise in exercises {
        let likeness = likeness_to(&Grader::new(machine, exercise)?, handin, as_it_stands)?;
        ranking.extend(likeness.map(|likeness| (likeness, exercise)));
    }
    ranking.sort_by(|a, b| b.0.total_cmp(&a.0));
    let Some(&(best, exercise)) = ranking.first() else { return Ok(None) };
    let next = ranking.get(1).map_or(0.0, |(next, _)| *next);
    let leads = best - next >= LEAST_LEAD || (best == 1.0 && next < 1.0);
    Ok((best >= LEAST_LIKENESS && leads).then_some(exercise))
}

/// Any program may have a `main`, so that name alone is the last resort.
fn defines_marked(units: &[Unit], exercise: &Exercise, main_counts: bool) -> bool {
    let names = exercise.settings.functions.iter().map(|function| &function.name);
    names
        .filter(|name| main_counts || *name != "main")
        .any(|name| units.iter().any(|unit| trial::can_drive(&unit.language) && unit.defines(name)))
}

fn defines_required(units: &[Unit], exercise: &Exercise) -> bool {
    let rules = exercise.settings.rules.iter().filter(|rule| rule.check == Check::Defines);
    rules
        .flat_map(|rule| &rule.names.patterns)
        .any(|name| name != "main" && units.iter().any(|unit| unit.defines(name)))
}

fn is_named_after(handin: &Handin, exercise: &Exercise) -> bool {
    let words = |name: &str| format!("-{}-", text::slug(name));
    let without_digits = |name: &str| words(&name.replace(|c: char| c.is_ascii_digit(), " "));
    let first = &exercise.programs[0];
    let is_source = |name: &&String| {
        first.languages.of_name(name).is_some_and(|language| !language.script || !first.sources.is_empty())
    };
    let sources = handin.files.keys().filter(|_| handin.lone.is_none()).filter(is_source);
    let files_asked =
        exercise.programs.iter().filter_map(|program| program.wanted_file()).map(files::stem_of);
    let folder_asked = exercise.settings.folder().filter(|_| handin.lone.is_none()).map(paths::name_of);
    if folder_asked.is_some_and(|folder| text::slug(paths::name_of(&handin.wrapper)) == text::slug(folder)) {
        return true;
    }
    let asked: Vec<_> = files_asked.filter(|stem| !stem.eq_ignore_ascii_case("main")).collect();
    let wanted: Vec<_> = asked.iter().chain([&exercise.name]).map(|name| words(name)).collect();
    sources.map(files::name_of).chain([handin.name.clone()]).any(|name| {
        wanted.iter().any(|wanted| words(&name).contains(wanted) || without_digits(&name).contains(wanted))
    })
}

/// A program that crashes before it prints still holds the words that it meant to print.
fn holds_words_of(program: &[u8], exercise: &Exercise) -> bool {
    let samples = exercise.samples().into_iter().filter(|case| case.runs_whole_program());
    let goldens = samples.take(EXAMPLES_TRIED).filter_map(|case| case.goldens().ok());
    let goldens = goldens.flatten().map(|golden| golden.bytes).collect::<Vec<_>>().concat();
    let goldens = String::from_utf8_lossy(&goldens);
    let words = goldens
        .split(|c: char| !c.is_alphabetic() && c != '-')
        .filter(|word| word.len() >= 9 && word.starts_with(char::is_alphabetic));
    let program = String::from_utf8_lossy(program);
    words.take(20).any(|word| program.contains(word))
}

/// From 0 to 1, which is a right answer to the exercise's examples. `None` if the hand-in gives it no program.
/// `as_it_stands` is the hand-in built with no settings, which serves every exercise that has none for the build.
fn likeness_to(
    grader: &Grader,
    handin: &Handin,
    as_it_stands: Option<(&Plan, &Program)>,
) -> Result<Option<f32>> {
    let (machine, exercise, settings) = (grader.machine, grader.exercise, &grader.exercise.programs[0]);
    let has_own_settings =
        settings.provided_folder.is_some() || settings.commands(None).lines().next().is_some();
    let plan = || grader.planner.plan(handin, 0, Author::Student).ok();
    let own_plan = match as_it_stands {
        None => plan(),
        Some(_) if has_own_settings => plan().filter(|plan| plan.has_own_commands() || plan.uses_provided()),
        Some(_) => None,
    };
    let own_program = own_plan.as_ref().and_then(|plan| program::build(machine, plan).ok()?.ready());
    let Some((plan, program)) = own_plan.as_ref().zip(own_program.as_ref()).or(as_it_stands) else {
        return Ok(None);
    };
    let subject = grader.subject(plan.clone())?.already_built(program.clone());
    let printing = exercise.settings.functions.iter().find(|function| function.right.is_none());
    let started = subject.start(&Start::of_whole(printing))?;
    let program = if let Started::Ready(staged) = &started { &staged.program } else { program };
    let is_example = |case: &&Case| case.program == 0 && case.runs_whole_program();
    let examples: Vec<_> = exercise.samples().into_iter().filter(is_example).take(EXAMPLES_TRIED).collect();
    let each = parallel::try_map(&examples, machine.jobs, |case| likeness_on(grader, program, case))?;
    // Half the best and half the mean: one lucky example is not enough, and one hard one no bar.
    let best = each.iter().copied().fold(0.0, f32::max);
    Ok(Some(best.midpoint(each.iter().sum::<f32>() / each.len().max(1) as f32)))
}

/// Only a right answer gives 1.
fn likeness_on(grader: &Grader, program: &Program, case: &Case) -> Result<f32> {
    let Test { invocation, oracle: Oracle::Goldens(goldens) } = Test::of(case)? else { return Ok(0.0) };
    let Some(golden) = goldens.first() else { return Ok(0.0) };
    let limits = case.settings.limits.with_cpu(case.settings.limits.cpu.min(TRIAL_TIME));
    let run = Run { limits, decides_verdict: false, ..Run::new(program, &invocation) };
    let output = run.outcome(grader.machine)?.stdout;
    if output.trim_ascii().is_empty() {
        return Ok(0.0);
    }
    // A checker may choke on the output of a program meant for another exercise.
    if matches!(grader.judge.judge_output(&invocation, golden, &output, &[]), Ok(None)) {
        return Ok(1.0);
    }
    let start = |bytes: &[u8]| bytes[..bytes.len().min(BYTES_COMPARED)].to_ascii_lowercase();
    let (golden, output) = (start(&golden.bytes), start(&output));
    let edits = judge::edits(&golden.chunks(1).collect_vec(), &output.chunks(1).collect_vec(), None);
    Ok(0.99 * similar::diff_ratio(&edits, golden.len(), output.len()))
}
