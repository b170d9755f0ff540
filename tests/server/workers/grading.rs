//! What workers do when all goes well.

use predicates::str::contains;

use super::*;
use crate::publishing::{LEARNT, PUBLISH, add_cases, add_to_term};
use crate::served::HALF_RIGHT;
use crate::support::stdout;

fn noise(seed: u64) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(seed);
    std::iter::repeat_with(|| random.alphanumeric() as u8).take(300_000).collect()
}

#[test]
fn large_files_go_both_ways_and_a_worker_keeps_no_name_and_leaves_nothing() {
    needs!("git", "nats-server");
    let (mut nats, lab) = (Nats::new("127.0.0.1", "max_payload: 16384"), course(""));
    lab.case("double-1", [b"21\n".to_vec(), noise(1)].concat(), "42\n");
    let (served, mut worker) = (nats.server(lab), nats.worker(1));
    let (student, teacher) = (served.as_person("student-01"), served.as_person("teacher"));
    let sent =
        student.upload("double", &[("double.sh", RIGHT.as_bytes()), ("notes.txt", &noise(2))]).json(201);
    wait_for_staff(&teacher, "The broker is out of reach");
    wait_for_staff(&teacher, "Submissions of double that wait with nobody to grade them: 1.");
    nats.start();
    assert_eq!(student.graded(&sent)["report"]["score"], 10.0);
    served.wait_for_grades("student-01,1001,10,100,A");
    let sizes = served.lab.shell("for file in out/double/evidence/*; do gzip -dc $file | wc -c; done");
    sizes.success().stdout(contains("300000\n")).stdout(contains("300003\n"));

    worker.lab.shell("! grep -rqs student-01 tmp && ! find tmp | grep -e roster -e term.toml").success();
    let golden = stdout(&worker.lab.shell("find $PWD/tmp -path '*/double-secret/expected.snap'").success());
    assert!(golden.ends_with("expected.snap\n"), "{golden}");
    let peeking = format!("cat {} >/dev/null 2>&1 || exit; {RIGHT}", golden.trim());
    assert_eq!(student.hand_in(&peeking)["report"]["score"], 0.0);

    worker.signal(Signal::TERM);
    assert!(worker.process.wait().unwrap().success());
    assert_eq!(worker.lab.leftovers(), 0);
    assert!(teacher.get("/staff").text(200).contains("No worker is connected"));
}

#[test]
fn two_terms_share_a_broker_and_students_take_turns() {
    needs!("git", "nats-server");
    let (nats, other) = (Nats::started(), course(""));
    edit(&other, "cases/double/exercise.toml", "points = 10", "points = 4");
    let (served, other) = (nats.server(patient_course()), nats.server(other));
    let [eager, second, stranger] =
        [served.as_person("student-01"), served.as_person("student-02"), other.as_person("student-01")];
    let many = Vec::from_iter((0..5).map(|copy| send(&eager, &slow(2, &copy.to_string()))));
    let (one, of_other) = (send(&second, HALF_RIGHT), send(&stranger, RIGHT));
    // With no room to keep anything, each course is fetched again.
    let worker = nats.worker_in(Lab::new(), "--jobs 1 --disk 0");
    assert_eq!(second.graded(&one)["report"]["score"], 5.0);
    assert_eq!(stranger.graded(&of_other)["report"]["score"], 4.0);
    let done = Vec::from_iter(many.iter().map(|sent| state(&eager, sent) == "graded"));
    assert!(done[4] && !done[0] && !done[1], "{done:?}");
    let kept = || stdout(&worker.lab.shell("find tmp -name exercise.toml || true")).lines().count();
    wait_until("it keeps only what it uses", || kept() <= 1);
}

#[test]
fn with_no_jobs_publishing_runs_no_students_program() {
    needs!("git", "nats-server");
    let nats = Nats::started();
    let (served, worker) = (nats.server(course("")), nats.worker(1));
    let student = served.as_person("student-01");
    let sent = send(&student, LEARNT);
    served.wait_for_grades("student-01,1001,10,100,A");
    drop(worker);
    add_cases(&served.lab);
    served.lab.run("publish --out out --dry-run --jobs 1").success().stdout(contains("10 → 5"));
    served.lab.run(PUBLISH).success().stderr(contains("provisional until the workers have regraded"));
    served.wait_for_grades("student-01,1001,10,100,A,yes");
    add_to_term(&served.lab, "frozen = true");
    served.lab.run(PUBLISH).code(2).stderr(contains("still wait for a worker"));
    let _worker = nats.worker(1);
    assert_eq!(student.graded(&sent)["report"]["score"], 5.0);
    served.lab.run(PUBLISH).success();
    served.wait_for_grades("student-01,1001,5,50,A");
}

#[test]
fn bad_settings_are_refused_and_no_secret_is_shown() {
    needs!("git", "nats-server");
    let (mut nats, mut lab) = (Nats::new("127.0.0.1", "authorization { token: plums }"), course(""));
    nats.start();
    let (queue, port) = (nats.flag(), nats.port);
    lab.write("empty", "\n");
    lab.write("wrong", "pears\r\n");
    for (arguments, cause) in [
        ("serve term.toml --out out --jobs 0".into(), "--jobs must be 1 or more"),
        (format!("worker {queue} --jobs 0"), "--jobs must be 1 or more"),
        (format!("worker --queue nats://me:pears@127.0.0.1:{port}"), "takes no password"),
        (format!("worker --queue http://127.0.0.1:{port}"), "must be like nats://"),
        (format!("worker {queue} --queue-credentials empty"), "empty is empty"),
        (format!("worker {queue} --queue-ca wrong"), "holds no certificate"),
        (format!("worker {queue} --queue-credentials wrong"), "authorization violation"),
    ] {
        let said = lab.run(&arguments).code(2).stderr(contains(cause));
        assert!(!String::from_utf8_lossy(&said.get_output().stderr).contains("pears"));
    }
    lab.set("GABARITO_QUEUE_CREDENTIALS", "plums");
    let mut of_worker = Lab::new();
    of_worker.set("GABARITO_QUEUE_CREDENTIALS", "plums");
    let (served, _worker) = (nats.server(lab), nats.worker_in(of_worker, "--jobs 1"));
    let unless_told = format!("[ -n \"$GABARITO_QUEUE_CREDENTIALS\" ] && exit; {RIGHT}");
    assert_eq!(served.as_person("student-01").hand_in(&unless_told)["report"]["score"], 10.0);
}
