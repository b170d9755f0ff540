//! Pages that work offline: the teacher's overview, a student's feedback, and copied code.
//!
//! The templates escape every value, and the pages' policy lets them load nothing.

mod figures;
mod filters;
mod grid;
pub(crate) mod listing;
mod moved;
mod overview;
mod pairs;
mod pictures;
mod points;
mod student;
mod term;

use std::fmt::Write;

use anyhow::Result;
use minijinja::value::{Kwargs, Serde};
use minijinja::{Environment, Value, context};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use base::messages::{Lang, Message};
use engine::grade::Mistake;
use engine::report::ReportView;
use engine::report::words::fraction;
use gradebook::results::{GENERATOR, PageWriter, Published, Regrade};
use gradebook::term::{Student, TermBook, TermRules};
use gradebook::{Awaited, Feedback, GradedHandin, QuestionView};
use syntax::similarity::Alike;

pub(crate) use pairs::PairView;
pub use pictures::PictureView;
pub(crate) use points::signed;
pub(crate) use student::CommentView;
pub use student::StudentView;

pub const STYLES: &str = include_str!("style.css");
/// In place of a mark that there is not.
const NO_MARK: &str = "–";

const TEMPLATES: [(&str, &str); 16] = templates!("" from "": "parts.html", "doubts.html", "head.html", "student.html", "feedback.html", "pairs.html",
    "similar.html", "index.html", "feedback.txt", "figures.html", "term.html", "students_term.html", "own_term.html", "grid.html", "moved.html", "grading.html");

/// The templates, in one language.
pub struct Pages {
    templates: Environment<'static>,
    lang: Lang,
}

pub(crate) fn score_in(lang: Lang, score: Option<f64>) -> String {
    score.map_or(NO_MARK.into(), |score| lang.number(score))
}

fn mark_in(lang: Lang, score: Option<f64>, max_score: Option<f64>) -> String {
    score.zip(max_score).map_or(NO_MARK.into(), |(score, max_score)| fraction(score, max_score, lang))
}

/// A path or a key as part of a link, where `#`, `?`, `%` and `:` would mean something else.
pub fn url(text: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(text, ESCAPED).to_string()
}

/// Opens a student on an assignment's page. It holds their key, so that a regrade cannot make it another's.
fn anchor(person: &str) -> String {
    format!("#student-{}", url(person))
}

/// Each with its students' anchors, and the command that settles it from the page's own folder.
fn doubts(questions: &[QuestionView], is_term: bool) -> Value {
    let with_rest = |doubt: &QuestionView| {
        let anchors = Value::from_iter(doubt.students.iter().map(|held| anchor(&held.person)));
        let settle = format!("gabarito {}", doubt.settle_in(if is_term { &doubt.assignment } else { "." }));
        Value::from_iter([Value::from(Serde(doubt)), settle.into(), anchors])
    };
    questions.iter().map(with_rest).collect()
}

fn translate(lang: Lang, key: &str, values: Kwargs) -> Result<String, minijinja::Error> {
    let value = |name: &str| Ok((name.to_owned().into(), values.get::<Value>(name)?.to_string().into()));
    let with = values.args().map(value).collect::<Result<_, minijinja::Error>>()?;
    Ok(Message::Phrase { say: key.to_owned().into(), with }.words(lang))
}

impl Pages {
    pub fn new(lang: Lang) -> Result<Self> {
        Self::with(&[], lang)
    }

    /// `more` are templates by name, which may use these.
    pub fn with(more: &[(&'static str, &'static str)], lang: Lang) -> Result<Self> {
        let mut templates = Environment::new();
        templates.set_undefined_behavior(minijinja::UndefinedBehavior::Strict);
        for (name, source) in TEMPLATES.iter().chain(more) {
            templates.add_template(name, source)?;
        }
        templates.add_function("t", move |key: &str, values| translate(lang, key, values));
        templates.add_function("mark", move |score, max_score| mark_in(lang, score, max_score));
        templates.add_filter("number", move |score| score_in(lang, score));
        templates.add_filter("status", move |Serde(status)| student::status_label(status).words(lang));
        templates.add_filter("awaited", move |Serde(awaited): Serde<Awaited>| awaited.label().words(lang));
        templates.add_filter("url", url);
        templates.add_filter("signed", move |points| signed(points, lang));
        templates.add_function("rounding", points::left_by_rounding);
        templates.add_global("lang", lang.code());
        let script = include_str!("script.js");
        for (name, text) in [("generator", GENERATOR), ("styles", STYLES), ("script", script)] {
            templates.add_global(name, Value::from_safe_string(text.into()));
        }
        Ok(Self { templates, lang })
    }

    pub fn render(&self, template: &str, values: Value) -> Result<String> {
        Ok(self.templates.get_template(template)?.render(values)?)
    }

    fn for_student(&self, template: &str, exercise: &str, feedback: &Feedback) -> Result<String> {
        let title = format!("{exercise}: {}", feedback.student);
        let student = Serde(StudentView::for_student(feedback, self.lang));
        self.render(template, context! { title, student })
    }

    /// Of one grading: its pictures, above all that a terminal shows of it.
    pub fn grading(&self, view: &ReportView, text: &str) -> Result<String> {
        let of_mistake = |mistake: Mistake| {
            let pictures = Serde(PictureView::all_of(mistake.example.evidence(), self.lang));
            context! { title => mistake.title(self.lang), message => mistake.example.message().words(self.lang), pictures }
        };
        let mistakes = Value::from_iter(view.report.mistakes().into_iter().map(of_mistake));
        let mark = fraction(view.report.score, view.report.max_score, self.lang);
        let title = view.report.exercise.as_ref().unwrap_or(&view.report.course);
        self.render("grading.html", context! { title, mark, mistakes, text })
    }

    pub fn similar(&self, alike: &Alike, handins: &[GradedHandin], authors: &[String]) -> Result<String> {
        let view = |pair| PairView::of(pair, None, handins, |handin| authors[handin].clone());
        let pairs: Vec<_> = alike.pairs.iter().map(view).collect();
        let title = words!(self.lang, "page.similar");
        self.render("similar.html", context! { title, pairs => Serde(pairs), all_pairs => alike.total })
    }
}

impl PageWriter for Pages {
    fn lang(&self) -> Lang {
        self.lang
    }

    fn feedback(&self, exercise: &str, feedback: &Feedback) -> Result<String> {
        self.for_student("feedback.html", exercise, feedback)
    }

    fn feedback_as_text(&self, exercise: &str, feedback: &Feedback) -> Result<String> {
        self.for_student("feedback.txt", exercise, feedback)
    }

    fn students_term(&self, rules: &TermRules, student: &Student) -> Result<String> {
        let title = format!("{}: {}", words!(self.lang, "term.title"), student.student);
        let (rules, student) = (Serde(rules), Serde(student));
        self.render("students_term.html", context! { title, rules, student })
    }

    fn term(&self, book: &TermBook, has_moved_page: bool) -> Result<String> {
        let title = words!(self.lang, "term.title");
        self.render("term.html", context! { title, has_moved_page, class => term::of(book, self.lang) })
    }

    fn moved_in_class(&self, published: &Published, history: &[Regrade]) -> Result<String> {
        self.render("moved.html", moved::in_class(published, history, self.lang))
    }

    fn moved_in_term(&self, book: &TermBook, history: &[Regrade]) -> Result<String> {
        self.render("moved.html", moved::in_term(book, history, self.lang))
    }

    fn index(&self, published: &Published) -> Result<String> {
        let Published { gradebook, alike, rulings, folder, .. } = published;
        let batch = gradebook.batch;
        let authors = |handin| gradebook.authors_of(handin);
        let pairs = alike.pairs.iter().zip(rulings);
        let pairs = pairs.map(|(pair, ruling)| PairView::of(pair, *ruling, &batch.handins, authors));
        let values = context! {
            title => &folder.name,
            has_moved_page => published.has_moved_page,
            class => overview::of(published),
            pairs => Serde(Vec::from_iter(pairs)),
            all_pairs => alike.total,
        };
        let mut page = self.render("index.html", values)?;
        // One at a time, so that the views of a whole class are never in memory together.
        for row in &gradebook.rows {
            let student = Serde(StudentView::for_teacher(row, self.lang));
            let details = self.render("student.html", context! { student })?;
            writeln!(page, "<template id=\"student-{}\">{details}</template>", url(&row.person))?;
        }
        Ok(page + "</body>\n</html>\n")
    }
}

/// A line of the file that is shown as `file`, and whose text is `source`.
pub(crate) fn place_in_words(lang: Lang, file: &str, source: &str, line: usize) -> String {
    match base::notebook::cell_at(source, line) {
        Some(place) => words!(lang, "notebook.place", file = file, cell = place.number, line = place.line),
        None => words!(lang, "page.place", file = file, line = line),
    }
}
