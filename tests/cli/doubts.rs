//! A guess that could move a mark holds it, asks one question, and is settled with one line.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::{Value, json};

use crate::class::{self, WRONG_SH};
use crate::repositories::marks;
use crate::support::*;

const CLASS: &str = "class class --out out --sandbox auto";
const SPACED: &str = "read n; echo \"$((2 * n)) \"";

fn class_of(settings: &str, name: &str, programs: &[&str]) -> Lab {
    let lab = Lab::double(settings);
    for (student, text) in programs.iter().enumerate() {
        lab.write(&format!("class/student-{student}/{name}"), text);
    }
    lab
}

fn stored(lab: &Lab, folder: &str) -> Value {
    serde_json::from_str(&lab.read(&format!("{folder}/results.json"))).unwrap()
}

fn held(lab: &Lab) -> Vec<Value> {
    column(&stored(lab, "out")["students"], "provisional")
}

/// Three fail on white space alone, one is wrong, and two are right.
fn half_spaced() -> Lab {
    class_of("", "prog.sh", &[SPACED, SPACED, SPACED, "echo 7", DOUBLE_SH, DOUBLE_SH])
}

#[test]
fn what_most_of_the_class_shares_is_one_question() {
    let rule = "[[rule]]\nname = 'quiet'\ncheck = 'forbids'\nnames = ['printf']\npenalty = 1";
    for (settings, name, program, cause, words) in [
        ("", "prog.c", "#include \"course.h\"\nint main(void) {}", "most-unbuilt", "course.h"),
        ("", "prog.sh", "echo 43", "same-wrong-output", "one same output on: double-1"),
        ("", "prog.sh", "echo 42.0", "number-format", "in another form"),
        ("", "prog.sh", "exit 3", "same-crash", "end alike (crash)"),
        ("sources = ['prog.c']", "README.md", "To do.", "most-unusable", "4 of 4 hand-ins"),
        (rule, "prog.c", DOUBLE_C, "most-break:quiet", "break the rule `quiet`"),
    ] {
        let lab = class_of(settings, name, &[program; 4]);
        lab.run(CLASS).success().stderr(contains(format!("settle out {cause}\n")).count(1));
        let doubts = &stored(&lab, "out")["doubts"];
        assert_has(&doubts[0]["question"], words);
        assert_eq!((column(doubts, "cause"), held(&lab)), (vec![json!(cause)], vec![json!(true); 4]));
        assert!(lab.read("out/index.html").contains(&format!("gabarito settle . {cause}")));
    }
}

#[test]
fn mistakes_that_differ_are_final() {
    let lab = class_of("", "prog.sh", &["echo 1", "echo 2", "echo 3", SPACED, DOUBLE_SH]);
    assert_eq!(lab.json(CLASS, 0)["doubts"], json!([]));
    assert_eq!(held(&lab), [false; 5]);
}

#[test]
fn a_doubt_holds_only_those_whom_it_touches_and_moves_no_mark() {
    let lab = half_spaced();
    let results = lab.json(CLASS, 0);
    assert_eq!(column(&results["students"], "score"), [0.0, 0.0, 0.0, 0.0, 10.0, 10.0]);
    assert_eq!(held(&lab), [true, true, true, false, false, false]);
    assert_has(&results["doubts"][0]["question"], "3 of 6 programs fail a case on white space alone");
    let page = lab.read("out/feedback/student-0.html");
    assert!(page.contains("until a teacher has looked") && !page.contains("exercise.toml"), "{page}");
    // The mend that the question names.
    lab.write("cases/double/exercise.toml", "compare = \"tokens\"");
    assert_eq!(column(&lab.json(CLASS, 0)["students"], "score"), [10.0, 10.0, 10.0, 0.0, 10.0, 10.0]);
    assert_eq!(held(&lab), [false; 6]);
}

#[test]
fn a_settled_doubt_stays_settled_until_it_is_reopened() {
    let lab = half_spaced();
    lab.run(CLASS).success();
    lab.run("settle out").success().stdout(contains("white-space, in double; marks held: 3"));
    lab.run("settle out spaces").code(2).stderr(contains("those that are open: white-space"));
    lab.run("settle out white-space nobody").code(2).stderr(contains("`nobody` is not exactly one"));
    lab.run("settle out white-space student-1").success();
    assert_eq!(held(&lab), [true, false, true, false, false, false]);
    lab.run("settle out white-space --as teacher").success().stdout(contains("No doubt is open"));
    lab.shell("grep -q 'author = \"teacher\"' out/reviews/*").success();
    lab.write("class/student-6/prog.sh", SPACED);
    lab.run(&format!("{CLASS} --no-cache")).success().stderr(contains("white-space").not());
    assert_eq!(held(&lab), [false; 7]);
    lab.run("settle out white-space --reopen").success();
    assert_eq!(held(&lab), [true, true, true, false, false, false, true]);
}

#[test]
fn a_mark_that_the_teacher_sets_leaves_nothing_to_ask() {
    let lab = half_spaced();
    lab.write("out/marks.csv", "student,item,score\nstudent-0,mark,9\nstudent-1,double-1,waived\n");
    assert_eq!(column(&lab.json(CLASS, 0)["doubts"][0]["students"], "student"), ["student-2"]);
}

#[test]
fn a_held_mark_enters_no_upload_until_it_is_settled() {
    let lab = Lab::double("");
    let mut sheet = "Identifier,Full name,Grade,Maximum Grade,Feedback comments\n".to_owned();
    for (number, program) in [SPACED, SPACED, SPACED, DOUBLE_SH].iter().enumerate() {
        lab.write(&format!("class/student-{number}_1{number}_assignsubmission_file/prog.sh"), program);
        sheet += &format!("Participant 1{number},student-{number},,10.00,\n");
    }
    lab.write("sheet.csv", sheet);
    let uploads = || {
        let sheet = csv::Reader::from_path(lab.path("out/worksheet.csv")).unwrap().into_records();
        let zip = zip::ZipArchive::new(std::fs::File::open(lab.path("out/feedback.zip")).unwrap()).unwrap();
        (sheet.map(|row| row.unwrap()[2].to_owned()).collect::<Vec<_>>().join(","), zip.len())
    };
    lab.run(&format!("{CLASS} --worksheet sheet.csv")).success();
    assert_eq!(uploads(), ("10.00".into(), 1));
    lab.run("settle out white-space").success();
    assert_eq!(uploads(), ("0.00,0.00,0.00,10.00".into(), 4));
}

#[test]
fn a_terms_doubt_is_settled_for_one_assignment() {
    let lab = half_spaced();
    let assignment =
        |name| format!("[[assignment]]\nname = '{name}'\nexercise = 'double'\nhandins = 'class'\n");
    lab.write("term.toml", assignment("a") + &assignment("b"));
    lab.run("term term.toml --out out --sandbox auto").success().stderr(contains("settle out/b white-space"));
    assert!(lab.read("out/index.html").contains("gabarito settle a white-space"));
    lab.run("settle out/a white-space").success();
    assert_eq!(column(&stored(&lab, "out")["doubts"], "assignment"), ["b"]);
    assert_eq!(held(&lab)[0], true);
    lab.run("settle out white-space").success();
    assert_eq!(held(&lab), [false; 6]);
}

#[test]
fn marks_on_some_cases_are_held_and_replace_no_whole_gradebook() {
    let lab = class_of("", "prog.sh", &[DOUBLE_SH]);
    lab.case("double-2", "1\n", "2\n");
    lab.run(&format!("{CLASS} --case 1")).success();
    assert_eq!(held(&lab), [true]);
    lab.run(CLASS).success();
    lab.run(&format!("{CLASS} --case 1")).code(2).stderr(contains("give another --out"));
    assert_eq!(held(&lab), [false]);
}

#[test]
fn one_grading_says_that_it_is_held_and_keeps_the_question_for_the_teacher() {
    let mut lab = Lab::double("");
    lab.set("GABARITO_NAMESPACES", 0);
    lab.write("prog.c", "#include <sys/shm.h>\nint main(void) { return shmget(0, 9, 0600) < 0; }");
    lab.run("grade prog.c").code(1).stdout(contains("HELD: 0 / 10 is provisional"));
    let report = lab.json("grade prog.c", 1);
    assert_eq!(
        (&report["provisional"], &report["doubts"][0]["cause"]),
        (&json!(true), &json!("not-offered"))
    );
    assert!(report["doubts"][0]["question"].is_null());
    assert_has(&lab.json("grade prog.c --reveal", 1)["doubts"][0]["question"], "May programs use");
}

#[test]
fn an_exercises_doubt_holds_those_whom_it_names() {
    let lab = class::lab("");
    lab.write_all(&[("class/ana.sh", "echo 7"), ("class/bia.sh", WRONG_SH), ("class/caio.sh", DOUBLE_SH)]);
    for (holds, expected) in [("above-zero", [false, true, true]), ("part-marks", [false, true, false])] {
        lab.write("cases/double/exercise.toml", format!("[[doubt]]\nquestion = 'Fair?'\nholds = '{holds}'"));
        lab.run(CLASS).success();
        assert_eq!(held(&lab), expected, "{holds}");
    }
}

#[test]
fn other_files_reopen_a_students_doubt_and_an_excuse_ends_it() {
    let lab = Lab::double("[[doubt]]\nquestion = 'Fair?'\nholds = 'above-zero'");
    lab.write_all(&[("class/ana/a.sh", DOUBLE_SH), ("class/bia/answer.pdf", "%PDF-1.4")]);
    for doubt in lab.json(CLASS, 0)["doubts"].as_array().unwrap() {
        let (cause, student) = (&doubt["cause"], &doubt["students"][0]["student"]);
        lab.run(&format!("settle out {cause} {student}")).success();
    }
    lab.run(CLASS).success();
    assert_eq!(held(&lab), [false, false]);
    lab.write_all(&[("class/ana/a.sh", WRONG_SH), ("class/bia/answer.pdf", "%PDF-1.5")]);
    lab.run(CLASS).success();
    assert_eq!(held(&lab), [true, true]);
    lab.write("policy.toml", "excused = ['ana']");
    lab.run(&format!("{CLASS} --policy policy.toml")).success();
    assert_eq!(held(&lab), [false, true]);
}

#[test]
fn text_that_was_typed_in_and_is_no_program_holds_the_mark() {
    let lab = Lab::double("");
    lab.write_all(&[
        ("class/ana_11_assignsubmission_onlinetext/onlinetext.html", "<p>It is in my repository.</p>"),
        ("class/bia_12_assignsubmission_file/sorry.txt", "I had no time."),
        ("class/caio_13_assignsubmission_file/a.sh", DOUBLE_SH),
    ]);
    assert_eq!(marks(&lab.json(CLASS, 0)["students"]), ["ana 0 typed-text", "bia 0", "caio 10"]);
}
