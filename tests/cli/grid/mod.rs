//! What students ordinarily do, against each way to test their functions. A file is one row of the grid, and each of
//! its cells has a right program and a wrong one.

mod c;
mod catch2;
mod cpp;
mod ctest;
mod go;
mod googletest;
mod java;
mod junit;
mod junit4;
mod ocaml;
mod projects;
mod python;
mod r;
mod racket;
mod tap;
mod unity;

use std::collections::HashMap;

use crate::support::*;

/// Paths, each with its text.
pub type Files<'a> = &'a [(&'a str, &'a str)];

/// One exercise of 10 points, and a class that hands in every cell's programs.
pub struct Row {
    name: &'static str,
    pub lab: Lab,
    /// Each hand-in's folder, and its mark. None is a mark that is held.
    expected: Vec<(String, Option<f64>)>,
}

impl Row {
    /// `course` is from the folder `cases`, and holds the exercise `ex`, with a reference.
    pub fn new(name: &'static str, course: Files) -> Self {
        let lab = Lab::new();
        course.iter().for_each(|(path, text)| lab.write(&format!("cases/{path}"), text));
        Self { name, lab, expected: Vec::new() }
    }

    /// A habit, with the files and the final mark of a right program and of a wrong one.
    pub fn cell(&mut self, habit: &str, right: (Files, f64), wrong: (Files, f64)) {
        self.marked(&format!("{habit} right"), right.0, right.1);
        self.marked(&format!("{habit} wrong"), wrong.0, wrong.1);
    }

    /// A cell whose two programs differ in one place: `BODY` in `files` becomes `right`, for 10, or `wrong`.
    pub fn cell_with(&mut self, habit: &str, files: Files, right: &str, wrong: (&str, f64)) {
        for (kind, body, mark) in [("right", right, 10.0), ("wrong", wrong.0, wrong.1)] {
            let texts: Vec<_> = files.iter().map(|(_, text)| text.replace("BODY", body)).collect();
            let files: Vec<_> = files.iter().zip(&texts).map(|((path, _), text)| (*path, &**text)).collect();
            self.marked(&format!("{habit} {kind}"), &files, mark);
        }
    }

    /// One hand-in with a final mark.
    pub fn marked(&mut self, what: &str, files: Files, mark: f64) {
        self.hand_in(what, files, Some(mark));
    }

    /// One hand-in whose mark a person must settle.
    pub fn held(&mut self, what: &str, files: Files) {
        self.hand_in(what, files, None);
    }

    fn hand_in(&mut self, what: &str, files: Files, mark: Option<f64>) {
        let folder = what.replace(' ', "-");
        files.iter().for_each(|(path, text)| self.lab.write(&format!("class/{folder}/{path}"), text));
        self.expected.push((folder, mark));
    }

    /// Grades the class, and names each cell whose mark is not the one expected.
    #[track_caller]
    pub fn check(&self) {
        self.lab.run("bless --accept").success();
        self.check_as_listed();
    }

    /// The same, for a course that has its goldens.
    #[track_caller]
    pub fn check_as_listed(&self) {
        self.lab.run("class class --exercise ex --out out").success();
        let mut grades = csv::Reader::from_path(self.lab.path("out/grades.csv")).unwrap();
        let rows: Vec<HashMap<String, String>> = grades.deserialize().map(Result::unwrap).collect();
        let mut faults = String::new();
        for (folder, expected) in &self.expected {
            let row = rows.iter().find(|row| row["student"] == *folder);
            let row = row.unwrap_or_else(|| panic!("{}, {folder}: not graded", self.name));
            let is_held = row.get("provisional").is_some_and(|cell| cell == "yes");
            let mark = row["score"].parse::<f64>().ok().filter(|_| !is_held);
            if mark != *expected {
                let report = stdout(&self.lab.run(&format!("grade class/{folder} --exercise ex")));
                faults += &format!("{}, {folder}: {mark:?}, and not {expected:?}\n{report}\n", self.name);
            }
        }
        assert!(faults.is_empty(), "{faults}");
    }
}
