//! Which exercise a submission attempts, also when it is buggy.

use std::time::Duration;

use anyhow::Result;
use similar::{Algorithm, capture_diff_slices, diff_ratio};

use super::{Contestant, Grader};
use crate::course::{Check, Exercise, Settings};
use crate::language::Language;
use crate::submission::{Handin, Kind, Machine, Plan, Recipe, Unit};
use crate::{files, parallel, text};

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
) -> Result<Option<(&'a Exercise, String)>> {
    let units = handin.units();
    let only = |fits: &dyn Fn(&Exercise) -> bool, reason: String| match exercises
        .iter()
        .filter(|exercise| fits(exercise))
        .collect::<Vec<_>>()[..]
    {
        [exercise] => Some((exercise, reason)),
        _ => None,
    };
    let by_name = only(&|exercise| defines_marked(&units, exercise, false), t!("detect.functions"))
        .or_else(|| only(&|exercise| is_named_after(handin, exercise), t!("detect.name")))
        .or_else(|| only(&|exercise| defines_required(&units, exercise), t!("detect.functions")));
    if by_name.is_some() {
        return Ok(by_name);
    }
    let plain = Settings::default();
    let plan = Plan::choose(handin, &plain)?;
    let built = machine.build(handin, &plan, &Recipe::new(machine, handin, &plan, &plain)?)?;
    let is_broken = built.is_err();
    if let Ok(program) = built {
        let mut contestant = Contestant::whole(program);
        let mut likeness = Vec::new();
        for exercise in exercises {
            likeness.push((likeness_to(&Grader::new(machine, exercise)?, &mut contestant, &plan)?, exercise));
        }
        likeness.sort_by(|a, b| b.0.total_cmp(&a.0));
        if let [(best, exercise), (next, _), ..] = likeness[..]
            && best >= LEAST_LIKENESS
            && (best - next >= LEAST_LEAD || (best == 1.0 && next < 1.0))
        {
            return Ok(Some((exercise, t!("detect.output"))));
        }
    }
    let is_in_language = |exercise: &Exercise| {
        is_broken
            && exercise.settings.sources.first().and_then(Language::of).map(Kind::Source) == Some(plan.kind)
    };
    Ok(only(&|exercise| holds_words_of(&handin.files[&plan.entry].bytes, exercise), t!("detect.words"))
        .or_else(|| only(&|exercise| defines_marked(&units, exercise, true), t!("detect.functions")))
        .or_else(|| only(&is_in_language, t!("detect.language"))))
}

/// Any program may have a `main`, so that name alone is the last resort.
fn defines_marked(units: &[Unit], exercise: &Exercise, main_counts: bool) -> bool {
    let names = exercise
        .settings
        .functions
        .iter()
        .map(|function| &function.name)
        .filter(|name| main_counts || *name != "main");
    names
        .into_iter()
        .any(|name| units.iter().any(|unit| unit.source.language == Language::Python && unit.defines(name)))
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
    let sources = handin.files.keys().filter(|name| handin.lone.is_none() && Language::of(name).is_some());
    let asked = exercise
        .settings
        .sources
        .first()
        .map(files::stem_of)
        .filter(|stem| !stem.eq_ignore_ascii_case("main"));
    let wanted: Vec<_> = asked.iter().chain([&exercise.name]).map(|name| words(name)).collect();
    sources.map(files::name_of).chain([handin.name.clone()]).any(|name| {
        wanted.iter().any(|wanted| words(&name).contains(wanted) || without_digits(&name).contains(wanted))
    })
}

/// A program that crashes before it prints still holds the words that it meant to print.
fn holds_words_of(program: &[u8], exercise: &Exercise) -> bool {
    let goldens =
        exercise.samples().into_iter().take(EXAMPLES_TRIED).filter_map(|case| exercise.golden(case).ok());
    let goldens = goldens.collect::<Vec<_>>().concat();
    let goldens = String::from_utf8_lossy(&goldens);
    let words = goldens
        .split(|c: char| !c.is_alphabetic() && c != '-')
        .filter(|word| word.len() >= 9 && word.starts_with(char::is_alphabetic));
    let program = String::from_utf8_lossy(program);
    words.take(20).any(|word| program.contains(word))
}

/// From 0 to 1, which is a right answer to one of the exercise's examples.
fn likeness_to(grader: &Grader, contestant: &mut Contestant, plan: &Plan) -> Result<f32> {
    let (judge, exercise) = (&grader.judge, grader.judge.exercise);
    contestant.functions = grader.function_commands(&contestant.program, plan)?;
    let printing = exercise.settings.functions.iter().find(|function| function.right.is_none());
    let command = contestant.command(printing).unwrap_or(&contestant.program.command);
    let mut examples = exercise.samples();
    examples.truncate(EXAMPLES_TRIED);
    let each = parallel::try_map(&examples, judge.machine.jobs, |case| -> Result<f32> {
        let (input, golden) = (exercise.input(case)?, exercise.golden(case)?);
        let limits = case.limits.with_cpu(case.limits.cpu.min(TRIAL_TIME));
        let output =
            judge.with_job(command, &input, limits, |job| judge.machine.runner.run_once(&job))?.stdout;
        if output.trim_ascii().is_empty() {
            return Ok(0.0);
        }
        // A checker may choke on the output of a program meant for another exercise.
        if matches!(judge.judge_output(&input, &golden, &output, &[]), Ok(None)) {
            return Ok(1.0);
        }
        let start = |bytes: &[u8]| bytes[..bytes.len().min(BYTES_COMPARED)].to_ascii_lowercase();
        let (golden, output) = (start(&golden), start(&output));
        Ok(0.99
            * diff_ratio(
                &capture_diff_slices(Algorithm::Myers, &golden, &output),
                golden.len(),
                output.len(),
            ))
    })?;
    // Half the best and half the mean: one lucky example is not enough, and one hard one no bar.
    let best = each.iter().copied().fold(0.0, f32::max);
    Ok(best.midpoint(each.iter().sum::<f32>() / each.len().max(1) as f32))
}
