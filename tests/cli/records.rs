//! The record of each submission, and how a folder of an earlier or a later format opens.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;

use predicates::str::contains;
use serde_json::{Value, json};

use crate::class::{WRONG_SH, grades, lab, run};
use crate::format_2::{CLASS, stored_course};
use crate::open_desk::Desk;
use crate::support::*;

/// By file name, each with its inode, which changes if the file is written again.
fn records_of(lab: &Lab, out: &str, student: &str) -> BTreeMap<String, (u64, Value)> {
    let entries = fs::read_dir(lab.path(out).join("records")).unwrap().map(Result::unwrap);
    let theirs =
        entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(&format!("{student}.")));
    let read = |entry: fs::DirEntry| {
        let record = serde_json::from_slice(&fs::read(entry.path()).unwrap()).unwrap();
        (entry.file_name().into_string().unwrap(), (entry.metadata().unwrap().ino(), record))
    };
    theirs.map(read).collect()
}

/// One field of each record, sorted.
fn recorded(lab: &Lab, out: &str, student: &str, pointer: &str) -> Vec<Value> {
    let records = records_of(lab, out, student).into_values();
    let mut values: Vec<_> = records.map(|(_, record)| record.pointer(pointer).unwrap().clone()).collect();
    values.sort_by_key(Value::to_string);
    values
}

#[test]
fn a_submission_stays_after_the_next_one_and_a_regrade_replaces_only_its_findings() {
    let lab = lab("");
    lab.write("policy.toml", "deadline = '2020-03-10'\ntime_zone = 'UTC'\nroster = 'roster.csv'");
    for (program, day) in [(WRONG_SH, 1), (DOUBLE_SH, 2)] {
        lab.script("class/ana/a.sh", program);
        lab.write("roster.csv", format!("name,submitted\nana,2020-03-0{day} 10:00\n"));
        run(&lab, "class --policy policy.toml");
    }
    assert_eq!(recorded(&lab, "out", "ana", "/report/score"), [10.0, 5.0]);
    let times =
        ["2020-03-01T10:00:00Z", "2020-03-02T10:00:00Z"].map(|at| json!({"at": at, "source": "roster"}));
    assert_eq!(recorded(&lab, "out", "ana", "/time"), times);
    assert!(
        recorded(&lab, "out", "ana", "/sources/0/text").contains(&format!("#!/bin/sh\n{WRONG_SH}\n").into())
    );
    lab.case("double-2", "5\n", "11\n");
    run(&lab, "class");
    assert_eq!(recorded(&lab, "out", "ana", "/report/score"), [5.0, 5.0]);
    lab.script("class/ana/a.sh", "exit 1");
    run(&lab, "class --dry-run");
    assert_eq!(records_of(&lab, "out", "ana").len(), 2);
}

#[test]
fn a_record_is_not_touched_when_classmates_change_though_what_a_reviewer_sees_may() {
    let lab = lab("sources = ['double.c']");
    let hand_in = |student: &str| {
        lab.write(&format!("class/{student}/double.c"), format!("/* {student} */ {DOUBLE_C}"));
        lab.write(&format!("class/{student}/runner.py"), "print('given out by the course')\n");
    };
    hand_in("ana");
    run(&lab, "class");
    let alone = records_of(&lab, "out", "ana");
    assert!(alone.len() == 1 && lab.read("out/index.html").contains("given out"));
    ["bia", "caio"].into_iter().for_each(hand_in);
    run(&lab, "class");
    assert_eq!(records_of(&lab, "out", "ana"), alone);
    assert!(!lab.read("out/index.html").contains("given out"));
}

#[test]
fn a_rerun_mends_a_record_that_is_cut_short_or_lost() {
    let lab = lab("");
    lab.script("class/ana.sh", DOUBLE_SH);
    run(&lab, "class");
    for damage in ["truncate -s 9 out/records/*", "rm out/records/*"] {
        lab.shell(damage).success();
        lab.run("review out --no-open").code(2).stderr(contains("out/records/ana."));
        run(&lab, "class");
        assert_eq!(recorded(&lab, "out", "ana", "/report/score"), [10.0]);
    }
}

#[test]
fn a_course_that_moved_with_its_results_runs_again() {
    let lab = lab("");
    lab.script("class/ana.sh", DOUBLE_SH);
    lab.write_all(&[("policy.toml", "excused = ['bia']"), ("roster.csv", "name\nana\nbia\n")]);
    lab.shell("mkdir old; mv cases class policy.toml roster.csv old").success();
    let class =
        "class old/class --cases old/cases --policy old/policy.toml --roster old/roster.csv --out old/out";
    lab.run(&format!("{class} --sandbox auto")).success();
    lab.shell("mv old/* .; rm out/grades.csv").success();
    run(&lab, "class");
    assert_eq!(grades(&lab), ["ana,10,10,graded", "bia,,10,excused"]);
}

#[test]
fn a_folder_of_a_later_format_is_refused_and_left_as_it_is() {
    let lab = lab("");
    lab.script("class/ana.sh", DOUBLE_SH);
    lab.write_all(&[("out/run.toml", "format = 99\nnew_key = 1\n"), ("out/applied.json", "{}")]);
    lab.shell("cp -R out before").success();
    for command in ["class class --out out --sandbox auto", "review out --no-open"] {
        lab.run(command).code(2).stderr(contains("a later gabarito wrote out in format 99"));
    }
    lab.shell("diff -r before out").success();
}

#[test]
fn a_dry_run_or_the_desk_leaves_an_earlier_format_as_git_has_it() {
    let lab = stored_course();
    lab.shell("cp -R results/class before").success();
    lab.run(&format!("{CLASS} --dry-run")).success();
    lab.shell("diff -r -x .cache before results/class").success();
    Desk::open(&lab, "results/class").close();
    lab.shell("diff -r -x feedback -x .cache -X before/.gitignore before results/class").success();
    lab.run(CLASS).success();
    assert_eq!(lab.read("results/class/.gitignore"), lab.read("before/.gitignore") + "moved.html\n");
}

#[test]
fn an_upgrade_keeps_earlier_submissions_and_opens_wherever_it_was_cut_off() {
    let lab = stored_course();
    lab.shell("cp -R results/class before; echo '/* Again. */' >> $(ls class/download/student-02*/*.c)")
        .success();
    assert_eq!(lab.json(CLASS, 0)["moved"], json!([]));
    assert_eq!(records_of(&lab, "results/class", "student-02").len(), 2);
    assert_eq!(records_of(&lab, "results/class", "student-03").len(), 1);
    let marks = || lab.read("results/class/grades.csv");
    let whole = marks();
    // They are put back in the reverse of the order in which a run replaces them.
    for file in ["applied.json", "graded.json", "run.toml", "policy-files.toml"] {
        lab.shell(&format!("cp before/{file} results/class; rm results/class/grades.csv")).success();
        Desk::open(&lab, "results/class").close();
        let scores =
            |table: &str| Vec::from_iter(table.lines().map(|row| row.split(',').nth(1).unwrap().to_owned()));
        assert_eq!(scores(&marks()), scores(&whole), "{file}");
    }
    lab.run(CLASS).success();
    assert_eq!(marks(), whole);
}

#[test]
fn an_old_copy_merges_by_git_into_a_folder_that_was_upgraded() {
    needs!("git");
    let (lab, git) = (stored_course(), "git -c user.name=a -c user.email=a@example.org");
    let commit = format!("git add -A; {git} commit -qm work");
    lab.shell(&format!("cd results/class; git init -q; {commit}; git clone -q . ../copy")).success();
    lab.shell("cp -R copies/class/reviews results/copy").success();
    Desk::open(&lab, "results/copy").close();
    lab.run(CLASS).success();
    lab.shell(&format!(
        "cd results/copy; {commit}; cd ../class; {commit}; {git} pull -q --no-rebase --no-edit ../copy"
    ))
    .success();
    Desk::open(&lab, "results/class").close();
    crate::format_2::assert_same_cells(&lab, "results/class/grades.csv", "next/class-merged.csv");
}

#[test]
fn students_of_the_first_format_are_known_again_when_their_marks_move() {
    let lab = Lab::new();
    lab.shell(&format!(
        "cp -R '{PROJECT}/tests/format-1/.' .; echo 'int main( {{' > handins/size/student-01/size.c"
    ))
    .success();
    let moved = &lab.json("class handins/size --out results/size --sandbox auto", 0)["moved"];
    assert_eq!((column(moved, "student"), &moved[0]["to"]), (vec![json!("student-01")], &json!(0.0)));
    assert!(
        moved[0]["from"].as_f64().unwrap() > 0.0 && lab.read("results/size/run.toml").contains("format = 3")
    );
}
