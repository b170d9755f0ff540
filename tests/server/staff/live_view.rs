use regex::Regex;
use serde_json::{Value, json};

use super::{assert_has, form_at, grades, held_assistant, read, unescaped};
use crate::served::{Client, HALF_RIGHT, RIGHT, Served, WRONG, course};

const VIEW: &str = "/staff/assignments/double";

/// The address of the one that most make.
pub fn commonest_mistake(staff: &Client) -> String {
    let page = unescaped(staff.get(VIEW).text(200));
    Regex::new(r"/staff/assignments/double/mistakes/\w+").unwrap().find(&page).unwrap().as_str().into()
}

fn write_note(staff: &Client, address: &str, text: &str) {
    form_at(staff, address, "id=\"write\"").send(staff, &[("text", text)]).text(303);
}

fn notes(student: &Client, submission: &Value) -> Value {
    student.graded(submission)["notes"].clone()
}

#[test]
fn a_note_reaches_all_who_make_a_mistake_now_or_later() {
    needs!("git");
    let served = Served::start(course(""));
    let (teacher, assistant) = (served.as_person("teacher"), held_assistant(&served));
    let [first, second, third] = ["1001", "1002", "1003"].map(|id| served.as_person(id));
    let tries = ["", "#\n", "##\n"].map(|comment| first.hand_in(&format!("{WRONG}{comment}")));
    let right = second.hand_in(RIGHT);
    grades(&teacher);
    assert_has(read(&teacher, VIEW), "Stuck 1 Not begun 1 Working 0 Done 1");
    assert_has(read(&assistant, VIEW), "Stuck 1 Not begun 0 Working 0 Done 1");
    let address = commonest_mistake(&teacher);
    let stale = form_at(&teacher, &address, "id=\"write\"");
    write_note(&teacher, &address, "Read the number");
    write_note(&assistant, &address, "Come to the lab");
    assert_has(stale.send(&teacher, &[("text", "From another tab")]).text(409), "From another tab");
    assert_eq!(notes(&first, &tries[2]), json!(["teacher: Read the number", "assistant-1: Come to the lab"]));
    assert_has(
        read(&first, tries[2]["url"].as_str().unwrap().trim_start_matches(&served.url)),
        "Read the number",
    );
    assert_eq!(notes(&second, &right), json!([]));
    let later = third.hand_in(WRONG);
    assert_eq!(later["notes"], json!(["teacher: Read the number"]));
    grades(&teacher);
    assert!(!read(&assistant, &address).contains("student-03"));
    assert_has(read(&teacher, &address), "student-03");

    write_note(&teacher, &address, "Read it with `read`");
    assert_eq!(notes(&third, &later), json!(["teacher: Read it with `read`"]));
    let mut withdrawals = teacher.get(&address).body;
    withdrawals = withdrawals.split_once("Read it with").unwrap().1.into();
    let of_teacher = super::form_in(&withdrawals, &address, "withdraws");
    of_teacher.send(&assistant, &[("withdraws", "true")]).text(403);
    of_teacher.send(&teacher, &[("withdraws", "true")]).text(303);
    assert_eq!(notes(&third, &later), json!([]));
}

#[test]
fn a_note_tells_nothing_of_hidden_results() {
    needs!("git");
    let served = Served::start(course("deadline = \"2099-01-01\"\nhidden_results = \"after-deadline\""));
    let (teacher, student) = (served.as_person("teacher"), served.as_person("student-01"));
    let fails_hidden = student.hand_in(HALF_RIGHT);
    grades(&teacher);
    let address = commonest_mistake(&teacher);
    assert_has(read(&teacher, &address), "Only hidden cases show this mistake");
    write_note(&teacher, &address, "Not always 42");
    assert_eq!(notes(&student, &fails_hidden), json!([]));
    assert_eq!(notes(&teacher, &fails_hidden), json!(["teacher: Not always 42"]));

    // Both print 0 in the public case, and only the first fails the hidden one.
    let fails_both = student.hand_in(WRONG);
    grades(&teacher);
    write_note(&teacher, &commonest_mistake(&teacher), "Not 0");
    let fails_public = student.hand_in("read n; [ $n = 777 ] && echo 1554 || echo 0\n");
    assert_eq!(notes(&student, &fails_both), json!(["teacher: Not 0"]));
    assert_eq!(fails_public["notes"], json!(["teacher: Not 0"]));
}
