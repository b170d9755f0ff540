//! A class, graded by workers that each have a network of their own, joined only to the broker that the test starts.

use std::io::Write;

use assert_cmd::prelude::*;
use predicates::str::contains;

use super::*;
use crate::served::{HALF_RIGHT, WRONG};
use crate::support::{DOUBLE_C, has};

/// On the loopback device of the test's own network, which has no way out.
const HOST: &str = "10.27.0.1";
const STUDENTS: usize = 12;

/// If this process has no network of its own, it runs the test again in one that has.
fn is_in_own_network() -> bool {
    const INSIDE: &str = "GABARITO_TEST_NETWORK";
    if std::env::var_os(INSIDE).is_some() {
        return true;
    }
    let tried =
        Command::new("unshare").args("-Urn ip link add name one type veth peer name two".split(' ')).output();
    if has("a user namespace with veth", tried.is_ok_and(|tried| tried.status.success())) {
        let mut unshare = Command::new("unshare");
        unshare.arg("-Urn").arg(std::env::current_exe().unwrap()).env(INSIDE, "1");
        let run = unshare.args(["--exact", std::thread::current().name().unwrap()]).assert();
        run.success().stdout(contains("1 passed"));
    }
    false
}

fn make_keys(keys: &Lab) {
    let new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
    keys.shell(&format!(
        "{new} -subj /CN=authority -keyout ca.key -out ca.pem
        {new} -subj /CN=stranger -keyout stranger.key -out stranger.pem
        {new} -subj /CN=broker -keyout broker.key -out broker.pem -CA ca.pem -CAkey ca.key \
            -addext subjectAltName=IP:{HOST} -addext basicConstraints=CA:FALSE"
    ))
    .success();
    keys.write("credentials", "grader:plums\n");
}

fn worker_apart(number: usize, flags: &str) -> Started {
    let lab = Lab::new();
    let script = format!(
        "echo apart; read joined; ip address add 10.27.{number}.2/24 dev inner; ip link set inner up
        ip route add {HOST} via 10.27.{number}.1; exec {} worker --jobs 1 {flags}",
        lab.grader()
    );
    let process = spawn_logged(lab.tool("unshare").args(["-n", "sh", "-ec", &script]), &lab);
    let mut worker = Started { process, lab };
    worker.wait_for("apart");
    let (pid, outer) = (worker.process.id(), format!("outer{number}"));
    let join = format!(
        "ip link add name {outer} type veth peer name inner netns {pid}
        ip address add 10.27.{number}.1/24 dev {outer}; ip link set {outer} up"
    );
    worker.lab.shell(&join).success();
    worker.process.stdin.as_mut().unwrap().write_all(b"\n").unwrap();
    worker
}

#[test]
fn a_class_gets_the_marks_of_term_though_a_worker_and_the_broker_die() {
    needs!("git", "gcc", "nats-server", "ip", "openssl", "unshare");
    if !is_in_own_network() {
        return;
    }
    let keys = Lab::new();
    keys.shell(&format!("ip link set lo up; ip address add {HOST}/32 dev lo")).success();
    make_keys(&keys);
    let [ca, stranger, certificate, key, credentials] =
        ["ca.pem", "stranger.pem", "broker.pem", "broker.key", "credentials"].map(|name| keys.absolute(name));
    let (tls, users) = (
        format!("tls {{ cert_file: \"{certificate}\", key_file: \"{key}\" }}\n"),
        "authorization { user: grader, password: plums }\n",
    );
    let secrets = format!("--queue-credentials {credentials} --queue-ca {ca}");
    for (settings, flags, cause) in [
        ("", String::new(), "needs TLS and credentials"),
        (users, format!("--queue-credentials {credentials}"), "TLS"),
        (&tls, secrets.clone(), "lets anyone in"),
        (&tls, secrets.replace(&ca, &stranger), "certificate"),
    ] {
        let mut unsafe_broker = Nats::new(HOST, settings);
        unsafe_broker.start();
        keys.run(&format!("worker {} {flags}", unsafe_broker.flag())).code(2).stderr(contains(cause));
    }

    let (mut nats, lab) = (Nats::new(HOST, &format!("{tls}{users}")), patient_course());
    nats.start();
    let rows: String =
        (1..=STUDENTS).map(|number| format!("student-{number:02},{}\n", 1000 + number)).collect();
    lab.write("roster.csv", format!("name,id\n{rows}"));
    let mut served = Served::start_by(nats.serve(&lab, &format!("--jobs 0 {secrets}")), lab);
    let hand_in = |number: usize| {
        let student = served.as_person(&(1000 + number).to_string());
        let (name, source) = match number % 6 {
            0 => ("double.c", format!("{DOUBLE_C}// {number}\n")),
            1 => ("double.c", "int main(void) { return }\n".into()),
            2 => ("double.sh", format!("sleep 1; {HALF_RIGHT}")),
            3 => ("double.sh", WRONG.into()),
            _ => ("double.sh", slow(2, &format!("sleeper {number}"))),
        };
        (student.upload("double", &[(name, source.as_bytes())]).json(201), student)
    };
    let sent: Vec<_> = (1..=STUDENTS).map(hand_in).collect();
    let mut workers =
        Vec::from_iter((1..=3).map(|number| worker_apart(number, &format!("{} {secrets}", nats.flag()))));
    let sleeper = || workers.iter().position(|worker| worker.is_running("sleeper"));
    wait_until("one is at work", || sleeper().is_some());
    drop(workers.remove(sleeper().unwrap_or_default()));
    wait_until("another is", || workers.iter().any(|worker| worker.is_running("sleeper")));
    nats.kill();
    std::fs::remove_dir_all(nats.lab.path("store")).unwrap();
    nats.start();
    for (receipt, student) in &sent {
        assert_eq!(student.graded(receipt)["state"], "graded");
    }

    served.signal(Signal::TERM);
    assert!(served.wait().success());
    let lab = &served.lab;
    assert!(!lab.read("server.log").contains("plums"));
    assert_eq!(std::fs::read_dir(lab.path("out/double/records")).unwrap().count(), STUDENTS);
    lab.shell("mkdir alone; cp -r out/received alone").success();
    lab.run("term term.toml --out alone --cases cases").success();
    for file in ["grades.csv", "double/grades.csv"] {
        assert_eq!(lab.read(&format!("out/{file}")), lab.read(&format!("alone/{file}")));
    }
    assert!(lab.read("out/grades.csv").contains("student-02,1002,5,50"));
}
