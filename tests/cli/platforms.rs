//! Moodle, Canvas and GitHub Classroom: their lists in, and grades and feedback back.

use predicates::str::contains;

use crate::class::{WRONG_SH, grades, lab, run};
use crate::support::*;
use crate::term;

fn cells(lab: &Lab, path: &str, column: usize) -> Vec<String> {
    let records = csv::Reader::from_path(lab.path(path)).unwrap().into_records();
    records.map(|record| record.unwrap()[column].to_owned()).collect()
}

fn names_in_zip(lab: &Lab, path: &str) -> Vec<String> {
    let mut zip = zip::ZipArchive::new(std::fs::File::open(lab.path(path)).unwrap()).unwrap();
    (0..zip.len())
        .map(|index| String::from_utf8(zip.by_index(index).unwrap().name_raw().into()).unwrap())
        .collect()
}

const MOODLE: &str = r#"Identifier,"Full name",Status,Group,Grade,"Maximum grade","Due date","Last modified (submission)","Feedback comments"
"Participant 1",Ana,"Submitted for grading - Extension granted until: Thursday, 12 March 2020, 11:59 PM - ","Default group",,100.00,,"Thursday, 12 March 2020, 10:00 AM",
"Participant 2",Bia,"Submitted for grading","Default group",,100.00,"Friday, 13 March 2020, 11:59 PM","Friday, 13 March 2020, 10:00 AM",
"Participant 3",Caio,"Submitted for grading - 1 day late","Default group",,100.00,,"Wednesday, 11 March 2020, 10:00 AM",
"Participant 4",Davi,"No submission","Default group",70.00,100.00,,-,
"#;

#[test]
fn moodles_extensions_and_typed_grades_hold_through_a_round_trip() {
    let lab = lab("");
    let folders =
        ["Ana_1_assignsubmission_file", "Bia_2_assignsubmission_file_", "Caio_3_assignsubmission_file"];
    for (folder, body) in folders.iter().zip([DOUBLE_SH, DOUBLE_SH, WRONG_SH]) {
        lab.script(&format!("class/{folder}/a.sh"), body);
    }
    lab.write("sheet.csv", MOODLE);
    lab.write(
        "policy.toml",
        "deadline = '2020-03-10'\ntime_zone = 'UTC'\nlate_penalty = 1\nworksheet = 'sheet.csv'",
    );
    lab.run("class class --policy policy.toml --out out --sandbox auto")
        .success()
        .stderr(contains("settle out typed-grade"));
    assert_eq!(cells(&lab, "out/worksheet.csv", 4), ["100.00", "100.00", "40.00"]);
    assert_eq!(
        names_in_zip(&lab, "out/feedback.zip"),
        folders.map(|folder| format!("{folder}/feedback.html"))
    );

    // Uploaded, changed for Bia in Moodle, and downloaded again.
    let uploaded = lab.read("out/worksheet.csv") + MOODLE.lines().last().unwrap();
    lab.write("sheet.csv", edited(&uploaded, "100.00,100.00,\"Friday", "95.00,100.00,\"Friday"));
    lab.script(&format!("class/{}/a.sh", folders[2]), DOUBLE_SH);
    run(&lab, "class");
    assert_eq!(cells(&lab, "out/worksheet.csv", 4), ["90.00"]);
    assert!(cells(&lab, "out/worksheet.csv", 8)[0].starts_with("Cases passed: 2 of 2."));

    lab.write("policy.toml", lab.read("policy.toml") + "\nexcused = ['Caio']");
    lab.run("class class --out out --sandbox auto")
        .success()
        .stderr(contains("Caio: Excused, but Moodle skips"));
    lab.write("sheet.csv", MOODLE.replace("Participant ", "Participant 2"));
    lab.run("class class --out out --sandbox auto").code(2).stderr(contains("different Moodle assignments"));
}

const CANVAS: &str =
    "Student,ID,SIS User ID,SIS Login ID,Section,A (71),B (72),Quiz (73),C (74),Current Score
,,,,,Manual Posting,,,,
    Points Possible,,,,,20.00,10.00,5.00,10.00,(read only)
\"Lima, Ana\",11,A1,alima,S1,,,4.00,,80
\"Reis, Rui\",12,A2,rreis,S1,,EX,3.00,2.00,60
\"Student, Test\",99,,abc,S1,,,,,
";

#[test]
fn canvass_gradebook_is_filled_in_for_a_whole_term() {
    let lab = term::term_lab("", "worksheet = 'canvas.csv'", ["", "", ""]);
    lab.write("canvas.csv", CANVAS);
    for assignment in ["a", "b", "c"] {
        lab.script(&format!("{assignment}/limaana_11_901_x.sh"), DOUBLE_SH);
    }
    lab.script("a/reisrui_12_902_x-1.sh", WRONG_SH);
    let students = &term::run(&lab)["students"];
    assert_eq!(column(students, "student"), ["Ana Lima", "Rui Reis"]);
    assert_eq!(column(&students[1]["marks"], "counts"), ["yes", "excused", "yes"]);
    let filled = "Student,ID,SIS User ID,SIS Login ID,Section,A (71),B (72),C (74)
    Points Possible,,,,,20.00,10.00,10.00
\"Lima, Ana\",11,A1,alima,S1,20.00,10.00,10.00
\"Reis, Rui\",12,A2,rreis,S1,10.00,EX,2.00
";
    assert_eq!(lab.read("out/worksheet.csv"), filled);
    assert_eq!(
        names_in_zip(&lab, "out/a/feedback.zip"),
        ["limaana_11_901_feedback.txt", "reisrui_12_902_feedback.txt"]
    );
}

#[test]
fn an_excuse_that_came_back_from_canvas_can_be_withdrawn() {
    let lab = lab("");
    lab.script("class/limaana_11_901_x.sh", DOUBLE_SH);
    lab.write("canvas.csv", CANVAS.replace("A (71)", "Lab 1: Double (71)"));
    lab.write("policy.toml", "worksheet = 'canvas.csv'\nexcused = ['Ana Lima']");
    run(&lab, "class --policy policy.toml");
    assert_eq!(cells(&lab, "out/worksheet.csv", 5)[1], "EX");
    lab.write_all(&[
        ("canvas.csv", &lab.read("out/worksheet.csv")),
        ("policy.toml", "worksheet = 'canvas.csv'"),
    ]);
    run(&lab, "class");
    assert_eq!(cells(&lab, "out/worksheet.csv", 5)[1], "20.00");
}

#[test]
fn classrooms_roster_names_the_owners_of_repositories_and_leaves_teachers_out() {
    let lab = lab("");
    lab.script("class/lab1-alima/a.sh", DOUBLE_SH);
    lab.write(
        "roster.csv",
        "\"identifier\",\"github_username\",\"github_id\",\"name\"\n\"A1\",\"alima\",\"5\",\"Ana Lima\"\n\"A2\",\"\",\"\",\"\"\n\"\",\"prof\",\"7\",\"The Teacher\"\n",
    );
    run(&lab, "class --roster roster.csv");
    assert_eq!(grades(&lab), ["A2,0,10,missing", "Ana Lima,10,10,graded"]);
}
