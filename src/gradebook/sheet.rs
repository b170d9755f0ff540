//! CSV as spreadsheets really save it, and CSV that is safe to open in one.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use base::{encoding, files, text};

const SEPARATORS: [u8; 3] = [b'\t', b';', b','];
/// A title may stand above the header.
const HEADER_WITHIN: usize = 10;

/// The spellings of one column's header, as slugs with spaces between them.
pub type Header = &'static str;

#[derive(Clone, Serialize, Deserialize)]
pub struct Sheet {
    #[serde(skip)]
    path: PathBuf,
    saved: Vec<u8>,
    separator: u8,
    /// Every record, with the line on which it starts.
    records: Vec<(u64, Vec<String>)>,
    header: usize,
    /// Of the header's cells.
    slugs: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct SheetRow<'a> {
    sheet: &'a Sheet,
    pub index: usize,
}

#[derive(Clone)]
pub struct CellEdit {
    pub record: usize,
    pub column: usize,
    pub value: String,
}

pub fn is_among(spellings: Header, cell: &str) -> bool {
    spellings.split(' ').contains(&*text::slug(cell))
}

fn usual_spelling(header: Header) -> &'static str {
    header.split(' ').next().unwrap_or(header)
}

fn records(text: &str, separator: u8) -> Vec<(u64, Vec<String>)> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    let line_of = |record: &csv::StringRecord| {
        // The reader puts a record's start before the blank lines that it skipped.
        let (line, byte) =
            record.position().map_or((1, 0), |position| (position.line(), position.byte() as usize));
        let skipped = text.bytes().skip(byte).take_while(|byte| b"\r\n".contains(byte));
        line + skipped.filter(|&byte| byte == b'\n').count() as u64
    };
    let records = reader.into_records().flatten();
    records.map(|record| (line_of(&record), record.iter().map(String::from).collect())).collect()
}

impl Sheet {
    /// The separator and the header's row are those under which a cell reads as `key`.
    pub fn read(path: &Path, key: Header) -> Result<Self> {
        let saved = files::read(path)?;
        if saved.starts_with(b"PK\x03\x04") || saved.starts_with(b"\xd0\xcf\x11\xe0") {
            bail!("{} is a spreadsheet's own format; save it as CSV", path.display());
        }
        let text = encoding::decode(&saved).into_owned();
        let reading = |separator| {
            let records = records(&text, separator);
            let has_key = |(_, cells): &(u64, Vec<String>)| cells.iter().any(|cell| is_among(key, cell));
            let header = records.iter().take(HEADER_WITHIN).position(has_key)?;
            Some((separator, records, header))
        };
        let readings = SEPARATORS.into_iter().filter_map(reading);
        let best = readings.rev().max_by_key(|(_, records, header)| records[*header].1.len());
        let (file, name) = (path.display(), usual_spelling(key));
        let no_header = || format!("{file}: line 1: no column is headed `{name}`; add a header row");
        let (separator, records, header) = best.with_context(no_header)?;
        let slugs = records[header].1.iter().map(|cell| text::slug(cell)).collect();
        let sheet = Self { path: path.into(), saved, separator, records, header, slugs };
        let width = sheet.records[header].1.len();
        let is_too_long = |row: &SheetRow| {
            sheet.records[row.index].1.iter().skip(width).any(|cell| !cell.trim().is_empty())
        };
        if let Some(long) = sheet.rows().find(is_too_long) {
            let mend = format!("put quotes around a value that holds `{}`", text::visible([separator]));
            return Err(long.error(format!("the row has more cells than the header; {mend}")));
        }
        Ok(sheet)
    }

    pub fn columns(&self, header: Header) -> impl Iterator<Item = usize> {
        header.split(' ').filter_map(|wanted| self.slugs.iter().position(|slug| slug == wanted))
    }

    pub fn headers(&self) -> impl Iterator<Item = &str> {
        self.records[self.header].1.iter().map(|cell| cell.trim())
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.saved == other.saved
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn row(&self, index: usize) -> SheetRow<'_> {
        SheetRow { sheet: self, index }
    }

    pub fn require(&self, header: Header) -> Result<usize> {
        let cause = || format!("no column is headed `{}`", usual_spelling(header));
        self.columns(header).next().ok_or_else(|| self.row(self.header).error(cause()))
    }

    pub fn header_error(&self, cause: impl std::fmt::Display) -> anyhow::Error {
        self.row(self.header).error(cause)
    }

    /// The records below the header that hold a letter or a digit.
    pub fn rows(&self) -> impl Iterator<Item = SheetRow<'_>> {
        let filled =
            |index: &usize| self.records[*index].1.iter().any(|cell| cell.contains(char::is_alphanumeric));
        (self.header + 1..self.records.len()).filter(filled).map(|index| self.row(index))
    }

    /// The file again with some cells changed, in its own encoding, separator and line ends.
    pub fn rewritten(&self, changes: &[CellEdit]) -> Result<Vec<u8>> {
        let mut records: Vec<_> = self.records.iter().map(|(_, cells)| cells.clone()).collect();
        for CellEdit { record, column, value } in changes.iter().cloned() {
            let cells = &mut records[record];
            cells.resize(cells.len().max(column + 1), String::new());
            cells[column] = value;
        }
        Ok(encoding::encode_like(&self.saved, &write(records, self.separator, self.uses_crlf())?))
    }

    /// The bytes that add `records` to the end of the file.
    pub fn continuation(&self, records: Vec<Vec<String>>) -> Result<Vec<u8>> {
        let line_end = if self.uses_crlf() { "\r\n" } else { "\n" };
        let lacking = if encoding::decode(&self.saved).ends_with('\n') { "" } else { line_end };
        let text = format!("{lacking}{}", write(records, self.separator, self.uses_crlf())?);
        let bom_length = encoding::encode_like(&self.saved, "").len();
        Ok(encoding::encode_like(&self.saved, &text).split_off(bom_length))
    }

    fn uses_crlf(&self) -> bool {
        encoding::decode(&self.saved).split('\n').next().is_some_and(|line| line.ends_with('\r'))
    }
}

impl<'a> SheetRow<'a> {
    pub fn cell(&self, column: usize) -> &'a str {
        self.sheet.records[self.index].1.get(column).map_or("", |cell| cell.trim())
    }

    /// The first of the columns so headed that holds anything here.
    pub fn get(&self, header: Header) -> Option<&'a str> {
        self.all(header).next()
    }

    pub fn all(&self, header: Header) -> impl Iterator<Item = &'a str> {
        self.sheet.columns(header).map(|column| self.cell(column)).filter(|cell| !matches!(*cell, "" | "-"))
    }

    pub fn sheet(&self) -> &'a Sheet {
        self.sheet
    }

    pub fn number(&self, header: Header) -> Result<Option<f64>> {
        let Some(cell) = self.get(header) else { return Ok(None) };
        let cause = || format!("`{}` is not a number; write it like 7.5 or 7,5", text::brief(cell, 40));
        number_in(cell).map(Some).ok_or_else(|| self.error(cause()))
    }

    pub fn place(&self) -> String {
        format!("{}: line {}", self.sheet.path.display(), self.sheet.records[self.index].0)
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> anyhow::Error {
        anyhow!("{}: {cause}", self.place())
    }
}

/// With a decimal point or a decimal comma.
pub fn number_in(cell: &str) -> Option<f64> {
    cell.replace(',', ".").parse::<f64>().ok().filter(|number| number.is_finite())
}

fn write(records: impl IntoIterator<Item = Vec<String>>, separator: u8, crlf: bool) -> Result<String> {
    let terminator = if crlf { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') };
    let mut builder = csv::WriterBuilder::new();
    let mut writer = builder.delimiter(separator).terminator(terminator).flexible(true).from_writer(vec![]);
    records.into_iter().try_for_each(|record| writer.write_record(record))?;
    Ok(String::from_utf8(writer.into_inner()?)?)
}

pub fn to_csv(records: impl IntoIterator<Item = Vec<String>>) -> Result<String> {
    write(records, b',', false)
}

/// Empty for no number.
pub fn number_cell(value: Option<f64>) -> String {
    value.map(text::decimal).unwrap_or_default()
}

/// A spreadsheet runs a cell that starts like a formula. One that splits on `;` makes new cells.
pub fn safe_cell(text: &str) -> String {
    let guard = |part: &str| match part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']) {
        true => format!("'{part}"),
        false => part.into(),
    };
    text::visible(text).split(';').map(guard).collect::<Vec<_>>().join(";")
}
