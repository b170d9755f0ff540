//! Workers that cannot do everything.

use std::io::Write;

use predicates::str::contains;
use serde_json::json;

use super::*;
use crate::publishing::add_to_term;
use crate::support::{DOUBLE_C, has};

fn with_only_a_shell() -> Lab {
    let mut lab = Lab::new();
    lab.limit_path_to(&["sh", "bash"]);
    lab
}

#[test]
fn work_waits_for_a_worker_that_has_its_tools() {
    needs!("git", "nats-server", "gcc", "perl");
    let (nats, lab) = (Nats::started(), course(""));
    lab.write("cases/inc/exercise.toml", "sources = [\"inc.c\"]\npoints = 10\n");
    lab.case("inc-1", "21\n", "42\n");
    add_to_term(&lab, "[[assignment]]\nexercise = \"inc\"");
    let (served, _poor) = (nats.server(lab), nats.worker_in(with_only_a_shell(), "--jobs 1"));
    served.lab.run("invite --out out assistant-1 --role assistant").success();
    let [student, teacher, assistant] =
        ["student-01", "teacher", "assistant-1"].map(|name| served.as_person(name));
    let waiting = [
        student.upload("inc", &[("inc.c", DOUBLE_C.as_bytes())]).json(201),
        student.upload("double", &[("double.c", DOUBLE_C.as_bytes())]).json(201),
        student
            .upload("double", &[("double", b"#!/usr/bin/env perl\nprint 2 * <STDIN>, \"\\n\";\n")])
            .json(201),
    ];
    assert_eq!(student.hand_in(RIGHT)["report"]["score"], 10.0);
    assert_eq!(student.hand_in("no-such-program\n")["report"]["score"], 0.0);
    wait_for_staff(&teacher, "Submissions of inc that wait with nobody to grade them: 1.");
    wait_for_staff(&teacher, "It cannot grade inc. <code>`gcc` is needed");
    wait_for_staff(&teacher, "Submissions of double that wait with nobody to grade them: 1. <code>`gcc`");
    wait_for_staff(&teacher, "`perl`");
    let page = assistant.get("/staff").text(200).to_owned();
    assert!(page.contains("It cannot grade inc.") && !page.contains("gcc"), "{page}");
    assert!(waiting.iter().all(|sent| !matches!(state(&student, sent).as_str(), Some("graded" | "failed"))));

    let _rich = nats.worker(1);
    for sent in waiting {
        assert_eq!(student.graded(&sent)["report"]["score"], 10.0);
    }
}

#[test]
fn a_script_whose_helper_only_this_worker_lacks_gets_no_zero() {
    needs!("git", "nats-server");
    // Programs find what is in the system's folders, whatever the worker's PATH.
    if !has(
        "a cargo outside /usr",
        !["/usr/bin/cargo", "/usr/local/bin/cargo"].iter().any(|path| std::fs::exists(path).unwrap()),
    ) {
        return;
    }
    let (nats, mut lab, mut rich) = (Nats::started(), course(""), Lab::new());
    rich.script("own/bin/cargo", RIGHT);
    let path = format!("{}:/usr/bin:/bin", rich.absolute("own/bin"));
    lab.set("PATH", &path);
    rich.set("PATH", &path);
    let (served, _poor) = (nats.server(lab), nats.worker_in(with_only_a_shell(), "--jobs 1"));
    let student = served.as_person("student-01");
    let sent = send(&student, "cargo\n");
    wait_for_staff(&served.as_person("teacher"), "the program calls `cargo`; install it");
    assert_eq!(state(&student, &sent), "queued");
    let _rich = nats.worker_in(rich, "--jobs 1");
    assert_eq!(student.graded(&sent)["report"]["score"], 10.0);
}

#[test]
fn one_of_another_version_or_without_confinement_takes_nothing() {
    needs!("git", "nats-server");
    let (nats, mut lab) = (Nats::started(), Lab::new());
    let served = nats.server(course(""));
    let student = served.as_person("student-01");
    let sent = send(&student, RIGHT);
    lab.set("GABARITO_NAMESPACES", 0);
    lab.run(&format!("worker {}", nats.flag())).code(2).stderr(contains("only in full confinement"));

    // This stands in for a later release.
    let mut socket = TcpStream::connect((nats.host, nats.port)).unwrap();
    socket.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
    let mut lines =
        std::io::BufRead::lines(std::io::BufReader::new(socket.try_clone().unwrap())).map(Result::unwrap);
    write!(socket, "CONNECT {{\"verbose\":false}}\r\nSUB gabarito.calls 1\r\nSUB answer 2\r\n").unwrap();
    let mut next_on = |subject: &str| {
        lines.find(|line| line.starts_with(&format!("MSG {subject}")));
        lines.next().unwrap()
    };
    let term = next_on("gabarito.calls");
    let about = json!({"id": "later", "name": "<b>later", "version": "9.9.9", "slots": 1});
    let word = json!({"worker": about, "says": "HasRoom"}).to_string();
    write!(socket, "PUB gabarito.term.{term}.words answer {}\r\n{word}\r\n", word.len()).unwrap();
    assert!(next_on("answer").contains("gives work to no other version"));
    let page = served.as_person("teacher").get("/staff").text(200).to_owned();
    assert!(page.contains("&lt;b&gt;later") && page.contains("It runs gabarito 9.9.9"), "{page}");
    assert_eq!(state(&student, &sent), "queued");
}
