//! The student's pages, as they are served.

use std::io::{Cursor, Read};

use jiff::{SignedDuration, Timestamp};

use crate::served::{Client, HALF_RIGHT, RIGHT, Served, WRONG, course};
use crate::support::{Lab, wait_until};

pub const STATEMENT: &str = "# Double\n\nPrint $2n$, where $0 < n$.\n\n$$\\sum_{i=1}^{2} n$$\n\n\
    | in | out |\n|---|--:|\n| 21 | 42 |\n\n![a plot](pictures/the%20plot.svg) [notes](notes.html)\n\n\
    <script>alert(1)</script>\n\n[a](right/double.sh) [b](../double-1/input) [c](copy.sh) [d](exercise.toml)\n";

/// The course `double`, with a statement that has all that one may have.
pub fn illustrated(keys: &str) -> Lab {
    let lab = course(keys);
    let picture =
        "<svg xmlns='http://www.w3.org/2000/svg' width='40' height='40'><script>alert(1)</script></svg>";
    lab.write("cases/double/statement.md", STATEMENT);
    lab.write("cases/double/statement.pt.md", "# Dobro\n\nImprima o dobro.\n");
    lab.write("cases/double/pictures/the plot.svg", picture);
    lab.write("cases/double/notes.html", "<script>alert(1)</script>");
    lab.write("cases/double/unnamed.txt", "for the teacher");
    lab.write("cases/double/copy.sh", RIGHT);
    lab.write("cases/double/starter/double.sh", "# Write it here.\n");
    lab
}

/// A time for the term's file, half an hour short of that.
pub fn in_hours(hours: i64) -> String {
    (Timestamp::now() + SignedDuration::from_mins(60 * hours - 30)).strftime("\"%Y-%m-%d %H:%M\"").to_string()
}

/// The page's words, without its tags.
#[track_caller]
pub fn words_at(client: &Client, address: &str) -> String {
    let reply = client.get(address);
    let parts = reply.text(200).split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text));
    let words = parts.collect::<String>().replace("&#x2f;", "/").replace("&#x27;", "'");
    words.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn assert_says(words: &str, parts: &[&str]) {
    for part in parts {
        assert!(words.contains(part), "`{part}` is not in: {words}");
    }
}

pub fn page_of(submission: &serde_json::Value) -> String {
    format!("/submissions/{}", submission["id"].as_str().unwrap())
}

#[test]
fn what_is_due_comes_soonest_first_and_what_is_not_open_leaves_no_trace() {
    needs!("git");
    let lab = course("");
    let (soon, later, opens) = (in_hours(5), in_hours(100), in_hours(50));
    let assignments = format!(
        "[[assignment]]\nname = 'later'\nexercise = 'double'\ndeadline = {later}\n\
        [[assignment]]\nname = 'sooner'\nexercise = 'double'\ndeadline = {soon}\n\
        [[assignment]]\nname = 'surprise-quiz'\nexercise = 'double'\ncategory = 'surprises'\nopens = {opens}\ndeadline = {later}\n\
        [[assignment]]\nname = 'exam'\npoints = 10\nmarks = 'exam.csv'\n"
    );
    let formula = "final = '(exam + later|default(0) + sooner|default(0) + surprise_quiz|default(0)) / 4'";
    lab.write(
        "term.toml",
        format!("roster = 'roster.csv'\ntime_zone = 'UTC'\n{formula}\n[category.surprises]\n{assignments}"),
    );
    lab.write("exam.csv", "student,score\nstudent-01,8\n");
    let served = Served::start(lab);
    let student = served.as_person("student-01");
    let home = words_at(&student, "/");
    assert_says(&home, &["4 hours left", "4 days left", "not handed in yet", "8 / 10"]);
    assert!(home.find("sooner") < home.find("later"), "{home}");
    let refusal = student.upload("exam", &[("double.sh", RIGHT.as_bytes())]);
    assert_says(refusal.text(403), &["exam is not handed in here"]);
    assert_says(&words_at(&student, "/marks"), &["(80 + later|default(0)", "+ …|default(0)) / 4 → 20"]);
    assert_says(&words_at(&student, "/assignments/exam"), &["8 / 10", "nothing to hand in"]);
    for address in ["/", "/marks", "/assignments/later"] {
        assert!(!student.get(address).body.contains("surprise"), "{address}");
    }
    for rest in ["", "/files.zip", "/files/statement.md"] {
        let [unopened, unknown] =
            ["surprise-quiz", "other"].map(|name| student.get(&format!("/assignments/{name}{rest}")));
        assert_eq!(unopened.text(404), unknown.text(404));
    }
    assert_eq!(served.as_person("teacher").get("/").headers["location"], "/staff");
}

#[test]
fn a_statement_gives_what_it_names_and_no_secret() {
    needs!("git");
    let served = Served::start(illustrated(""));
    let student = served.as_person("student-01");
    let page = student.get("/assignments/double");
    assert_says(
        page.text(200),
        &["<math", "<munderover>", "<table>", "files/pictures/the%20plot.svg", "&lt;script&gt;"],
    );
    let in_portuguese =
        student.try_send("GET", "/assignments/double", &[("accept-language", "pt-BR")], ()).unwrap();
    assert_says(in_portuguese.text(200), &["Imprima o dobro", "make enviar"]);

    let file = |path: &str| student.get(&format!("/assignments/double/files/{path}"));
    let (picture, notes) = (file("pictures/the%20plot.svg"), file("notes.html"));
    assert_eq!(picture.headers["content-type"], "image/svg+xml");
    assert!(picture.headers["content-security-policy"].as_bytes().starts_with(b"sandbox;"));
    assert!(notes.headers["content-disposition"].as_bytes().starts_with(b"attachment"));
    let secrets =
        ["right/double.sh", "copy.sh", "exercise.toml", "unnamed.txt", "..%2Fdouble-secret%2Finput"];
    for secret in secrets.into_iter().chain([
        "../double-secret/input",
        "../double-1/input",
        "pictures/../right/double.sh",
    ]) {
        assert_eq!(file(secret).status, 404, "{secret}");
    }
}

#[test]
fn the_download_has_the_starter_and_the_public_cases() {
    needs!("git", "curl");
    let lab = illustrated("");
    std::fs::remove_file(lab.path("cases/double/statement.md")).unwrap();
    lab.write("cases/double/statement.pdf", "%PDF-1.4\n");
    let served = Served::start(lab);
    let student = served.as_person("student-01");
    assert_says(&words_at(&student, "/assignments/double"), &["Open the statement (PDF)"]);
    assert_eq!(
        student.get("/assignments/double/files/statement.pdf").headers["content-type"],
        "application/pdf"
    );
    let (token, address) = (student.token.unwrap(), format!("{}/assignments/double/files.zip", served.url));
    let fetched =
        served.lab.tool("curl").args(["-sf", "--oauth2-bearer", &token, &address]).output().unwrap();
    let mut zip = zip::ZipArchive::new(Cursor::new(fetched.stdout)).unwrap();
    let mut expected = String::new();
    zip.by_name("cases/double-1/expected.txt").unwrap().read_to_string(&mut expected).unwrap();
    assert_eq!((&*expected, zip.len()), ("42\n", 3));
    assert!(zip.by_name("double.sh").is_ok() && zip.by_name("cases/double-1/input").is_ok());
}

#[test]
fn an_assignment_tells_its_rules_and_how_the_mark_came_about() {
    needs!("git");
    let (due, closes) = (in_hours(-30), in_hours(30));
    let lab =
        course(&format!("deadline = {due}\ncloses = {closes}\nlate_penalty = '10%'\nattempts = '2/day'"));
    lab.write("term.toml", format!("slip_days = 1\n{}", lab.read("term.toml")));
    let served = Served::start(lab);
    let student = served.as_person("student-01");
    let before = words_at(&student, "/assignments/double");
    assert_says(
        &before,
        &["overdue", "costs 1 of the 10 points", "1 left, of 1.", "2 left, of 2 in any day"],
    );
    assert_says(&before, &["git clone", "/git/1001.git", "make submit", "Nothing is taken after"]);
    let best = student.hand_in(RIGHT);
    student.hand_in(WRONG);
    let after = words_at(&student, "/assignments/double");
    assert_says(&after, &["9 / 10", "Slip days cover 1", "Lateness−1", "0 left, of 1.", "the next comes at"]);
    let page = student.get("/assignments/double").body;
    let counted = page.split("<li>").find(|row| row.contains(">counts<")).unwrap();
    assert!(counted.contains(&page_of(&best)), "{counted}");
}

#[test]
fn a_report_explains_a_failure_and_keeps_a_students_text_as_text() {
    needs!("git");
    let served = Served::start(course(""));
    let student = served.as_person("student-01");
    let files: [(&str, &[u8]); 2] = [("double.sh", b"echo '<img src=x>'"), ("<b>.svg", b"<svg onload='x'/>")];
    let page = page_of(&student.graded(&student.upload("double", &files).json(201)));
    let words = words_at(&student, &page);
    assert_says(
        &words,
        &["0 / 10", "input:", "│ 21", "1-│ 42", "1+│ &lt;img src=x&gt;", "&lt;b&gt;.svg", "Digest"],
    );
    assert!(!["secret", "│ 777", "│ 1554"].iter().any(|hidden| words.contains(hidden)), "{words}");
    let sent = student.get(&format!("{page}/files/%3Cb%3E.svg"));
    assert_eq!(sent.text(200), "<svg onload='x'/>");
    assert_eq!(sent.headers["content-type"], "application/octet-stream");
}

#[test]
fn a_fault_of_ours_is_called_ours_and_costs_no_attempt() {
    needs!("git");
    let served = Served::start(course("attempts = 1"));
    std::fs::remove_file(served.lab.path("out/server/published/1/source/cases/double-1/expected.snap"))
        .unwrap();
    let student = served.as_person("student-01");
    let page = page_of(&student.upload("double", &[("double.sh", RIGHT.as_bytes())]).json(201));
    wait_until("the fault is told", || words_at(&student, &format!("{page}?wait=5")).contains("our fault"));
    assert_says(&words_at(&student, "/assignments/double"), &["You have 1 left"]);
}

#[test]
fn staff_see_a_students_pages_as_they_do_and_change_nothing() {
    needs!("git");
    let served = Served::start(course(""));
    let (student, teacher) = (served.as_person("student-01"), served.as_person("teacher"));
    let submission = page_of(&student.hand_in(HALF_RIGHT));
    for address in ["/marks", "/assignments/double", &submission] {
        let (own, viewed) =
            (words_at(&student, address), words_at(&teacher, &format!("/staff/view-as/1001{address}")));
        assert_says(
            &viewed,
            &["You are seeing what student-01 sees", own.split_once("Marks student-01").unwrap().1],
        );
    }
    assert_says(
        teacher.get("/staff/view-as/1001/").text(200),
        &["href=\"/staff/view-as/1001/assignments/double\"", "href=\"/staff/students/1001\""],
    );
    assert_eq!(teacher.post("/staff/view-as/1001/assignments/double", &[]).status, 403);
    assert_eq!(teacher.get("/staff/view-as/1001/account").status, 404);
    assert_eq!(teacher.get(&format!("/staff/view-as/1002{submission}")).status, 404);
    assert_eq!(served.as_person("student-02").get("/staff/view-as/1001/marks").status, 403);
    let signed_out = served.as_nobody().get("/staff/view-as/1001/marks");
    assert_eq!(signed_out.headers["location"], "/sign-in?next=%2Fstaff%2Fview-as%2F1001%2Fmarks");
}

#[test]
fn an_assistant_sees_the_pages_of_their_own_sections_alone() {
    needs!("git");
    let served = Served::start(course(""));
    served.lab.run("invite --out out assistant-2 --role assistant --section E").success();
    let assistant = served.as_person("assistant-2");
    let statuses = ["1001", "1003"].map(|key| assistant.get(&format!("/staff/view-as/{key}/marks")).status);
    assert_eq!(statuses, [404, 200]);
    let choices = |staff: &Client| {
        let page = staff.get("/staff/requests");
        ["A", "E"].map(|section| page.text(200).contains(&format!("?section={section}\"")))
    };
    assert_eq!([&served.as_person("teacher"), &assistant].map(choices), [[true; 2], [false; 2]]);
}
