//! The queue and its workers, through faults, kills, freezing and deadlines.

use predicates::str::contains;
use serde_json::Value;

use crate::publishing::{LEARNT, PUBLISH, add_cases, add_to_term, edit};
use crate::served::{Client, HALF_RIGHT, RIGHT, Served, WRONG, course};
use crate::support::{Lab, stdout, wait_until};

fn send(student: &Client, script: &str) -> Value {
    student.upload("double", &[("double.sh", script.as_bytes())]).json(201)
}

fn state(student: &Client, sent: &Value) -> Value {
    student.get(&format!("/api/v1/submissions/{}", sent["id"].as_str().unwrap())).json(200)["state"].clone()
}

/// Replaces a file of the results folder. The returned function puts it back.
fn spoil(lab: &Lab, file: &str) -> impl Fn() + use<> {
    let (path, whole) = (lab.path(file), std::fs::read(lab.path(file)).unwrap());
    lab.write(file, WRONG);
    move || std::fs::write(&path, &whole).unwrap()
}

const PUBLISHED_EXAMPLE: &str = "out/server/published/1/source/cases/double/right/double.sh";

#[test]
fn a_fault_of_the_course_uses_no_attempt_leaves_no_mark_and_heals() {
    needs!("git");
    let served = Served::start(course("attempts = 1"));
    let (student, mend) = (served.as_person("student-01"), spoil(&served.lab, PUBLISHED_EXAMPLE));
    let first = student.hand_in(HALF_RIGHT);
    assert_eq!(first["state"], "failed");
    wait_until("it has no mark", || served.lab.read("out/grades.csv").contains("student-01,1001,,"));
    send(&student, RIGHT);
    mend();
    served.wait_for_grades("student-01,1001,10,100,A");
    wait_until("the first is graded too", || state(&student, &first) == "graded");
}

#[test]
fn a_failed_regrade_keeps_the_earlier_result_and_its_record() {
    needs!("git");
    let mut served = Served::start(course(""));
    let student = served.as_person("student-01");
    let beaten = student.hand_in(LEARNT);
    student.hand_in(RIGHT);
    served.kill();
    let mend = spoil(&served.lab, &format!("out/received/double/{}.zip", beaten["id"].as_str().unwrap()));
    // It cannot win, so publishing does not read it. With fewer points, its old result must not count either.
    add_cases(&served.lab);
    edit(&served.lab, "cases/double/exercise.toml", "points = 10", "points = 8");
    served.lab.run(PUBLISH).success();
    served.restart();
    wait_until("it has failed often", || served.lab.read("server.log").matches("is damaged").count() > 3);
    served.wait_for_grades("student-01,1001,8,100,A,yes");
    wait_until("it says so", || state(&student, &beaten) == "failed");
    // While a regrade runs, no record is taken for an outdated one.
    assert_eq!(stdout(&served.lab.shell("ls out/double/records").success()).lines().count(), 3);
    mend();
    served.wait_for_grades("student-01,1001,8,100,A");
    wait_until("it heals", || state(&student, &beaten) == "graded");
    assert_eq!(student.graded(&beaten)["report"]["score"], 4.0);
}

#[test]
fn a_grading_that_outlasts_its_edition_is_done_again() {
    needs!("git");
    let lab = course("");
    edit(&lab, "cases/double/exercise.toml", "points = 10", "points = 10\nwall_limit = \"30s\"");
    let served = Served::start(lab);
    let student = served.as_person("student-01");
    let slow = send(&student, &format!("read n; [ $n = 21 ] && sleep 4; {LEARNT}").replace("; read n", ""));
    wait_until("it runs", || state(&student, &slow) != "queued");
    add_cases(&served.lab);
    served.lab.run(PUBLISH).success();
    assert_eq!(student.graded(&slow)["report"]["score"], 5.0);
    served.wait_for_grades("student-01,1001,5,50,A");
}

#[test]
fn freezing_grades_what_waits_and_thawing_regrades() {
    needs!("git");
    let mut served = Served::start(course(""));
    let (student, mend) = (served.as_person("student-01"), spoil(&served.lab, PUBLISHED_EXAMPLE));
    let waiting = send(&student, LEARNT);
    served.kill();
    add_to_term(&served.lab, "frozen = true");
    served.lab.run(PUBLISH).code(2).stderr(contains("no program that is known to be right passes"));
    mend();
    served.lab.run(PUBLISH).success().stdout(contains("double is frozen"));
    served.restart();
    served.wait_for_grades("student-01,1001,10,100,A");
    assert_eq!(state(&student, &waiting), "graded");
    assert_eq!(student.upload("double", &[("double.sh", RIGHT.as_bytes())]).status, 403);

    add_cases(&served.lab);
    assert_eq!(served.lab.json(PUBLISH, 0)["moved"], serde_json::json!([]));
    edit(&served.lab, "term.toml", "frozen = true", "");
    served.lab.run(PUBLISH).success().stdout(contains("student-01 (1001): 10 → 5"));
    assert_eq!(student.hand_in(RIGHT)["report"]["score"], 10.0);
}

#[test]
fn one_students_endless_loops_delay_another_by_one_job() {
    needs!("git");
    let lab = course("");
    edit(&lab, "cases/double/exercise.toml", "points = 10", "points = 10\ntime_limit = \"1s\"");
    let served =
        Served::start_by(lab.command("serve term.toml --out out --jobs 1 --listen 127.0.0.1:0"), lab);
    let (looper, other) = (served.as_person("student-01"), served.as_person("student-02"));
    let loops = Vec::from_iter((0..8).map(|copy| send(&looper, &format!("while :; do : {copy}; done\n"))));
    let done = || loops.iter().filter(|sent| state(&looper, sent) == "graded").count();
    let sent = send(&other, RIGHT);
    let before = done();
    assert_eq!(other.graded(&sent)["state"], "graded");
    assert!(before < 6 && done() <= before + 1, "{before} were done before, and {} after", done());
}

#[test]
fn a_job_that_stops_the_server_each_time_is_set_aside() {
    needs!("git", "python3");
    let lab = course("");
    edit(&lab, "cases/double/exercise.toml", "points = 10", "points = 10\nwall_limit = \"30s\"");
    let mut served = Served::start(lab);
    let student = served.as_person("student-01");
    let sent = send(&student, &format!("sleep 3; {RIGHT}"));
    let database = "import sqlite3; db = sqlite3.connect('out/server/gabarito.sqlite', isolation_level=None)";
    let ask = |lab: &Lab, sql: &str| {
        stdout(&lab.shell(&format!("python3 -c \"{database}; print(*db.execute('{sql}'))\"")).success())
    };
    wait_until("its start is counted", || ask(&served.lab, "SELECT starts FROM submissions") == "(1,)\n");
    served.kill();
    ask(&served.lab, "UPDATE submissions SET starts = 8");
    served.restart();
    assert_eq!(student.graded(&sent)["state"], "failed");
    served.lab.run(PUBLISH).success();
    assert_eq!(ask(&served.lab, "SELECT starts FROM submissions"), "(7,)\n");

    // A result whose times did not settle is graded again.
    served.as_person("student-02").hand_in(RIGHT);
    served.kill();
    let unsteady = r"json_set(outcome, \'$.is_unsteady\', json(\'true\'))";
    ask(&served.lab, &format!("UPDATE submissions SET outcome = {unsteady} WHERE NOT is_failed"));
    let count = r"SELECT count(*) FROM submissions WHERE json_extract(outcome, \'$.is_unsteady\')";
    assert_eq!(ask(&served.lab, count), "(1,)\n");
    served.restart();
    wait_until("it is timed again", || ask(&served.lab, count) == "(0,)\n");
}

#[test]
fn a_deadline_waits_for_a_receipt_that_is_being_written() {
    needs!("git");
    let served = Served::start(course("deadline = \"2999-01-01\""));
    let student = served.as_person("student-01");
    served.as_person("student-02").hand_in(RIGHT);
    let deadline = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(10);
    edit(&served.lab, "term.toml", "2999-01-01", &deadline.strftime("%Y-%m-%d %H:%M:%S").to_string());
    served.lab.run(PUBLISH).success();
    // The server saves no work for an assignment while another holds its folder.
    let folder = std::fs::File::open(served.lab.path("out/received/double")).unwrap();
    folder.lock().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| send(&student, RIGHT));
        wait_until("the deadline is well past", || {
            jiff::Timestamp::now().duration_since(deadline).as_secs() >= 2
        });
        let grades = served.lab.read("out/grades.csv");
        drop(folder);
        assert!(!grades.contains("student-01,1001,0"), "{grades}");
    });
    served.wait_for_grades("student-01,1001,10,100,A");
    served.wait_for_grades("student-03,1003,0,0,E");
}

#[test]
fn no_mark_is_final_while_a_submission_is_being_graded() {
    needs!("git");
    let lab = course("deadline = \"2020-01-01\"\nlate_penalty = 0");
    edit(&lab, "cases/double/exercise.toml", "points = 10", "points = 10\nwall_limit = \"60s\"");
    let served = Served::start(lab);
    let [first, second] = ["1001", "1002"].map(|id| served.as_person(id));
    first.hand_in(HALF_RIGHT);
    served.wait_for_grades("student-01,1001,5,50,A");
    for student in [first, second] {
        send(&student, &format!("sleep 50; {RIGHT}"));
    }
    served.wait_for_grades("student-01,1001,5,50,A,yes");
    served.wait_for_grades("student-02,1002,,,A,yes");
}
