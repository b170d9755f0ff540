//! Merging two accounts of one person.

use serde_json::json;

use crate::accounts::{Tab, after, assert_says};
use crate::assisted::{
    ON_REQUEST, QUEUE, REVIEW, TEAMED, marks_by_term, reviewed_course, start_with_assistants,
};
use crate::cloned::Cloned;
use crate::served::{PASSWORD, RIGHT, Reply, Served, WRONG, course};

const PAGE: &str = "/staff/people/merge";

fn preview(teacher: &mut Tab, staying: &str, going: &str) -> Reply {
    teacher.get(&format!("{PAGE}?staying={staying}&going={going}"))
}

fn confirm(teacher: &mut Tab, staying: &str, going: &str, preview: &Reply) -> Reply {
    let seen = after(preview.text(200), "name=\"seen\" value=\"");
    teacher.post(PAGE, &[("staying", staying), ("going", going), ("seen", &seen)])
}

#[test]
fn the_account_that_stays_has_all_and_term_agrees() {
    needs!("git");
    let lab = reviewed_course(&format!("{ON_REQUEST}\nroster = 'own.csv'"));
    lab.write("own.csv", "name,id\nstudent-01,1001\nstudent-02,1002\n");
    let mut served = start_with_assistants(lab);
    let [staying, going, assistant] = ["1001", "1002", "assistant-1"].map(|name| served.as_person(name));
    let mut teacher = Tab::of(&served, "teacher");
    Tab::of(&served, "1002");
    let old = Cloned::by(&served, "1002");
    old.run("echo kept > notes.txt; git add .; git commit -qm Notes; git push -q").exits(0);
    let best = going.hand_in(RIGHT);
    going.ask_review(&best).json(201);
    assistant.post(QUEUE, &[]).location();
    assistant.deduct("1002", "Terse names", 1.5);
    assistant.finish("1002");
    let receipt = format!("out/received/double/{}.json", best["id"].as_str().unwrap());
    let (as_written, stale) = (served.lab.read(&receipt), preview(&mut teacher, "1001", "1002"));
    staying.hand_in(WRONG);
    assert_says(confirm(&mut teacher, "1001", "1002", &stale).text(409), "changed since the preview");
    let seen = preview(&mut teacher, "1001", "1002");
    assert_says(seen.text(200), "Submissions: 1 of its own, and 1 from the other");
    confirm(&mut teacher, "1001", "1002", &seen).location();

    assert_says(teacher.get(PAGE).text(200), "student-02 (1002) into student-01 (1001)");
    assert_says(served.lab.read("out/merged.json"), "\"author\": \"teacher\"");
    assert!(!served.lab.read("out/grades.csv").contains("student-02"));
    assert_eq!(served.lab.read(&receipt), as_written);
    for client in [&staying, &going] {
        assert_says(client.read(REVIEW), "Terse names");
        assert_says(client.read("/account"), "student-01");
        assert_eq!(client.graded(&best)["id"], best["id"]);
    }
    served.as_nobody().post("/sign-in", &[("id", "1002"), ("password", PASSWORD)]).location();
    old.run(&format!("git clone -q {} again; grep kept again/notes.txt", old.remote)).exits(0);
    assert_says(old.run("git commit -q --allow-empty -m More; git push").printed, "/git/1001.git");
    served.restart();
    assert_says(going.read(REVIEW), "Terse names");
    let marks = marks_by_term(&mut served);
    assert_eq!([&marks["1001"][0], &marks["1002"]], [&json!(8.5), &json!(null)], "{marks}");
}

#[test]
fn erasing_either_account_erases_both() {
    needs!("git");
    let served = start_with_assistants(reviewed_course(ON_REQUEST));
    let [going, assistant] = ["1002", "assistant-1"].map(|name| served.as_person(name));
    let mut teacher = Tab::of(&served, "teacher");
    Cloned::by(&served, "1002");
    going.ask_review(&going.hand_in(&format!("{RIGHT}# theirs alone\n"))).json(201);
    assistant.post(QUEUE, &[]).location();
    assistant.deduct("1002", "Terse names", 1.5);
    assistant.finish("1002");
    let seen = preview(&mut teacher, "1001", "1002");
    confirm(&mut teacher, "1001", "1002", &seen).location();
    served.lab.run("erase --out out 1002 --yes").success();
    for trace in ["student-01", "student-02", "\"1001", "\"1002", "score/100", "ruling/100", "theirs alone"] {
        assert_eq!(crate::privacy::places_of(&served.lab, trace), [""; 0], "{trace}");
    }
    assert_eq!(served.lab.path("out/server/git/students").read_dir().unwrap().count(), 0);
}

#[test]
fn no_merge_gives_more_rights_or_joins_two_teams() {
    needs!("git");
    let lab = course("team_size = 2");
    lab.write("roster.csv", format!("{TEAMED}student-04,1004,A,y\nstudent-05,1005,A,y\n"));
    let served: Served = start_with_assistants(lab);
    let (mut teacher, second) = (Tab::of(&served, "teacher"), served.as_person("assistant-2"));
    for (staying, going) in [("teacher", "1001"), ("1001", "assistant-1"), ("teacher", "assistant-1")] {
        assert_says(preview(&mut teacher, staying, going).text(409), "different rights");
        teacher.post(PAGE, &[("staying", staying), ("going", going)]).text(409);
    }
    assert_says(preview(&mut teacher, "1001", "1004").text(409), "two teams");
    let work = served.as_person("1002").hand_in(RIGHT);
    for (staying, going) in [("1003", "1001"), ("assistant-1", "assistant-2")] {
        let seen = preview(&mut teacher, staying, going);
        confirm(&mut teacher, staying, going, &seen).location();
    }
    assert_eq!(served.as_person("1003").graded(&work)["id"], work["id"]);
    assert_says(second.read("/account"), "assistant-1");
}

#[test]
fn a_merge_that_a_kill_left_untried_is_taken_back() {
    needs!("git");
    let mut served = Served::start(course(""));
    let going = served.as_person("1002");
    served.kill();
    let merge = json!({
        "from": "1002", "name": "student-02", "ids": ["1002"], "into": "1001",
        "author": "teacher", "time": "2026-01-01T00:00:00Z",
    });
    served.lab.write("out/merged.json", json!([merge]).to_string());
    served.lab.write("out/server/before-merging.json", "[]");
    served.restart();
    assert_says(going.read("/account"), "student-02");
}
