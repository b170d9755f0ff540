//! Exporting and erasing one student's data.

use std::collections::BTreeMap;
use std::io::Read;

use predicates::str::contains;
use rusqlite::Connection;

use crate::accounts::after;
use crate::browser::ENTER;
use crate::cloned::Cloned;
use crate::routes::session_of;
use crate::served::{Client, HALF_RIGHT, RIGHT, Served, course};
use crate::support::{Lab, edited, stdout, wait_until};

const NAME: &str = "Student Erased";
const ID: &str = "770077123";
const ROW: &str = "Student Erased,770077123,A\n";
const CODE: &str = "a_line_of_their_own";
const MESSAGE: &str = "words of their appeal";
const TRACES: [&str; 5] = [NAME, "student-erased", ID, CODE, MESSAGE];
const ROSTER: &str =
    "name,id,section\nStudent Erased,770077123,A\nstudent-02,880088123,A\nstudent-03,990099123,E\n";
const EXTENSION: &str = "extensions = { \"Student Erased\" = \"2099-01-01\" }\n";
const TERM: &str = r#"roster = "roster.csv"
time_zone = "UTC"
[[assignment]]
exercise = "double"
team_size = 2
deadline = "2098-01-01"
late_penalty = "1%"
late_cap = "50%"
extensions = { "Student Erased" = "2099-01-01" }
[[assignment]]
name = "alone"
exercise = "double"
[[assignment]]
name = "early"
exercise = "double"
handins = "handins"
[[assignment]]
name = "exam"
points = 10
marks = "exam.csv"
"#;
/// A reviewer's, on the work of the student who is erased: unfinished, with a comment that costs a point.
const REVIEW: &str = r#"format = 1
[[action]]
id = "5c0e1f7a9b32"
author = "assistant-1"
time = "2026-05-21T14:03:11Z"
[[action.change]]
subject = "comment/draft-1"
to.comment = { text = "A draft for Student Erased", cost = 1.0 }
[[action.change]]
subject = "placement/770077123/1"
to.placement = { comment = "draft-1", version = "VERSION" }
"#;
/// No row of these is about a student. Any other table must say whose each row is, as `privacy/tables.rs` describes.
const ABOUT_NOBODY: [&str; 10] = [
    "editions",
    "handed_out",
    "last_writing",
    "lti_courses",
    "lti_erased",
    "lti_items",
    "lti_keys",
    "lti_platforms",
    "lti_tickets",
    "settings",
];

fn holds(bytes: &[u8], part: &str) -> bool {
    regex::bytes::Regex::new(&regex::escape(part)).unwrap().is_match(bytes)
}

fn unzipped(path: &std::path::Path) -> BTreeMap<String, String> {
    let mut zip = zip::ZipArchive::new(std::fs::File::open(path).unwrap()).unwrap();
    let entry = |index| {
        let (mut file, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
        file.read_to_end(&mut bytes).unwrap();
        (file.name().unwrap().into_owned(), String::from_utf8_lossy(&bytes).into_owned())
    };
    (0..zip::ZipArchive::new(std::fs::File::open(path).unwrap()).unwrap().len()).map(entry).collect()
}

/// Each file of `out` that has `part` in its name or its bytes, even inside a zip, a repository or deflated.
pub fn places_of(lab: &Lab, part: &str) -> Vec<String> {
    let has_it = |entry: &walkdir::DirEntry| {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
        let mut bytes = std::fs::read(path).unwrap_or_default();
        if name.ends_with(".zip") {
            bytes.extend(unzipped(path).into_values().flat_map(String::into_bytes));
        } else if name.ends_with(".git") {
            let mut git = lab.tool("git");
            bytes = git
                .current_dir(path)
                .args(["cat-file", "--batch-all-objects", "--batch"])
                .output()
                .unwrap()
                .stdout;
        } else if name == "gabarito.sqlite" {
            let db = Connection::open(path).unwrap();
            for json in db
                .prepare("SELECT json FROM records")
                .unwrap()
                .query_map([], |row| row.get::<_, Vec<u8>>(0))
                .unwrap()
            {
                flate2::read::DeflateDecoder::new(&json.unwrap()[..]).read_to_end(&mut bytes).unwrap();
            }
        }
        name.contains(part) || holds(&bytes, part)
    };
    let all = walkdir::WalkDir::new(lab.path("out")).into_iter().flatten();
    all.filter(has_it).map(|entry| entry.path().display().to_string()).collect()
}

fn database(served: &Served) -> Connection {
    Connection::open(served.lab.path("out/server/gabarito.sqlite")).unwrap()
}

/// The student has work alone, in a team and in a frozen assignment, and rows in tables that no release has.
fn scene() -> (Served, Client) {
    let lab = course("");
    let own_code = format!("{RIGHT}# {CODE}\n");
    lab.write_all(&[
        ("roster.csv", ROSTER),
        ("term.toml", TERM),
        ("handins/Student Erased/double.sh", &own_code),
    ]);
    lab.write("handins/student-03/double.sh", HALF_RIGHT);
    lab.write("exam.csv", "student;score\r\nStudent Erased;6\r\nstudent-02;7\r\nstudent-03;8\r\n");
    let served = Served::start(lab);
    session_of(&served, ID);
    let (clone, teammate) = (Cloned::by(&served, ID), served.as_person("student-02"));
    clone.push(&[("alone/double.sh", &own_code)]).exits(0);
    let (student, team) = (served.as_person(ID), "/assignments/double/team");
    student.hand_in(RIGHT);
    student.post(team, &[("action", "propose"), ("ids", "880088123")]).text(303);
    let proposal = after(teammate.get(team).text(200), "name=\"proposal\" value=\"");
    teammate.post(team, &[("action", "accept"), ("proposal", &proposal)]).text(303);
    student.hand_in(HALF_RIGHT);
    served.as_person("student-03").hand_in(&format!("{RIGHT}# of a classmate\n"));
    served.wait_for_grades("Student Erased,770077123,,10,10,6,86.67,A");
    wait_until("the team is marked", || served.lab.read("out/double/grades.csv").contains("student-02,10,"));
    student.post("/assignments/alone/review", &[("text", MESSAGE)]).text(303);
    for name in ["double", "alone"] {
        let sql = "SELECT outcome ->> 'version' FROM submissions WHERE assignment = ? AND sender = ? ORDER BY received";
        let version: String = database(&served).query_row(sql, [name, ID], |row| row.get(0)).unwrap();
        served.lab.write(&format!("out/reviews/{name}/review.toml"), edited(REVIEW, "VERSION", &version));
    }
    served.lab.write(
        "term.toml",
        edited(
            &edited(TERM, "2098", "2020"),
            "handins = \"handins\"",
            "handins = \"handins\"\nfrozen = true",
        ),
    );
    served.lab.run(&format!("publish --out out --why 'As {NAME} asked'")).success();
    let later = format!(
        "CREATE TABLE later_links (issuer TEXT, subject TEXT, owner TEXT REFERENCES accounts, secret TEXT);
        CREATE TABLE later_courses (id INTEGER PRIMARY KEY, issuer TEXT);
        CREATE TABLE later_scores (course INTEGER REFERENCES later_courses, subject TEXT, label TEXT);
        INSERT INTO later_links VALUES ('here', '5', '{ID}', 'not for export');
        INSERT INTO later_courses VALUES (1, 'here'), (2, 'there');
        INSERT INTO later_scores VALUES (1, '5', '{CODE}'), (2, '5', 'of a classmate');"
    );
    database(&served).execute_batch(&later).unwrap();
    wait_until("the review costs the team", || {
        served.lab.read("out/double/grades.csv").contains("student-02,9,")
    });
    (served, student)
}

#[track_caller]
fn assert_no_trace(lab: &Lab) {
    let found = Vec::from_iter(TRACES.iter().map(|trace| (trace, places_of(lab, trace))));
    assert!(found.iter().all(|(_, places)| places.is_empty()), "{found:#?}");
}

fn others_marks(lab: &Lab) -> Vec<String> {
    let is_anothers = |line: &&str| line.starts_with("student-0");
    let marks = |line: &str| line.split(',').take(7).collect::<Vec<_>>().join(",");
    let both = lab.read("out/grades.csv") + &lab.read("out/double/grades.csv");
    both.lines().filter(is_anothers).map(marks).collect()
}

#[test]
fn every_table_says_whose_its_rows_are() {
    needs!("git");
    let served = Served::start(course(""));
    let found = server::privacy::impersonal_tables(&server::Folder::open(&served.lab.path("out")).unwrap());
    assert_eq!(found.unwrap(), ABOUT_NOBODY, "see src/server/privacy/tables.rs");
}

#[test]
fn a_student_is_exported_and_then_erased_while_it_serves() {
    needs!("git", "curl");
    let (mut served, student) = scene();
    let (lab, token) = (&served.lab, student.token.clone().unwrap());
    lab.run(&format!("export --out out {ID} by-command.zip")).success();
    let download = format!("curl -fsS --noproxy '*' -H 'authorization: Bearer {token}' -o by-page.zip");
    lab.shell(&format!("{download} {}/account/data.zip", served.url)).success();
    let [exported, by_page] = ["by-command.zip", "by-page.zip"].map(|name| unzipped(&lab.path(name)));
    assert!(exported.keys().eq(by_page.keys()));
    let all = format!("{exported:?}");
    for part in [
        NAME,
        MESSAGE,
        "\"subject\\\": \\\"5",
        "early/handed-in/double.sh",
        "double/feedback.html",
        "result.json",
    ] {
        assert!(all.contains(part), "{part}: {:#?}", exported.keys());
    }
    assert_eq!(exported.keys().filter(|name| name.ends_with("/files/double.sh")).count(), 3);
    for part in
        ["double-secret", "student-03", "990099123", "of a classmate", "A draft", "not for export", "argon2"]
    {
        assert_eq!(exported.iter().find(|(_, text)| text.contains(part)), None, "{part}");
    }
    let unpack = "python3 -m zipfile -e by-page.zip data; git clone -q -b main data/repository.bundle again";
    lab.shell(&format!("{unpack}; grep -q {CODE} again/alone/double.sh")).success();

    let marks = others_marks(lab);
    lab.write("out/double/marks.csv", format!("student,item,score\n{NAME},mark,3\n"));
    lab.run(&format!("erase --out out {ID} --yes")).code(2).stderr(contains("gives its score to student-02"));
    std::fs::remove_file(lab.path("out/double/marks.csv")).unwrap();
    lab.run(&format!("erase --out out {ID} --dry-run")).success().stdout(contains("theirs alone (2)"));
    lab.pipe(&format!("erase --out out {ID}"), "y\n").code(2).stdout(contains("It cannot reach"));
    student.get("/marks").text(200);
    wait_until("the marks are back", || others_marks(lab) == marks);
    let said = stdout(&lab.pipe(&format!("erase --out out '{NAME}'"), format!("{ID}\n")).success());
    assert!(!said.contains("still name them"), "{said}");
    assert_no_trace(lab);
    assert_eq!(others_marks(lab), marks);
    assert_eq!(student.get("/api/v1/assignments/double/submissions").status, 401);
    let count = |sql| database(&served).query_row(sql, [], |row| row.get::<_, u32>(0)).unwrap();
    assert_eq!(count("SELECT count(*) FROM later_scores"), 1);
    let (teammate, teacher) = (served.as_person("student-02"), served.as_person("teacher"));
    let kept = teammate.get("/api/v1/assignments/double/submissions").json(200);
    assert_eq!(kept["submissions"].as_array().unwrap().len(), 2);
    assert_eq!(teammate.hand_in("echo 1554")["report"]["score"], 5.0);
    for page in ["/staff", "/staff/changes", "/staff/publish", "/staff/requests", "/staff/desk/"] {
        assert!(!teacher.get(page).text(200).contains(NAME), "{page}");
    }
    teammate.get("/assignments/double").text(200);
    lab.shell("git -C out/server/course.git fsck").success();

    served.restart();
    let lab = &served.lab;
    assert_no_trace(lab);
    lab.run(&format!("erase --out out {ID} --yes")).code(2).stderr(contains("keeps nothing about"));
    lab.write("roster.csv", edited(ROSTER, ROW, ""));
    lab.write("term.toml", edited(&lab.read("term.toml"), EXTENSION, ""));
    lab.write("exam.csv", edited(&lab.read("exam.csv"), "Student Erased;6\r\n", ""));
    lab.run("publish --out out").success().stdout(contains("Marks that moved: 0"));
    served.kill();
    served.lab.run("term term.toml --out out --cases cases").success();
    assert_eq!(others_marks(&served.lab), marks);
    assert_no_trace(&served.lab);
}

#[test]
fn an_erasure_that_is_killed_or_fails_is_finished_later() {
    needs!("git");
    let (mut served, _) = scene();
    served.kill();
    let (lab, marks) = (&served.lab, others_marks(&served.lab));
    let erase = format!("erase --out out {ID} --yes");
    let mut killed = lab.command(&erase).stdout(std::process::Stdio::null()).spawn().unwrap();
    wait_until("it has begun", || {
        lab.path("out/server/erasing.json").exists() || !lab.read("out/people.json").contains(ID)
    });
    killed.kill().and_then(|()| killed.wait()).unwrap();
    if lab.path("out/server/erasing.json").exists() {
        // This stops the next try after the files, and before the database.
        let stop = "CREATE TRIGGER stop BEFORE DELETE ON accounts BEGIN SELECT raise(ABORT, 'stopped'); END";
        database(&served).execute_batch(stop).unwrap();
        lab.run(&erase);
        database(&served).execute_batch("DROP TRIGGER stop").unwrap();
    }
    served.restart();
    wait_until("it is finished", || !served.lab.path("out/server/erasing.json").exists());
    assert_no_trace(&served.lab);
    assert_eq!(others_marks(&served.lab), marks);
}

#[test]
fn the_teacher_erases_a_student_on_the_page() {
    needs!("git", "chromium", "chromedriver");
    let served = Served::start(course(""));
    served.as_person("student-01").hand_in(RIGHT);
    let erase = "/staff/students/1001/data";
    assert_eq!(served.as_person("teacher").post(erase, &[("id", "1001")]).status, 403, "a token may not");
    crate::accounts::Tab::of(&served, "teacher").post(erase, &[("id", "1002")]).text(400);
    let browser = served.browser_of("teacher");
    browser.open(&format!("{}/staff/students/1001", served.url));
    browser.click_on("Export or erase");
    wait_until("it asks", || browser.text("main").contains("theirs alone (1)"));
    assert_eq!(browser.serious_findings(), [serde_json::Value::Null; 0]);
    browser.click("input[name=id]");
    browser.keys(&format!("1001{ENTER}"));
    wait_until("it is done", || browser.text("h1").contains("erased"));
    assert_eq!(places_of(&served.lab, "student-01"), [""; 0]);
}
