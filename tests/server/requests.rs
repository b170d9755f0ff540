use serde_json::json;

use crate::assisted::*;
use crate::cloned::publish_with;
use crate::served::{Client, HALF_RIGHT, RIGHT, ROSTER, WRONG, course};
use crate::support::{assert_has, wait_until};

/// The badge.
const PROVISIONAL: &str = ">provisional<";
const WITHDRAW: &str = "/assignments/double/review/withdraw";

fn all_pages(student: &Client) -> String {
    ["/", "/marks", PAGE, REVIEW].map(|path| student.read(path)).concat()
}

#[test]
fn a_request_holds_the_mark_until_its_review_is_finished() {
    needs!("git");
    let mut served = start_with_assistants(reviewed_course(ON_REQUEST));
    let [first, second, assistant] = ["1001", "1002", "assistant-1"].map(|name| served.as_person(name));
    let (worse, best, other) = (first.hand_in(WRONG), first.hand_in(RIGHT), second.hand_in(RIGHT));
    assert_has(&first.ask_review(&worse).json(409)["error"], "not the one that counts");
    assert_eq!(second.ask_review(&best).status, 404);
    let asked = first.ask_review(&best).json(201);
    assert_eq!(second.ask_review(&other).json(201)["place"], 2);
    let again = first.ask_review(&best).json(201);
    assert_eq!(
        [&again["requested"], &again["place"], &again["repeated"]],
        [&asked["requested"], &json!(1), &json!(true)]
    );

    assert_eq!(assistant.post(QUEUE, &[]).location(), "/staff/requests/double/1001/desk");
    assert_eq!(first.post(WITHDRAW, &[]).status, 409);
    assistant.deduct("1001", "Terse names", 1.5);
    assistant.post("/staff/requests/double/1001/release", &[]).location();
    assert_eq!(first.post(WITHDRAW, &[]).status, 409, "its review is begun");
    assert_eq!(assistant.post(QUEUE, &[]).location(), "/staff/requests/double/1001/desk");
    assert_eq!(assistant.finish("1001"), QUEUE);
    assert!(first.read(REVIEW).contains("Terse names"));
    assert_has(&first.ask_review(&best).json(409)["error"], "reviewed already");
    let marks = marks_by_term(&mut served);
    assert_eq!([&marks["1001"], &marks["1002"]], [&json!([8.5, []]), &json!([10.0, ["review"]])]);

    served.restart();
    second.post(WITHDRAW, &[]).location();
    assert!(assistant.read(QUEUE).contains("Waiting: 0"));
    assert_eq!(marks_by_term(&mut served)["1002"], json!([10.0, []]));
}

#[test]
fn a_student_sees_only_the_last_finished_review() {
    needs!("git");
    let served = start_with_assistants(course(""));
    let [student, assistant] = ["1001", "assistant-1"].map(|name| served.as_person(name));
    student.ask_review(&student.hand_in(HALF_RIGHT)).json(201);
    let shows = |seen: &[&str], unseen: &[&str]| {
        let pages = all_pages(&student);
        assert!(seen.iter().all(|words| pages.contains(words)), "{seen:?} in {pages}");
        assert!(!unseen.iter().any(|words| pages.contains(words)), "{unseen:?} in {pages}");
    };
    assistant.deduct("1001", "First item", 1.25);
    assistant.comment("1001", "First comment", "");
    shows(&["5 / 10"], &["First", "3.75", "37.5"]);
    assistant.finish("1001");
    shows(&["First item", "First comment", "3.75"], &[PROVISIONAL]);

    assistant.command("1001", json!({"do": "reopen"}));
    assistant.comment("1001", "Second comment", "0.5");
    shows(&["First item", "3.75", PROVISIONAL], &["Second", "3.25", "32.5"]);
    assert!(assistant.read(QUEUE).contains("review reopened"));
    assistant.finish("1001");
    // Mending a finished review needs no second finish, and outlasts the next submission.
    assistant.comment("1001", "Mended comment", "");
    shows(&["Second comment", "Mended comment", "3.25"], &[]);

    student.hand_in(&format!("{RIGHT}# twice the number\n"));
    assert!(assistant.at_desk("1001").contains("twice the number"));
    wait_until("it is in the queue again", || assistant.read(QUEUE).contains("new files since the review"));
    assistant.deduct("1001", "Third item", 2.0);
    assistant.comment("1001", "Third comment", "");
    student.hand_in(&format!("{RIGHT}# once more\n"));
    shows(&["Mended comment", "8.25", PROVISIONAL], &["Third", "6.25", "62.5"]);
    assistant.finish("1001");
    shows(&["Third item", "Third comment", "6.25"], &[PROVISIONAL]);

    let as_good = student.hand_in(&format!("{RIGHT}# and again\n"));
    shows(&["6.25"], &[PROVISIONAL]);
    student.ask_review(&as_good).json(201);
    assert!(assistant.at_desk("1001").contains("and again"));
    student.post(WITHDRAW, &[]).location();
    shows(&["6.25"], &[PROVISIONAL]);
}

#[test]
fn no_two_assistants_hold_one_request_and_an_abandoned_one_returns() {
    needs!("git", "python3");
    let mut served = start_with_assistants(course(""));
    served.lab.run("invite --out out assistant-3 --role assistant --section E").success();
    let students = ["1001", "1002", "1003"].map(|name| served.as_person(name));
    let places = students.each_ref().map(|own| own.ask_review(&own.hand_in(RIGHT)).json(201)["place"].take());
    assert_eq!(places, [1, 2, 1], "each section has its queue");
    let staff = ["assistant-1", "assistant-2", "teacher"].map(|name| served.as_person(name));
    let mut taken = std::thread::scope(|scope| {
        let next = staff.each_ref().map(|own| scope.spawn(|| own.post(QUEUE, &[("section", "A")])));
        next.map(|thread| thread.join().unwrap()).map(|reply| (reply.status == 303).then(|| reply.location()))
    });
    let holder = taken.iter().position(|own| own.as_ref().is_some_and(|own| own.contains("1001"))).unwrap();
    taken.sort();
    let [first, second] = ["1001", "1002"].map(|key| Some(format!("{QUEUE}/double/{key}/desk")));
    assert_eq!(taken, [None, first.clone(), second]);
    let held_to_e = served.as_person("assistant-3");
    assert!(!held_to_e.read(QUEUE).contains("student-01"));
    assert!(held_to_e.post(QUEUE, &[]).location().contains("1003"));

    served.restart();
    assert_eq!(Some(staff[holder].post(QUEUE, &[]).location()), first, "they hold it still");
    let (release, by) = ("/staff/requests/double/1003/release", [("holder", "assistant-3")]);
    assert_eq!(staff[0].post(release, &by).status, 409);
    staff[2].post(release, &by).location();
    assert!(students[2].read(PAGE).contains("is your place"));

    let script = "import sqlite3\nwith sqlite3.connect('out/server/gabarito.sqlite') as db:\n  db.execute('UPDATE claims SET active = active - 1801000000000')";
    served.lab.write("age.py", script);
    served.lab.shell("python3 age.py").success();
    staff[holder].read("/staff/desk/");
    assert!(staff[0].read(QUEUE).contains("Waiting: 3"));
    assert_eq!(Some(staff[(holder + 1) % 3].post(QUEUE, &[]).location()), first);
}

#[test]
fn a_team_has_one_request_and_nobody_leaves_its_deductions_behind() {
    needs!("git");
    let lab = course("");
    lab.write("roster.csv", TEAMED);
    let mut served = start_with_assistants(lab);
    let [first, second, assistant] = ["1001", "1002", "assistant-1"].map(|name| served.as_person(name));
    let work = first.hand_in(RIGHT);
    let fields = [("submission", work["id"].as_str().unwrap()), ("question", "Is <b>this</b> too long?")];
    first.post(&format!("{REVIEW}/request"), &fields).location();
    assert_eq!(second.ask_review(&work).json(201)["repeated"], true);
    assert!(assistant.read(QUEUE).contains("Waiting: 1"));
    assert!(assistant.read(&assistant.post(QUEUE, &[]).location()).contains("Is &lt;b&gt;this"));
    assistant.deduct("1001", "Terse names", 1.0);
    assistant.comment("1001", "No error is checked", "2");
    assistant.finish("1001");
    served.wait_for_grades("student-02,1002,7,70,A");
    served.lab.write("roster.csv", ROSTER);
    served.lab.run("publish --out out").success();
    let marks = marks_by_term(&mut served);
    assert_eq!([&marks["1001"], &marks["1002"]], [&json!([7.0, []]); 2]);
}

#[test]
fn no_request_tells_of_hidden_cases_or_moves_a_frozen_mark() {
    needs!("git");
    let served =
        start_with_assistants(course("deadline = \"2099-01-01\"\nhidden_results = \"after-deadline\""));
    let [student, assistant] = ["1001", "assistant-1"].map(|name| served.as_person(name));
    let (best, worse) = (student.hand_in(RIGHT), student.hand_in(HALF_RIGHT));
    assert_eq!(student.ask_review(&best).json(409), student.ask_review(&worse).json(409));
    assert_eq!(student.post(REVIEW, &[("text", "Why?")]).status, 409);
    publish_with(&served, "deadline = \"2099-01-01\"", "deadline = \"2020-01-01\"\nlate_penalty = 0");
    wait_until("the deadline has passed", || student.ask_review(&best).status == 201);
    publish_with(&served, "late_penalty = 0", "late_penalty = 0\nfrozen = true");
    wait_until("it is frozen", || {
        assistant.read(QUEUE).contains("frozen while these still waited: student-01")
    });
    assert_has(&student.ask_review(&best).json(409)["error"], "closed");
    assert!(student.read(REVIEW).contains("closed"));
}

#[test]
fn neither_a_freeze_nor_a_reply_goes_ahead_of_an_unfinished_review() {
    needs!("git");
    let served = start_with_assistants(course(""));
    let [student, assistant] = ["1001", "assistant-1"].map(|name| served.as_person(name));
    student.ask_review(&student.hand_in(RIGHT)).json(201);
    assistant.comment("1001", "Half a thought", "2");
    wait_until("the comment is its cause", || assistant.read("/staff/changes").contains("Half a thought"));
    served.lab.write("term.toml", served.lab.read("term.toml") + "frozen = true\n");
    let refusal = served.lab.run("publish --out out").code(1).get_output().clone();
    assert!(String::from_utf8_lossy(&[refusal.stdout, refusal.stderr].concat()).contains("under way"));
    assert!(!all_pages(&student).contains("Half a thought"));

    let reply = || assistant.post("/staff/requests/double/1001", &[("text", "One back"), ("seen", "")]);
    assert!(reply().text(409).contains("Finish it at the desk"));
    assistant.finish("1001");
    assistant.command("1001", json!({"do": "reopen"}));
    assert!(reply().text(409).contains("Finish it at the desk"));
    assistant.finish("1001");
    served.lab.run("publish --out out").success();
}

#[test]
fn nothing_is_saved_that_a_freeze_under_way_would_leave_out() {
    needs!("git");
    let served = start_with_assistants(course(""));
    let [student, assistant] = ["1001", "assistant-1"].map(|name| served.as_person(name));
    student.hand_in(RIGHT);
    let page = assistant.at_desk("1001");
    let mut deduction = json!({"do": "add-item", "assignment": "double", "text": "Late", "cost": "1"});
    for name in ["student", "seen", "version"] {
        deduction[name] = crate::http::field(&page, name).into();
    }
    // The freeze waits for this, as it would for an upload that is being saved.
    let upload = std::fs::File::open(served.lab.path("out/received/double")).unwrap();
    upload.lock_shared().unwrap();
    served.lab.write("term.toml", served.lab.read("term.toml") + "frozen = true\n");
    let mut freezing =
        served.lab.command("publish --out out").stdout(std::process::Stdio::null()).spawn().unwrap();
    let act = |command: &serde_json::Value| {
        let headers = [("content-type", "application/json")];
        assistant.try_send("POST", "/staff/desk/act", &headers, command.to_string()).unwrap()
    };
    wait_until("it begins", || act(&json!({"assignment": "double"})).status == 409);
    assert!(act(&deduction).text(409).contains("being frozen"));
    assert!(student.post(REVIEW, &[("text", "Why?")]).text(409).contains("being frozen"));
    drop(upload);
    assert!(freezing.wait().unwrap().success());
    served.wait_for_grades("student-01,1001,10,100,A");
}

#[test]
fn a_teams_request_ends_only_by_its_holder_and_for_all_its_members() {
    needs!("git");
    let lab = reviewed_course(ON_REQUEST);
    lab.write("roster.csv", TEAMED.replace("1002,A", "1002,E"));
    let mut served = start_with_assistants(lab);
    served.lab.run("invite --out out assistant-3 --role assistant --section A").success();
    let [student, holder, other, of_one_section] =
        ["1001", "assistant-1", "assistant-2", "assistant-3"].map(|name| served.as_person(name));
    student.ask_review(&student.hand_in(RIGHT)).json(201);
    let ticket = format!("{QUEUE}/double/1001");
    assert_eq!(of_one_section.post(QUEUE, &[]).status, 409, "the desk would not open it");
    assert!(of_one_section.post(&format!("{ticket}/claim"), &[]).text(409).contains("outside your sections"));

    crate::staff::rule(&served.as_person("teacher"), "mark", "7", "Oral exam").text(303);
    assert_eq!(holder.post(&format!("{ticket}/close"), &[]).status, 409, "student-02 still awaits it");
    holder.post(QUEUE, &[]).location();
    holder.deduct("1002", "Terse names", 1.0);
    assert!(
        other.try_command("1002", json!({"do": "finish"})).text(409).contains("assistant-1 has this one")
    );
    holder.finish("1002");
    let marks = marks_by_term(&mut served);
    assert_eq!([&marks["1001"], &marks["1002"]], [&json!([7.0, []]), &json!([9.0, []])]);
}
