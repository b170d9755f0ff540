//! The tests of one run, as the framework told them.

use std::collections::HashMap;

/// Of a message, no more is ever shown.
const MOST_DETAILS: usize = 16 << 10;

/// From best to worst. A test that is reported twice has the worse of the two.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Status {
    #[default]
    Started,
    Passed,
    Skipped,
    Failed,
}

#[derive(Debug, Clone, Default)]
pub struct Reported {
    pub name: String,
    pub status: Status,
    /// One line.
    pub summary: String,
    pub details: String,
    /// The name that it shares with an earlier test.
    pub namesake: Option<String>,
    /// The function that it needs, and that the program lacks.
    pub missing: Option<String>,
    /// What it is worth, if the framework says. Only what it says of the reference counts.
    pub points: Option<f64>,
    /// The part of its points that it earns though it failed, from 0 to 1.
    pub credit: f64,
}

#[derive(Debug, Default)]
pub struct TestReport {
    pub tests: Vec<Reported>,
    /// What went wrong outside any test, such as an import.
    pub notes: Vec<Reported>,
    /// The reporter's own test, which must fail, was said to pass.
    pub planted_passed: bool,
    /// Its tests have begun, though it may tell of none until they end.
    pub is_ready: bool,
    indexes: HashMap<String, usize>,
    times_named: HashMap<String, usize>,
}

impl Reported {
    pub fn add_line(&mut self, line: &str) {
        if self.details.len() < MOST_DETAILS {
            self.details += &line[..line.floor_char_boundary(MOST_DETAILS)];
            self.details.push('\n');
        }
    }
}

impl TestReport {
    pub fn get(&self, name: &str) -> Option<&Reported> {
        self.indexes.get(name).map(|&index| &self.tests[index])
    }

    /// Lets the test at `index` be found by another name too.
    pub fn also_name(&mut self, index: usize, name: String) {
        self.indexes.entry(name).or_insert(index);
    }

    /// The index of the test of that name, which is added if it is new.
    pub fn index_of(&mut self, name: &str) -> usize {
        *self.indexes.entry(name.into()).or_insert_with(|| {
            self.tests.push(Reported { name: name.into(), ..Reported::default() });
            self.tests.len() - 1
        })
    }

    /// For a format in which two tests may have one name: the second is `name (2)`.
    pub fn add(&mut self, name: &str, status: Status) -> usize {
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        let count = *self.times_named.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        let index = self.index_of(&if count == 1 { name.clone() } else { format!("{name} ({count})") });
        let test = &mut self.tests[index];
        test.namesake = (count > 1).then_some(name);
        if status > test.status {
            test.status = status;
        }
        index
    }
}
