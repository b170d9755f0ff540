//! Where each student's mark stands with the platform, and sending it again.

use anyhow::Result;
use axum::Form;
use axum::extract::State;
use axum::response::Redirect;
use jiff::Timestamp;
use minijinja::value::Serde;
use minijinja::{Value, context};
use rusqlite::{Row, params};
use serde::Deserialize;

use super::{title_of, to_overview};
use crate::app::{App, Current};
use crate::db::{Json, Queries, Read, Time};
use crate::http::Refusal;
use crate::lti::courses::{self, Course, Item};
use crate::lti::wanted::Wanted;
use crate::lti::{FINAL, scores};
use crate::staff::showing::{Filter, ROWS_A_PAGE};
use base::messages::{Lang, Message};
use base::text;

/// Those that failed come first, and then those that wait.
const ROWS: &str =
    "SELECT s.item, s.subject, a.key, a.name, a.login, t.assignment, s.wanted, s.due, s.stamp, s.trouble
    FROM lti_scores s JOIN lti_items t ON t.id = s.item JOIN lti_courses c ON c.id = t.course
    JOIN lti_members m ON m.course = c.id AND m.subject = s.subject AND m.is_listed
    JOIN identities i ON i.issuer = c.issuer AND i.subject = s.subject JOIN accounts a ON a.key = i.account
    WHERE a.is_active AND a.role = 'student' AND NOT t.is_gone
        AND (?1 IS NULL OR s.item = ?1) AND (instr(a.slug, ?2) OR instr(a.ids, ?3))
    ORDER BY s.trouble IS NULL, s.due IS NULL, a.slug, a.key, s.item LIMIT ?4 OFFSET ?5";
const COUNTS: &str = "SELECT count(*) FILTER (WHERE due IS NULL AND sent IS NOT NULL),
        count(*) FILTER (WHERE due IS NOT NULL AND trouble IS NULL), count(trouble),
        count(*) FILTER (WHERE due IS NULL AND sent IS NULL)
    FROM lti_scores s JOIN lti_members m ON m.course = ?1 AND m.subject = s.subject AND m.is_listed WHERE s.item = ?2";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Chosen {
    item: Option<i64>,
    subject: Option<String>,
}

fn row_view(current: &Current, row: &Row, lang: Lang) -> Read<Value> {
    let Json(wanted): Json<Wanted> = row.get("wanted")?;
    let (due, Time(stamp)): (Option<Time>, _) = (row.get("due")?, row.get("stamp")?);
    let trouble: Option<Json<Message>> = row.get("trouble")?;
    let text = |column| row.get::<_, String>(column);
    Ok(context! {
        item => row.get::<_, i64>("item")?,
        subject => text("subject")?,
        key => text("key")?,
        name => text("name")?,
        login => text("login")?,
        title => title_of(&text("assignment")?, lang),
        wanted => Serde(wanted),
        due => due.map(|Time(due)| current.show(due)),
        tried => (stamp > Timestamp::UNIX_EPOCH).then(|| current.show(stamp)),
        trouble => trouble.map(|Json(trouble)| trouble.words(lang)),
    })
}

pub fn part(app: &App, courses: &[Course], filter: &Filter, lang: Lang) -> Result<Value> {
    let current = app.current();
    app.db().read(|db| {
        let view = |item: Item| {
            let counts: Option<(u32, u32, u32, u32)> = db.one(COUNTS, (item.course, item.id), |row| row.try_into())?;
            let (sent, waiting, failed, blank) = counts.unwrap_or_default();
            let course = courses.iter().find(|course| course.id == item.course).filter(|_| courses.len() > 1);
            Ok(context! {
                sent, waiting, failed, blank,
                id => item.id,
                title => title_of(&item.assignment, lang),
                course => course.map(|course| &course.title),
                is_gone => item.is_gone,
                is_known => item.assignment == FINAL || current.summary.columns.contains(&item.assignment),
            })
        };
        let items = courses::items(db)?.into_iter().map(view).collect::<Result<Vec<_>>>()?;
        let (item, id) = (filter.only.parse::<i64>().ok(), filter.q.trim().to_lowercase());
        let name = Some(text::slug(&filter.q)).filter(|slug| !slug.is_empty()).unwrap_or(id.clone());
        let values = params![item, name, id, ROWS_A_PAGE as i64 + 1, filter.skipped() as i64];
        let (rows, pager) = filter.page_from(db.all(ROWS, values, |row| row_view(&current, row, lang))?.into_iter());
        Ok(context! { columns => Value::from_iter(items), rows => Value::from_iter(rows), pager => Serde(pager) })
    })
}

/// One student's, or a whole column's. With neither, all that failed.
pub async fn send_again(
    State(app): State<App>,
    Form(Chosen { item, subject }): Form<Chosen>,
) -> Result<Redirect, Refusal> {
    app.db().write(|db| scores::send_again(db, item, subject.as_deref(), item.is_none()))?;
    crate::backup::end_trial(&app)?;
    crate::lti::resume(&app)?;
    app.lti.keeper.look_again();
    Ok(to_overview("sending"))
}
