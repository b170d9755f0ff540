use serde_json::json;

use crate::assisted::*;
use crate::http::field;
use crate::served::{Client, HALF_RIGHT, RIGHT, Reply, course};

const JOIN: &str = "/assignments/double/presentation/join";
const LEAVE: &str = "/assignments/double/presentation/leave";
const DECLARATION: &str = "/assignments/double/declaration";

fn call_next(assistant: &Client) -> Reply {
    assistant.post("/staff/presentations", &[("assignment", "double"), ("place", "Room 301")])
}

fn declare(student: &Client, page: &str) -> Reply {
    student.post(DECLARATION, &[("seen", field(page, "seen")), ("agree", "on")])
}

#[test]
fn a_team_is_called_as_one_and_each_member_has_an_outcome() {
    needs!("git");
    let lab = course("presentation = true");
    lab.write("roster.csv", TEAMED);
    let mut served = start_with_assistants(lab);
    let [first, second, third] = ["1001", "1002", "1003"].map(|name| served.as_person(name));
    let staff = ["assistant-1", "assistant-2"].map(|name| served.as_person(name));
    assert_eq!(first.post(JOIN, &[]).status, 409, "there is nothing to present");
    first.hand_in(RIGHT);
    third.hand_in(HALF_RIGHT);
    for (student, path) in [(&first, JOIN), (&second, JOIN), (&third, JOIN), (&third, LEAVE)] {
        student.post(path, &[]).location();
    }
    assert!(second.read(PAGE).contains("The likely wait is about 5 min"));
    let replies = std::thread::scope(|scope| {
        staff.each_ref().map(|own| scope.spawn(|| call_next(own))).map(|thread| thread.join().unwrap())
    });
    let caller = replies.iter().position(|reply| reply.status == 303).unwrap();
    assert_eq!(replies[1 - caller].status, 409);
    let (assistant, address) = (&staff[caller], replies[caller].location());

    served.restart();
    assert!(
        second.read("/marks").contains(&format!("assistant-{} is waiting for you: Room 301", caller + 1))
    );
    assert_eq!(first.post(LEAVE, &[]).status, 409);
    assert_eq!(assistant.post(&address, &[("outcome-1001", "presented")]).status, 400, "each needs one");
    assistant.post(&address, &[("outcome-1001", "presented"), ("outcome-1002", "absent")]).location();
    assert_eq!(first.post(JOIN, &[]).status, 409);
    second.post(JOIN, &[]).location();
    let address = call_next(assistant).location();
    assert!(!first.read("/").contains("your turn") && second.read("/").contains("your turn"));
    let refused = [("outcome-1002", "refused"), ("note-1002", "Could not explain it.")];
    let stale = assistant.post(&address, &refused);
    assert!(stale.text(409).contains("Could not explain it."));
    assistant
        .post(&address, &[refused[0], refused[1], ("seen-1002", field(&stale.body, "seen-1002"))])
        .location();
    assert!(second.read(PAGE).contains("Could not explain it.") && !first.read(PAGE).contains("explain it"));
    second.post(REVIEW, &[("text", "I was ill.")]).location();
    assistant.post("/staff/presentations/double/1003", &[("outcome-1003", "presented")]).location();
    let expected = json!({"1001": [10.0, ["appeal"]], "1002": [0.0, ["appeal"]], "1003": [5.0, []]});
    assert_eq!(marks_by_term(&mut served), expected);
}

#[test]
fn a_declaration_stands_for_no_other_files() {
    needs!("git");
    let lab = course("declaration = \"This is my own work.\"");
    lab.write("roster.csv", TEAMED);
    let mut served = start_with_assistants(lab);
    let [first, second] = ["1001", "1002"].map(|name| served.as_person(name));
    first.hand_in(HALF_RIGHT);
    let earlier = second.read(DECLARATION);
    declare(&second, &earlier).location();
    let better = first.hand_in(RIGHT);
    assert!(declare(&first, &earlier).text(409).contains("nothing was declared"));
    declare(&first, &first.read(DECLARATION)).location();
    assert!(second.read(PAGE).contains("Your declaration was for other files"));
    let sheet = first.read(DECLARATION);
    for part in ["This is my own work.", better["digest"].as_str().unwrap(), "student-02", "Has not declared"]
    {
        assert!(sheet.contains(part), "{part} in {sheet}");
    }
    let marks = marks_by_term(&mut served);
    assert_eq!([&marks["1001"], &marks["1002"]], [&json!([10.0, []]), &json!([10.0, ["declaration"]])]);
    served.restart();
    assert!(served.as_person("assistant-1").read(QUEUE).contains("yet to declare authorship: 1"));
}

#[test]
fn a_declaration_does_not_tell_which_submission_passes_the_hidden_cases() {
    needs!("git");
    let keys = "declaration = true\ndeadline = \"2099-01-01\"\nhidden_results = \"after-deadline\"";
    let mut served = start_with_assistants(course(keys));
    let student = served.as_person("1001");
    let both = [RIGHT, HALF_RIGHT].map(|script| student.hand_in(script));
    let page = student.read(DECLARATION);
    assert!(both.iter().all(|own| page.contains(own["digest"].as_str().unwrap())));
    declare(&student, &page).location();
    assert_eq!(marks_by_term(&mut served)["1001"], json!([10.0, []]));
}

#[test]
fn no_mark_is_set_that_a_refused_presentation_would_undo() {
    needs!("git");
    let served = start_with_assistants(course("presentation = true"));
    served.as_person("1001").hand_in(RIGHT);
    let refused = [("outcome-1001", "refused"), ("note-1001", "Could not explain it.")];
    served.as_person("assistant-1").post("/staff/presentations/double/1001", &refused).location();
    let reply = crate::staff::rule(&served.as_person("teacher"), "mark", "7", "Appeal");
    assert!(reply.text(400).contains("Correct that outcome first"));
}
