//! Pages that work offline: the teacher's overview, a student's feedback, and copied code.
//!
//! The templates escape every value, and the pages' policy lets them load nothing.

mod figures;
mod grid;
pub mod listing;
mod overview;
mod pairs;
mod points;
mod student;
mod students_term;
mod term;

use std::io::Write;

use anyhow::Result;
use minijinja::value::{Kwargs, Serde};
use minijinja::{Environment, context};

use base::messages::{Lang, Message};
use gradebook::results::{GENERATOR, PageWriter};
use gradebook::review::PairRuling;
use gradebook::term::{Student, TermBook};
use gradebook::{Gradebook, Graded, Row};
use overview::Overview;
use pairs::PairsView;
use students_term::StudentsTerm;
use syntax::similarity::Alike;
use term::TermView;

pub use pairs::PairView;
pub use points::signed;
pub use student::{CommentView, StudentView};

pub const STYLES: &str = include_str!("style.css");

const TEMPLATES: [(&str, &str); 11] = [
    ("parts.html", include_str!("parts.html")),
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

fn translate(key: &str, values: Kwargs) -> Result<String, minijinja::Error> {
    let value =
        |name: &str| Ok((name.to_owned().into(), values.get::<minijinja::Value>(name)?.to_string().into()));
    let with = values.args().map(value).collect::<Result<_, minijinja::Error>>()?;
    Ok(Message::Phrase { say: key.to_owned().into(), with }.to_string())
}

impl Pages {
    pub fn new() -> Result<Self> {
        Self::with(&[])
    }

    /// `more` are templates by name, which may use these.
    pub fn with(more: &[(&'static str, &'static str)]) -> Result<Self> {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(minijinja::UndefinedBehavior::Strict);
        for (name, source) in TEMPLATES.iter().chain(more) {
            environment.add_template(name, source)?;
        }
        environment.add_function("t", translate);
        environment.add_function("lang", || Lang::current().code());
        for (name, text) in
            [("generator", GENERATOR), ("styles", STYLES), ("script", include_str!("script.js"))]
        {
            environment.add_global(name, minijinja::Value::from_safe_string(text.into()));
        }
        Ok(Self(environment))
    }

    pub fn render(&self, template: &str, values: minijinja::Value) -> Result<String> {
        Ok(self.0.get_template(template)?.render(values)?)
    }

    fn for_student(&self, template: &str, exercise: &str, row: &Row) -> Result<String> {
        let student = StudentView::for_student(row);
        let title = format!("{exercise}: {}", row.student);
        self.render(template, context! { title, student => Serde(student) })
    }

    pub fn similar(&self, alike: &Alike, handins: &[Graded]) -> Result<String> {
        self.render(
            "similar.html",
            context! { title => t!("page.similar"), pairs => Serde(PairsView::of(alike, &[], handins)) },
        )
    }
}

impl PageWriter for Pages {
    fn feedback(&self, exercise: &str, row: &Row) -> Result<String> {
        self.for_student("feedback.html", exercise, row)
    }

    fn feedback_as_text(&self, exercise: &str, row: &Row) -> Result<String> {
        self.for_student("feedback.txt", exercise, row)
    }

    fn term(&self, book: &TermBook) -> Result<String> {
        self.render("term.html", context! { title => t!("term.title"), class => Serde(TermView::of(book)) })
    }

    fn students_term(&self, book: &TermBook, student: &Student) -> Result<String> {
        let title = format!("{}: {}", t!("term.title"), student.student);
        self.render(
            "students_term.html",
            context! { title, student => Serde(StudentsTerm::of(book, student)) },
        )
    }

    fn index(
        &self,
        gradebook: &Gradebook,
        alike: &Alike,
        rulings: &[Option<PairRuling>],
        file: &mut dyn Write,
    ) -> Result<()> {
        let batch = gradebook.batch;
        let values = context! {
            title => batch.exercise.clone(),
            class => Serde(Overview::of(gradebook)),
            pairs => Serde(PairsView::of(alike, rulings, &batch.handins)),
        };
        self.0.get_template("index.html")?.render_captured_to(values, &mut *file)?;
        for (index, row) in gradebook.rows.iter().enumerate() {
            let details =
                self.render("student.html", context! { student => Serde(StudentView::for_teacher(row)) })?;
            writeln!(file, "<template id=\"student-{index}\">{details}</template>")?;
        }
        Ok(writeln!(file, "</body>\n</html>")?)
    }
}
