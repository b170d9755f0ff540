//! Pages that work offline: the teacher's overview, a student's feedback, and copied code.
//!
//! The templates escape every value, and the pages' policy lets them load nothing.

mod figures;
mod overview;
mod students_term;
mod term;
mod views;

use std::io::Write;

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, context};

use crate::class::term::{Student, TermBook};
use crate::class::{Gradebook, Graded, Row};
use crate::messages::{Lang, Message};
use crate::similarity::Pair;
use overview::Overview;
use students_term::StudentsTerm;
use term::TermView;
use views::{PairView, StudentView};

/// In every page, so that the grader can tell its own files from the teacher's.
pub const GENERATOR: &str = "<meta name=\"generator\" content=\"gabarito\">";

const TEMPLATES: [(&str, &str); 12] = [
    ("style.css", include_str!("style.css")),
    ("script.js", include_str!("script.js")),
    ("head.html", include_str!("head.html")),
    ("student.html", include_str!("student.html")),
    ("feedback.html", include_str!("feedback.html")),
    ("pairs.html", include_str!("pairs.html")),
    ("similar.html", include_str!("similar.html")),
    ("index.html", include_str!("index.html")),
    ("feedback.txt", include_str!("feedback.txt")),
    ("figures.html", include_str!("figures.html")),
    ("term.html", include_str!("term.html")),
    ("students_term.html", include_str!("students_term.html")),
];

pub struct Pages(Environment<'static>);

impl Pages {
    pub fn new() -> Result<Self> {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(minijinja::UndefinedBehavior::Strict);
        for (name, source) in TEMPLATES {
            environment.add_template(name, source)?;
        }
        environment.add_function("t", |key: &str| {
            Message::Phrase { say: key.to_owned().into(), with: Vec::new() }.to_string()
        });
        environment.add_global("lang", Lang::current().code());
        environment.add_global("generator", minijinja::Value::from_safe_string(GENERATOR.into()));
        Ok(Self(environment))
    }

    fn render(&self, template: &str, values: minijinja::Value) -> Result<String> {
        Ok(self.0.get_template(template)?.render(values)?)
    }

    /// It shows no hidden case's content and names no other student.
    pub fn feedback(&self, gradebook: &Gradebook, row: &Row) -> Result<String> {
        self.for_student("feedback.html", gradebook, row)
    }

    pub fn feedback_as_text(&self, gradebook: &Gradebook, row: &Row) -> Result<String> {
        self.for_student("feedback.txt", gradebook, row)
    }

    fn for_student(&self, template: &str, gradebook: &Gradebook, row: &Row) -> Result<String> {
        let student = StudentView::for_student(row);
        let title = format!("{}: {}", gradebook.batch.exercise, row.student);
        self.render(template, context! { title, student => Serde(student) })
    }

    pub fn term(&self, book: &TermBook) -> Result<String> {
        self.render("term.html", context! { title => t!("term.title"), class => Serde(TermView::of(book)) })
    }

    /// It names no other student, and links to nothing.
    pub fn students_term(&self, book: &TermBook, student: &Student) -> Result<String> {
        let title = format!("{}: {}", t!("term.title"), student.student);
        self.render(
            "students_term.html",
            context! { title, student => Serde(StudentsTerm::of(book, student)) },
        )
    }

    /// Students are written one at a time, so that memory does not grow with the class.
    pub fn index(&self, gradebook: &Gradebook, pairs: &[Pair], file: &mut dyn Write) -> Result<()> {
        let batch = gradebook.batch;
        let values = context! {
            title => batch.exercise.clone(),
            class => Serde(Overview::of(gradebook)),
            pairs => Serde(PairView::all(pairs, &batch.handins)),
        };
        self.0.get_template("index.html")?.render_captured_to(values, &mut *file)?;
        for (index, row) in gradebook.rows.iter().enumerate() {
            let details =
                self.render("student.html", context! { student => Serde(StudentView::for_teacher(row)) })?;
            writeln!(file, "<template id=\"student-{index}\">{details}</template>")?;
        }
        Ok(writeln!(file, "</body>\n</html>")?)
    }

    pub fn similar(&self, pairs: &[Pair], handins: &[Graded]) -> Result<String> {
        self.render(
            "similar.html",
            context! { title => t!("page.similar"), pairs => Serde(PairView::all(pairs, handins)) },
        )
    }
}
