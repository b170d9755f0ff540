//! `hunt`.

use predicates::str::contains;
use serde_json::Value;

use crate::support::*;

/// Their output is right; a rule catches them.
const FAULT_NOT_IN_OUTPUT: [&str; 2] = ["leaks-the-columns.patch", "mutates.patch"];

fn hunt_bundled(exercise: &str, program: &str, flags: &str, status: i32) -> Value {
    Lab::new()
        .json(&format!("hunt '{PROJECT}/cases/{exercise}/{program}' --exercise {exercise} {flags}"), status)
}

fn assert_sorts_right_from_wrong(exercise: &str) {
    let programs = |folder: &'static str| {
        let entries = std::fs::read_dir(format!("{PROJECT}/cases/{exercise}/{folder}")).unwrap();
        let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let names = names.filter(|name| !name.ends_with(".h") && !FAULT_NOT_IN_OUTPUT.contains(&&**name));
        names.map(move |name| format!("{folder}/{name}"))
    };
    for right in programs("right") {
        assert_eq!(hunt_bundled(exercise, &right, "--time 3s", 0)["found"], false, "{right}");
    }
    for wrong in programs("wrong") {
        // Most of a whole hunt goes to shrinking, so it gets its usual time only if a short one finds nothing.
        let short = format!(
            "hunt '{PROJECT}/cases/{exercise}/{wrong}' --exercise {exercise} --time 1s --format json"
        );
        let found = serde_json::from_slice::<Value>(&Lab::new().command(&short).output().unwrap().stdout);
        if !found.is_ok_and(|found| found["found"] == true) {
            assert_eq!(hunt_bundled(exercise, &wrong, "", 1)["found"], true, "{wrong}");
        }
    }
}

fn product_of_first_line(found: &Value) -> u64 {
    found["input"]
        .as_str()
        .unwrap()
        .lines()
        .next()
        .unwrap()
        .split(' ')
        .map(|side| side.parse::<u64>().unwrap())
        .product()
}

#[test]
fn every_wrong_minecraft_is_found_and_a_float_needs_only_a_small_world() {
    assert_sorts_right_from_wrong("minecraft");
    let found = hunt_bundled("minecraft", "wrong/float-time.patch", "--seed 7", 1);
    assert!(product_of_first_line(&found) <= 100 && found["expected"] != found["actual"], "{found}");
    assert_eq!(found["cause"], "rounding");
}

#[test]
fn every_wrong_recorte_is_found_and_a_dropped_row_needs_only_a_tiny_matrix() {
    needs!("python3");
    assert_sorts_right_from_wrong("recorte");
    assert!(product_of_first_line(&hunt_bundled("recorte", "wrong/drops-last-row.patch", "", 1)) <= 4);
}

#[test]
fn every_wrong_sokoban_is_found() {
    needs!("python3");
    assert_sorts_right_from_wrong("sokoban");
}

#[test]
fn every_wrong_same_is_found() {
    needs!("racket");
    assert_sorts_right_from_wrong("same");
}

/// The program is wrong from 10 up. The generator makes only multiples of 7, from 70 up.
fn own_exercise(extra_settings: &str) -> Lab {
    let lab = Lab::double(&format!("reference = 'ref.sh'\ngenerator = 'gen.sh'\n{extra_settings}"));
    lab.script("cases/double/ref.sh", DOUBLE_SH);
    lab.script("cases/double/gen.sh", "echo $((7 * (10 + $1 % (3 * $2))))");
    lab.script("cases/double/valid.sh", "read n; [ $n -ge 15 ]");
    lab.script("prog", "read n; [ $n -lt 10 ] && echo $((2 * n)) || echo 1");
    lab
}

#[test]
fn shrinking_stays_within_what_the_generator_and_the_validator_allow() {
    let generated: u64 =
        own_exercise("").json("hunt prog", 1)["input"].as_str().unwrap().trim().parse().unwrap();
    assert!(generated >= 70 && generated.is_multiple_of(7), "{generated}");
    let lab = own_exercise("validator = 'valid.sh'");
    for jobs in [1, 3] {
        assert_eq!(lab.json(&format!("hunt prog --jobs {jobs}"), 1)["input"], "15\n");
    }
}

#[test]
fn a_saved_input_becomes_a_case_of_some_group_with_a_pending_golden() {
    let lab =
        own_exercise("validator = 'valid.sh'\n[[group]]\nname = 'g'\ncases = ['double-1', 'double-more-*']");
    let name = lab.json("hunt prog --save", 1)["saved"].as_str().unwrap().to_owned();
    assert_eq!(lab.read(&format!("cases/{name}/input")), "15\n");
    assert!(lab.read(&format!("cases/{name}/expected.snap.new")).ends_with("|30|\n"));
    lab.run("bless --accept").success();
    assert_eq!(lab.failure(&format!("prog --case {name}"))["group"], "g");
}

#[test]
fn a_hunt_that_tried_nothing_clears_no_one() {
    let lab = own_exercise("validator = 'valid.sh'");
    lab.script("cases/double/valid.sh", "exit 1");
    lab.run("hunt prog --time 300ms").code(2).stderr(contains("no input was tried"));
    lab.write("cases/double/exercise.toml", "reference = 'ref.sh'");
    lab.write("cases/double-1/input", [0, 1, 2]);
    lab.run("hunt prog").code(2).stderr(contains("no generator"));
}

#[test]
fn with_no_generator_the_cases_are_varied_and_never_left() {
    let lab = own_exercise("");
    lab.write("cases/double/exercise.toml", "reference = 'ref.sh'");
    lab.case("double-2", "3\n", "6\n");
    lab.script("prog", "read n; [ $n -lt 10 ] || [ $n = 21 ] && echo $((2 * n)) || echo 1");
    assert_eq!(lab.json("hunt prog", 1)["input"], "10\n");
    lab.script("limited", "read n; [ $n -ge 3 ] && [ $n -le 21 ] && echo $((2 * n))");
    lab.run("hunt limited").success();
    lab.shell("mkdir cases/double/right; cp prog cases/double/right/strict.sh").success();
    lab.run("hunt prog --time 1s").success();
}

#[test]
fn what_a_hunt_shows_owes_nothing_to_a_hidden_case() {
    let lab = Lab::double("reference = 'ref.sh'\nhidden = ['double-secret-*']");
    lab.script("cases/double/ref.sh", r#"read n; echo $((2 * n)) $1 $(cat "${1:-/dev/null}")"#);
    lab.case("double-2", "3\n", "6\n");
    // It is wrong on each hidden case, and on small inputs near the visible ones it is right.
    lab.script("prog", "read n; echo $((n < 5000 ? 2 * n : 0))");
    lab.script("wrong", "read n; echo $((n < 10 ? 2 * n : 0))");
    let without_hidden = lab.json("hunt wrong --jobs 1", 1);
    lab.case("double-secret-input", "918273\n", "1836546\n");
    lab.case("double-secret-file", "4\n", "8 marked-name marked-text\n");
    lab.write("cases/double-secret-file/case.toml", "args = ['marked-name']");
    lab.write("cases/double-secret-file/files/marked-name", "marked-text");
    assert_eq!(lab.json("hunt wrong --jobs 1", 1), without_hidden);
    assert_eq!(lab.json("hunt prog --time 1s", 0)["found"], false);

    lab.write("cases/double/exercise.toml", "reference = 'ref.sh'\nhidden = ['*']");
    lab.run("hunt prog").code(2).stderr(contains("other than hidden ones"));
    lab.write("cases/double/exercise.toml", "reference = 'ref.sh'\nhidden = ['*']\ngenerator = 'gen.sh'");
    lab.script("cases/double/gen.sh", "echo 6000");
    assert_eq!(lab.json("hunt prog", 1)["expected"], "12000\n");
}
