use super::{assert_has, assert_term_agrees, form_at, grades, read, words_of};
use crate::served::{Client, HALF_RIGHT, RIGHT, ROSTER, Reply, Served, WRONG, course};

const WORK: &str = "/staff/students/1001/assignments/double";

fn in_days(days: i64) -> String {
    (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(24 * days))
        .strftime("%Y-%m-%dT%H:%M")
        .to_string()
}

pub fn rule(teacher: &Client, action: &str, value: &str, reason: &str) -> Reply {
    form_at(teacher, WORK, &format!("id=\"{action}\"")).send(teacher, &[("value", value), ("reason", reason)])
}

#[test]
fn an_extension_reopens_the_assignment_until_it_is_taken_back() {
    needs!("git");
    let mut served = Served::start(course(&format!("closes = \"{}\"", in_days(-1))));
    let (teacher, student) = (served.as_person("teacher"), served.as_person("student-01"));
    let offer = |script: &str| student.upload("double", &[("double.sh", script.as_bytes())]).status;
    assert_eq!(offer(RIGHT), 403);
    assert_has(rule(&teacher, "extend", &in_days(-2), "Was ill").text(400), "would change nothing");
    assert_has(rule(&teacher, "extend", &in_days(500), "Was ill").text(400), "value=\"Was ill\"");
    assert_has(rule(&teacher, "extend", &in_days(2), " ").text(400), "Write a few words");
    rule(&teacher, "extend", &in_days(2), "Was ill").text(303);
    student.hand_in(RIGHT);
    assert_has(grades(&teacher), "student-01,1001,");
    assert_has(served.lab.read("out/double/feedback/student-01.html"), "Was ill");
    rule(&teacher, "take-back-extension", "", "It was for another course").text(303);
    assert_eq!(offer(WRONG), 403);

    let several = |students| {
        let fields = [("students", students), ("until", &*in_days(1)), ("reason", "Strike")];
        teacher.post("/staff/assignments/double/extensions", &fields)
    };
    assert_has(words_of(several("1001\nstudent-09").text(400)), "student-09: This is not exactly one");
    assert_eq!(offer(WRONG), 403);
    several("1001\r\nStudent 02\r\n").text(303);
    assert_eq!(read(&teacher, "/staff/assignments/double/extensions").matches("Strike").count(), 2);
    assert_eq!(offer(WRONG), 201);
    student.hand_in(WRONG);
    assert_term_agrees(&mut served);
}

#[test]
fn a_mark_by_hand_has_its_author_and_reason_and_a_stale_page_changes_nothing() {
    needs!("git");
    let mut served = Served::start(course(""));
    let teacher = served.as_person("teacher");
    served.as_person("student-01").hand_in(HALF_RIGHT);
    served.wait_for_grades("student-01,1001,5,50,A");
    assert_has(read(&teacher, WORK), "there is no deadline");
    let stale = form_at(&teacher, WORK, "id=\"excuse\"");
    for unusable in ["11", "-1", "seven", "NaN", ""] {
        rule(&teacher, "mark", unusable, "Oral exam").text(400);
    }
    rule(&teacher, "mark", "7,5", "Oral exam").text(303);
    assert_has(stale.send(&teacher, &[("reason", "Moved away")]).text(409), "Moved away");
    assert_has(grades(&teacher), "student-01,1001,7.5,75");
    rule(&teacher, "excuse", "", "Moved away").text(303);
    assert_has(grades(&teacher), "student-01,1001,,,");
    rule(&teacher, "take-back-mark", "", "Came back").text(303);
    assert_has(grades(&teacher), "student-01,1001,5,50");

    let changes = teacher.get("/staff/changes");
    let moves: Vec<_> = changes.text(200).split("<p class=\"inline apart\">").map(words_of).collect();
    for (moved, cause) in [
        ("double: 5 → 7.5", "teacher : Mark set to 7.5 Oral exam"),
        ("50 → 75", "teacher : Mark set to 7.5 Oral exam"),
        ("double: 7.5 → –", "teacher : Excused Moved away"),
        ("double: – → 5", "teacher : Taken back Came back"),
        ("→ 5 ", "student-01 : Handed in"),
    ] {
        assert!(moves.iter().any(|own| own.contains(moved) && own.contains(cause)), "{moved} in {moves:#?}");
    }
    assert_term_agrees(&mut served);
}

#[test]
fn the_later_of_the_files_and_the_page_stands() {
    needs!("git");
    let lab = course("marks = \"marks.csv\"");
    lab.write("marks.csv", "student,item,score\nstudent-01,mark,4\n");
    let mut served = Served::start(lab);
    let teacher = served.as_person("teacher");
    assert_has(read(&teacher, WORK), "Mark set to 4 marks.csv: line 2 · stands");
    rule(&teacher, "excuse", "", "Was ill").text(303);
    assert_has(grades(&teacher), "student-01,1001,,,");
    assert_has(read(&teacher, WORK), "marks.csv: line 2 · replaced");

    served.lab.write("marks.csv", "student,item,score\nstudent-01,mark,6\n");
    served.lab.run("publish --out out").success();
    assert_has(grades(&teacher), "student-01,1001,6,60");
    assert_has(read(&teacher, WORK), "Excused Was ill teacher · replaced");
    assert_has(read(&teacher, "/staff/students/1001"), "Published edition 2");
    rule(&teacher, "mark", "9", "Appeal").text(303);
    assert_has(grades(&teacher), "student-01,1001,9,90");
    assert_term_agrees(&mut served);
}

#[test]
fn no_ruling_fails_the_gradebook_or_moves_a_frozen_mark() {
    needs!("git");
    let lab = course("");
    let term = format!("final = \"100 / (double + 50 - 100) * 0 + double\"\n{}", lab.read("term.toml"));
    lab.write("term.toml", &term);
    let served = Served::start(lab);
    let teacher = served.as_person("teacher");
    assert_has(rule(&teacher, "mark", "5", "Half").text(400), "formula");
    let opened_before = form_at(&teacher, WORK, "id=\"mark\"");
    served.lab.write("term.toml", term + "frozen = true\n");
    served.lab.run("publish --out out").success();
    let frozen = grades(&teacher);
    assert_has(opened_before.send(&teacher, &[("value", "9"), ("reason", "Late")]).text(409), "frozen");
    assert_eq!(grades(&teacher), frozen);
    for page in ["/staff", "/staff/assignments/double", WORK] {
        assert_has(read(&teacher, page), "frozen");
    }
}

#[test]
fn a_doubt_is_settled_for_one_or_for_all_and_reopened() {
    needs!("git");
    let mut served = Served::start(course(&format!("deadline = \"{}\"", in_days(-1))));
    let teacher = served.as_person("teacher");
    let provisional = || grades(&teacher).matches(",yes").count();
    assert_eq!(provisional(), 3);
    assert_has(read(&teacher, "/staff"), "Doubts to settle: 1");
    let for_three = form_at(&teacher, "/staff/doubts", "for all (3)");
    form_at(&teacher, "/staff/doubts", "student-02").send(&teacher, &[]).text(303);
    assert_eq!(provisional(), 2);
    for_three.send(&teacher, &[]).text(409);
    form_at(&teacher, "/staff/doubts", "stand for all (2)").send(&teacher, &[]).text(303);
    assert_eq!(provisional(), 0);
    form_at(&teacher, "/staff/doubts", "student-03").send(&teacher, &[]).text(303);
    assert_eq!(provisional(), 1);
    assert_has(read(&teacher, "/staff/students/1003"), "teacher : Reopened a doubt");
    assert_term_agrees(&mut served);
}

#[test]
fn a_doubt_of_the_class_is_settled_for_whoever_hands_in_later() {
    needs!("git");
    let lab = course("");
    lab.write("roster.csv", format!("{ROSTER}student-04,1004,E\n"));
    let mut served = Served::start(lab);
    let teacher = served.as_person("teacher");
    for student in ["1001", "1002", "1003"] {
        served.as_person(student).hand_in(WRONG);
    }
    assert_eq!(grades(&teacher).matches(",yes").count(), 3);
    assert_has(read(&teacher, "/staff/doubts"), "whoever hands in later");
    form_at(&teacher, "/staff/doubts", "for all (3)").send(&teacher, &[]).text(303);
    served.as_person("1004").hand_in(WRONG);
    assert_eq!(grades(&teacher).matches(",yes").count(), 0);
    form_at(&teacher, "/staff/doubts", "Reopen for all (4)").send(&teacher, &[]).text(303);
    assert_eq!(grades(&teacher).matches(",yes").count(), 4);
    assert_term_agrees(&mut served);
}

#[test]
fn an_extension_holds_for_the_team_and_replaces_one_in_the_files() {
    needs!("git");
    let keys = format!(
        "closes = \"{}\"\nhidden_results = \"after-deadline\"\nextensions = {{ student-01 = \"{}\" }}",
        in_days(-3),
        in_days(9)
    );
    let lab = course(&keys);
    lab.write("roster.csv", "name,id,team\nstudent-01,1001,one\nstudent-02,1002,one\n");
    let mut served = Served::start(lab);
    let (teacher, teammate) = (served.as_person("teacher"), served.as_person("student-02"));
    let for_teammate = form_at(&teacher, "/staff/students/1002/assignments/double", "id=\"extend\"");
    assert_has(
        for_teammate.send(&teacher, &[("value", &in_days(2)), ("reason", "Ill")]).text(400),
        "teammate",
    );
    rule(&teacher, "extend", &in_days(2), "In hospital").text(303);
    teammate.hand_in(RIGHT);
    assert_has(read(&served.as_person("student-01"), "/assignments/double"), "In hospital");
    assert!(!read(&teammate, "/assignments/double").contains("In hospital"));
    rule(&teacher, "extend", &in_days(-1), "Back early").text(303);
    assert_eq!(teammate.upload("double", &[("double.sh", WRONG.as_bytes())]).status, 403);
    assert_term_agrees(&mut served);
}
