//! Pages that work offline: the teacher's overview, a student's feedback, and copied code.
//!
//! The templates escape every value, and the pages' policy lets them load nothing.

mod figures;
mod grid;
pub(crate) mod listing;
mod overview;
mod pairs;
mod points;
mod student;
mod term;

use std::fmt::Write;

use anyhow::Result;
use minijinja::value::{Kwargs, Serde};
use minijinja::{Environment, Value, context};

use base::messages::{Lang, Message};
use engine::report::words::fraction;
use gradebook::results::{GENERATOR, PageWriter, Published};
use gradebook::term::{Student, TermBook, TermRules};
use gradebook::{Awaited, Feedback, GradedHandin, QuestionView};
use syntax::similarity::Alike;

pub(crate) use pairs::PairView;
pub(crate) use points::signed;
pub(crate) use student::{CommentView, StudentView};

pub(crate) const STYLES: &str = include_str!("style.css");
/// In place of a mark that there is not.
const NO_MARK: &str = "–";

const TEMPLATES: [(&str, &str); 12] = templates!("" from "": "parts.html", "doubts.html", "head.html", "student.html", "feedback.html", "pairs.html",
    "similar.html", "index.html", "feedback.txt", "figures.html", "term.html", "students_term.html");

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

/// Each with its students' rows, and the command that settles it from the page's own folder.
fn doubts(questions: &[QuestionView], is_term: bool) -> Value {
    let with_rest = |doubt: &QuestionView| {
        let rows = Value::from_iter(doubt.students.iter().map(|held| held.row));
        let settle = format!("gabarito {}", doubt.settle_in(if is_term { &doubt.assignment } else { "." }));
        Value::from_iter([Value::from(Serde(doubt)), settle.into(), rows])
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
    pub(crate) fn with(more: &[(&'static str, &'static str)], lang: Lang) -> Result<Self> {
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
        templates.add_global("lang", lang.code());
        let script = include_str!("script.js");
        for (name, text) in [("generator", GENERATOR), ("styles", STYLES), ("script", script)] {
            templates.add_global(name, Value::from_safe_string(text.into()));
        }
        Ok(Self { templates, lang })
    }

    pub(crate) fn render(&self, template: &str, values: Value) -> Result<String> {
        Ok(self.templates.get_template(template)?.render(values)?)
    }

    fn for_student(&self, template: &str, exercise: &str, feedback: &Feedback) -> Result<String> {
        let title = format!("{exercise}: {}", feedback.student);
        let student = Serde(StudentView::for_student(feedback, self.lang));
        self.render(template, context! { title, student })
    }

    pub fn similar(&self, alike: &Alike, handins: &[GradedHandin]) -> Result<String> {
        let pairs: Vec<_> = alike.pairs.iter().map(|pair| PairView::of(pair, None, handins)).collect();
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

    fn term(&self, book: &TermBook) -> Result<String> {
        let title = words!(self.lang, "term.title");
        self.render("term.html", context! { title, class => term::of(book) })
    }

    fn index(&self, published: &Published) -> Result<String> {
        let Published { gradebook, alike, rulings, .. } = published;
        let batch = gradebook.batch;
        let pairs =
            alike.pairs.iter().zip(rulings).map(|(pair, ruling)| PairView::of(pair, *ruling, &batch.handins));
        let values = context! {
            title => batch.about.exercise.clone(),
            class => overview::of(published),
            pairs => Serde(Vec::from_iter(pairs)),
            all_pairs => alike.total,
        };
        let mut page = self.render("index.html", values)?;
        // One at a time, so that the views of a whole class are never in memory together.
        for (index, row) in gradebook.rows.iter().enumerate() {
            let student = Serde(StudentView::for_teacher(row, self.lang));
            let details = self.render("student.html", context! { student })?;
            writeln!(page, "<template id=\"student-{index}\">{details}</template>")?;
        }
        Ok(page + "</body>\n</html>\n")
    }
}
