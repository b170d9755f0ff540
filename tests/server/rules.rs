//! Opening, closing, attempts, lateness, and which submission counts.

use jiff::{SignedDuration, Timestamp};
use predicates::str::contains;

use crate::served::{HALF_RIGHT, RIGHT, Served, WRONG, course};
use crate::support::{Lab, assert_has, edited};

/// As a term's file writes it.
fn in_hours(hours: i64) -> String {
    format!("\"{}\"", (Timestamp::now() + SignedDuration::from_hours(hours)).strftime("%Y-%m-%d %H:%M:%S"))
}

fn status_of_upload(served: &Served, student: &str, script: &str) -> u16 {
    served.as_person(student).upload("double", &[("double.sh", script.as_bytes())]).status
}

/// With the server stopped, `term` works the marks out from the plain files.
#[track_caller]
fn assert_term_agrees(mut served: Served) {
    served.kill();
    let grades = served.lab.read("out/grades.csv");
    served.lab.run("term term.toml --out out").success();
    assert_eq!(served.lab.read("out/grades.csv"), grades);
}

#[test]
fn an_assignment_does_not_exist_before_it_opens_and_gives_no_zero() {
    needs!("git");
    let served = Served::start(course(&format!("opens = {}", in_hours(1))));
    assert_eq!(status_of_upload(&served, "student-01", RIGHT), 404);
    assert_eq!(served.as_person("student-01").get("/api/v1/assignments/double/submissions").status, 404);
    served.wait_for_grades("student-01,1001,,,A");
}

#[test]
fn it_closes_for_all_but_those_with_an_extension() {
    needs!("git");
    let keys = format!(
        "deadline = {}\ncloses = {}\nlate_penalty = 1\nextensions = {{ student-02 = {} }}",
        in_hours(-30),
        in_hours(-6),
        in_hours(-2)
    );
    let served = Served::start(course(&keys));
    let refusal = served.as_person("student-01").upload("double", &[("double.sh", RIGHT.as_bytes())]);
    assert_has(&refusal.json(403)["error"], "not taken. double closed at");
    assert_has(&refusal.json(403)["error"], "The files are kept");
    served
        .lab
        .shell("cd out/server/git/students/*.git && git cat-file -e after-closing:double.zip")
        .success();
    served.as_person("student-02").hand_in(RIGHT);
    served.wait_for_grades("student-02,1002,9,90,A");
    served.wait_for_grades("student-01,1001,0,0,A");
    assert_term_agrees(served);
}

#[test]
fn a_past_assignment_that_nobody_handed_in_here_is_held() {
    needs!("git");
    let served = Served::start(course(&format!("deadline = {}", in_hours(-1))));
    served.wait_for_grades("student-01,1001,0,0,A,yes");
    served.lab.run("settle out").stdout(contains("none-received"));
}

#[test]
fn the_last_counts_when_the_term_says_so_and_going_back_is_a_new_submission() {
    needs!("git");
    let served = Served::start(course("counts = \"last\""));
    let student = served.as_person("student-01");
    let first = student.hand_in(HALF_RIGHT);
    student.hand_in(RIGHT);
    served.wait_for_grades("student-01,1001,10,100,A");
    assert_ne!(student.hand_in(HALF_RIGHT)["id"], first["id"]);
    served.wait_for_grades("student-01,1001,5,50,A");
    assert_term_agrees(served);
}

#[test]
fn attempts_for_each_hour_say_how_long_to_wait() {
    needs!("git");
    let served = Served::start(course("attempts = \"1/hour\""));
    let student = served.as_person("student-01");
    student.hand_in(WRONG);
    let refusal = student.upload("double", &[("double.sh", RIGHT.as_bytes())]);
    assert_has(&refusal.json(429)["error"], "the next comes at");
    let wait: u32 = refusal.headers["retry-after"].to_str().unwrap().parse().unwrap();
    assert!((3000..=3601).contains(&wait), "{wait}");
    assert_eq!(status_of_upload(&served, "student-02", RIGHT), 201);
}

#[test]
fn a_double_click_is_one_submission() {
    needs!("git");
    let served = Served::start(course(""));
    let student = served.as_person("student-01");
    let send = || student.upload("double", &[("double.sh", RIGHT.as_bytes())]).json(201)["id"].clone();
    let ids =
        std::thread::scope(|scope| [(); 8].map(|()| scope.spawn(send)).map(|sent| sent.join().unwrap()));
    assert!(ids.iter().all(|id| *id == ids[0]), "{ids:?}");
}

#[test]
fn slip_days_go_to_the_earlier_deadline_and_a_rosters_team_shares_its_mark() {
    needs!("git");
    let second =
        format!("[[assignment]]\nexercise = \"double\"\nname = \"again\"\ndeadline = {}", in_hours(-2));
    let lab = course(&format!("deadline = {}\n{second}", in_hours(-3)));
    lab.write("term.toml", format!("slip_days = 1\nlate_penalty = 2\n{}", lab.read("term.toml")));
    lab.write("roster.csv", "name,id,team\nstudent-01,1001,x\nstudent-02,1002,x\n");
    let served = Served::start(lab);
    let (one, other) = (served.as_person("student-01"), served.as_person("student-02"));
    one.graded(&one.upload("again", &[("double.sh", RIGHT.as_bytes())]).json(201));
    let theirs = other.hand_in(RIGHT);
    assert_eq!(one.graded(&theirs)["report"]["score"], 10.0);
    served.wait_for_grades("student-01,1001,10,8,90");
    served.wait_for_grades("student-02,1002,10,8,90");
    assert_term_agrees(served);
}

/// Rewrites the receipts of a server that has stopped, as if the work had come at other times.
#[test]
fn of_many_submissions_the_best_after_lateness_and_waivers_counts() {
    needs!("git");
    let lab = course("deadline = \"2020-01-10\"\nlate_penalty = 2");
    lab.case("double-small", "1\n", "2\n");
    lab.case("double-zero", "0\n", "0\n");
    let mut served = Served::start(lab);
    let (mut random, mut all) = (fastrand::Rng::with_seed(25), Vec::new());
    for student in ["student-01", "student-02", "student-03"] {
        let client = served.as_person(student);
        for round in 0..12 {
            let passed = [21, 777, 1, 0].map(|input| random.bool().then_some(input));
            let arms: String =
                passed.iter().flatten().map(|input| format!("{input}) echo {};; ", 2 * input)).collect();
            let id =
                client.hand_in(&format!("read n; case $n in {arms}x) ;; esac # {round}\n"))["id"].clone();
            all.push((student, id, passed, random.i64(-2..4)));
        }
    }
    served.kill();
    let lab = &served.lab;
    for (_, id, _, days) in &all {
        let path = format!("out/received/double/{}.json", id.as_str().unwrap());
        let mut receipt: serde_json::Value = serde_json::from_str(&lab.read(&path)).unwrap();
        receipt["received"] = format!("2020-01-{:02}T12:00:00Z", 10 + days).into();
        lab.write(&path, receipt.to_string());
    }
    let term = lab.read("term.toml");
    for (extension, waived) in [(0, None), (2, None), (0, Some(3)), (1, Some(1))] {
        lab.write(
            "term.toml",
            format!("{term}\nextensions = {{ student-01 = \"2020-01-{}\" }}\n", 10 + extension),
        );
        let item = waived.map(|case| ["", "double-secret", "", "double-zero"][case]);
        let rows = item.map(|item| format!("student-01,{item},waived\nstudent-02,{item},waived\n"));
        lab.write("out/double/marks.csv", format!("student,item,score\n{}", rows.unwrap_or_default()));
        for marked in lab.json("term term.toml --out out", 0)["students"].as_array().unwrap() {
            let name = marked["student"].as_str().unwrap();
            let score = |(_, _, passed, days): &(_, _, [Option<i32>; 4], i64)| {
                let counts =
                    |case: &usize| passed[*case].is_some() || (waived == Some(*case) && name != "student-03");
                let late = (days - if name == "student-01" { extension } else { 0 }).max(0);
                2.5 * (0..4).filter(counts).count() as f64 - 2.0 * late as f64
            };
            let best = all.iter().filter(|own| own.0 == name).map(score).fold(0.0, f64::max);
            assert_eq!(marked["marks"][0]["score"], best, "{name} {extension} {waived:?}");
        }
    }
}

#[test]
fn mistaken_keys_are_refused_with_their_lines() {
    for (keys, mend) in [
        ("attempts = \"6/fortnight\"", "term.toml: line 5: attempts: write a number in all"),
        ("attempts = 0", "attempts: write a number in all"),
        ("deadline = \"2026-04-20\"\ncloses = \"2026-04-19\"", "term.toml: line 6: closes: it comes before"),
        ("closes = \"2026-04-19\"\nopens = \"2026-05-01\"", "opens: it comes after"),
        ("counts = \"first\"", "one of best, last"),
    ] {
        course(keys).run("term term.toml --out out").code(2).stderr(contains(mend));
    }
}

#[test]
fn with_no_server_a_forgotten_handins_is_no_zero() {
    course("").run("term term.toml --out out").code(2).stderr(contains("name its `handins`"));
}

#[test]
fn a_roster_starts_a_term_that_serves() {
    needs!("git");
    let lab = course("");
    lab.run("init --roster roster.csv").code(2).stderr(contains("already"));
    std::fs::remove_file(lab.path("term.toml")).unwrap();
    lab.run("init --roster roster.csv").success().stdout(contains("3 students"));
    lab.write("term.toml", edited(&lab.read("term.toml"), "# deadline", "deadline"));
    assert_eq!(Served::start(lab).as_person("1001").hand_in(RIGHT)["report"]["score"], 10.0);
    let empty = Lab::new();
    empty.run("init --roster absent.csv").code(2).stderr(contains("absent.csv"));
    assert!(!empty.path("term.toml").exists());
}

#[test]
fn a_new_program_beside_the_same_script_is_a_new_submission_until_it_closes() {
    needs!("git");
    let served = Served::start(course("closes = \"2099-01-01\""));
    let student = served.as_person("student-01");
    let send =
        |program: &[u8]| student.upload("double", &[("double.sh", RIGHT.as_bytes()), ("solver", program)]);
    assert_ne!(send(b"\x7fELF\0\0\x01").json(201)["id"], send(b"\x7fELF\0\0\x02").json(201)["id"]);
    crate::cloned::publish_with(&served, "2099", "2020");
    assert_has(&send(b"\x7fELF\0\0\x02").json(403)["error"], "that submission stands");
}
