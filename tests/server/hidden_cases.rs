//! What a student learns of hidden cases, and when.

use regex::regex;
use serde_json::Value;

use crate::pages::{assert_says, in_hours, page_of, words_at};
use crate::served::{Client, HALF_RIGHT, RIGHT, Served, WRONG, course};
use crate::support::{Lab, assert_has, wait_until};

/// All that a student can read after handing these in, without ids, times, digests, sizes and their name.
fn all_seen_by(student: &Client, name: &str, programs: &[&str]) -> String {
    let send =
        |program: &&str| student.graded(&student.upload("double", &[(name, program.as_bytes())]).json(201));
    let submissions: Vec<_> = programs.iter().map(send).collect();
    let mut addresses = ["/", "/marks", "/assignments/double", "/api/v1/assignments/double/submissions"]
        .map(String::from)
        .to_vec();
    addresses.extend(submissions.iter().flat_map(|own| [page_of(own), format!("/api/v1{}", page_of(own))]));
    let mut seen: String =
        addresses.iter().map(|address| student.get(address).text(200).to_owned()).collect();
    for (index, submission) in submissions.iter().enumerate() {
        for field in ["id", "digest", "received"] {
            seen = seen.replace(submission[field].as_str().unwrap(), &format!("{field} {index}"));
        }
    }
    let own = regex!(r#"student-0\d|100\d\b|\d\d:\d\d:\d\d|\d+ (?:B|bytes)\b|(?:_ms|_kib)":[\d.]+"#);
    own.replace_all(&seen, "").into_owned()
}

#[track_caller]
fn assert_same(one: &str, other: &str) {
    let differing = one.lines().zip(other.lines()).find(|(one, other)| one != other);
    assert_eq!((differing, one.len()), (None, other.len()));
}

fn with_results_after_the_deadline() -> Lab {
    course(&format!("deadline = {}\nhidden_results = 'after-deadline'\nhunt = true", in_hours(100)))
}

#[test]
fn until_the_deadline_programs_that_differ_on_hidden_cases_alone_look_the_same() {
    needs!("git");
    let served = Served::start(with_results_after_the_deadline());
    // For the first of them another submission counts, and one that fails in public earns points.
    let fails_in_public = "read n; [ $n = 21 ] && echo 0 || echo $((2 * n))";
    let strong =
        all_seen_by(&served.as_person("student-01"), "double.sh", &[RIGHT, fails_in_public, "echo 42 #"]);
    let weak = all_seen_by(&served.as_person("student-02"), "double.sh", &[HALF_RIGHT, WRONG, "echo 42 #"]);
    assert_same(&strong, &weak);
    assert_says(&strong, &["on the public cases", "mark after the deadline"]);
    served.wait_for_grades("student-01,1001,,,A");
}

#[test]
fn nor_does_a_rule_that_ran_on_hidden_cases_tell_them_apart() {
    needs!("git", "gcc", "valgrind");
    let lab = with_results_after_the_deadline();
    let settings = lab.read("cases/double/exercise.toml");
    lab.write(
        "cases/double/exercise.toml",
        format!("{settings}[[rule]]\nname = 'memory'\ncheck = 'valgrind'\npenalty = 2\n"),
    );
    let served = Served::start(lab);
    let program = |on_hidden: &str| {
        let includes = "#include <stdio.h>\n#include <stdlib.h>\nvoid *volatile lost;\n";
        format!(
            "{includes}int main(void) {{ int n; if (scanf(\"%d\", &n) == 1 && n > 99) {{ {on_hidden} }} printf(\"%d\\n\", 2 * n); }}\n"
        )
    };
    let clean = all_seen_by(&served.as_person("student-01"), "double.c", &[&program("")]);
    let leaky =
        all_seen_by(&served.as_person("student-02"), "double.c", &[&program("lost = malloc(9); lost = 0;")]);
    assert_same(&clean, &leaky);
    let id = regex!(r"/submissions/(\w+)")
        .captures(&served.as_person("student-02").get("/assignments/double").body)
        .unwrap()[1]
        .to_owned();
    assert_eq!(
        served.as_person("teacher").get(&format!("/api/v1/submissions/{id}")).json(200)["report"]["score"],
        8.0
    );
}

#[test]
fn results_cannot_wait_for_a_deadline_that_there_is_not() {
    let refusal = course("hidden_results = 'after-deadline'").run("term term.toml --out out").code(2);
    refusal.stderr(predicates::str::contains("`after-deadline` needs a `deadline`"));
}

/// Its generator makes the hidden case's input, and one other.
fn with_a_generator() -> Lab {
    let lab = course("hunt = true");
    let settings = lab.read("cases/double/exercise.toml");
    lab.write(
        "cases/double/exercise.toml",
        format!("{settings}reference = 'ref.sh'\ngenerator = 'gen.sh'\n"),
    );
    lab.script("cases/double/ref.sh", "read n; echo $((n + n))");
    lab.script("cases/double/gen.sh", "[ $(($1 % 2)) = 0 ] && echo ' 777' || echo 90000");
    lab
}

fn hunt_of(student: &Client, submission: &Value) -> Value {
    wait_until("the hunt ends", || student.graded(submission)["hunt"]["state"] != "searching");
    student.graded(submission)["hunt"].take()
}

#[test]
fn failing_hidden_cases_alone_earns_a_fresh_failing_input_that_a_restart_keeps() {
    needs!("git");
    let mut served = Served::start(with_a_generator());
    let student = served.as_person("student-01");
    assert_eq!(
        [RIGHT, WRONG].map(|script| student.hand_in(script)["hunt"].take()),
        [Value::Null, Value::Null]
    );
    let submission = student.hand_in(HALF_RIGHT);
    let hunt = hunt_of(&student, &submission);
    assert_eq!([&hunt["input"], &hunt["expected"], &hunt["actual"]], ["90000\n", "180000\n", "42\n"]);
    assert_says(&words_at(&student, &page_of(&submission)), &["fails on this input", "│ 90000", "│ 180000"]);
    served.restart();
    let student = served.as_person("student-01");
    assert_eq!(student.graded(&submission)["hunt"], hunt);
    assert_eq!(student.get(&format!("{}/failing-input.txt", page_of(&submission))).text(200), "90000\n");
}

#[test]
fn a_hunt_never_shows_a_hidden_input_and_says_when_it_has_no_other() {
    needs!("git");
    let served = Served::start(with_a_generator());
    let student = served.as_person("student-01");
    let submission = student.hand_in("read n; [ $n = 777 ] || echo $((2 * n))");
    assert_has(&hunt_of(&student, &submission)["state"], "none");
    assert_says(&words_at(&student, &page_of(&submission)), &["No small failing input was found"]);
}
