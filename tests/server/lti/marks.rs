//! Which marks go to the platform, and how they get there.

use std::time::Duration;

use serde_json::{Value, json};

use super::mock::answer;
use super::{Linked, field, found, student};
use crate::served::{HALF_RIGHT, RIGHT, course};
use crate::support::wait_until;

const CANVAS: &str = "https://canvas.instructure.com/lti/submission";

impl Linked {
    fn publish(&self, from: &str, to: &str) {
        let lab = &self.tool.served.lab;
        lab.write("term.toml", crate::support::edited(&lab.read("term.toml"), from, to));
        lab.run("publish --out out").success();
    }

    fn given(&self, item: &str, subject: &str) -> Vec<Value> {
        self.mock.scores_of(item, subject).iter().map(|score| score["scoreGiven"].clone()).collect()
    }
}

#[test]
fn only_final_marks_go_and_one_that_stops_being_final_is_withdrawn() {
    needs!("git");
    let keys = "deadline = \"2099-01-01\"\nhidden_results = \"after-deadline\"\n\
        [[assignment]]\nname = \"undated\"\nexercise = \"double\"\n";
    let linked = Linked::start(course(keys), &[1, 2, 3].map(student));
    let Linked { tool, mock } = &linked;
    mock.state().items = vec!["double", "undated", "final"];
    linked.fetch();
    let first = tool.served.as_person("1001").hand_in(HALF_RIGHT);
    tool.wait_for("withheld until the deadline");
    tool.wait_for("the term is not over");
    assert_eq!(mock.state().scores, [] as [Value; 0]);

    linked.publish("after-deadline", "at-once");
    let score = mock.wait_for_score("double", "u1", Some(5.0));
    assert_eq!((&score["scoreMaximum"], &score["gradingProgress"]), (&json!(10.0), &json!("FullyGraded")));
    let time = |written: &Value| written.as_str().unwrap().parse::<jiff::Timestamp>().unwrap().as_second();
    assert_eq!(time(&score["submission"]["submittedAt"]), time(&first["received"]));
    assert_eq!(score[CANVAS]["new_submission"], true);

    tool.served.lab.case("double-secret", "21\n", "42\n");
    tool.served.lab.run("publish --out out").success();
    assert_eq!(mock.wait_for_score("double", "u1", Some(10.0))[CANVAS]["new_submission"], false);
    assert_eq!(linked.given("double", "u1"), [5.0, 10.0]);

    linked.publish("hidden_results = \"at-once\"", "presentation = true");
    assert_eq!(mock.wait_for_score("double", "u1", None)["gradingProgress"], "Pending");
    assert_eq!(mock.state().scores.len(), 3, "missing work is no 0 before its deadline, nor without one");

    linked.publish("deadline = \"2099-01-01\"\npresentation = true", "deadline = \"2020-01-01\"");
    assert_eq!(mock.wait_for_score("double", "u2", Some(0.0))[CANVAS]["new_submission"], false);
    let ruling = "/staff/students/1002/assignments/double";
    let seen = found(r#"(?s)name="seen" value="([^"]*)""#, tool.get(&tool.teacher, ruling).text(200));
    tool.post(&tool.teacher, ruling, &[("action", "excuse"), ("seen", &seen), ("reason", "ill")]).text(303);
    mock.wait_for_score("double", "u2", None);
    tool.served.as_person("1001").upload("undated", &[("double.sh", RIGHT.as_bytes())]).json(201);
    mock.wait_for_score("undated", "u1", Some(10.0));
    assert!(linked.given("undated", "u3").is_empty() && linked.given("final", "u3").is_empty());

    linked.publish("name = \"undated\"", "name = \"undated\"\ndeadline = \"2020-01-01\"");
    assert_eq!(mock.wait_for_score("final", "u3", Some(0.0))["scoreMaximum"], 100.0);
    assert!(!mock.state().requests.iter().any(|(_, address)| address == "too soon"));
}

#[test]
fn sending_obeys_the_platform_and_outlasts_a_crash_and_a_new_key() {
    needs!("git");
    let mut linked = Linked::start(course("deadline = \"2099-01-01\""), &[1, 2].map(student));
    let Linked { tool, mock } = &linked;
    let busy = answer(429, json!({})).with("retry-after: 3");
    mock.state().faults.extend([busy, answer(409, json!({}))].map(|fault| ("/scores", fault)));
    tool.served.as_person("1001").hand_in(HALF_RIGHT);
    mock.wait_for_score("double", "u1", Some(5.0));
    let tries: Vec<_> =
        mock.state().requests.iter().filter(|own| own.1.contains("/scores")).map(|own| own.0).collect();
    assert!(tries.len() == 3 && tries[1] - tries[0] >= Duration::from_secs(3), "{tries:?}");

    // One student's refusal holds up no other, and waits for the teacher.
    for status in [400, 404, 422] {
        let words = format!("This assignment is <b>unpublished</b> {status}");
        mock.state().faults.push_back(("/scores", answer(status, json!({"errors": {"message": words}}))));
        tool.ask("send", &[("item", "1"), ("subject", "u1")]).text(303);
        tool.wait_for(&format!("This assignment is unpublished {status}"));
    }
    tool.served.as_person("1002").hand_in(HALF_RIGHT);
    mock.wait_for_score("double", "u2", Some(5.0));
    assert_eq!(linked.given("double", "u1"), [5.0]);

    // The platform has kept our old set of keys, and has withdrawn our token.
    let setup = tool.get(&tool.teacher, "/staff/platform/setup").body;
    let key = field(setup.split("id=\"keys\"").nth(1).unwrap(), "id");
    tool.ask("setup/rotate", &[("id", &key)]).text(303);
    tool.ask("setup/rotate", &[("id", &key)]).text(409);
    mock.state().token = "token-2".into();
    tool.ask("send", &[]).text(303);
    wait_until("it is sent again", || linked.given("double", "u1") == [5.0, 5.0]);

    mock.state().faults.extend((0..20).map(|_| ("/scores", answer(503, json!({"message": "Down"})))));
    tool.served.as_person("1001").hand_in(RIGHT);
    tool.wait_for("503");
    linked.tool.served.restart();
    let Linked { tool, mock } = &linked;
    mock.state().faults.clear();
    mock.wait_for_score("double", "u1", Some(10.0));
    assert_eq!(linked.given("double", "u2"), [5.0]);

    mock.state().items.clear();
    tool.ask("send", &[("item", "1")]).text(303);
    tool.wait_for("deleted on the platform");
    assert!(!mock.state().requests.iter().any(|(_, address)| address == "too soon"));
}

#[test]
fn a_restored_server_sends_its_marks_again_unless_it_may_be_a_trial() {
    needs!("git");
    let mut linked = Linked::start(course("deadline = \"2099-01-01\""), &[1, 2].map(student));
    linked.tool.served.as_person("1001").hand_in(HALF_RIGHT);
    linked.mock.wait_for_score("double", "u1", Some(5.0));
    linked.tool.wait_for("no final mark: 1");
    linked.tool.served.lab.run("backup --out out backup.tgz").success();
    let lose_a_mark = |linked: &mut Linked| {
        linked.tool.served.as_person("1001").hand_in(RIGHT);
        linked.mock.wait_for_score("double", "u1", Some(10.0));
        linked.tool.served.as_person("1002").hand_in(RIGHT);
        linked.mock.wait_for_score("double", "u2", Some(10.0));
        linked.tool.served.kill();
        std::fs::remove_dir_all(linked.tool.served.lab.path("out")).unwrap();
        linked.tool.served.lab.run("restore backup.tgz --out out").success();
    };
    lose_a_mark(&mut linked);
    linked.mock.state().members.push(student(3));
    linked.tool.served.restart();
    linked.tool.teacher = crate::routes::session_of(&linked.tool.served, "teacher");
    linked.fetch();
    linked.mock.wait_for_score("double", "u3", None);
    linked.mock.wait_for_score("double", "u1", Some(5.0));
    linked.mock.wait_for_score("double", "u2", None);

    lose_a_mark(&mut linked);
    linked.tool.served.restart_elsewhere();
    linked.tool.teacher = crate::routes::session_of(&linked.tool.served, "teacher");
    linked.tool.wait_for("may be only a trial");
    assert_eq!(linked.given("double", "u1").last().unwrap(), 10.0);
    linked.mock.state().tool = linked.tool.served.url.clone();
    linked.tool.ask("send", &[]).text(303);
    linked.mock.wait_for_score("double", "u1", Some(5.0));
}
