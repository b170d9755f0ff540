//! What the first release stored opens unchanged, and gives the same marks, flags and JSON fields.

use predicates::prelude::*;
use predicates::str::contains;
use regex::Regex;
use serde_json::Value;

use crate::support::*;

/// Fields that may change their value and not their type: wording, measurements, and chance.
const FREE_FIELDS: [&str; 11] = [
    "message",
    "output",
    "notes",
    "remarks",
    "skipped",
    "text",
    "cpu_ms",
    "wall_ms",
    "memory_kib",
    "tried",
    "title",
];

fn stored_course() -> Lab {
    let lab = Lab::new();
    lab.shell(&format!("cp -R '{PROJECT}/tests/format-1/.' .")).success();
    lab
}

#[track_caller]
fn assert_still_holds(stored: &Value, now: &Value, place: &str) {
    assert_holds_but_for(&FREE_FIELDS, &unranked(stored), &unranked(now), place);
}

/// The same pairs of alike hand-ins must be listed. Their scores are no marks, and move as the method improves.
fn unranked(report: &Value) -> Value {
    let mut report = report.clone();
    for list in ["similar", "pairs"] {
        if let Some(Value::Array(pairs)) = report.get_mut(list) {
            pairs.iter_mut().for_each(|pair| pair["score"] = pair["score"].is_number().into());
            pairs.sort_by_key(|pair| (pair["left"].to_string(), pair["right"].to_string()));
        }
    }
    report
}

/// Fields may be added. Those that are `free` may change their value, and not their type.
#[track_caller]
pub fn assert_holds_but_for(free: &[&str], stored: &Value, now: &Value, place: &str) {
    match (stored, now) {
        (Value::Object(stored), Value::Object(now)) => {
            for (name, value) in stored {
                let current = now.get(name).unwrap_or_else(|| panic!("{place}.{name} is gone"));
                // The one field that was a leak: students now see a number in its place.
                if name == "name" && current.as_str().is_some_and(|name| name.starts_with("hidden-")) {
                    assert_eq!(stored["hidden"], true, "{place}");
                } else if free.contains(&name.as_str()) {
                    let kind = std::mem::discriminant::<Value>;
                    assert_eq!(kind(value), kind(current), "{place}.{name} has another type");
                } else {
                    assert_holds_but_for(free, value, current, &format!("{place}.{name}"));
                }
            }
        }
        (Value::Array(stored), Value::Array(now)) if stored.len() == now.len() => {
            for (index, (stored, now)) in stored.iter().zip(now).enumerate() {
                assert_holds_but_for(free, stored, now, &format!("{place}[{index}]"));
            }
        }
        _ => assert_eq!(stored, now, "{place}"),
    }
}

/// The one verdict that was wrong: a function that returns 3 where 3.0 is right passes. It moves no mark.
fn corrected(exercise: &str, mut results: Value) -> Value {
    if exercise == "mean" {
        let report = &mut results["students"][1]["result"];
        assert_eq!(report["cases"][0]["message"], "The call should return 3.0, but returned 3.");
        report["cases"][0] =
            serde_json::json!({"name": "mean-1", "verdict": "pass", "cause": null, "credit": 1.0});
        report["groups"][0]["passed"] = 1.into();
    }
    results
}

/// The gradebook without its last column, which is prose.
fn marks(lab: &Lab, exercise: &str) -> Vec<Vec<String>> {
    let path = lab.path(&format!("results/{exercise}/grades.csv"));
    let reader = csv::ReaderBuilder::new().has_headers(false).from_path(path).unwrap();
    reader.into_records().map(|record| record.unwrap().iter().take(12).map(String::from).collect()).collect()
}

#[test]
fn a_regrade_into_a_stored_output_folder_moves_nothing() {
    needs!("python3", "valgrind");
    let lab = stored_course();
    let worksheet = lab.read("results/total/worksheet.csv");
    for exercise in ["total", "mean", "size"] {
        let read_results =
            || serde_json::from_str(&lab.read(&format!("results/{exercise}/results.json"))).unwrap();
        let (stored_marks, stored_results) = (marks(&lab, exercise), corrected(exercise, read_results()));
        lab.shell(&format!("cd results/{exercise}; rm grades.csv results.json")).success();
        let places = format!("handins/{exercise} --exercise {exercise} --out results/{exercise}");
        lab.run(&format!("class {places} --sandbox auto")).success();
        assert_eq!(marks(&lab, exercise), stored_marks);
        assert_still_holds(&stored_results, &read_results(), exercise);
    }
    // The other two marks are provisional, which that release uploaded all the same.
    let now = lab.read("results/total/worksheet.csv");
    assert!(now.lines().eq(worksheet.lines().take(2)), "{now}");
}

#[test]
fn every_command_keeps_its_exit_status_and_json_fields() {
    needs!("python3", "valgrind");
    let lab = stored_course();
    for line in lab.read("commands.txt").lines() {
        let [name, status, arguments] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let stored = serde_json::from_str(&lab.read(&format!("json/{name}.json"))).unwrap();
        assert_still_holds(&stored, &lab.json(arguments, status.parse().unwrap()), name);
    }
}

#[test]
fn every_command_keeps_its_flags() {
    let lab = stored_course();
    for line in lab.read("flags.txt").lines() {
        let (command, flags) = line.split_once(' ').unwrap();
        for flag in flags.split(' ') {
            // A flag that is not known is refused before `--help` is reached.
            lab.run(&format!("{command} {flag} --help")).stderr(contains("unexpected argument").not());
        }
        lab.run(&format!("{command} --no-such-flag --help")).stderr(contains("unexpected argument"));
    }
}

fn without_measurements(report: &str) -> String {
    let measured = r#" +\d+ ms +[\d.]+ MiB| time="[\d.]+"|(?m)^ *"(cpu_ms|wall_ms|memory_kib)": [\d.]+,\n"#;
    Regex::new(measured).unwrap().replace_all(report, "").replace(GABARITO, "gabarito")
}

#[test]
fn the_reports_read_as_they_did() {
    needs!("valgrind");
    let lab = stored_course();
    for (student, language) in [("student-02", "en"), ("student-03.c", "pt"), ("student-04", "en")] {
        for format in ["text", "json", "junit"] {
            let arguments = format!("grade handins/total/{student} --exercise total --lang {language}");
            let report = stdout(&lab.run(&format!("{arguments} --format {format}")).code(1));
            insta::assert_snapshot!(format!("{}-{format}", &student[..10]), without_measurements(&report));
        }
    }
    lab.run("class handins/total --exercise total --out results/total --sandbox auto").success();
    let script = Regex::new("(?s)<script>.*</script>").unwrap();
    for (name, page) in [("teacher-html", "index.html"), ("student-html", "feedback/student-02.html")] {
        let page = lab.read(&format!("results/total/{page}"));
        insta::assert_snapshot!(name, script.replace(&page[page.find("<body").unwrap()..], ""));
    }
}
