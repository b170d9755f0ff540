//! A rerun: the marks that moved, appeals, and what the output folder remembers.

use predicates::prelude::*;
use predicates::str::contains;

use crate::class::{WRONG_SH, grades, lab, run};
use crate::support::*;

const CLASS: &str = "class class --out out --sandbox auto";

#[test]
fn a_rerun_says_whose_mark_moved_and_why_and_a_dry_run_writes_none() {
    let lab = lab("");
    lab.script("class/ana.sh", DOUBLE_SH);
    lab.script("class/bia.sh", WRONG_SH);
    lab.script("class/caio.sh", WRONG_SH);
    run(&lab, "class");
    lab.run(CLASS).success().stdout(contains("No mark moved"));
    lab.case("double-3", "21\n", "42\n");
    lab.script("class/caio.sh", DOUBLE_SH);
    lab.shell("cp -r out before").success();
    let moves = || {
        contains("bia: 5 → 6.67 (passes the new case: double-3)")
            .and(contains("caio: 5 → 10 (the hand-in changed; now passes: double-2"))
            .and(contains("ana").not())
    };
    lab.run(&format!("{CLASS} --dry-run")).success().stdout(moves());
    lab.shell("diff -r -x .cache before out").success();
    lab.run(CLASS).success().stdout(moves());
    lab.script("class/bia.sh", "exit 1");
    assert_eq!(run(&lab, "class")["moved"][0]["to"], 0.0);
    let history = lab.read("out/history.csv");
    let lines: Vec<_> = history.lines().skip(1).map(|line| line.split_once(',').unwrap().1).collect();
    assert_eq!(lines.len(), 3, "{history}");
    assert!(lines[0].starts_with("bia,bia,double,5,6.67,") && lines[2].starts_with("bia,bia,double,6.67,0,"));
}

#[test]
fn an_appeal_waives_one_case_or_rule_and_keeps_the_late_penalty() {
    let lab = lab("[[rule]]\nname = 'no-goto'\ncheck = 'forbids'\nnames = ['goto']\npenalty = 2");
    let wrong = "#include <stdio.h>\nint main(void) { goto end; end: puts(\"42\"); }";
    lab.write_all(&[
        ("class/ana.c", wrong),
        ("class/bia.c", wrong),
        ("roster.csv", "name,submitted\nana,2020-03-11 10:00\nbia,\n"),
        (
            "policy.toml",
            "deadline = '2020-03-10'\ntime_zone = 'UTC'\nlate_penalty = 1\nroster = 'roster.csv'",
        ),
    ]);
    assert_eq!(column(&run(&lab, "class --policy policy.toml")["students"], "score"), [2.0, 3.0]);
    lab.write(
        "out/marks.csv",
        "student,item,score,note\nana,double-2,waived,Unclear.\nbia,no-goto,waived,\n",
    );
    let results = run(&lab, "class");
    assert_eq!(column(&results["students"], "score"), [7.0, 5.0]);
    assert_eq!(column(&results["moved"], "why"), ["waived: double-2", "waived: no-goto"]);
    assert!(lab.read("out/feedback/ana.html").contains("Unclear."));
}

#[test]
fn a_marks_file_shows_a_lone_note_refuses_a_lone_score_and_gains_rows_for_latecomers() {
    let lab = lab("[[rule]]\nname = 'style'\ncheck = 'review'\npenalty = 2");
    lab.write("class/ana.c", DOUBLE_C);
    assert_eq!(run(&lab, "class")["students"][0]["provisional"], true);
    lab.write("out/marks.csv", "student;item;score;note\r\nana;style;2;\r\nana;;;See me.");
    lab.write("class/bia.c", DOUBLE_C);
    assert_eq!(column(&run(&lab, "class")["students"], "provisional"), [false, true]);
    assert!(lab.read("out/feedback/ana.html").contains("See me."));
    assert!(lab.read("out/marks.csv").ends_with("See me.\r\nbia;style;;\r\n"));
    lab.write("out/marks.csv", "student,item,score\nana,,1\n");
    lab.run(CLASS).code(2).stderr(contains("line 2").and(contains("no item")));
}

#[test]
fn an_output_folder_remembers_its_course_and_language_and_refuses_another_exercise() {
    let lab = lab("hidden = ['double-2']");
    lab.write("cases/other/exercise.toml", "");
    lab.case("other-1", "21\n", "42\n");
    lab.shell("cp -r cases own; : > cases/double/exercise.toml").success();
    lab.script("class/ana.sh", WRONG_SH);
    run(&lab, "class --cases own --exercise double --lang pt");
    let page = lab.read("out/feedback/ana.html");
    run(&lab, "class");
    assert_eq!(lab.read("out/feedback/ana.html"), page);
    assert!(page.contains("lang=\"pt") && !page.contains("77777"));
    lab.run(&format!("{CLASS} --exercise other")).code(2).stderr(contains("give it another --out"));
    assert_eq!(grades(&lab), ["ana,5,10,graded"]);
}

#[test]
fn a_new_policys_roster_beats_a_remembered_one() {
    let lab = lab("");
    lab.script("class/ana.sh", DOUBLE_SH);
    lab.write_all(&[
        ("old.csv", "name\nana\nold\n"),
        ("new.csv", "name\nana\nnew\n"),
        ("policy.toml", "roster = 'new.csv'"),
    ]);
    run(&lab, "class --roster old.csv");
    for arguments in ["class --policy policy.toml", "class"] {
        assert_eq!(column(&run(&lab, arguments)["students"], "student"), ["ana", "new"]);
    }
}

#[test]
fn one_students_loose_sources_are_not_taken_for_a_class() {
    let lab = lab("");
    let main = format!("#include \"util.h\"\n{DOUBLE_C}");
    let files: [(&str, &[u8]); 3] =
        [("main.c", main.as_bytes()), ("util.h", b"int f(void);"), ("util.c", b"int f(void) { return 1; }")];
    lab.write("ana.zip", zipped(&files));
    lab.run("class ana.zip --out out --sandbox auto").code(2).stderr(contains("one student"));
    assert!(!lab.path("out/grades.csv").exists());
}

#[test]
fn a_changed_checker_or_interactor_judges_everyone_again() {
    for (key, talk) in [("checker", ""), ("interactor", "echo 21; read answer;")] {
        let lab = Lab::double(&format!("{key} = 'judge.sh'"));
        lab.script("class/ana.sh", DOUBLE_SH);
        for (status, score) in [(42, 10.0), (43, 0.0)] {
            lab.script("cases/double/judge.sh", &format!("{talk} exit {status}"));
            assert_eq!(lab.json(CLASS, 0)["students"][0]["score"], score, "{key}");
        }
    }
}

#[test]
fn a_move_does_not_say_that_a_hand_in_changed_when_another_of_its_files_is_graded() {
    let lab = Lab::double("");
    for (name, answer) in [("main", "1L"), ("other", "43L")] {
        lab.write(&format!("class/ana/{name}.c"), edited(DOUBLE_C, "2 * n", answer));
    }
    run(&lab, "class");
    lab.case("double-1", "21\n", "43\n");
    assert_has(&run(&lab, "class")["moved"][0]["why"], "the program is now other.c; now passes");
}

#[test]
fn a_linkers_error_reads_the_same_on_every_run() {
    let lab = Lab::double("");
    lab.write("ana.c", "int missing(void);\nint main(void) { return missing(); }");
    let said = || lab.json("grade ana.c", 1)["build_failure"]["output"].clone();
    assert_has(&said(), " program.o");
    assert_eq!(said(), said());
}

#[test]
fn names_that_differ_only_in_their_spelling_keep_their_keys() {
    let lab = lab("");
    lab.script("class/Ana Lima/x.sh", DOUBLE_SH);
    lab.script("class/ana_lima/x.sh", WRONG_SH);
    let keys = || column(&run(&lab, "class")["students"], "person");
    let first = keys();
    assert_ne!(first[0], first[1]);
    assert_eq!(keys(), first);
}
