//! A receipt and a result as text. A push, `make submit` and `gabarito submit` all print this.

use std::time::Duration;

use anyhow::Result;
use itertools::Itertools;

use super::backend::harmless;
use crate::app::App;
use crate::http::{Refusal, Visit};
use crate::marks::{Enrolled, Given, Reader};
use crate::submissions::{Shown, State, Taken, store, used_attempts};
use base::messages::{Lang, Message};
use engine::grade::Report;
use engine::report::explain::{self, Line};
use engine::report::words::{doubts, fraction, not_run};

pub struct Told {
    pub words: String,
    /// As a command's exit status: 0, it passed; 1, it falls short; 2, there is no mark yet.
    pub status: u16,
}

pub fn receipt(student: &Enrolled, given: &Given, Taken { receipt, is_repeated }: &Taken) -> Message {
    let name = student.current.edition.term.column_of(given.name());
    let (time, id) = (given.rules.show(receipt.received), &receipt.id);
    let mut sentences = vec![match is_repeated {
        true => say!("told.repeated", name = name, time = time, id = id),
        false => say!("told.taken", name = name, time = time, id = id),
    }];
    if given.team.len() > 1 {
        let people = given.team.iter().filter_map(|key| student.current.students.get(key));
        sentences.push(say!("told.team", names = people.map(|person| &person.name).join(", ")));
    }
    if let Some(attempts) = given.rules.serving.attempts
        && let Ok(all) = student.app.db().read(|db| store::of_team(db, given.name(), &given.team))
    {
        let left = attempts.most.saturating_sub(used_attempts(&all, attempts, student.now).len());
        sentences.push(say!("told.attempts", left = left, most = attempts.most));
    }
    sentences.into_iter().reduce(Message::then).unwrap_or_default()
}

/// The work is taken, so nothing that goes wrong here may read as a refusal.
pub async fn result(app: &App, visit: &Visit, id: &str, patience: Duration) -> Told {
    let link = app.link(&format!("/submissions/{id}"));
    let found = graded(app, visit, id, patience).await;
    let (mut lines, status) = found.unwrap_or_else(|_| (vec![words!(visit.lang, "told.waiting")], 2));
    lines.push(words!(visit.lang, "told.link", link = link));
    Told { words: format!("\n{}", harmless(&lines.join("\n"))), status }
}

async fn graded(
    app: &App,
    visit: &Visit,
    id: &str,
    patience: Duration,
) -> Result<(Vec<String>, u16), Refusal> {
    let (mut shown, lang) = (Shown::find(app, &visit.account, id)?, visit.lang);
    if !shown.state.is_over() && shown.place.is_none_or(|place| place.seconds <= patience.as_secs()) {
        shown = Shown::wait_for(app, &visit.account, id, patience).await?;
    }
    let Some(report) = &shown.report else {
        let words = match (shown.state, shown.place) {
            (State::Failed, _) => words!(lang, "told.our-fault"),
            (_, Some(place)) => words!(lang, "told.queued", ahead = place.ahead, seconds = place.seconds),
            (_, None) => words!(lang, "told.waiting"),
        };
        return Ok((vec![words], 2));
    };
    let student = Enrolled::new(app, &visit.account.key)?;
    let name = student.current.edition.term.column_of(&shown.receipt.assignment);
    let (passed, total) = (report.cases.iter().filter(|case| case.passed()).count(), report.cases.len());
    let mark = fraction(report.score, report.max_score, lang);
    let mut lines = vec![match shown.hides_results {
        true => words!(lang, "told.public-cases", name = name, passed = passed, total = total),
        false => words!(lang, "told.mark", name = name, mark = mark, passed = passed, total = total),
    }];
    let measures = report.groups.iter().filter_map(|group| Some((&group.name, group.measure_in_words()?)));
    lines.extend(measures.map(|(name, measure)| format!("{name}: {}", measure.words(lang))));
    lines.extend(report.notes.iter().map(|note| note.words(lang)));
    lines.extend(first_failure(report, lang));
    lines.extend(shown.notes.iter().map(|note| words!(lang, "told.note", note = note)));
    lines.push(String::new());
    if !shown.hides_results {
        lines.extend(standing(&student, &shown, report, lang)?);
    }
    Ok((lines, u16::from(!report.passed())))
}

fn first_failure(report: &Report, lang: Lang) -> Vec<String> {
    let failure = |title: String, advice: String, details: Vec<Line>| {
        let details = details.into_iter().map(|line| format!("  {}", line.text));
        [String::new(), title, format!("  → {advice}")].into_iter().chain(details).collect::<Vec<_>>()
    };
    if let Some((program, build)) = report.build_failures().into_iter().next() {
        let output = if build.output.is_empty() { Vec::new() } else { explain::quoted(&build.output) };
        return failure(not_run(program, lang), build.message.words(lang), output);
    }
    // One that can be shown helps more than one that is hidden.
    let mistakes = report.mistakes();
    let first = mistakes.iter().min_by_key(|mistake| mistake.example.hidden);
    let of_case =
        first.map(|own| failure(own.title(lang), own.example.message().words(lang), own.lines(lang)));
    let of_rule = || {
        let rule = report.broken_rules().next()?;
        let title = words!(lang, "class.broken-rule", name = rule.name);
        Some(failure(title, rule.finding.message.words(lang), explain::remarks(&rule.finding)))
    };
    of_case.or_else(of_rule).unwrap_or_default()
}

/// The mark that stands for the assignment, which submission it is of, and what lateness costs.
fn standing(student: &Enrolled, shown: &Shown, report: &Report, lang: Lang) -> Result<Vec<String>, Refusal> {
    let (receipt, marks) = (&shown.receipt, student.marks(Reader::Student, lang)?);
    let Some((own, score)) = marks.of(&receipt.assignment).and_then(|own| Some((own, own.mark.score?)))
    else {
        return Ok(doubts(report, lang));
    };
    let (mark, given) = (fraction(score, own.mark.max_score, lang), student.given(&receipt.assignment)?);
    let mut lines = Vec::new();
    match own.record.as_ref().and_then(|record| record.receipt.as_ref()) {
        Some(id) if *id == receipt.id => lines.push(words!(lang, "told.counts", mark = mark)),
        counted => {
            lines.extend(doubts(report, lang));
            let missed = given.window.deadline.filter(|deadline| *deadline < receipt.received);
            lines.extend(missed.map(|deadline| words!(lang, "told.late", time = given.rules.show(deadline))));
            lines.push(match counted {
                Some(id) => words!(lang, "told.other-counts", mark = mark, id = id),
                None => words!(lang, "told.other-way-counts", mark = mark),
            });
        }
    }
    lines.extend(own.mark.remarks.iter().map(|remark| format!("  {}", remark.words(lang))));
    Ok(lines)
}
