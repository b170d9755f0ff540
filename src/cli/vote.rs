//! Telling which exercise a class attempts.

use std::path::Path;

use anyhow::Result;

use base::digest;
use engine::course::Exercise;
use engine::grade;
use engine::handin::{Handin, Scope};
use engine::program::Machine;
use engine::submission::Submission;
use engine::trial::Cache;
use gradebook::Intake;

/// How many hand-ins are asked.
const VOTERS: usize = 9;

/// The one that most of a few hand-ins attempt. Asking runs them, so their answers are kept in `cache`.
pub fn by_vote<'a>(
    machine: &Machine,
    exercises: &'a [Exercise],
    intake: &Intake,
    cache: &Path,
) -> Result<Option<&'a Exercise>> {
    if let [only] = exercises {
        return Ok(Some(only));
    }
    let names: Vec<_> = exercises.iter().map(|exercise| &exercise.name).collect();
    let cache = Cache::open(cache, &format!("votes-{}", digest::of_value(&(digest::of_grader()?, names))))?;
    let vote = |handin: Handin| {
        let submission = Submission::new(handin, None);
        let (handin, key) = (submission.handin(), || Ok(submission.digest()));
        let ask =
            || Ok(grade::detect(machine, exercises, handin)?.map(|(exercise, _)| exercise.name.clone()));
        cache.get_or(key, ask).ok()?
    };
    let voters = intake.entries.iter().step_by(intake.entries.len().div_ceil(VOTERS));
    let votes: Vec<_> =
        voters.filter_map(|entry| entry.read(Scope::any_exercise()).ok()).filter_map(vote).collect();
    let votes_for = |exercise: &Exercise| votes.iter().filter(|vote| **vote == exercise.name).count();
    Ok(exercises.iter().find(|exercise| 2 * votes_for(exercise) > votes.len()))
}
