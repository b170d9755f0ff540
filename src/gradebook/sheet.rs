//! CSV as spreadsheets really save it, and CSV that is safe to open in one.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use itertools::Itertools;
use regex::regex;
use serde::{Deserialize, Serialize};

use base::{encoding, files, text};

const SEPARATORS: [u8; 3] = [b'\t', b';', b','];
/// A title may stand above the header.
const HEADER_WITHIN: usize = 10;
pub const ADD_A_HEADER: &str = "head the right column so, or add a header row";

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

/// One record, as one separator divides the text.
struct Parsed<'a> {
    line: u64,
    cells: Vec<String>,
    /// From its start to the end of the file.
    source: &'a str,
}

pub fn is_among(spellings: Header, cell: &str) -> bool {
    spellings.split(' ').contains(&*text::slug(cell))
}

fn usual_spelling(header: Header) -> &'static str {
    header.split(' ').next().unwrap_or(header)
}

fn parse(text: &str, separator: u8) -> Vec<Parsed<'_>> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    let (mut line, mut counted) = (1, 0);
    let parsed = |record: csv::StringRecord| {
        // The reader puts a record's start before the blank lines that it skipped, and knows no lines that end in CR.
        let byte = record.position().map_or(0, |position| position.byte() as usize);
        let source = text.get(byte..).unwrap_or_default().trim_start_matches(['\r', '\n']);
        let start = text.len() - source.len();
        line += regex!(r"\r\n?|\n").find_iter(text.get(counted..start).unwrap_or_default()).count() as u64;
        counted = start;
        Parsed { line, cells: record.iter().map(String::from).collect(), source }
    };
    reader.into_records().flatten().map(parsed).collect()
}

impl Parsed<'_> {
    /// A quote that is never closed takes in the rows below, up to the file's end or to some other quote.
    fn swallows_rows(&self, separator: u8, width: usize) -> bool {
        let separator = char::from(separator);
        let is_closed = |cell: &String| {
            let after = self.source.split_once(&format!("\"{}\"", cell.replace('"', "\"\"")));
            after.is_some_and(|(_, rest)| {
                rest.trim_start_matches(' ')
                    .chars()
                    .next()
                    .is_none_or(|next| [separator, '\r', '\n'].contains(&next))
            })
        };
        // Prose has a space after each comma.
        let is_a_row = |line: &str| {
            width > 2
                && line.split(separator).count() == width
                && !line.split(separator).any(|cell| cell.starts_with(' '))
        };
        let mut of_several_lines = self.cells.iter().filter(|cell| cell.contains(['\r', '\n']));
        of_several_lines.any(|cell| !is_closed(cell) || cell.split(['\r', '\n']).skip(1).any(is_a_row))
    }
}

impl Sheet {
    /// The separator and the header's row are those under which a cell reads as `key`.
    pub fn read(path: &Path, key: Header) -> Result<Self> {
        Self::read_or(path, key, ADD_A_HEADER)
    }

    /// `mend` is what to do if no cell does.
    pub fn read_or(path: &Path, key: Header, mend: &str) -> Result<Self> {
        Self::of_bytes(path, files::read(path)?, key, mend)
    }

    /// `path` is only what errors call it.
    pub fn of_bytes(path: &Path, saved: Vec<u8>, key: Header, mend: &str) -> Result<Self> {
        if saved.starts_with(b"PK\x03\x04") || saved.starts_with(b"\xd0\xcf\x11\xe0") {
            bail!("{} is a spreadsheet's own format; save it as CSV", path.display());
        }
        let text = encoding::decode(&saved).into_owned();
        let reading = |separator| {
            let records = parse(&text, separator);
            let has_key =
                |(_, record): &(usize, &Parsed)| record.cells.iter().any(|cell| is_among(key, cell));
            // A title may have the key's word too, but it fills fewer cells.
            let filled = |record: &Parsed| record.cells.iter().filter(|cell| !cell.trim().is_empty()).count();
            let headers = records.iter().enumerate().take(HEADER_WITHIN).filter(has_key);
            let (header, _) = headers.min_by_key(|(_, record)| filled(record) < 2)?;
            Some((separator, records, header))
        };
        let readings = SEPARATORS.into_iter().filter_map(reading);
        let best = readings.rev().max_by_key(|(_, records, header)| records[*header].cells.len());
        let (file, name) = (path.display(), usual_spelling(key));
        let first = text::brief(text.lines().next().unwrap_or_default(), 60);
        let no_header = || format!("{file}: line 1: no column is headed `{name}` in `{first}`; {mend}");
        let (separator, parsed, header) = best.with_context(no_header)?;
        let width = parsed[header].cells.len();
        if let Some(Parsed { line, .. }) = parsed.iter().find(|record| record.swallows_rows(separator, width))
        {
            bail!(
                "{file}: line {line}: a quote that opens here takes in the rows below; close it, or remove it"
            );
        }
        let slugs = parsed[header].cells.iter().map(|cell| text::slug(cell)).collect();
        let records = parsed.into_iter().map(|record| (record.line, record.cells)).collect();
        let sheet = Self { path: path.into(), saved, separator, records, header, slugs };
        let is_too_long = |row: &SheetRow| {
            sheet.records[row.index].1.iter().skip(width).any(|cell| !cell.trim().is_empty())
        };
        if let Some(long) = sheet.rows().find(is_too_long) {
            let mend = format!("put quotes around a value that holds `{}`", text::visible([separator]));
            return Err(long.error(format!("the row has more cells than the header; {mend}")));
        }
        Ok(sheet)
    }

    /// In the order of the header's spellings.
    pub fn columns(&self, header: Header) -> impl Iterator<Item = usize> {
        header.split(' ').flat_map(|wanted| self.slugs.iter().positions(move |slug| slug == wanted))
    }

    pub fn headers(&self) -> impl Iterator<Item = &str> {
        self.records[self.header].1.iter().map(|cell| cell.trim())
    }

    pub fn saved(&self) -> &[u8] {
        &self.saved
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn row(&self, index: usize) -> SheetRow<'_> {
        SheetRow { sheet: self, index }
    }

    pub fn require(&self, header: Header) -> Result<usize> {
        let cause = || format!("no column is headed `{}`", usual_spelling(header));
        self.columns(header).next().ok_or_else(|| self.header_error(cause()))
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

    /// A file of `records`, in this one's encoding, separator and line ends.
    pub fn saved_alike(&self, records: impl IntoIterator<Item = Vec<String>>) -> Result<Vec<u8>> {
        Ok(self.encoded(&write(records, self.separator, self.uses_crlf())?))
    }

    /// The whole file, once `edit` has changed each row's cells and said whether it stays. `None` if nothing changes.
    pub fn edited(&self, edit: impl Fn(SheetRow, &mut Vec<String>) -> bool) -> Result<Option<Vec<u8>>> {
        let before = || self.records.iter().map(|(_, cells)| cells);
        let edited = |(index, cells): (usize, &Vec<String>)| {
            let mut cells = cells.clone();
            (index <= self.header || edit(self.row(index), &mut cells)).then_some(cells)
        };
        let after = before().enumerate().filter_map(edited).collect_vec();
        (!after.iter().eq(before())).then(|| self.saved_alike(after)).transpose()
    }

    /// For a reader that takes only UTF-8, with commas or semicolons.
    pub fn saved_in_utf8(&self, records: impl IntoIterator<Item = Vec<String>>) -> Result<Vec<u8>> {
        let separator = if self.separator == b';' { b';' } else { b',' };
        Ok(write(records, separator, self.uses_crlf())?.into_bytes())
    }

    /// The whole file, with `records` at its end.
    pub fn extended(&self, records: Vec<Vec<String>>) -> Result<Vec<u8>> {
        let (text, line_end) = (encoding::decode(&self.saved), if self.uses_crlf() { "\r\n" } else { "\n" });
        let lacking = if text.ends_with('\n') { "" } else { line_end };
        Ok(self.encoded(&format!("{text}{lacking}{}", write(records, self.separator, self.uses_crlf())?)))
    }

    /// Where the file's own encoding lacks a letter, it gives way to UTF-8, with the mark by which Excel knows it.
    fn encoded(&self, text: &str) -> Vec<u8> {
        let alike = encoding::encode_like(&self.saved, text);
        if encoding::decode(&alike) == text { alike } else { format!("\u{feff}{text}").into_bytes() }
    }

    fn uses_crlf(&self) -> bool {
        encoding::decode(&self.saved).split('\n').next().is_some_and(|line| line.ends_with('\r'))
    }
}

impl<'a> SheetRow<'a> {
    pub fn cell(&self, column: usize) -> &'a str {
        self.sheet.records[self.index].1.get(column).map_or("", |cell| cell.trim())
    }

    /// `None` for an empty cell, or a column that is not there.
    pub fn filled(&self, column: Option<usize>) -> Option<&'a str> {
        Some(self.cell(column?)).filter(|cell| !matches!(*cell, "" | "-"))
    }

    /// The first of the columns so headed that holds anything here.
    pub fn get(&self, header: Header) -> Option<&'a str> {
        self.all(header).next()
    }

    pub fn all(&self, header: Header) -> impl Iterator<Item = &'a str> {
        self.sheet.columns(header).filter_map(|column| self.filled(Some(column)))
    }

    pub fn sheet(&self) -> &'a Sheet {
        self.sheet
    }

    pub fn number(&self, header: Header) -> Result<Option<f64>> {
        let Some(cell) = self.get(header) else { return Ok(None) };
        let cause = || format!("`{}` is not a number; write it like 7.5 or 7,5", text::brief(cell, 40));
        number_in(cell).map(Some).ok_or_else(|| self.error(cause()))
    }

    /// Whether `7,5` may have been typed at `column` with no quotes, and so fills that cell and the next.
    pub fn may_split_a_number(&self, column: usize) -> bool {
        let is_digits = |column| regex!(r"^\d{1,3}$").is_match(self.cell(column));
        self.sheet.separator == b',' && is_digits(column) && is_digits(column + 1)
    }

    pub fn is_longer_than_header(&self) -> bool {
        self.sheet.records[self.index].1.len() > self.sheet.slugs.len()
    }

    pub fn line(&self) -> u64 {
        self.sheet.records[self.index].0
    }

    pub fn place(&self) -> String {
        format!("{}: line {}", self.sheet.path.display(), self.line())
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

pub fn yes_or_blank(holds: bool) -> String {
    if holds { "yes" } else { "" }.into()
}

/// A spreadsheet runs a cell that starts like a formula. One that splits on `;` makes new cells.
pub fn safe_cell(text: &str) -> String {
    let guard = |part: &str| match part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']) {
        true => format!("'{part}"),
        false => part.into(),
    };
    text::visible(text).split(';').map(guard).collect::<Vec<_>>().join(";")
}
