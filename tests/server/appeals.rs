use serde_json::json;

use crate::assisted::*;
use crate::http::field;
use crate::served::{RIGHT, ROSTER};
use crate::support::Lab;

#[test]
fn an_answer_gets_a_reply_and_the_change_comes_with_it() {
    needs!("git");
    let mut served = start_with_assistants(reviewed_course(""));
    let [student, assistant, other] =
        ["1001", "assistant-1", "assistant-2"].map(|name| served.as_person(name));
    student.hand_in(RIGHT);
    assistant.comment("1001", "No error is checked", "2");
    assistant.finish("1001");
    let page = student.read(REVIEW);
    let answer = [("comment", field(&page, "comment")), ("text", "The statement says not to.")];
    for _ in 0..2 {
        student.post(REVIEW, &answer).location();
    }
    let lost = student.post(REVIEW, &[("comment", "gone"), ("text", "Long in the writing")]);
    assert!(lost.text(409).contains("Long in the writing"));
    assert_eq!(marks_by_term(&mut served)["1001"], json!([8.0, ["appeal"]]));

    served.restart();
    let address = assistant.post(QUEUE, &[]).location();
    let page = assistant.read(&address);
    assert_eq!(page.matches("The statement says not to.").count(), 1);
    assistant.deduct("1001", "On second thought", 0.5);
    assert!(!student.read(REVIEW).contains("On second thought"));
    let stale = [("seen", field(&page, "seen")), ("text", "It does not.")];
    assert!(other.post(&address, &stale).text(409).contains("assistant-1 has this one"));
    student.post(REVIEW, &[("text", "And see the example.")]).location();
    let told = assistant.post(&address, &stale);
    assert!(told.text(409).contains("And see the example.") && told.body.contains("It does not."));
    assert_eq!(assistant.post(&address, &[("seen", field(&told.body, "seen")), stale[1]]).location(), QUEUE);
    let page = student.read(REVIEW);
    assert!(page.contains("It does not.") && page.contains("On second thought"));
    assert_eq!(marks_by_term(&mut served)["1001"], json!([7.5, []]));
}

#[test]
fn an_exam_is_appealed_within_limits() {
    needs!("git");
    let lab = Lab::double("");
    lab.write("roster.csv", ROSTER);
    lab.write("exam.csv", "id,score\n1001,4\n1002,\n1003,9\n");
    lab.write(
        "term.toml",
        "roster = 'roster.csv'\n[[assignment]]\nname = 'exam'\npoints = 10\nmarks = 'exam.csv'\n",
    );
    let mut served = start_with_assistants(lab);
    let appeal =
        |name: &str, text: &str| served.as_person(name).post("/assignments/exam/review", &[("text", text)]);
    assert!(appeal("1002", "Where is it?").text(409).contains("no mark here yet"));
    assert_eq!([appeal("1001", " ").status, appeal("1001", &"é".repeat(4001)).status], [400, 400]);
    let statuses: Vec<_> = (0..11).map(|count| appeal("1001", &format!("Question {count}")).status).collect();
    assert_eq!(statuses, [[303; 10].as_slice(), &[409]].concat());
    let assistant = served.as_person("assistant-1");
    assert!(assistant.read(&assistant.post(QUEUE, &[]).location()).contains("Question 9"));
    let marks = marks_by_term(&mut served);
    assert_eq!([&marks["1001"], &marks["1003"]], [&json!([4.0, ["appeal"]]), &json!([9.0, []])]);
}
