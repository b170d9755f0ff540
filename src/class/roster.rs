//! The list of the class.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use super::clock;
use super::sheet::{Header, Record, Sheet};
use crate::text;

pub const NAME: Header = &[
    "student",
    "name",
    "full-name",
    "student-name",
    "nome-completo",
    "nome-do-aluno",
    "aluno",
    "estudante",
    "nome",
    "first-name",
];
const SURNAME: Header = &["last-name", "surname", "sobrenome"];
const IDS: Header = &[
    "id",
    "login",
    "username",
    "user",
    "usuario",
    "github",
    "id-number",
    "student-id",
    "sis-user-id",
    "sis-login-id",
    "matricula",
    "ra",
    "nusp",
    "email",
    "e-mail",
    "email-address",
    "endereco-de-email",
    "endereco-de-e-mail",
];
const TEAM: Header = &["team", "equipe", "dupla"];
pub const GROUP: Header = &["group", "grupo", "groups", "grupos"];
const SUBMITTED: Header = &["submitted", "handed-in", "entrega"];
const EXTENSION: Header = &["extension", "deadline", "prazo"];

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum TimeSource {
    Roster,
    MoodleWorksheet,
    GitCommit,
}

#[derive(Debug, Clone, Default)]
pub struct Person {
    pub name: String,
    /// Whatever else a hand-in may be named by: ids, logins, addresses.
    pub ids: Vec<String>,
    pub team: Option<String>,
    /// A Moodle group. It is a team only if a hand-in bears its name, as it may be a whole section.
    pub group: Option<String>,
    pub submitted: Option<(Timestamp, TimeSource)>,
    pub extension: Option<Timestamp>,
}

pub fn tidy_name(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

type Reader = fn(&str, Option<&TimeZone>) -> Result<Timestamp, String>;

/// With no `zone` there is no deadline, and no time is read.
pub fn time_in(
    row: &Record,
    header: Header,
    zone: Option<&TimeZone>,
    read: Reader,
) -> Result<Option<Timestamp>> {
    row.get(header)
        .filter(|_| zone.is_some())
        .map(|cell| read(cell, zone).map_err(|cause| row.error(cause)))
        .transpose()
}

pub fn read(path: &Path, zone: Option<&TimeZone>) -> Result<Vec<Person>> {
    let sheet = Sheet::read(path, NAME)?;
    let mut people: Vec<Person> = Vec::new();
    let mut seen = std::collections::HashSet::new();
    for row in sheet.rows() {
        let name = row.get(NAME).ok_or_else(|| row.error("the row has no name"))?;
        let name = match row.get(SURNAME) {
            Some(surname) if !name.ends_with(surname) => format!("{name} {surname}"),
            _ => name.into(),
        };
        let ids: Vec<_> = sheet
            .columns(IDS)
            .map(|column| row.cell(column).to_owned())
            .filter(|id| !id.is_empty())
            .collect();
        if !seen.insert((text::slug(&name), ids.clone())) {
            return Err(row.error(format!(
                "{} is listed twice; remove one row, or tell them apart in an `id` column",
                text::visible(name)
            )));
        }
        people.push(Person {
            name: tidy_name(&name),
            ids,
            team: row.get(TEAM).map(String::from),
            group: row.get(GROUP).map(String::from),
            submitted: time_in(&row, SUBMITTED, zone, clock::moment)?.map(|time| (time, TimeSource::Roster)),
            extension: time_in(&row, EXTENSION, zone, clock::deadline)?,
        });
    }
    Ok(people)
}
