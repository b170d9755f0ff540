//! Which marks differ between two `results.json`, and why.

use std::collections::HashMap;
use std::path::Path;

use itertools::Itertools;
use serde::Deserialize;

use super::folder::RESULTS;
use super::{Move, migrations};
use base::messages::{Lang, Message};
use base::text;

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
    grade: Option<String>,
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
    submitted: Option<String>,
    time_source: Option<String>,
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
pub fn since_last_run(
    out: &Path,
    new: &[u8],
    exercise: &str,
    lang: Lang,
    warnings: &mut Vec<String>,
) -> Vec<Move> {
    let path = out.join(RESULTS);
    let Some(old) = std::fs::read(&path).ok().filter(|old| old != new) else { return Vec::new() };
    between(&old, new, exercise, lang).unwrap_or_else(|error| {
        let path = path.display();
        warnings.push(format!("{path} is damaged ({error}), so this run cannot tell which marks moved"));
        Vec::new()
    })
}

/// From one `results.json` to another.
pub fn between(old: &[u8], new: &[u8], exercise: &str, lang: Lang) -> serde_json::Result<Vec<Move>> {
    let [old, new] = [old, new].map(serde_json::from_slice::<ResultsFile>);
    let (mut old, new) = (old?.students, new?.students);
    migrations::give_keys(&mut old, &new);
    let moved = |who: &StudentResult, from: Option<f64>, to: Option<f64>, reasons: Vec<Message>| {
        let (student, id) = (who.student.clone(), who.id.clone().unwrap_or(who.person.clone()));
        let [why, reason] = [Lang::En, lang].map(|lang| reasons.iter().map(|own| own.words(lang)).join("; "));
        Move { student, id, exercise: exercise.into(), from, to, why, reason }
    };
    let [earlier, later] =
        [&old, &new].map(|all| all.iter().map(|own| (&own.person, own)).collect::<HashMap<_, _>>());
    let changes = new.iter().filter_map(|now| match earlier.get(&now.person) {
        // Its mark is told of once it is graded.
        Some(before) if before.status == "missing" && now.status == "not-entered" => None,
        Some(before) if before.score != now.score => {
            Some(moved(now, before.score, now.score, now.why_since(before)))
        }
        Some(before) => {
            let grades = before.grade.as_ref().zip(now.grade.as_ref()).filter(|(then, now)| then != now);
            let reason = |(from, to)| vec![say!("moved.other-grade", from = from, to = to)];
            grades.map(|grades| moved(now, before.score, now.score, reason(grades)))
        }
        None => now.score.map(|_| moved(now, None, now.score, vec![say!("moved.new")])),
    });
    let gone = old.iter().filter(|before| !later.contains_key(&before.person));
    let departures = gone
        .filter(|before| before.score.is_some())
        .map(|before| moved(before, before.score, None, vec![say!("moved.left")]));
    Ok(changes.chain(departures).collect())
}

/// `label: a, b`, unless there are none.
fn listing<T: AsRef<[u8]>>(label: Message, names: impl Iterator<Item = T>) -> Option<Message> {
    let names = Some(text::listed(names)).filter(|names| !names.is_empty())?;
    Some(Message::Joined(vec![label, format!(": {names}").into()]))
}

fn only_in<'a, T: PartialEq>(these: &'a [T], others: &'a [T]) -> impl Iterator<Item = &'a T> {
    these.iter().filter(|own| !others.contains(own))
}

impl StudentResult {
    fn why_since(&self, before: &Self) -> Vec<Message> {
        match self.change_of_status(before) {
            _ if !self.marks.is_empty() => self.changes_to_term(before),
            _ if self.overridden => vec![say!("moved.by-hand")],
            _ if before.overridden => vec![say!("moved.not-by-hand")],
            Some(change) => vec![change],
            None => self.changes_to_work(before),
        }
    }

    fn change_of_status(&self, before: &Self) -> Option<Message> {
        Some(match (&*before.status, &*self.status) {
            (_, "excused") => say!("moved.excused"),
            ("excused", _) => say!("moved.not-excused"),
            (_, "error") => say!("moved.error"),
            ("error", _) => say!("moved.no-error"),
            ("not-entered", _) if self.result.is_some() => say!("moved.arrived"),
            ("not-entered", _) => say!("moved.entered"),
            (_, "not-entered") => say!("moved.not-entered"),
            ("graded", "graded") if self.result.is_none() => say!("moved.entered-again"),
            ("missing", _) => say!("moved.arrived"),
            (_, "missing") => say!("moved.gone"),
            _ => return None,
        })
    }

    fn changes_to_work(&self, before: &Self) -> Vec<Message> {
        let mut reasons = Vec::from_iter(self.change_of_files(before));
        if let Some((now, then)) = self.result.as_ref().zip(before.result.as_ref()) {
            reasons.extend(now.changes_since(then));
        }
        if self.max_score != before.max_score {
            reasons.push(say!("moved.worth", now = self.max_score, then = before.max_score));
        } else if reasons.is_empty() && self.automatic_score != before.automatic_score {
            reasons.push(say!("moved.points"));
        }
        reasons.extend(listing(say!("moved.waived"), only_in(&self.waived, &before.waived)));
        reasons.extend(listing(say!("moved.not-waived"), only_in(&before.waived, &self.waived)));
        if self.review_penalty != before.review_penalty && self.waived == before.waived {
            reasons.push(say!("moved.review", now = self.review_penalty, then = before.review_penalty));
        }
        if self.late_penalty != before.late_penalty {
            reasons.push(say!("moved.lateness", now = self.lateness(), then = before.lateness()));
        }
        reasons.extend(reasons.is_empty().then(|| say!("moved.points")));
        reasons
    }

    fn change_of_files(&self, before: &Self) -> Option<Message> {
        let are_new = before.digest.is_some() && self.digest != before.digest;
        // Two may come within one second.
        let is_another =
            self.submitted != before.submitted || (are_new && self.main_file() == before.main_file());
        match (&self.commit, &self.handin) {
            (_, Some(handin)) if self.handin != before.handin => {
                Some(say!("moved.other-handin", handin = handin))
            }
            _ if self.time_source.as_deref() == Some("server") && is_another => {
                Some(say!("moved.other-submission", time = self.submitted.as_ref()?))
            }
            (Some(commit), _) if are_new => Some(say!("moved.other-commit", commit = format!("{commit:.7}"))),
            // The digest is of the graded files, so it also changes when others of the same hand-in are chosen.
            _ if are_new && self.main_file() != before.main_file() => Some(match self.main_file() {
                Some(file) => say!("moved.other-program", file = file),
                None => say!("moved.no-program"),
            }),
            _ => are_new.then(|| say!("moved.changed")),
        }
    }

    fn main_file(&self) -> Option<&str> {
        self.result.as_ref()?.main_file.as_deref()
    }

    fn lateness(&self) -> Message {
        let (points, days) = (self.late_penalty, self.days_late);
        match self.slip_days {
            0 => say!("moved.days", points = points, days = days),
            free => say!("moved.days-and-slips", points = points, days = days, free = free),
        }
    }

    fn changes_to_term(&self, before: &Self) -> Vec<Message> {
        let change = |now: &TermMark| {
            let then = before.marks.iter().find(|then| then.assignment == now.assignment);
            let what = match then.map_or("not-due", |then| &then.counts) {
                _ if then == Some(now) => return None,
                "not-due" if now.counts == "not-due" => return None,
                "not-due" => say!("moved.due"),
                _ if now.counts == "not-due" => say!("moved.not-due"),
                _ if now.counts == "excused" => say!("moved.is-excused"),
                _ if then?.weight != now.weight => say!("moved.other-weight"),
                _ if (then?.score, then?.max_score) != (now.score, now.max_score) => say!("moved.other-mark"),
                _ if now.counts == "dropped" => say!("moved.dropped"),
                _ if now.counts == "no-weight" => say!("moved.counts-not"),
                _ => say!("moved.counts"),
            };
            Some(Message::from(now.assignment.clone()).then(what))
        };
        let is_gone = |then: &&TermMark| self.marks.iter().all(|now| now.assignment != then.assignment);
        let gone = before.marks.iter().filter(is_gone);
        let gone = gone.map(|then| Message::from(then.assignment.clone()).then(say!("moved.out-of-term")));
        let changes: Vec<_> = self.marks.iter().filter_map(change).chain(gone).collect();
        if changes.is_empty() { vec![say!("moved.other-sum")] } else { changes }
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

    fn changes_since(&self, before: &Self) -> Vec<Message> {
        let (now, then) = (self.credits(), before.credits());
        let [credit_now, credit_then] =
            [&now, &then].map(|credits| credits.iter().cloned().collect::<HashMap<_, _>>());
        let those = |label: Message, fits: fn(Option<f64>, f64) -> bool| {
            let fitting = now.iter().filter(|(title, credit)| fits(credit_then.get(title).copied(), *credit));
            listing(label, fitting.map(|(title, _)| title))
        };
        let (broken, broken_before) = (self.broken_rules(), before.broken_rules());
        let removed = then.iter().map(|(title, _)| title).filter(|title| !credit_now.contains_key(*title));
        let changes = [
            those(say!("moved.passes"), |then, now| then.is_some_and(|then| then < 1.0) && now == 1.0),
            those(say!("moved.fails"), |then, now| then == Some(1.0) && now < 1.0),
            those(say!("moved.other-credit"), |then, now| {
                then.is_some_and(|then| then < 1.0 && then != now) && now < 1.0
            }),
            those(say!("moved.passes-new"), |then, now| then.is_none() && now == 1.0),
            those(say!("moved.fails-new"), |then, now| then.is_none() && now < 1.0),
            listing(say!("moved.case-removed"), removed),
            listing(say!("moved.breaks"), only_in(&broken, &broken_before)),
            listing(say!("moved.keeps"), only_in(&broken_before, &broken)),
        ];
        changes.into_iter().flatten().collect()
    }
}
