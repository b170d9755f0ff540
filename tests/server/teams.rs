//! Teams that students form, and what each change does to marks.

use crate::accounts::after;
use crate::served::{Client, HALF_RIGHT, RIGHT, Reply, Served, WRONG, course};

const TEAM: &str = "/assignments/double/team";

fn students(served: &Served) -> [Client; 3] {
    ["1001", "1002", "1003"].map(|id| served.as_person(id))
}

fn propose(student: &Client, ids: &str) -> Reply {
    student.post(TEAM, &[("action", "propose"), ("ids", ids)])
}

fn answer(student: &Client, action: &str) -> Reply {
    let proposal = after(student.get(TEAM).text(200), "name=\"proposal\" value=\"");
    student.post(TEAM, &[("action", action), ("proposal", &proposal)])
}

fn leave(student: &Client) -> Reply {
    student.post(TEAM, &[("action", "leave")])
}

#[track_caller]
pub fn join(one: &Client, other: &Client, id: &str) {
    propose(one, id).text(303);
    answer(other, "accept").text(303);
}

fn can_read(student: &Client, submission: &serde_json::Value) -> bool {
    student.get(&format!("/api/v1/submissions/{}", submission["id"].as_str().unwrap())).status == 200
}

#[test]
fn marks_follow_each_change_and_term_agrees() {
    needs!("git");
    let mut served = Served::start(course("team_size = 2"));
    let [first, second, third] = students(&served);
    let alone = first.hand_in(RIGHT);
    propose(&second, "1001").text(303);
    assert!(!can_read(&second, &alone));
    answer(&first, "accept").text(303);
    assert!(can_read(&second, &alone));
    served.wait_for_grades("student-02,1002,10,100,A");

    let together = second.hand_in(HALF_RIGHT);
    leave(&second).text(303);
    served.wait_for_grades("student-02,1002,5,50,A");
    served.wait_for_grades("student-01,1001,10,100,A");
    assert!(!can_read(&second, &alone) && can_read(&second, &together) && can_read(&first, &together));
    assert!(propose(&second, "1003").text(409).contains("would see their work"));
    propose(&third, "1002").text(303);
    answer(&second, "accept").text(409);
    assert!(!can_read(&third, &together));

    propose(&first, "1002").text(303);
    propose(&second, "1001").text(303);
    served.wait_for_grades("student-02,1002,10,100,A");
    let term_agrees = |served: &mut Served| {
        served.kill();
        let grades = served.lab.read("out/grades.csv");
        served.lab.run("term term.toml --out out --cases cases").success();
        assert_eq!(served.lab.read("out/grades.csv"), grades);
        served.restart();
    };
    term_agrees(&mut served);

    let teacher = served.as_person("teacher");
    let team = after(teacher.get("/staff/people/teams").text(200), "name=\"team\" value=\"");
    let dissolving = [("assignment", "double"), ("team", &team), ("reason", "they asked")];
    assert_eq!([(); 2].map(|()| teacher.post("/staff/people/teams", &dissolving).status), [303, 409]);
    assert!(teacher.get("/staff/people/teams").text(200).contains("they asked"));
    served.wait_for_grades("student-02,1002,5,50,A");
    term_agrees(&mut served);
    assert!(can_read(&first, &alone) && can_read(&first, &together));
}

#[test]
fn a_proposal_neither_probes_nor_pesters() {
    needs!("git");
    let served = Served::start(course("team_size = 2"));
    let [first, second, _] = students(&served);
    let pages = ["1009", "1002"].map(|id| {
        propose(&first, id).text(303);
        propose(&first, "1003").text(409);
        let page = first.get(TEAM).body;
        answer(&first, "withdraw").text(303);
        page.replace(&after(&page, "name=\"proposal\" value=\""), "").replace(id, "")
    });
    assert_eq!(pages[0], pages[1]);
    propose(&first, "1002, 1003").text(400);
    propose(&first, "1001").text(400);
    propose(&first, "1002").text(303);
    answer(&second, "decline").text(303);
    assert!(propose(&first, "1002").text(409).contains("declined"));
    join(&second, &first, "1001");
    first.post(TEAM, &[("action", "leave"), ("was", "another team")]).text(409);
}

#[test]
fn a_third_member_needs_everyones_word_and_the_team_is_offered_again() {
    needs!("git");
    let next = "[[assignment]]\nexercise = \"double\"\nname = \"next\"\nteam_size = 3";
    let served = Served::start(course(&format!("team_size = 3\n{next}")));
    let [first, second, third] = students(&served);
    let work = second.hand_in(RIGHT);
    join(&first, &second, "1002");
    join(&first, &third, "1003");
    assert!(!can_read(&third, &work));
    answer(&second, "accept").text(303);
    assert!(can_read(&third, &work));
    assert!(third.get("/assignments/next").text(200).contains("the same team: student-01, student-02"));
    leave(&first).text(303);
    assert!(can_read(&third, &work) && !can_read(&first, &work));
}

#[test]
fn a_team_gains_no_attempts() {
    needs!("git");
    let served = Served::start(course("team_size = 2\nattempts = 1"));
    let [first, second, _] = students(&served);
    first.hand_in(WRONG);
    join(&first, &second, "1002");
    second.upload("double", &[("double.sh", RIGHT.as_bytes())]).text(429);
    leave(&second).text(303);
    second.hand_in(RIGHT);
    propose(&first, "1002").text(303);
    assert!(answer(&second, "accept").text(409).contains("attempts"));
}

#[test]
fn teams_stay_after_the_deadline_and_where_the_roster_sets_them() {
    needs!("git");
    let lab = course("team_size = 2\ndeadline = \"2090-01-01\"");
    let rows = "student-01,1001,,2091-01-01\nstudent-02,1002,,\nstudent-03,1003,x,\nstudent-04,1004,x,\n";
    lab.write("roster.csv", format!("name,id,team,extension\n{rows}"));
    let served = Served::start(lab);
    let [extended, second, listed] = students(&served);
    assert!(leave(&listed).text(403).contains("roster"));
    propose(&listed, "1001").text(403);
    join(&extended, &second, "1002");

    served.lab.write("term.toml", served.lab.read("term.toml").replace("2090", "2020"));
    served.lab.run("publish --out out").success();
    second.hand_in(RIGHT);
    for member in [&extended, &second] {
        assert!(leave(member).text(403).contains("deadline"));
    }
}

#[test]
fn a_mark_that_a_team_moves_says_so() {
    needs!("git");
    let served = Served::start(course("team_size = 2"));
    let [first, second, _] = students(&served);
    first.hand_in(RIGHT);
    served.wait_for_grades("student-01,1001,10,100,A");
    join(&first, &second, "1002");
    let teacher = served.as_person("teacher");
    crate::support::wait_until("the cause is shown", || {
        teacher.get("/staff/changes").body.contains("Formed the team")
    });
}
