//! What the second release stored opens whole: its course, its results, its reviews and its worksheets.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::format_1::assert_holds_but_for;
use crate::http::field;
use crate::open_desk::Desk;
use crate::support::*;
use crate::uploads::{after_upload, uploaded_cells};

pub const CLASS: &str = "class class/download --out results/class --sandbox auto";
const TERM: &str = "term term/term.toml --out results/term --sandbox auto";
const TERM_FOLDERS: [&str; 4] =
    ["results/term", "results/term/lab1", "results/term/lab2", "results/term/lab3"];

/// Fields that may change their value and not their type: wording and measurements.
const FREE_FIELDS: [&str; 10] =
    ["message", "note", "notes", "remarks", "skipped", "title", "panels", "cpu_ms", "wall_ms", "memory_kib"];
const PROSE_COLUMNS: [&str; 2] = ["note", "Feedback comments"];

type Row = BTreeMap<String, String>;

fn stored(relative: &str) -> PathBuf {
    Path::new(PROJECT).join("tests/format-2").join(relative)
}

pub fn stored_course() -> Lab {
    let lab = Lab::new();
    lab.shell(&format!("cp -R '{PROJECT}/tests/format-2/.' .")).success();
    // That release remembered a policy by its full path.
    for file in ["results/class/policy-files.toml", "copies/class/policy-files.toml"] {
        lab.write(file, edited(&lab.read(file), "/tmp/course/", &lab.absolute("")));
    }
    lab
}

/// Git cannot keep a repository inside another, so its commits are stored instead.
fn stored_course_with_repository() -> Lab {
    let lab = stored_course();
    lab.shell(
        "git init -q -b main term/repos/login-01; cd term/repos/login-01
         git fast-import --quiet < ../../student-01.commits; git reset -q --hard",
    )
    .success();
    lab
}

fn read_json(path: PathBuf) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn rows(path: PathBuf) -> Vec<Row> {
    let reader = csv::Reader::from_path(&path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
    reader.into_deserialize().map(Result::unwrap).collect()
}

fn cells(lab: &Lab, file: &str, title: &str) -> Vec<String> {
    rows(lab.path(file)).iter().map(|row| row[title].clone()).collect()
}

/// That release put provisional marks into worksheets. Their cells now keep what they had.
fn is_held(stored_file: &str, row: &Row, title: &str) -> bool {
    let Some(folder) = stored_file.strip_suffix("/worksheet.csv") else { return false };
    let gradebook = match title.split_once(" (") {
        Some((lab, _)) if lab.starts_with("Lab") => format!("results/term/{}/grades.csv", lab.to_lowercase()),
        _ if ["Grade", "Feedback comments"].contains(&title) => format!("{folder}/grades.csv"),
        _ => return false,
    };
    let student = row.get("Full name").or(row.get("Student")).unwrap();
    rows(stored(&gradebook)).iter().any(|own| own["student"] == *student && own["provisional"] == "yes")
}

/// Columns may be added, and prose may be reworded.
#[track_caller]
pub fn assert_same_cells(lab: &Lab, file: &str, stored_file: &str) {
    let given = if stored_file.contains("/class/") { "class/moodle.csv" } else { "term/canvas.csv" };
    let then = rows(stored(stored_file));
    let now =
        if file.ends_with("/worksheet.csv") { after_upload(lab, given, file) } else { rows(lab.path(file)) };
    assert!(!then.is_empty() && then.len() == now.len(), "{file} has other rows: {now:#?}");
    for (index, (then, now)) in then.iter().zip(&now).enumerate() {
        for (title, cell) in then {
            if is_held(stored_file, then, title) {
                assert_eq!(now[title], rows(stored(given))[index][title], "{file}, {title} of {then:?}");
            } else if PROSE_COLUMNS.contains(&title.as_str()) {
                assert_eq!(now[title].is_empty(), cell.is_empty(), "{file}, {title} of {then:?}");
            } else {
                assert_eq!(now.get(title), Some(cell), "{file}, {title} of {then:?}");
            }
        }
    }
}

#[track_caller]
fn assert_still_holds(then: &Value, now: &Value, place: &str) {
    assert_holds_but_for(&FREE_FIELDS, then, now, place);
}

/// Takes away what `write` should write again, so that a stored file cannot pass for a new one.
#[track_caller]
fn assert_writes_the_same(lab: &Lab, folders: &[&str], write: impl FnOnce()) {
    let in_folders = |name: &str| folders.iter().map(|folder| format!("{folder}/{name}")).collect::<Vec<_>>();
    let tables = [in_folders("grades.csv"), in_folders("worksheet.csv")].concat();
    tables.iter().for_each(|file| fs::remove_file(lab.path(file)).unwrap());
    write();
    tables.iter().for_each(|file| assert_same_cells(lab, file, file));
    for file in in_folders("results.json") {
        assert_still_holds(
            &read_json(stored(&file))["students"],
            &read_json(lab.path(&file))["students"],
            &file,
        );
    }
    for file in in_folders("history.csv") {
        assert_eq!(
            fs::read_to_string(lab.path(&file)).ok(),
            fs::read_to_string(stored(&file)).ok(),
            "{file}"
        );
    }
}

/// The rows that were added to a stored history, as `student exercise from to`.
#[track_caller]
fn moved(lab: &Lab, file: &str) -> Vec<String> {
    let (then, now) = (rows(stored(file)), rows(lab.path(file)));
    assert_eq!(now[..then.len()], then);
    let brief = |row: &Row| ["student", "exercise", "from", "to"].map(|title| row[title].as_str()).join(" ");
    now[then.len()..].iter().map(brief).collect()
}

/// The page that the link with these words leads to.
#[track_caller]
fn follow(desk: &Desk, page: &str, words: &str) -> String {
    let (before, _) =
        page.split_once(&format!("\">{words}")).unwrap_or_else(|| panic!("no {words} in {page}"));
    let query = before.rsplit_once("href=\"?").unwrap().1.split('"').next().unwrap();
    desk.page(&query.replace("&amp;", "&"))
}

fn page_in(desk: &Desk, assignment: &str, student: &str) -> String {
    follow(desk, &desk.page(&format!("assignment={assignment}&view=queue")), student)
}

/// The words of a page, without its tags.
fn words(page: &str) -> String {
    let pieces = page.split('<').map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text));
    pieces.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_shows(page: &str, parts: &[&str]) {
    let words = words(page);
    for part in parts {
        assert!(words.contains(part), "{part:?} is not in {words}");
    }
}

/// Runs again each command that wrote a file of `json/` whose name starts with one of these.
#[track_caller]
fn assert_reports_hold(names: &[&str]) {
    let lab = stored_course();
    let commands = lab.read("commands.txt");
    let reports: Vec<_> = commands.lines().filter_map(|line| line.split_once(" --format json > ")).collect();
    for name in names {
        let mut chosen =
            reports.iter().filter(|(_, rest)| rest.starts_with(&format!("json/{name}"))).peekable();
        assert!(chosen.peek().is_some(), "no report of {name}");
        for (command, rest) in chosen {
            let (file, status) = rest.split_once("  # exits ").unwrap();
            let now = lab.json(command.strip_prefix("gabarito ").unwrap(), status.parse().unwrap());
            assert_still_holds(&read_json(stored(file)), &now, file);
        }
    }
}

#[test]
fn hand_ins_in_c_and_sh_get_the_stored_reports() {
    assert_reports_hold(&["total", "tool", "library", "functions", "interactor", "checker", "bless"]);
}

#[test]
fn hand_ins_in_python_get_the_stored_reports() {
    needs!("python3");
    assert_reports_hold(&["driver", "conversation", "suite", "own", "check.json"]);
}

#[test]
fn queries_get_the_stored_reports() {
    needs!("sqlite3");
    assert_reports_hold(&["sql"]);
}

#[test]
fn a_rerun_of_the_class_moves_nothing() {
    let lab = stored_course();
    assert_writes_the_same(&lab, &["results/class"], || assert_eq!(lab.json(CLASS, 0)["moved"], json!([])));
    assert_shows(
        &lab.read("results/class/feedback/student-07.html"),
        &["Unclear names", "Well organised.", "Say why the room doubles."],
    );
}

#[test]
fn a_rerun_of_the_term_moves_nothing() {
    needs!("git");
    let lab = stored_course_with_repository();
    assert_writes_the_same(&lab, &TERM_FOLDERS, || assert_eq!(lab.json(TERM, 0)["moved"], json!([])));
}

#[test]
fn moodles_worksheet_comes_back_and_only_what_gabarito_wrote_is_replaced() {
    let lab = stored_course();
    // Uploaded, changed for student-04 in Moodle, and downloaded again.
    let uploaded = lab.read("results/class/worksheet.csv");
    lab.write(
        "class/moodle.csv",
        edited(&uploaded, "04,Submitted for grading,95.00", "04,Submitted for grading,81.00"),
    );
    lab.write("class/marks.csv", lab.read("class/marks.csv") + "student-02,mark,8,Heard on appeal.\n");
    lab.run(CLASS).success();
    assert_eq!(
        uploaded_cells(&lab, "class/moodle.csv", "results/class/worksheet.csv", "Grade"),
        ["95.00", "80.00", "55.00", "81.00", "100.00", "30.00", "95.00", "70.00", ""]
    );
    let comments =
        uploaded_cells(&lab, "class/moodle.csv", "results/class/worksheet.csv", "Feedback comments");
    assert!(comments[1].contains("Heard on appeal."));
    assert_eq!(moved(&lab, "results/class/history.csv"), ["student-02 total 6 8"]);
}

#[test]
fn canvass_gradebook_comes_back_and_only_what_gabarito_wrote_is_replaced() {
    needs!("git");
    let lab = stored_course_with_repository();
    lab.write("term/canvas.csv", lab.read("results/term/worksheet.csv"));
    lab.write("term/marks.csv", lab.read("term/marks.csv") + "lab2,student-03,checker-odd,waived,\n");
    lab.run(TERM).success();
    assert_eq!(
        uploaded_cells(&lab, "term/canvas.csv", "results/term/worksheet.csv", "Lab2 (72)")[1..],
        ["10.00", "9.00", "10.00", "10.00", "9.00"]
    );
    assert_eq!(
        moved(&lab, "results/term/history.csv"),
        ["student-03 lab2 5 10", "student-03 final 65 98.33"]
    );
}

#[test]
fn a_student_whose_name_changes_keeps_their_key_and_their_review() {
    needs!("git");
    let lab = stored_course_with_repository();
    // Their login has changed already, so only the stored results know the key.
    for file in
        ["roster.csv", "canvas.csv", "lab1.csv", "lab2.csv", "term.toml"].map(|name| format!("term/{name}"))
    {
        lab.write(&file, edited(&lab.read(&file), "student-03", "student-33"));
    }
    lab.run(TERM).success();
    let gradebook = rows(lab.path("results/term/lab1/grades.csv"));
    let row = gradebook.iter().find(|row| row["student"] == "student-33").unwrap();
    assert_eq!(["id", "person", "score"].map(|title| &row[title]), ["renamed-03", "login-03", "9.5"]);
    assert_eq!(moved(&lab, "results/term/history.csv"), [] as [&str; 0]);
}

/// Nothing is left from which the results could be made again.
fn stored_results() -> Lab {
    let lab = stored_course();
    lab.shell("rm -r cases handins class/download term/lab1 term/lab2 term/repos").success();
    lab
}

#[test]
fn the_class_opens_at_the_desk_with_its_reviews() {
    let lab = stored_results();
    assert_writes_the_same(&lab, &["results/class"], || {
        let desk = Desk::open(&lab, "results/class --as teacher");
        assert_shows(
            &desk.page("view=queue"),
            &[
                "student-01 &amp; student-07 reviewed reviewer-b 9.5",
                "student-02 in disagreement reviewer-a 6",
                "student-03 reviewed reviewer-b 5.5",
                "student-04 changed since its review reviewer-a 9.5",
            ],
        );
        assert_shows(
            &page_in(&desk, "", "student-01"),
            &["Say why the room doubles. reviewer-a", "Well organised. reviewer-a", "realloc"],
        );
        assert_shows(
            &page_in(&desk, "", "student-03"),
            &["This jump does nothing. reviewer-b", "Negative numbers count too. reviewer-a", "5 -7"],
        );
        let resubmitted = page_in(&desk, "", "student-04");
        assert_shows(&resubmitted, &["Second try.", "Outdated", "Print the whole number. reviewer-a"]);
        let (standing, history) = resubmitted.split_once("id=\"history\"").unwrap();
        assert!(history.contains("(undone)"));
        assert!(!standing.contains("Given by mistake"), "an undone item is back");
        assert_shows(&desk.page("view=pairs"), &["student-05 referred"]);
        let disputes = desk.page("view=disputes");
        assert_shows(
            &disputes,
            &["student-02", "reviewer-a", "−0.5 Unclear names", "reviewer-b", "−1 No comments"],
        );
        assert!(!disputes.contains("student-03"), "a settled disagreement is open again");
        desk.close();
    });
}

#[test]
fn the_term_opens_at_the_desk_with_its_reviews() {
    let lab = stored_results();
    assert_writes_the_same(&lab, &TERM_FOLDERS, || {
        let desk = Desk::open(&lab, "results/term --as teacher");
        assert_shows(&page_in(&desk, "lab1", "student-03"), &["9.5 / 10", "Check the input. reviewer-a"]);
        assert_shows(
            &page_in(&desk, "lab1", "student-02"),
            &["8 / 10", "changed since its review", "Outdated", "Doubling is not adding. reviewer-a"],
        );
        assert_shows(&page_in(&desk, "lab3", "student-01"), &["7 / 10", "dab7010", "8b1d7a6"]);
        assert_shows(
            &desk.page("assignment=lab3&view=disputes"),
            &["student-03", "reviewer-a", "−1 Magic number", "reviewer-b", "−0.5 No comments"],
        );
        desk.close();
    });
}

#[test]
fn every_shapes_findings_open_at_the_desk() {
    let lab = stored_results();
    fs::remove_file(lab.path("results/shapes/grades.csv")).unwrap();
    let desk = Desk::open(&lab, "results/shapes");
    for (shape, mark, finding) in [
        ("checker", "5", "not two positive parts of 7"),
        ("conversation", "5", "conversation-baby"),
        ("driver", "7", "driver-falling"),
        ("functions", "7.5", "functions-twice-small"),
        ("interactor", "5", "no right guess in 3 turns"),
        ("library", "5", "library-negative"),
        ("own", "5", "silent.py"),
        ("sql", "5", "Lord Jim"),
        ("suite", "5", "Lists differ"),
        ("tool", "6.67", "shout: cannot read nothing.txt"),
        ("total", "6", "4000000001"),
    ] {
        assert_shows(&page_in(&desk, shape, "student-02"), &[&format!("student-02 {mark} / 10"), finding]);
    }
    desk.close();
    assert_same_cells(&lab, "results/shapes/grades.csv", "results/shapes/grades.csv");
}

#[test]
fn a_stored_disagreement_can_be_settled_and_a_stored_action_undone() {
    let lab = stored_results();
    let desk = Desk::open(&lab, "results/class --as reviewer-a");
    // The last thing that this reviewer did was to settle student-03.
    assert_eq!(desk.post(json!({"do": "undo"})).status, 200);
    let disputes = desk.page("view=disputes");
    let mut forms = disputes.split_once("student-02").unwrap().1.split("<form");
    let form = forms.find(|form| form.contains("No comments")).unwrap();
    let [subject, side, seen] = ["subject", "side", "seen"].map(|name| field(form, name));
    assert_eq!(
        desk.post(json!({"do": "settle", "subject": subject, "side": side, "seen": seen})).status,
        200
    );
    desk.close();
    assert_eq!(cells(&lab, "results/class/grades.csv", "score")[1..3], ["5", "7"]);
    assert_eq!(cells(&lab, "results/class/grades.csv", "provisional")[1..3], ["", "yes"]);
}

#[test]
fn a_reviewers_copy_opens_and_merges_whichever_folder_was_opened_first() {
    for name in ["class", "term"] {
        let (own, copy) = (format!("results/{name}"), format!("copies/{name}"));
        for opened in [vec![], vec![&own], vec![&copy], vec![&own, &copy]] {
            let lab = stored_results();
            for folder in opened {
                let gradebook = format!("{folder}/grades.csv");
                fs::remove_file(lab.path(&gradebook)).unwrap();
                Desk::open(&lab, folder).close();
                assert_same_cells(&lab, &gradebook, &gradebook);
            }
            lab.shell(&format!("cp -R {copy}/reviews {own}")).success();
            Desk::open(&lab, &own).close();
            assert_same_cells(&lab, &format!("{own}/grades.csv"), &format!("next/{name}-merged.csv"));
        }
    }
}
