//! `init --roster`: a term's file that serves every exercise of the course.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Result, ensure};

use super::embedded::BUNDLED_COURSE;
use super::{Shared, output};
use base::{files, text};
use engine::course::toml_file::TomlFile;
use engine::course::{Course, cases_flag};
use gradebook::Register;
use gradebook::term::Term;

const FILE: &str = "term.toml";

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn text_of(roster: &Path, course: &Course) -> Result<String> {
    let zone = jiff::tz::TimeZone::system();
    let (roster, zone) = (quoted(&roster.to_string_lossy()), quoted(zone.iana_name().unwrap_or("UTC")));
    let mut text = format!(
        "# Once the server has started, an edit here reaches students with `gabarito publish`.\n\
         roster = {roster}\ntime_zone = {zone}\n# late_penalty = \"10%\"      # for each day\n"
    );
    let today = jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::UTC).date();
    let [opens, deadline, closes] = [1, 15, 22].map(|days| today + jiff::Span::new().days(days));
    for name in &course.exercise_names {
        write!(
            text,
            "\n[[assignment]]\nexercise = {}\n# opens = \"{opens} 08:00\"\n# deadline = \"{deadline}\"\n\
             # closes = \"{closes}\"\n# team_size = 2\n",
            quoted(name)
        )?;
    }
    Ok(text)
}

pub fn run(roster: &Path, shared: &Shared) -> Result<bool> {
    let path = Path::new(FILE);
    ensure!(!path.exists(), "there is a {FILE} here already; edit it, or move it away");
    let machine = shared.machine(sandbox::SandboxMode::Off)?;
    let course = Course::find(shared.cases.as_deref(), BUNDLED_COURSE, &machine.runner)?;
    let written = text_of(roster, &course)?;
    let students = Term::of(TomlFile::of_text(path, written.clone()))?
        .students(&mut Register::default(), Path::new("results"))?;
    files::write(path, written)?;
    let flag = shared.cases.as_deref().map(cases_flag).unwrap_or_default();
    output::print(&format!(
        "Made {FILE}, with {} students and these assignments: {}. Next:\n  \
         1. give each its dates there, and remove those that you do not want\n  \
         2. `make serve` in a clone, or else `gabarito serve {FILE} --out results{flag}`\n",
        students.len(),
        text::listed(&course.exercise_names),
    ))?;
    Ok(true)
}
