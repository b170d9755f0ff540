//! Workers, brokers and servers that stop.

use predicates::str::contains;

use super::*;
use crate::publishing::{PUBLISH, add_cases};
use crate::support::stdout;

#[test]
fn a_job_that_kills_workers_is_a_doubt_and_its_neighbour_is_graded() {
    needs!("git", "nats-server");
    let nats = Nats::started();
    let mut served = nats.server(patient_course());
    let (guilty, innocent) = (served.as_person("student-01"), served.as_person("student-02"));
    let (killer, neighbour) = (send(&guilty, &slow(50, "killer")), send(&innocent, &slow(3, "neighbour")));
    for death in 0..3 {
        let worker = nats.worker(2);
        wait_until("it runs", || {
            worker.is_running("killer") && (death > 0 || worker.is_running("neighbour"))
        });
        assert_eq!(state(&innocent, &neighbour) == "running", death == 0);
        drop(worker);
    }
    let _last = nats.worker(2);
    assert_eq!(guilty.graded(&killer)["state"], "failed");
    assert_eq!(innocent.graded(&neighbour)["report"]["score"], 10.0);

    // Neither the same files again nor a restart tries it once more.
    guilty.upload("double", &[("double.sh", slow(50, "killer").as_bytes())]);
    served.restart_by(nats.serve(&served.lab, "--jobs 0"));
    let (guilty, teacher) = (served.as_person("student-01"), served.as_person("teacher"));
    guilty.hand_in("echo 42\n");
    let grades = teacher.get("/staff/downloads/grades.csv").text(200).to_owned();
    assert!(grades.contains("student-01,1001,,") && grades.contains("student-02,1002,10,"), "{grades}");
    assert!(teacher.get("/staff/doubts").text(200).contains("Each worker that took one of these"));
    served.lab.run("settle out/double stops-workers").success().stdout(contains("Marks that stand: 1"));
    served.wait_for_grades("student-01,1001,5,50,A");
}

#[test]
fn a_long_job_outlives_a_restart_of_the_broker_and_one_of_the_server() {
    needs!("git", "nats-server");
    let mut nats = Nats::started();
    let (mut served, worker) = (nats.server(patient_course()), nats.worker(1));
    let sent = send(&served.as_person("student-01"), &slow(16, "long"));
    wait_until("it runs", || worker.is_running("long"));
    nats.kill();
    nats.start();
    served.restart_by(nats.serve(&served.lab, "--jobs 0"));
    assert_eq!(served.as_person("student-01").graded(&sent)["report"]["score"], 10.0);
    assert!(!served.lab.read("server.log").contains("no longer answers"));
    assert!(!worker.lab.read("log").contains("error: grading"));
}

#[test]
fn a_result_waits_in_the_stream_for_a_server_that_is_away() {
    needs!("git", "nats-server");
    let nats = Nats::started();
    let (mut served, worker) = (nats.server(patient_course()), nats.worker(1));
    let student = served.as_person("student-01");
    // The server then has the cases' evidence, and all the rest fits in one message.
    student.hand_in(RIGHT);
    let sent = send(&student, &slow(2, "away"));
    wait_until("it runs", || worker.is_running("away"));
    served.kill();
    let search = format!("grep -rls {} store || true", sent["id"].as_str().unwrap());
    wait_until("the stream has it", || !stdout(&nats.lab.shell(&search)).is_empty());
    drop(worker);
    served.restart_by(nats.serve(&served.lab, "--jobs 0"));
    assert_eq!(served.as_person("student-01").graded(&sent)["report"]["score"], 10.0);
}

#[test]
fn a_late_result_under_an_older_course_replaces_nothing() {
    needs!("git", "nats-server");
    let nats = Nats::started();
    let (served, frozen) = (nats.server(patient_course()), nats.worker(1));
    let student = served.as_person("student-01");
    let sent = send(&student, "read n; [ $n = 21 ] && sleep 2 && echo 42 || echo 1554 # late\n");
    wait_until("it runs", || frozen.is_running("late"));
    frozen.signal(Signal::STOP);
    add_cases(&served.lab);
    served.lab.run(PUBLISH).success();
    let mut other = nats.worker(1);
    assert_eq!(student.graded(&sent)["report"]["score"], 5.0);

    // One that is told to stop gives its job back at once, and is not taken for dead.
    let next = send(&served.as_person("student-02"), &slow(3, "next"));
    wait_until("it runs", || other.is_running("next"));
    other.signal(Signal::TERM);
    assert!(other.process.wait().unwrap().success());
    assert_eq!(state(&served.as_person("student-02"), &next), "queued");
    frozen.signal(Signal::CONT);
    served.wait_for_grades("student-02,1002,10,100,A");
    served.wait_for_grades("student-01,1001,5,50,A");
    assert_eq!(served.lab.read("server.log").matches("no longer answers").count(), 1);
}

#[test]
fn a_server_with_jobs_of_its_own_grades_while_the_broker_is_down() {
    needs!("git");
    let (nats, lab) = (Nats::new("127.0.0.1", ""), course(""));
    let served = Served::start_by(nats.serve(&lab, "--jobs 1"), lab);
    assert_eq!(served.as_person("student-01").hand_in(RIGHT)["report"]["score"], 10.0);
}
