//! Whom the server believes, how it refuses, and how it starts and stops.

use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;

use predicates::str::contains;
use rustix::process::Signal;

use crate::limits::{connect, head_of_upload, multipart, rest_of};
use crate::routes::session_of;
use crate::served::{PASSWORD, RIGHT, Served, course, serve};
use crate::support::{GABARITO, assert_has, wait_until};

pub const LIST: &str = "/api/v1/assignments/double/submissions";

pub fn served_at(url: &str) -> Served {
    let lab = course("");
    let mut command = serve(&lab, "127.0.0.1:0");
    command.args(["--url", url]);
    Served::start_by(command, lab)
}

#[test]
fn no_token_or_session_is_taken_over_plain_http_from_elsewhere() {
    needs!("git");
    let elsewhere = ("x-forwarded-for", "192.0.2.7");
    let served = Served::start(course(""));
    let (student, cookie) = (served.as_person("student-01"), session_of(&served, "student-01"));
    let with_session = |header| served.as_nobody().try_send("GET", LIST, &[("cookie", &cookie), header], ());
    assert_eq!(with_session(("accept", "*/*")).unwrap().status, 200);
    assert_has(&with_session(elsewhere).unwrap().json(403)["error"], "not encrypted");
    let claimed = [elsewhere, ("x-forwarded-proto", "https")];
    assert_eq!(student.try_send("GET", LIST, &claimed, ()).unwrap().status, 403);
    assert!(!student.get(LIST).headers.contains_key("strict-transport-security"));

    let served = served_at("http://grades.example.edu");
    let through_silent_proxy = [("host", "grades.example.edu")];
    assert_eq!(
        served.as_person("1001").try_send("GET", LIST, &through_silent_proxy, ()).unwrap().status,
        403
    );

    let served = served_at("https://grades.example.edu");
    let student = served.as_person("student-01");
    let by = |scheme| student.try_send("GET", LIST, &[elsewhere, ("x-forwarded-proto", scheme)], ()).unwrap();
    assert_eq!(["https", "http", "https, http"].map(|scheme| by(scheme).status), [200, 403, 403]);
    assert_eq!(by("https").headers["strict-transport-security"], "max-age=31536000");
    let invitation = served.invitation_of("1002").replace("https://grades.example.edu", "");
    let signed_in = served.as_nobody().post(&invitation, &[("password", PASSWORD)]);
    let secure = signed_in.headers["set-cookie"].to_str().unwrap();
    assert!(secure.starts_with("__Host-gabarito=") && secure.contains("; Secure"), "{secure}");
    assert!(cookie.starts_with("gabarito="));
}

#[test]
fn it_answers_to_its_own_names_alone() {
    needs!("git");
    let served = Served::start(course(""));
    let (nobody, cookie) = (served.as_nobody(), session_of(&served, "student-01"));
    let port = served.url.rsplit(':').next().unwrap();
    let upload_at = |name: &str| {
        let (host, origin) = (format!("{name}:{port}"), format!("http://{name}:{port}"));
        let kind = ("content-type", "multipart/form-data; boundary=x");
        let headers = [("host", &*host), ("origin", &origin), ("cookie", &cookie), kind];
        nobody.try_send("POST", LIST, &headers, multipart(RIGHT)).unwrap().status
    };
    let names = ["localhost", "127.0.0.1", "rebound.example", "localhost.rebound.example"];
    assert_eq!(names.map(upload_at), [201, 201, 421, 421]);
    assert_eq!(nobody.try_send("GET", "/healthz", &[("host", "monitor.example")], ()).unwrap().status, 200);
}

#[test]
fn every_refusal_is_in_words_and_one_of_work_says_that_it_was_not_taken() {
    needs!("git");
    let served = Served::start(course(""));
    let (student, file) = (served.as_person("student-01"), [("double.sh", RIGHT.as_bytes())]);
    let half = &multipart(RIGHT)[..70];
    let refusals = [
        (served.as_nobody().upload("double", &file), 401),
        (served.as_person("teacher").upload("double", &file), 403),
        (student.upload("triple", &file), 404),
        (student.upload("%FF", &file), 400),
        (student.post(LIST, &[("file", RIGHT)]), 400),
        (
            student
                .try_send("POST", LIST, &[("content-type", "multipart/form-data; boundary=x")], half)
                .unwrap(),
            400,
        ),
    ];
    for (reply, status) in refusals {
        assert_eq!(reply.json(status)["error"].as_str().unwrap().matches("not taken").count(), 1);
        assert_eq!(reply.headers["connection"], "close");
    }
    for (service, is_work) in [("git-upload-pack", false), ("git-receive-pack", true)] {
        let reply = student.get(&format!("/git/1002.git/info/refs?service={service}"));
        assert_eq!(reply.text(404).contains("not taken"), is_work, "{service}");
    }
    let kind = [("content-type", "multipart/form-data; boundary=x")];
    let unknown = student.try_send("POST", "/git/submit/triple", &kind, multipart(RIGHT)).unwrap();
    assert!(unknown.text(404).contains("not taken. No open assignment has that name"), "{}", unknown.body);
    assert_has(&student.get("/api/v1/submissions/1?wait=soon").json(400)["error"], "wait");
    let wrong_method = student.try_send("DELETE", LIST, &[], ()).unwrap();
    assert_has(&wrong_method.json(405)["error"], "kind of request");
    assert!(wrong_method.headers["allow"].to_str().unwrap().contains("POST"));
    assert_eq!(student.get(LIST).json(200)["submissions"], serde_json::json!([]));
}

#[test]
fn a_bad_address_is_refused_before_anything_is_made() {
    let lab = course("");
    let refusals = [
        ("--url grades.example.edu", "whole address"),
        ("--url ftp://grades.example.edu", "whole address"),
        ("--url https://example.edu/grades", "write https://example.edu"),
        ("--listen 192.0.2.7:0", "HTTPS proxy"),
    ];
    for (flags, words) in refusals {
        lab.run(&format!("serve term.toml --out out {flags}")).code(2).stderr(contains(words));
    }
    assert!(!lab.path("out").exists());
}

#[test]
fn the_results_are_closed_to_other_users_but_for_a_group_that_shares_them() {
    needs!("git");
    for (before, after) in [(0o755, 0o700), (0o2775, 0o2770)] {
        let lab = course("");
        std::fs::create_dir(lab.path("out")).unwrap();
        std::fs::set_permissions(lab.path("out"), PermissionsExt::from_mode(before)).unwrap();
        let served = Served::start(lab);
        let mode_of = |name| served.lab.path(name).metadata().unwrap().permissions().mode() & 0o7777;
        assert_eq!((mode_of("out"), mode_of("out/server") & 0o777), (after, 0o700));
    }
}

/// The processes that descend from one.
fn family_of(parent: &str) -> Vec<String> {
    let threads = std::fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten();
    let lists: String =
        threads.flat_map(|thread| std::fs::read_to_string(thread.path().join("children"))).collect();
    lists.split_whitespace().flat_map(|child| family_of(child).into_iter().chain([child.into()])).collect()
}

#[test]
fn a_signal_lets_requests_finish_and_leaves_nothing_behind() {
    needs!("git");
    for signal in [Signal::TERM, Signal::INT, Signal::HUP] {
        let lab = course("");
        let mut command = lab.tool("env");
        command.arg("--default-signal").arg(GABARITO).args(serve(&lab, "127.0.0.1:0").get_args());
        let mut served = Served::start_by(command, lab);
        let [first, second, third] = ["1001", "1002", "1003"].map(|id| served.as_person(id));
        first.hand_in(RIGHT);
        let slow =
            second.upload("double", &[("double.sh", format!("sleep 1; {RIGHT}").as_bytes())]).json(201);
        let slow_path = format!("/api/v1/submissions/{}", slow["id"].as_str().unwrap());
        wait_until("it runs", || second.get(&slow_path).json(200)["state"] != "queued");
        let (mut uploading, body) = (connect(&served), multipart(RIGHT));
        let length = format!("content-length: {}\r\nexpect: 100-continue", body.len());
        uploading.write_all(head_of_upload(&third, &length).as_bytes()).unwrap();
        uploading.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
        let family = family_of(&served.pid().to_string());
        assert!(!family.is_empty());

        served.signal(signal);
        wait_until("it stops", || served.lab.read("server.log").contains("stopping"));
        uploading.write_all(body.as_bytes()).unwrap();
        assert!(rest_of(uploading).starts_with("HTTP/1.1 201"));
        assert!(served.wait().success());
        assert!(served.lab.read("out/grades.csv").contains("student-01,1001,10,100,A"));
        assert_eq!(served.lab.leftovers(), 0);
        let is_running = |id: &&String| {
            std::fs::read(format!("/proc/{id}/cmdline")).is_ok_and(|arguments| !arguments.is_empty())
        };
        assert_eq!(family.iter().find(is_running), None);

        served.restart_elsewhere();
        served.wait_for_grades("student-02,1002,10,100,A");
        served.wait_for_grades("student-03,1003,10,100,E");
    }
}
