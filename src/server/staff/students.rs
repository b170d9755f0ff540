//! The gradebook, and one student's term.

use anyhow::Result;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use itertools::Itertools;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::showing::{self, Filter, student_link, work_link};
use super::sight::Sight;
use super::summary::Listed;
use super::{deciding, downloads, history};
use crate::app::App;
use crate::http::{Refusal, Visit, view_as};
use crate::marks::{Enrolled, Reader};
use gradebook::term::Cell;

pub async fn list(
    State(app): State<App>,
    visit: Visit,
    Query(filter): Query<Filter>,
) -> Result<Response, Refusal> {
    let (sight, is_found) = (Sight::new(&app, &visit.account), Listed::search(&filter.q));
    let is_in_section =
        |listed: &Listed| filter.only.is_empty() || listed.term.section.as_ref() == Some(&filter.only);
    let (students, pager) =
        filter.page_of(sight.students().filter(|own| is_in_section(own) && is_found(own)));
    let cell =
        |cell: &Cell| json!({"score": cell.score, "counts": cell.counts, "provisional": cell.provisional});
    let row = |Listed { term, .. }: &Listed| {
        json!({
            "name": term.student,
            "id": term.id,
            "link": student_link(&term.person),
            "section": term.section,
            "cells": term.marks.iter().map(cell).collect_vec(),
            "final": term.final_mark,
            "grade": term.grade,
            "provisional": term.provisional,
        })
    };
    let sections = sight.summary().sections.iter().flatten().filter(|own| visit.account.oversees(Some(own)));
    let values = json!({
        "columns": sight.summary().columns,
        "rows": students.into_iter().map(row).collect_vec(),
        "pager": pager,
        "q": filter.q,
        "only": filter.only,
        "sections": sections.collect_vec(),
        "is_behind": app.books.trouble().is_some(),
        "downloads": downloads::links(&app, &sight, None),
    });
    showing::page(&app, &visit, "staff/students.html", values)
}

/// Anyone who has a row, even from outside the roster.
pub fn enrolled(app: &App, sight: &Sight, key: &str) -> Result<Enrolled, Refusal> {
    sight.student(key)?;
    let current = sight.current.clone();
    let person =
        current.students.get(key).or(current.live.everyone.get(key)).ok_or_else(Refusal::not_found)?.clone();
    Ok(Enrolled { app: app.clone(), current, person, now: Timestamp::now(), _moment: app.clock.hold() })
}

/// The names of the folders in which they are marked, or will be.
pub fn assignments_of(student: &Enrolled) -> Vec<&str> {
    let (term, person) = (&student.current.edition.term, &student.person);
    let given = term.given_to(person.section.as_deref()).into_iter().map(|own| &*own.name);
    let marked = student.current.live.assignments.iter().filter(|live| live.has(&person.key));
    given.chain(marked.map(|live| &*live.folder.name)).unique().collect()
}

pub async fn show(
    State(app): State<App>,
    visit: Visit,
    Path(key): Path<String>,
) -> Result<Response, Refusal> {
    let sight = Sight::new(&app, &visit.account);
    let student = enrolled(&app, &sight, &key)?;
    let (marks, term) = (student.marks(Reader::Staff, visit.lang)?, &sight.current.edition.term);
    let work = |name: &str| -> Result<Value, Refusal> {
        let about = deciding::about(&student, &sight, name)?;
        Ok(
            json!({"name": name, "column": term.column_of(name), "link": work_link(&key, name), "about": about}),
        )
    };
    let (moves, pager) =
        history::moves(&app, &sight, &Filter { only: key.clone(), ..Filter::default() }, visit.lang)?;
    let values = json!({
        "rules": marks.rules,
        "student": marks.student,
        "view_as": sight.current.students.contains_key(&key).then(|| view_as(&key)),
        "work": assignments_of(&student).into_iter().map(work).collect::<Result<Vec<_>, _>>()?,
        "moves": moves,
        "older_moves": pager["next"],
        "decisions": history::decisions(&student, &assignments_of(&student), visit.lang)?,
    });
    showing::page(&app, &visit, "staff/student.html", values)
}
