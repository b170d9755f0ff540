//! The platform's members as the class.

use serde_json::json;

use super::mock::answer;
use super::{Linked, field, member, student, without_roster};
use crate::served::{RIGHT, course};

#[test]
fn the_class_comes_from_the_platform_and_only_a_teacher_drops_anyone() {
    needs!("git");
    let keys = "deadline = \"2099-01-01\"";
    let mut linked = Linked::start(without_roster(course(keys)), &[1, 2, 3, 4].map(student));
    let Linked { tool, mock } = &linked;
    tool.wait_for("known to the platform: 4");
    assert!(linked.account_of(&member("u9", "=student-09", "Learner")).contains("student-09"));
    tool.served.as_person("1004").hand_in(RIGHT);
    mock.wait_for_score("double", "u4", Some(10.0));

    let faults = [
        ("/members?from=2", answer(500, json!({"message": "Down for repairs"})), "Down for repairs"),
        ("/members", answer(200, json!({"members": []})), "no members at all"),
        (
            "/members",
            answer(200, json!({"context": {"id": "course-2"}, "members": [student(7)]})),
            "another course",
        ),
    ];
    for (address, fault, words) in faults {
        mock.state().faults.push_back((address, fault));
        linked.fetch();
        tool.wait_for(words);
        assert!(!tool.page().contains("no longer lists"));
    }
    mock.state().members.remove(0);
    linked.fetch();
    tool.wait_for("no longer lists");
    let page = tool.page();
    assert!(page.contains("known to the platform: 5"));
    let about = [("issuer", &*mock.url), ("subject", "u1"), ("seen", &field(&page, "seen"))];
    tool.ask("people", &[&about[..], &[("action", "remove")]].concat()).text(303);
    tool.wait_for("known to the platform: 4");
    assert!(linked.launch_with(&student(1), |_| ()).text(403).contains("not in this class"));
    tool.ask("people", &[&about[..], &[("action", "back")]].concat()).text(303);
    assert!(linked.account_of(&student(1)).contains("student-01"));

    // The teacher's own row for one of them is the same student, with the same work.
    let lab = &tool.served.lab;
    lab.write("roster.csv", "name,id,section\nstudent-04 renamed,1004,B\n");
    lab.write("term.toml", format!("roster = \"roster.csv\"\n{}", lab.read("term.toml")));
    lab.run("publish --out out").success();
    assert!(linked.account_of(&student(4)).contains("student-04 renamed"));

    linked.tool.served.signal(rustix::process::Signal::TERM);
    linked.tool.served.wait();
    let lab = &linked.tool.served.lab;
    let served = lab.read("out/grades.csv");
    assert_eq!(served.lines().count(), 6, "{served}");
    assert!(
        served.lines().any(|row| row.starts_with("student-04 renamed") && row.contains(",10")),
        "{served}"
    );
    lab.run("term term.toml --out out").success();
    assert_eq!(lab.read("out/grades.csv"), served);
}

#[test]
fn only_an_id_or_an_address_of_one_student_matches_and_the_rest_is_the_teachers_to_say() {
    needs!("git");
    let lab = course("");
    let rows = [
        "student-01,1001,one@example.edu",
        "student-02,1002,",
        "student-03,1003,",
        "student-04,1004,",
        "student-05,1005,",
    ];
    lab.write("roster.csv", format!("name,id,email\n{}\n", rows.join("\n")));
    let with = |subject, name, key: &str, value: &str| {
        let mut member = member(subject, name, "Learner");
        member[key] = value.into();
        member
    };
    let by_address = with("u1", "another name", "email", "One@example.edu");
    let namesake = member("1002", "student-02", "Learner");
    let rival = with("u33", "student-03", "lis_person_sourcedid", "1003");
    let colliding = with("u44", "nobody alike", "lis_person_sourcedid", "1004");
    let unsure = [namesake.clone(), student(3), rival.clone(), colliding];
    let linked = Linked::start(lab, &[&unsure[..], &[by_address.clone(), student(5)]].concat());
    assert!(linked.account_of(&by_address).contains("student-01"));
    assert!(linked.account_of(&student(5)).contains("student-05"));
    for member in &unsure {
        assert!(linked.launch_with(member, |_| ()).text(403).contains("needs to confirm"), "{member}");
    }

    let decide = |subject, action, person| {
        linked.tool.ask(
            "people",
            &[("issuer", &linked.mock.url), ("subject", subject), ("action", action), ("person", person)],
        )
    };
    decide("1002", "same", "1002").text(303);
    decide("1002", "same", "1003").text(409);
    decide("u33", "new", "").text(303);
    assert!(linked.account_of(&namesake).contains("1002"));
    assert!(!linked.account_of(&rival).contains("1003"));
}

#[test]
fn an_erased_student_comes_back_only_by_the_teachers_word() {
    needs!("git");
    let linked = Linked::start(without_roster(course("deadline = \"2099-01-01\"")), &[1, 2].map(student));
    let Linked { tool, mock } = &linked;
    tool.wait_for("known to the platform: 2");
    tool.served.as_person("1002").hand_in(RIGHT);
    mock.wait_for_score("double", "u2", Some(10.0));
    tool.served.lab.run("erase --out out 1002 --yes").success();
    mock.state().members.push(student(3));
    linked.fetch();
    tool.wait_for("student-03");
    assert_eq!(crate::privacy::places_of(&tool.served.lab, "student-02"), [""; 0]);
    assert!(linked.launch_with(&student(2), |_| ()).text(403).contains("needs to confirm"));
    mock.wait_for_score("double", "u2", Some(10.0));
    assert!(tool.page().contains("Their data was erased"));
    tool.ask("people", &[("issuer", &mock.url), ("subject", "u2"), ("action", "new")]).text(303);
    assert!(linked.account_of(&student(2)).contains("student-02"));
}

#[test]
fn a_learner_can_be_made_an_assistant_and_never_the_teacher() {
    needs!("git");
    let lab = course("");
    lab.write("roster.csv", "name,id,email\nstudent-01,1001,one@example.edu\n");
    let mut learner = member("u7", "assistant-7", "Learner");
    learner["lis_person_sourcedid"] = "teacher".into();
    let linked = Linked::start(lab, &[learner.clone()]);
    linked.tool.wait_for("No id settles");
    assert!(!linked.tool.page().contains("Is teacher"));
    let decide = |action| {
        let fields =
            [("issuer", &*linked.mock.url), ("subject", "u7"), ("action", action), ("person", "teacher")];
        linked.tool.ask("people", &fields)
    };
    assert!(decide("same").text(400).contains("teaches on the platform"));
    decide("assistant").text(303);
    let session = super::cookie_of(&linked.launch_with(&learner, |_| ()));
    assert_eq!(
        ["/staff/requests", "/staff/people"].map(|page| linked.tool.get(&session, page).status == 200),
        [true, false]
    );
    linked.tool.served.lab.run("invite --out out ole@example.edu --role assistant").success();
}
