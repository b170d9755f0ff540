//! The class at a glance: marks, shared mistakes, hard cases, and what awaits a person.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use minijinja::value::Serde;
use minijinja::{Value, context};

use super::grid::{Grid, GridColumn};
use super::{figures, filters};
use base::messages::Lang;
use engine::report::words::in_words;
use gradebook::mistakes::{self, MistakeGroup};
use gradebook::results::Published;
use gradebook::{Awaited, Row, Status};

const HARDEST_SHOWN: usize = 8;

pub fn of(&Published { ref gradebook, ref questions, policy, folder, lang, .. }: &Published) -> Value {
    let (rows, about, grid) = (&gradebook.rows, &gradebook.batch.about, Grid::of(gradebook, lang));
    let marks = rows.iter().filter_map(|row| row.score);
    let of_handins = rows.iter().filter(|row| row.status != Status::Missing).filter_map(|row| row.score);
    let tags = || grid.rows.iter().map(|row| &row.tags);
    let count = |counts: fn(&&Row) -> bool| rows.iter().filter(counts).count();
    let groups = mistakes::groups(rows.iter().map(|row| row.report)).into_iter();
    let cluster = |MistakeGroup { mistake, members }| {
        ((mistake.title.words(lang), mistake.message.words(lang)), members)
    };
    context! {
        course => &about.course,
        is_term => false,
        is_in_term => folder.is_in_term(),
        is_typed => policy.is_typed,
        filters => filters::choices(tags()),
        sections => figures::by_section(tags().zip(rows.iter().map(|row| row.score))),
        mean_of_handins => figures::mean(of_handins),
        not_entered => count(|row| row.status == Status::NotEntered),
        doubts => super::doubts(questions, false),
        warnings => in_words(&gradebook.warnings, lang),
        marks => figures::of(marks.collect(), about.blank.max_score, rows.len()),
        full_marks => count(|row| row.score == Some(row.max_score)),
        missing => count(|row| row.status == Status::Missing),
        late => Some(count(|row| row.days_late > 0)).filter(|late| *late > 0 || policy.deadline.is_some()),
        provisional => count(|row| row.provisional),
        hardest => hardest(&grid.columns),
        mistakes => Value::from_iter(groups.map(cluster)),
        awaiting => awaiting(rows, lang),
        grid => Serde(&grid),
    }
}

/// Each case's title, and how many fail it, in all and as a percentage.
fn hardest(columns: &[GridColumn]) -> Value {
    let mut failed: Vec<_> = columns.iter().filter(|column| !column.is_rule && column.failed > 0).collect();
    failed.sort_by_key(|column| Reverse(column.failed * 1000 / column.ran));
    let bar = |column: &GridColumn| (column.title.clone(), column.failed, column.failed * 100 / column.ran);
    failed.into_iter().take(HARDEST_SHOWN).map(bar).collect()
}

/// A title and a message, with the rows of which they are true. The largest group comes first.
fn awaiting(rows: &[Row], lang: Lang) -> Value {
    let mut by_words: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (index, row) in rows.iter().enumerate() {
        let items = row.awaited_rules().map(|rule| {
            let status = rule.finding.status.label().words(lang);
            (format!("{} ({status})", rule.name), rule.finding.message.words(lang))
        });
        let notes = row.notes.iter().map(|note| (base::text::visible(note.words(lang)), String::new()));
        let duties = row.awaits.iter().filter(|own| !matches!(own, Awaited::Review | Awaited::Doubt));
        let duties = duties.map(|duty| (duty.label().words(lang), String::new()));
        items.chain(duties).chain(notes).for_each(|words| by_words.entry(words).or_default().push(index));
    }
    let mut clusters = Vec::from_iter(by_words);
    clusters.sort_by_key(|(_, students)| Reverse(students.len()));
    clusters.into()
}
