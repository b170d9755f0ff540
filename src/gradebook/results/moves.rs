//! Which marks differ between two `results.json`, and why.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;

use super::folder::RESULTS;
use super::{Move, migrations};
use base::text::{self, decimal};

#[derive(Deserialize)]
struct ResultsFile {
    students: Vec<StudentResult>,
}

/// A student, in a class's results or in a term's.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct StudentResult {
    pub student: String,
    pub id: Option<String>,
    pub person: String,
    #[serde(alias = "final")]
    score: Option<f64>,
    max_score: f64,
    status: String,
    automatic_score: Option<f64>,
    review_penalty: f64,
    late_penalty: f64,
    days_late: i64,
    slip_days: i64,
    overridden: bool,
    waived: Vec<String>,
    handin: Option<String>,
    commit: Option<String>,
    digest: Option<String>,
    result: Option<Findings>,
    marks: Vec<TermMark>,
}

#[derive(Deserialize)]
struct Findings {
    main_file: Option<String>,
    cases: Vec<Case>,
    rules: Vec<Rule>,
}

#[derive(Deserialize)]
struct Case {
    name: String,
    function: Option<String>,
    credit: f64,
}

#[derive(Deserialize)]
struct Rule {
    name: String,
    status: String,
}

#[derive(PartialEq, Deserialize)]
struct TermMark {
    assignment: String,
    score: Option<f64>,
    max_score: Option<f64>,
    counts: String,
    weight: f64,
}

/// From the results that `out` holds, if any, to the `new` ones. `exercise` is what the moves are said to be of.
pub fn since_last_run(out: &Path, new: &[u8], exercise: &str, warnings: &mut Vec<String>) -> Vec<Move> {
    let path = out.join(RESULTS);
    let Some(old) = std::fs::read(&path).ok().filter(|old| old != new) else { return Vec::new() };
    between(&old, new, exercise).unwrap_or_else(|error| {
        let path = path.display();
        warnings.push(format!("{path} is damaged ({error}), so this run cannot tell which marks moved"));
        Vec::new()
    })
}

fn between(old: &[u8], new: &[u8], exercise: &str) -> serde_json::Result<Vec<Move>> {
    let [old, new] = [old, new].map(serde_json::from_slice::<ResultsFile>);
    let (mut old, new) = (old?.students, new?.students);
    migrations::give_keys(&mut old, &new);
    let moved = |who: &StudentResult, from: Option<f64>, to: Option<f64>, why: &dyn Fn() -> String| {
        let (student, id) = (who.student.clone(), who.id.clone().unwrap_or(who.person.clone()));
        (from != to).then(|| Move { student, id, exercise: exercise.into(), from, to, why: why() })
    };
    let [earlier, later] =
        [&old, &new].map(|all| all.iter().map(|own| (&own.person, own)).collect::<HashMap<_, _>>());
    let changes = new.iter().filter_map(|now| match earlier.get(&now.person) {
        Some(before) => moved(now, before.score, now.score, &|| now.why_since(before)),
        None => moved(now, None, now.score, &|| "new in the class".into()),
    });
    let gone = old.iter().filter(|before| !later.contains_key(&before.person));
    let departures =
        gone.filter_map(|before| moved(before, before.score, None, &|| "no longer in the class".into()));
    Ok(changes.chain(departures).collect())
}

/// `label: a, b`, unless there are none.
fn listing<T: AsRef<[u8]>>(label: &str, names: impl Iterator<Item = T>) -> Option<String> {
    Some(text::listed(names)).filter(|names| !names.is_empty()).map(|names| format!("{label}: {names}"))
}

fn only_in<'a, T: PartialEq>(these: &'a [T], others: &'a [T]) -> impl Iterator<Item = &'a T> {
    these.iter().filter(|own| !others.contains(own))
}

impl StudentResult {
    fn why_since(&self, before: &Self) -> String {
        match self.change_of_status(before) {
            _ if !self.marks.is_empty() => self.changes_to_term(before).join("; "),
            _ if self.overridden => "the mark was set by hand".into(),
            _ if before.overridden => "the mark is no longer set by hand".into(),
            Some(change) => change.into(),
            None => self.changes_to_work(before).join("; "),
        }
    }

    fn change_of_status(&self, before: &Self) -> Option<&'static str> {
        Some(match (&*before.status, &*self.status) {
            (_, "excused") => "excused",
            ("excused", _) => "no longer excused",
            (_, "error") => "the grader could not finish",
            ("error", _) => "the grader could now finish",
            ("not-entered", _) => "the mark was entered",
            (_, "not-entered") => "the mark is no longer entered",
            ("graded", "graded") if self.result.is_none() => "another mark was entered",
            ("missing", _) => "a hand-in arrived",
            (_, "missing") => "the hand-in is gone",
            _ => return None,
        })
    }

    fn changes_to_work(&self, before: &Self) -> Vec<String> {
        let mut reasons = Vec::from_iter(self.change_of_files(before));
        if let Some((now, then)) = self.result.as_ref().zip(before.result.as_ref()) {
            reasons.extend(now.changes_since(then));
        }
        if self.max_score != before.max_score {
            let (now, then) = (decimal(self.max_score), decimal(before.max_score));
            reasons.push(format!("the exercise is now worth {now}, not {then}"));
        } else if reasons.is_empty() && self.automatic_score != before.automatic_score {
            reasons.push("the points of its cases or rules changed".into());
        }
        reasons.extend(listing("waived", only_in(&self.waived, &before.waived)));
        reasons.extend(listing("no longer waived", only_in(&before.waived, &self.waived)));
        if self.review_penalty != before.review_penalty && self.waived == before.waived {
            let (now, then) = (decimal(self.review_penalty), decimal(before.review_penalty));
            reasons.push(format!("review now costs {now}, not {then}"));
        }
        if self.late_penalty != before.late_penalty {
            reasons.push(format!("lateness now costs {}, not {}", self.lateness(), before.lateness()));
        }
        reasons.extend(reasons.is_empty().then(|| "the points of its cases or rules changed".into()));
        reasons
    }

    fn change_of_files(&self, before: &Self) -> Option<String> {
        let are_new = before.digest.is_some() && self.digest != before.digest;
        match (&self.commit, &self.handin) {
            (_, Some(handin)) if self.handin != before.handin => {
                Some(format!("the hand-in `{handin}` now counts"))
            }
            (Some(commit), _) if are_new => {
                Some(format!("another version of the hand-in counts, commit {commit:.7}"))
            }
            // The digest is of the graded files, so it also changes when others of the same hand-in are chosen.
            _ if are_new && self.main_file() != before.main_file() => {
                Some(format!("the program is now {}", self.main_file().unwrap_or("none of its files")))
            }
            _ => are_new.then(|| "the hand-in changed".into()),
        }
    }

    fn main_file(&self) -> Option<&str> {
        self.result.as_ref()?.main_file.as_deref()
    }

    fn lateness(&self) -> String {
        let slip_days =
            if self.slip_days > 0 { format!(", slip days: {}", self.slip_days) } else { String::new() };
        format!("{} (days late: {}{slip_days})", decimal(self.late_penalty), self.days_late)
    }

    fn changes_to_term(&self, before: &Self) -> Vec<String> {
        let change = |now: &TermMark| {
            let then = before.marks.iter().find(|then| then.assignment == now.assignment);
            let what = match then.map_or("not-due", |then| &then.counts) {
                _ if then == Some(now) => return None,
                "not-due" if now.counts == "not-due" => return None,
                "not-due" => "is now due",
                _ if now.counts == "not-due" => "is not due yet",
                _ if now.counts == "excused" => "is excused",
                _ if then?.weight != now.weight => "has another weight",
                _ if (then?.score, then?.max_score) != (now.score, now.max_score) => "has another mark",
                _ if now.counts == "dropped" => "is now dropped",
                _ => "now counts",
            };
            Some(format!("{} {what}", now.assignment))
        };
        let is_gone = |then: &&TermMark| self.marks.iter().all(|now| now.assignment != then.assignment);
        let gone = before.marks.iter().filter(is_gone);
        let gone = gone.map(|then| format!("{} is no longer in the term", then.assignment));
        let changes: Vec<_> = self.marks.iter().filter_map(change).chain(gone).collect();
        if changes.is_empty() { vec!["the marks now add up in another way".into()] } else { changes }
    }
}

impl Findings {
    fn credits(&self) -> Vec<(String, f64)> {
        let title = |case: &Case| {
            case.function.as_ref().map_or(case.name.clone(), |function| format!("{} ({function})", case.name))
        };
        self.cases.iter().map(|case| (title(case), case.credit)).collect()
    }

    fn broken_rules(&self) -> Vec<&String> {
        self.rules.iter().filter(|rule| rule.status == "fail").map(|rule| &rule.name).collect()
    }

    fn changes_since(&self, before: &Self) -> Vec<String> {
        let (now, then) = (self.credits(), before.credits());
        let [credit_now, credit_then] =
            [&now, &then].map(|credits| credits.iter().cloned().collect::<HashMap<_, _>>());
        let those = |label: &str, fits: fn(Option<f64>, f64) -> bool| {
            let fitting = now.iter().filter(|(title, credit)| fits(credit_then.get(title).copied(), *credit));
            listing(label, fitting.map(|(title, _)| title))
        };
        let (broken, broken_before) = (self.broken_rules(), before.broken_rules());
        let removed = then.iter().map(|(title, _)| title).filter(|title| !credit_now.contains_key(*title));
        let changes = [
            those("now passes", |then, now| then.is_some_and(|then| then < 1.0) && now == 1.0),
            those("now fails", |then, now| then == Some(1.0) && now < 1.0),
            those("has another partial credit in", |then, now| {
                then.is_some_and(|then| then < 1.0 && then != now) && now < 1.0
            }),
            those("passes the new case", |then, now| then.is_none() && now == 1.0),
            those("fails the new case", |then, now| then.is_none() && now < 1.0),
            listing("case removed", removed),
            listing("now breaks the rule", only_in(&broken, &broken_before)),
            listing("no longer breaks the rule", only_in(&broken_before, &broken)),
        ];
        changes.into_iter().flatten().collect()
    }
}
