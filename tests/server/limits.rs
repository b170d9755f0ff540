//! Connections, rates, and uploads that are too large or too slow.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use crate::guards::{LIST, served_at};
use crate::served::{Client, RIGHT, Served, course, serve};
use crate::support::{GABARITO, assert_has};

const MIB: usize = 1 << 20;

pub fn connect(served: &Served) -> TcpStream {
    let stream = TcpStream::connect(served.url.trim_start_matches("http://")).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(90))).unwrap();
    stream
}

/// Its boundary is `x`.
pub fn multipart(script: &str) -> String {
    format!(
        "--x\r\ncontent-disposition: form-data; name=\"file\"; filename=\"double.sh\"\r\n\r\n{script}\r\n--x--\r\n"
    )
}

pub fn head_of_upload(student: &Client, more: &str) -> String {
    let token = student.token.as_ref().unwrap();
    format!(
        "POST {LIST} HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {token}\r\n\
        content-type: multipart/form-data; boundary=x\r\n{more}\r\n\r\n"
    )
}

/// Until the server closes it.
pub fn rest_of(mut stream: TcpStream) -> String {
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

#[track_caller]
fn assert_not_taken(answer: &str, status: u16) {
    assert!(answer.starts_with(&format!("HTTP/1.1 {status}")) && answer.contains("not taken"), "{answer}");
}

/// It allows 32 connections.
fn with_few_files() -> Served {
    let lab = course("");
    let mut command = lab.tool("sh");
    command
        .args(["-c", "ulimit -n 256; exec \"$@\"", "sh", GABARITO])
        .args(serve(&lab, "127.0.0.1:0").get_args());
    Served::start_by(command, lab)
}

/// An upload that the server has begun to read.
fn begin_upload(served: &Served, student: &Client, length: usize) -> TcpStream {
    let (mut stream, more) = (connect(served), format!("content-length: {length}\r\nexpect: 100-continue"));
    stream.write_all(head_of_upload(student, &more).as_bytes()).unwrap();
    let mut answer = [0; 25];
    stream.read_exact(&mut answer).unwrap();
    assert_eq!(String::from_utf8_lossy(&answer), "HTTP/1.1 100 Continue\r\n\r\n");
    stream
}

#[test]
fn whoever_sends_too_much_gets_to_read_why_it_is_refused() {
    needs!("git");
    let served = Served::start(course(""));
    let (student, large) = (served.as_person("student-01"), vec![b'#'; 40 * MIB]);
    let announced = head_of_upload(&student, &format!("content-length: {}", large.len()));
    let endless = head_of_upload(&student, "transfer-encoding: chunked") + "FFFFFFFF\r\n";
    for (head, body) in [(&announced, &[][..]), (&announced, &large), (&endless, &large)] {
        let mut stream = connect(&served);
        stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
        assert_not_taken(&rest_of(stream), 413);
    }
    let form = served.as_nobody().post("/invitations/unknown", &[("password", &"x".repeat(2 * MIB))]);
    assert!(form.text(413).contains("too large") && !form.body.contains("not taken"));
    let (mut stream, padding) = (connect(&served), format!("padding: {}", "x".repeat(200 << 10)));
    stream.write_all(head_of_upload(&student, &padding).as_bytes()).unwrap();
    assert!(rest_of(stream).starts_with("HTTP/1.1 431"));
    student.upload("double", &[("double.sh", RIGHT.as_bytes()), ("notes.txt", &large[..MIB])]).json(201);
}

#[test]
fn a_sender_who_stalls_is_cut_off() {
    needs!("git");
    let served = Served::start(course(""));
    let (silent, mut in_headers) = (connect(&served), connect(&served));
    in_headers.write_all(b"GET /healthz HTTP/1.1\r\nhost: loc").unwrap();
    let mut dripping = begin_upload(&served, &served.as_person("student-01"), 1000);
    for _ in 0..25 {
        dripping.write_all(b"-").unwrap();
        std::thread::sleep(Duration::from_secs(1));
    }
    assert_not_taken(&rest_of(dripping), 408);
    assert!([silent, in_headers].map(rest_of).iter().all(|answer| !answer.contains("200")));
}

#[test]
fn idle_connections_keep_nobody_out_and_busy_ones_are_never_closed() {
    needs!("git");
    let served = with_few_files();
    let (student, body) = (served.as_person("student-01"), multipart(RIGHT));
    let mut under_way = begin_upload(&served, &student, body.len());
    let _idle: Vec<_> = (0..400).map(|_| connect(&served)).collect();
    assert_eq!(served.as_person("student-02").hand_in(RIGHT)["report"]["score"], 10.0);

    let _busy: Vec<_> = (1..32).map(|_| begin_upload(&served, &student, 1000)).collect();
    let refusal = student.upload("double", &[("double.sh", RIGHT.as_bytes())]);
    assert_has(&refusal.json(503)["error"], "not taken. The server is too busy");
    assert!(refusal.headers.contains_key("retry-after"));
    under_way.write_all(body.as_bytes()).unwrap();
    let mut status = [0; 12];
    under_way.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 201");
}

#[test]
fn one_account_cannot_take_all_the_connections() {
    needs!("git");
    let served = Served::start(course(""));
    let student = served.as_person("student-01");
    let _busy: Vec<_> = (0..128).map(|_| begin_upload(&served, &student, 1000)).collect();
    assert_eq!(student.get(LIST).status, 429);
    assert_eq!(served.as_person("student-02").get(LIST).status, 200);
}

#[test]
fn a_flood_slows_down_its_sender_alone() {
    needs!("git");
    let served = served_at("https://grades.example.edu");
    let (nobody, student) = (served.as_nobody(), served.as_person("student-01"));
    let ask = |client: &Client, from: &str| {
        client.try_send("GET", "/api/v1/openapi.json", &[("x-forwarded-for", from)], ()).unwrap()
    };
    for (client, allowed) in [(&student, 2000), (&nobody, 4000)] {
        // What a client writes itself comes before what the proxy adds.
        let replies =
            (0..50_000).map(|number| ask(client, &format!("198.51.100.{}, 192.0.2.7", number % 200)));
        let (count, refusal) = replies.enumerate().find(|(_, reply)| reply.status != 200).unwrap();
        assert!(count >= allowed && refusal.headers.contains_key("retry-after"));
        assert_has(&refusal.json(429)["error"], "too many requests");
    }
    // What needs a token counts as well, but for git's first try, which never has one.
    let from_lab = [("x-forwarded-for", "192.0.2.7"), ("x-forwarded-proto", "https")];
    let status_at = |path| nobody.try_send("GET", path, &from_lab, ()).unwrap().status;
    assert!((0..10_000).any(|_| status_at(LIST) == 429));
    for _ in 0..200 {
        assert_eq!(status_at("/git/1002.git/info/refs?service=git-upload-pack"), 401);
    }
    let classmate = served.as_person("student-02");
    for _ in 0..200 {
        assert_eq!((ask(&classmate, "192.0.2.7").status, ask(&nobody, "192.0.2.8").status), (200, 200));
    }
}

#[test]
fn a_whole_class_hands_in_and_waits_at_once_from_one_address() {
    needs!("git");
    let lab = course("");
    let students: String = (1001..=1300).map(|id| format!("student-{id},{id}\n")).collect();
    lab.write("roster.csv", format!("name,id\n{students}"));
    let served = Served::start(lab);
    let class: Vec<_> = (1001..=1300).map(|id| served.as_person(&id.to_string())).collect();
    std::thread::scope(|threads| {
        for student in &class {
            threads.spawn(|| assert_eq!(student.hand_in(RIGHT)["report"]["score"], 10.0));
        }
    });
}

#[test]
fn strangers_cannot_take_all_the_connections() {
    needs!("git");
    let served = with_few_files();
    let begin_form = |number| {
        let (mut stream, mut status) = (connect(&served), [0; 12]);
        let head = format!(
            "POST /invitations/unknown HTTP/1.1\r\nhost: localhost\r\norigin: http://localhost\r\n\
            x-forwarded-for: 192.0.2.{number}\r\ncontent-length: 9\r\nexpect: 100-continue\r\n\r\n"
        );
        stream.write_all(head.as_bytes()).and_then(|()| stream.read_exact(&mut status)).unwrap();
        (&status == b"HTTP/1.1 100").then_some(stream)
    };
    let under_way: Vec<_> = (0..40).filter_map(begin_form).collect();
    assert_eq!(under_way.len(), 16);
    assert_eq!(served.as_person("student-01").hand_in(RIGHT)["report"]["score"], 10.0);
}
