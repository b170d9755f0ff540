//! An exercise's statement: `statement.md` or `statement.pdf`, or the same with a language, as in `statement.pt.md`.

use std::cell::RefCell;
use std::collections::BTreeSet;

use anyhow::Result;
use itertools::Itertools;
use minijinja::{Value, context};
use percent_encoding::percent_decode_str;

use super::formulas;
use base::messages::Lang;
use base::{files, paths};
use engine::course::Exercise;
use web::markdown::{self, Hooks};

const LANGUAGES: [Lang; 2] = [Lang::En, Lang::Pt];

/// The statement's files without their extensions, the best for this reader first.
fn stems(lang: Lang) -> impl Iterator<Item = String> {
    let in_language = |lang: Lang| format!("statement.{}", lang.code());
    [in_language(lang), "statement".into()].into_iter().chain(LANGUAGES.map(in_language)).unique()
}

fn read(exercise: &Exercise, stem: &str) -> Result<Option<String>> {
    let path = exercise.folder.join(format!("{stem}.md"));
    path.is_file().then(|| files::read_text(&path)).transpose()
}

/// From the exercise's folder, which it cannot leave.
fn path_of(address: &str) -> Option<String> {
    let written = percent_decode_str(address.split(['#', '?']).next()?).decode_utf8().ok()?;
    paths::contained(&written).filter(|path| !path.is_empty())
}

/// The statements that are PDFs, and all that the others link to or show. Some may not exist, or be secret.
pub fn named_files(exercise: &Exercise) -> Result<BTreeSet<String>> {
    let named = RefCell::new(BTreeSet::from_iter(stems(Lang::En).map(|stem| format!("{stem}.pdf"))));
    let note = |address: &str| {
        named.borrow_mut().extend(path_of(address));
        None
    };
    for stem in stems(Lang::En) {
        let hooks = Hooks { picture: Some(&note), link: Some(&note), ..Hooks::default() };
        markdown::render(&read(exercise, &stem)?.unwrap_or_default(), hooks);
    }
    Ok(named.into_inner())
}

/// Its `html` and the address of its `pdf`, or none if it has neither. The `attachments` are served under `page`.
pub fn of(exercise: &Exercise, attachments: &BTreeSet<String>, page: &str, lang: Lang) -> Result<Value> {
    let resolve = |address: &str| {
        path_of(address)
            .filter(|path| attachments.contains(path))
            .map(|path| format!("{page}/files/{}", web::pages::url(&path)))
    };
    let hooks = Hooks {
        picture: Some(&resolve),
        link: Some(&resolve),
        maths: Some(&formulas::mathml),
        headings_below: 1,
    };
    for stem in stems(lang) {
        let (written, pdf) = (read(exercise, &stem)?, resolve(&format!("{stem}.pdf")));
        if written.is_some() || pdf.is_some() {
            let html = written.map(|written| with_scrolling_tables(&markdown::render(&written, hooks)));
            return Ok(context! { html => html.map(Value::from_safe_string), pdf });
        }
    }
    Ok(Value::from(()))
}

/// A wide table must not widen a phone's page.
fn with_scrolling_tables(html: &str) -> String {
    html.replace("<table>", "<div class=\"sideways\" tabindex=\"0\"><table>")
        .replace("</table>", "</table></div>")
}
