//! Over generated classes: a hand-in gets the same findings from `class` as from `grade`, whoever its classmates are.

use fastrand::Rng;
use serde_json::Value;

use crate::class::{lab, run};
use crate::support::*;

const STUDENTS: usize = 8;

type Files = Vec<(&'static str, String)>;

/// Right, right on one case, wrong, or broken.
fn expression(rng: &mut Rng) -> &'static str {
    rng.choice(["2 * n", "2 * n", "42", "n + 1", "2 *"]).unwrap()
}

/// Most share their main file with the class, and some keep a scratch file that also starts a program.
fn program(rng: &mut Rng, student: &str) -> Files {
    let value = expression(rng);
    let mut files: Files = match rng.usize(..8) {
        0 => return vec![("double.c", DOUBLE_C.replace("2 * n", value))],
        1 => return vec![("double.sh", format!("#!/bin/sh\nread n; echo $(({value}))\n"))],
        _ => vec![
            ("main.py", "from calc import double\nprint(double(int(input())))\n".into()),
            ("calc.py", format!("# by {student}\ndef double(n):\n    return {value}\n")),
        ],
    };
    if rng.bool() {
        files.push(("scratch.py", format!("from calc import double\nprint('{student}', double(1))\n")));
    }
    if rng.bool() {
        files.push(("notes.md", "To do.\n".into()));
    }
    files
}

/// Returns its path.
fn hand_in(lab: &Lab, rng: &mut Rng, student: &str) -> String {
    let (files, wrapper) = (program(rng, student), rng.choice(["", "lab/"]).unwrap());
    let files: Vec<_> =
        files.iter().map(|(name, text)| (format!("{wrapper}{name}"), text.as_bytes())).collect();
    if rng.bool() {
        let entries: Vec<_> = files.iter().map(|(name, bytes)| (name.as_str(), *bytes)).collect();
        lab.write(&format!("class/{student}.zip"), zipped(&entries));
        return format!("class/{student}.zip");
    }
    files.iter().for_each(|(name, bytes)| lab.write(&format!("class/{student}/{name}"), bytes));
    format!("class/{student}")
}

fn findings(report: &Value) -> impl PartialEq + std::fmt::Debug {
    let cases = ["name", "verdict", "cause", "credit"].map(|field| column(&report["cases"], field));
    (report["score"].as_f64().unwrap(), &report["main_file"], cases)
}

#[test]
fn grade_and_class_agree_on_each_hand_in() {
    needs!("python3");
    let mut scores = Vec::new();
    for seed in 1..=3 {
        let (mut rng, lab) = (Rng::with_seed(seed), lab(""));
        let students = (0..STUDENTS).map(|number| format!("s{number}"));
        let handins: Vec<_> = students.map(|student| (hand_in(&lab, &mut rng, &student), student)).collect();
        let class = run(&lab, "class");
        for (path, student) in handins {
            let alone = lab.run(&format!("grade {path} --exercise double --require-sources --format json"));
            let alone: Value = serde_json::from_str(&stdout(&alone)).unwrap();
            let row = named(&class["students"], &student);
            assert_eq!(findings(&row["result"]), findings(&alone), "seed {seed}, {path}");
            assert_eq!(row["score"], alone["score"], "seed {seed}, {path}");
            scores.push(row["score"].as_f64().unwrap());
        }
    }
    assert!(
        [0.0, 5.0, 10.0].iter().all(|score| scores.contains(score)),
        "the classes are too alike: {scores:?}"
    );
}
