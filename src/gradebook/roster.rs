//! The list of the class: the teacher's own, Canvas's gradebook, or GitHub Classroom's roster.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use regex::regex;

use super::person::{Person, tidy_id, tidy_name};
use super::sheet::{ADD_A_HEADER, Header, Sheet, SheetRow, is_among};
use super::worksheet::{DEFAULT_GROUP, USER_FIELDS};
use super::{Platform, clock};
use base::text;
use engine::submission::{SubmissionTime, TimeSource};

pub const NAME: Header = "student name full-name student-name nome-completo nome-do-aluno aluno estudante nome \
    nombre-completo nom-complet vollstandiger-name volledige-naam first-name firstname nombre prenom vorname nom";
const SURNAME: Header =
    "last-name lastname surname sobrenome apellido-s apellidos nom nom-de-famille nachname";
pub const IDS: Header = "id login username user usuario github id-number student-id sis-user-id sis-login-id \
    matricula ra nusp email e-mail email-address endereco-de-email endereco-de-e-mail numero-de-identificacao \
    canvas-user-id user-id login-id github-username github-id";
const ALIASES: Header = "aliases alias apelidos";
const CLASSROOM_ID: Header = "identifier";
const TEAM: Header = "team equipe dupla";
/// What a spreadsheet's last row is called, which is no student.
const SUMMARY_ROWS: Header = "total totals totais average mean media soma";
const SECTION: Header = "section turma secao seccao";
const GROUP: Header = "group grupo groups grupos group-name groupe groupes gruppe gruppen";
const SUBMITTED: Header = "submitted handed-in entrega";
const EXTENSION: Header = "extension deadline prazo";

type Reader = fn(&str, Option<&TimeZone>) -> Result<Timestamp, String>;

/// With no `zone` there is no deadline, and no time is read.
pub fn time_in(
    row: &SheetRow,
    cell: Option<&str>,
    zone: Option<&TimeZone>,
    read: Reader,
) -> Result<Option<Timestamp>> {
    let cell = cell.filter(|_| zone.is_some());
    cell.map(|cell| read(cell, zone).map_err(|cause| row.error(cause))).transpose()
}

pub fn ids_in(row: &SheetRow, header: Header) -> Result<Vec<String>> {
    tidy_ids(row, row.all(header))
}

pub fn tidy_ids<'a>(row: &SheetRow, cells: impl Iterator<Item = &'a str>) -> Result<Vec<String>> {
    let rounded = regex!(r"^\d(?:[.,]\d+)?[eE]\+\d+$");
    let tidy = |id: &str| match rounded.is_match(id) {
        true => Err(row.error(format!(
            "a spreadsheet has rounded the id `{id}`; format the column as text, and paste the ids again"
        ))),
        false => Ok(tidy_id(id).to_owned()),
    };
    cells.map(tidy).collect()
}

pub fn real_group(cell: Option<&str>) -> Option<String> {
    cell.filter(|group| !is_among(DEFAULT_GROUP, group)).map(String::from)
}

/// The title and the number in the header of an assignment's column.
pub fn canvas_assignment(header: &str) -> Option<(&str, &str)> {
    header.strip_suffix(')')?.rsplit_once(" (").filter(|(_, number)| number.parse::<u64>().is_ok())
}

/// In any order of columns. A teacher's own list may have the first three too.
pub fn is_canvas(sheet: &Sheet) -> bool {
    let has = |header: Header| sheet.columns(header).next().is_some();
    ["student lastname", "id", "section"].into_iter().all(has)
        && (has("sis-login-id sis-user-id")
            || sheet.headers().any(|header| canvas_assignment(header).is_some()))
}

/// Each with the index of its record.
pub fn people_in(sheet: &Sheet, zone: Option<&TimeZone>) -> Result<Vec<(usize, Person)>> {
    let (is_canvas, is_classroom) = (is_canvas(sheet), sheet.columns("github-username").next().is_some());
    let (mut people, mut seen) = (Vec::new(), HashSet::new());
    for row in sheet.rows() {
        let person = match () {
            () if is_canvas => from_canvas(&row, zone)?,
            () if is_classroom => Some(from_classroom(&row, zone)?),
            () => Some(from_row(&row, name_in(&row), zone)?),
        };
        let is_summary = |row: &Person| row.ids.is_empty() && is_among(SUMMARY_ROWS, &row.name);
        let Some(person) = person.filter(|person| !is_summary(person)) else { continue };
        if !seen.insert((text::slug(&person.name), person.ids.clone())) {
            let mend = "remove one row, or tell them apart in an `id` column";
            return Err(row.error(format!("{} is listed twice; {mend}", text::visible(&person.name))));
        }
        people.push((row.index, person));
    }
    Ok(people)
}

pub fn read(path: &Path, zone: Option<&TimeZone>) -> Result<Vec<Person>> {
    Ok(people_in(&Sheet::read(path, NAME)?, zone)?.into_iter().map(|(_, person)| person).collect())
}

/// One that tells students by name, or else by id. `path` is only what errors call it.
pub fn sheet_of(path: &Path, saved: &[u8]) -> Result<Sheet> {
    let headed = |key| Sheet::of_bytes(path, saved.into(), key, ADD_A_HEADER);
    headed(NAME).or_else(|error| headed(IDS).map_err(|_| error))
}

pub fn name_in(row: &SheetRow) -> Option<String> {
    let name = row.get(NAME)?;
    Some(match row.get(SURNAME) {
        Some(surname) if !name.ends_with(surname) => format!("{name} {surname}"),
        _ => name.into(),
    })
}

fn from_row(row: &SheetRow, name: Option<String>, zone: Option<&TimeZone>) -> Result<Person> {
    let mut ids = tidy_ids(row, row.all(IDS).chain(row.all(USER_FIELDS)).unique())?;
    let shown_id = ids.first().cloned();
    let aliases = row.all(ALIASES).flat_map(|cell| cell.split(['|', ';', ','])).map(str::trim);
    ids.extend(aliases.filter(|alias| !alias.is_empty()).map(|alias| tidy_id(alias).to_owned()));
    Ok(Person {
        name: tidy_name(&name.ok_or_else(|| row.error("the row has no name"))?),
        ids,
        shown_id,
        is_expected: true,
        team: row.get(TEAM).map(String::from),
        section: row.get(SECTION).map(String::from),
        group: real_group(row.get(GROUP)),
        submitted: time_in(row, row.get(SUBMITTED), zone, clock::moment)?
            .map(|at| SubmissionTime { at, source: TimeSource::Roster }),
        extension: time_in(row, row.get(EXTENSION), zone, clock::deadline)?,
        ..Person::default()
    })
}

/// The rows with no ID tell of the assignments.
fn from_canvas(row: &SheetRow, zone: Option<&TimeZone>) -> Result<Option<Person>> {
    let Some(number) = ids_in(row, "id")?.pop() else { return Ok(None) };
    let surname_last =
        |name: String| name.split_once(", ").map_or(name.clone(), |(last, first)| format!("{first} {last}"));
    let person = from_row(row, name_in(row).map(surname_last), zone)?;
    // Its name follows the teacher's language, and its login is a long digest.
    let is_real = !is_among("test-student aluno-de-teste", &person.name)
        && !row.get("sis-login-id").is_some_and(|login| regex!(r"^[0-9a-f]{40}$").is_match(login));
    Ok(is_real.then_some(Person { number: Some((Platform::Canvas, number)), ..person }))
}

/// An account that no student of the roster has claimed, such as a teacher's, has no identifier.
fn from_classroom(row: &SheetRow, zone: Option<&TimeZone>) -> Result<Person> {
    let identifier = ids_in(row, CLASSROOM_ID)?.pop();
    let login = row.get("github-username").map(String::from);
    // The teacher's identifier may be the real name, where GitHub's is a nickname.
    let real_name = identifier.clone().filter(|identifier| identifier.contains(' '));
    let mut person = from_row(row, real_name.or(name_in(row)).or(identifier.clone()).or(login), zone)?;
    if row.sheet().columns(CLASSROOM_ID).next().is_some() {
        (person.chose_own_name, person.is_expected) = (true, identifier.is_some());
        person.ids.splice(0..0, identifier);
        person.shown_id = person.ids.first().cloned();
    }
    Ok(person)
}
