//! Mail, to Python's aiosmtpd.

use predicates::str::contains;
use serde_json::{Value, json};

use crate::accounts::{Tab, assert_says};
use crate::assisted::{ON_REQUEST, QUEUE, reviewed_course, start_with_assistants};
use crate::peers::Peer;
use crate::served::{PASSWORD, RIGHT, Served, course};
use crate::support::{Lab, assert_has, stdout, wait_until};

const PAGE: &str = "/staff/people/mail";
const NAME: &str = "João \"01\" <other@example.org>, Bcc: x";

fn with_sink(lab: &Lab) -> Peer {
    let sink = Peer::start(lab, "mail-python", "sink.py");
    let relay = format!(
        "[mail]\nhost = '127.0.0.1'\nport = {}\nfrom = 'Course <course@example.edu>'\n",
        sink.address
    );
    lab.write("server.toml", relay);
    let others = "student-02,1002,unknown@example.edu\nstudent-03,1003,\n";
    lab.write(
        "roster.csv",
        format!("name,id,email\n\"{}\",1001,one@example.edu\n{others}", NAME.replace('"', "\"\"")),
    );
    lab.write("mail.jsonl", "");
    sink
}

/// Once there are so many, and no more.
#[track_caller]
fn last_of(served: &Served, count: usize) -> Value {
    wait_until("the mail arrives", || served.lab.read("mail.jsonl").matches('\n').count() >= count);
    let all = served.lab.read("mail.jsonl");
    assert_eq!(all.lines().count(), count, "{all}");
    serde_json::from_str(all.lines().last().unwrap()).unwrap()
}

fn link_in(mail: &Value) -> &str {
    mail["body"].as_str().unwrap().split_whitespace().find(|word| word.starts_with("http")).unwrap()
}

#[test]
fn links_are_mailed_when_asked_for_and_outlive_a_failure() {
    needs!("git", "mail-python");
    let lab = course("");
    let _sink = with_sink(&lab);
    lab.write("busy", "");
    let mut served = Served::start(lab);
    let teacher = served.as_person("teacher");
    assert_says(teacher.read(PAGE), "Sent: 0. Waiting: 0.");
    let printed = stdout(&served.lab.run("invite --out out --mail").success());
    assert!(printed.contains("student-03") && !printed.contains("student-02"), "{printed}");
    wait_until("the failure shows", || teacher.read(PAGE).contains("Come back later"));
    served.kill();
    std::fs::remove_file(served.lab.path("busy")).unwrap();
    served.restart();
    let invitation = last_of(&served, 1);
    assert_eq!([&invitation["to"], &invitation["names"]], [&json!(["one@example.edu"]), &json!([NAME])]);
    wait_until("the refusal shows", || teacher.read(PAGE).contains("Given up"));
    assert_says(teacher.read(PAGE).split_once("No address").unwrap().1, "student-03");
    let secret = link_in(&invitation).rsplit('/').next().unwrap();
    for file in ["server.log", "out/server/gabarito.sqlite", "out/server/gabarito.sqlite-wal"] {
        assert!(!String::from_utf8_lossy(&std::fs::read(served.lab.path(file)).unwrap()).contains(secret));
    }
    let mut student = Tab::new(&served);
    student.post(link_in(&invitation), &[("password", PASSWORD)]).location();
    student.post("/account/language", &[("lang", "pt")]).location();

    let ask = |id| served.as_nobody().post("/sign-in/forgotten", &[("id", id)]);
    let answers = ["1001", "one@example.edu", "1003", "nobody"].map(|id| ask(id).location());
    assert!(answers.iter().all(|answer| *answer == answers[0]));
    assert_says(served.as_nobody().read(&answers[0]), "If that is someone");
    let reset = last_of(&served, 2);
    assert_has(&reset["body"], "60 minutos");
    Tab::new(&served).post(link_in(&reset), &[("password", "figs fall in autumn")]).location();
    assert_eq!(student.get("/account").status, 303);
    assert!((0..30).any(|_| ask("1001").status == 429));

    Tab::of(&served, "teacher").post(PAGE, &[("person", "1001")]).location();
    assert_has(&last_of(&served, 3)["subject"], "Sua conta");
}

#[test]
fn a_finished_review_is_told_once_with_no_mark() {
    needs!("git", "mail-python");
    let lab = reviewed_course(ON_REQUEST);
    let _sink = with_sink(&lab);
    let mut served = start_with_assistants(lab);
    let [student, assistant] = ["1001", "assistant-1"].map(|name| served.as_person(name));
    student.ask_review(&student.hand_in(RIGHT)).json(201);
    assistant.post(QUEUE, &[]).location();
    assistant.deduct("1001", "Terse names", 1.5);
    served.lab.run("invite --out out 1001 --mail").success();
    assert_has(&last_of(&served, 1)["subject"], "Your account");
    assistant.finish("1001");
    let mail = last_of(&served, 2);
    assert_eq!(mail["subject"], "Your review of double is ready");
    assert_says(student.read(link_in(&mail).trim_start_matches(&served.url)), "Terse names");
    assert!(!mail.to_string().contains("8.5") && !mail.to_string().contains("Terse"));
    wait_until("it is noted", || served.as_person("teacher").read(PAGE).contains("Sent: 2."));
    served.restart();
    served.lab.run("invite --out out 1001 --mail").success();
    assert_has(&last_of(&served, 3)["subject"], "Your account");
}

#[test]
fn with_no_relay_nothing_offers_mail() {
    needs!("git");
    let served = Served::start(course(""));
    served.lab.run("invite --out out --mail").failure().stderr(contains("add a table [mail]"));
    assert!(!served.as_nobody().read("/sign-in").contains("/sign-in/forgotten"));
}
