use super::{EXAM, assert_has, assert_term_agrees, form_at, form_in, grades, held_assistant, read, words_of};
use crate::served::{Client, Reply, Served, course};

const GRID: &str = "/staff/assignments/exam/marks";

fn upload(client: &Client, sheet: &[u8]) -> Reply {
    let start = b"--cut\r\nContent-Disposition: form-data; name=\"file\"; filename=\"exam.csv\"\r\n\r\n";
    let (body, kind) = ([start, sheet, b"\r\n--cut--\r\n"].concat(), "multipart/form-data; boundary=cut");
    client.try_send("POST", &format!("{GRID}/sheet"), &[("content-type", kind)], body).unwrap()
}

#[track_caller]
fn confirm(client: &Client, preview: &Reply, reason: &str) -> Reply {
    form_in(preview.text(200), "", "id=\"save\"").send(client, &[("reason", reason)])
}

fn type_in(client: &Client, cells: &[(&str, &str)]) -> Reply {
    form_at(client, GRID, "id=\"typed\"").send(client, cells)
}

/// Those of the exam, in the order of the names.
fn marks(teacher: &Client) -> Vec<String> {
    grades(teacher).lines().skip(1).map(|line| line.split(',').nth(3).unwrap().into()).collect()
}

#[test]
fn a_sheet_reads_alike_however_it_was_saved() {
    needs!("git");
    let served = Served::start(course(EXAM));
    let teacher = served.as_person("teacher");
    let changes =
        |sheet: &str| form_in(upload(&teacher, sheet.as_bytes()).text(200), "", "id=\"save\"").fields;
    let clean = changes("name,score\nstudent-02,7.5\nstudent-01,0\nstudent-03,\n");
    for sheet in [
        "\u{feff}Prova 1;;\r\nNota;Matrícula;Nome\r\n7,5;1002;STUDENT 02\r\n0;1001.0;student-01\r\n-;1003;student-03\r\n",
        "student-02\t7,5\nstudent-01\t0\nstudent-03\t\n",
        "1002\tstudent-02\t7.5\n1001\tstudent-01\t0",
        "id,double,exam\n1002,1,\"7,5\"\n1001,2,0\n",
    ] {
        assert_eq!(changes(sheet), clean, "{sheet}");
    }
    for unreadable in ["1002,7,5\n", "name,a,b\nstudent-02,7,5\n", "PK\x03\x04", ""] {
        assert_has(upload(&teacher, unreadable.as_bytes()).text(400), "cannot be read");
    }
    assert_eq!(marks(&teacher), ["", "", ""]);
}

#[test]
fn a_preview_names_each_line_that_cannot_be_used_and_a_stale_one_saves_nothing() {
    needs!("git");
    let mut served = Served::start(course(EXAM));
    let teacher = served.as_person("teacher");
    let sheet = "name,id,score,note\nstudent-01,1002,5,\nnobody,,5,\nstudent-02,,11,\nstudent-03,,6,\nstudent-03,,7,\n\
        student-01,,7,5\n";
    let problems = words_of(upload(&teacher, sheet.as_bytes()).text(200));
    for expected in [
        "Line 2 student-01, 1002 : The name and the id",
        "Line 3 nobody",
        "from 0 to 10",
        "Line 6 student-03 : Another",
        "7.5?",
    ] {
        assert_has(&problems, expected);
    }
    let stale = upload(&teacher, b"student-01;3\nstudent-02;4\n");
    assert_has(type_in(&teacher, &[("mark:1001", "8"), ("mark:1002", "ten")]).text(400), "value=\"ten\"");
    confirm(&teacher, &type_in(&teacher, &[("mark:1001", "8")]), "").text(303);
    assert_has(confirm(&teacher, &stale, "").text(409), "set to 8 after");
    assert_eq!(marks(&teacher), ["8", "", ""]);

    let emptied = type_in(&teacher, &[("mark:1001", ""), ("mark:1003", "0")]);
    confirm(&teacher, &emptied, "").text(400);
    confirm(&teacher, &emptied, "Wrong row").text(303);
    assert_eq!(marks(&teacher), ["", "", "0"]);
    assert_has(read(&teacher, "/staff/students/1001"), "Taken back Wrong row");
    assert_term_agrees(&mut served);
}

#[test]
fn an_assistant_enters_their_own_sections_marks_and_changes_no_other() {
    needs!("git");
    let served = Served::start(course(EXAM));
    let (teacher, assistant) = (served.as_person("teacher"), held_assistant(&served));
    confirm(&teacher, &upload(&teacher, b"1001;9\n"), "").text(303);
    let preview = upload(&assistant, b"1001;1\n1002;2\n1003;3\n");
    assert_has(words_of(&preview.body), "only a teacher can change it");
    assert!(!preview.body.contains("student-03") && !read(&assistant, GRID).contains("student-03"));
    confirm(&assistant, &preview, "").text(303);
    confirm(&assistant, &upload(&teacher, b"1003;3\n"), "").text(409);
    confirm(&assistant, &type_in(&assistant, &[("mark:1002", "2.5")]), "Added up again").text(303);
    assert_eq!(marks(&teacher), ["9", "2.5", ""]);
    assert_eq!(assistant.get("/staff/downloads/grades.csv").status, 403);
    assert_has(read(&assistant, "/staff/changes"), "assistant-1 : Mark set to 2.5 Added up again");
}

#[test]
fn a_sheet_of_three_thousand_rows_is_one_action() {
    needs!("git");
    let lab = course("");
    let lines = |line: fn(usize) -> String| (1..=3000).map(line).collect::<String>();
    lab.write("roster.csv", format!("name,id\n{}", lines(|n| format!("student-{n:04},{}\n", 10_000 + n))));
    lab.write("term.toml", format!("roster = \"roster.csv\"\n{EXAM}"));
    let served = Served::start(lab);
    let teacher = served.as_person("teacher");
    let sheet = lines(|n| format!("{}\t{},5\n", 10_000 + n, n % 10));
    confirm(&teacher, &upload(&teacher, sheet.as_bytes()), "").text(303);
    assert_has(read(&teacher, "/staff/students/12993"), "Final 35 / 100");
    assert_eq!(std::fs::read_dir(served.lab.path("out/reviews/exam")).unwrap().count(), 1);
    assert_eq!(read(&teacher, "/staff/students?page=74").matches("student-").count(), 40);
    assert_has(read(&teacher, "/staff/students?q=Student+2993"), "student-2993 12993");
}
