//! `term`: the final mark, people across assignments, shards and kills.

use std::process::Stdio;

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::Value;

use crate::class::{WRONG_SH, lab};
use crate::support::*;

/// A term of the exercise `double` under the names a, b and c, due on the 10th of three months.
pub fn term_lab(settings: &str, top: &str, own: [&str; 3]) -> Lab {
    let lab = lab(settings);
    write_term(&lab, top, own);
    lab
}

fn write_term(lab: &Lab, top: &str, own: [&str; 3]) {
    let assignment = |(month, (name, own)): (usize, (&str, &str))| {
        format!(
            "[[assignment]]\nexercise = 'double'\nname = '{name}'\nhandins = '{name}'\ndeadline = '2020-0{}-10'\n{own}\n",
            month + 1
        )
    };
    let assignments: String = ["a", "b", "c"].into_iter().zip(own).enumerate().map(assignment).collect();
    lab.write("term.toml", format!("time_zone = 'UTC'\n{top}\n{assignments}"));
}

/// `R` is right, `W` earns half, and `-` is nothing.
pub fn hand_in(lab: &Lab, student: &str, work: &str) {
    for (assignment, kind) in ["a", "b", "c"].iter().zip(work.chars()).filter(|(_, kind)| *kind != '-') {
        lab.script(&format!("{assignment}/{student}/x.sh"), if kind == 'R' { DOUBLE_SH } else { WRONG_SH });
    }
}

pub fn run(lab: &Lab) -> Value {
    lab.json("term term.toml --out out --sandbox auto", 0)
}

fn gradebook(lab: &Lab) -> Vec<String> {
    lab.read("out/grades.csv").trim_start_matches('\u{feff}').lines().map(String::from).collect()
}

#[test]
fn the_final_mark_is_weighted_and_drops_what_leaves_the_best() {
    let lab = term_lab("", "roster = 'roster.csv'", ["", "", "weight = 3"]);
    lab.write("roster.csv", "name,id\nana,1\nbia,2\ncaio,3\n");
    hand_in(&lab, "ana", "RWR");
    hand_in(&lab, "bia", "-RW");
    run(&lab);
    assert_eq!(
        gradebook(&lab),
        ["student,id,a,b,c,final", "ana,1,10,5,10,90", "bia,2,0,10,5,50", "caio,3,0,0,0,0"]
    );
    // Dropping bia's zero leaves 62.5; dropping her heavy 5 would leave 50.
    write_term(&lab, "roster = 'roster.csv'\ndrop_lowest = 1", ["", "", "weight = 3"]);
    let students = &run(&lab)["students"];
    assert_eq!(column(students, "final"), [100.0, 62.5, 0.0]);
    assert_eq!(column(&named(students, "bia")["marks"], "counts"), ["dropped", "yes", "yes"]);
    let page = lab.read("out/feedback/bia.html");
    assert!(page.contains("dropped") && page.contains("37.5") && !page.contains("ana"), "{page}");
    // A heavy half mark can cost more than a light zero.
    write_term(&lab, "roster = 'roster.csv'\ndrop_lowest = 1", ["", "weight = 9", "weight = 30"]);
    assert_eq!(named(&run(&lab)["students"], "bia")["final"], 90.0);
}

#[test]
fn slip_days_go_to_the_earliest_deadline_and_the_cap_bounds_the_rest() {
    let times = ["roster = 'a.csv'", "roster = 'b.csv'", "roster = 'c.csv'\nlate_cap = '30%'"];
    let lab = term_lab("", "slip_days = 3\nlate_penalty = '10%'", times);
    hand_in(&lab, "ana", "RRR");
    for (name, time) in [("a", "2020-01-12 10:00"), ("b", "2020-02-13 10:00"), ("c", "2020-03-19 10:00")] {
        lab.write(&format!("{name}.csv"), format!("name,submitted\nana,{time}\n"));
    }
    let ana = &run(&lab)["students"][0];
    assert_eq!(column(&ana["marks"], "slip_days"), [2, 1, 0]);
    assert_eq!(column(&ana["marks"], "score"), [10.0, 8.0, 7.0]);
    assert!(lab.read("out/feedback/ana.html").contains("Slip days used: 3 of 3"));
}

#[test]
fn excused_work_and_work_not_yet_due_do_not_count() {
    let lab = term_lab("", "", ["", "excused = ['bia']", ""]);
    hand_in(&lab, "ana", "RWW");
    hand_in(&lab, "bia", "R--");
    let to_come = "[[assignment]]\nexercise = 'unwritten'\nhandins = 'none'\ndeadline = '2999-01-01'";
    lab.write("term.toml", edited(&lab.read("term.toml"), "2020-03-10", "2999-03-10") + to_come);
    run(&lab);
    assert_eq!(gradebook(&lab)[1..], ["ana,ana,10,5,,,75", "bia,bia,10,,,,100"]);
    lab.write("term.toml", edited(&lab.read("term.toml"), "2999-01-01", "2020-01-01"));
    lab.run("term term.toml --out out --sandbox auto").code(2).stderr(contains("term.toml: line"));
    assert_eq!(gradebook(&lab).len(), 3);
}

#[test]
fn a_due_assignment_with_no_hand_ins_is_the_courses_fault_and_nobodys_zero() {
    let lab = term_lab("", "", ["", "", ""]);
    hand_in(&lab, "ana", "RR-");
    lab.run("term term.toml --out out --sandbox auto").code(2).stderr(contains("`c` is due"));
    assert!(!lab.path("out/grades.csv").exists());
}

#[test]
fn a_person_keeps_one_id_through_namesakes_renamings_and_teams() {
    let lab = term_lab("", "roster = 'roster.csv'", ["", "roster = 'teams.csv'", ""]);
    lab.write("roster.csv", "name,id,login\nAna Lima,1001.0,alima\nAna Lima,1002,ana2\nRui,1003,rui\n");
    lab.write("teams.csv", "name,id,team\nAna Lima,1002,x\nRui,1003,x\n");
    hand_in(&lab, "alima", "RWR");
    hand_in(&lab, "1002", "W-W");
    hand_in(&lab, "rui", "WRR");
    let before = run(&lab)["students"].clone();
    let rows = ["Ana Lima,1001,10,5,10,83.33", "Ana Lima,1002,5,10,5,66.67", "Rui,1003,5,10,10,83.33"];
    assert_eq!(gradebook(&lab)[1..], rows);
    assert_ne!(before[0]["page"], before[1]["page"]);

    lab.write("roster.csv", "name,id,login\nRui Reis,1003,rreis\nAna Lima,1002,ana2\nAna Lima,1001,alima\n");
    lab.write("teams.csv", "name,id,team\nAna Lima,1002,x\nRui Reis,1003,x\n");
    lab.shell("mv c/rui c/rreis").success();
    let after = run(&lab);
    assert_eq!(column(&after["students"], "person"), column(&before, "person"));
    assert_eq!(column(&after["students"], "final"), column(&before, "final"));
    assert_eq!(after["moved"], Value::Array(Vec::new()));

    lab.write("out/a/marks.csv", "student,item,score\nAna Lima,mark,1\n");
    lab.run("term term.toml --out out --sandbox auto").code(2).stderr(contains("`Ana Lima (1001)`"));
    lab.write("out/a/marks.csv", "student,item,score\nAna Lima (1002),mark,1\nRui,mark,2\n");
    run(&lab);
    assert_eq!(gradebook(&lab)[2..], ["Ana Lima,1002,1,10,5,53.33", "Rui Reis,1003,2,10,10,73.33"]);
}

#[test]
fn a_students_page_names_the_mistakes_that_recur() {
    let lab = term_lab("", "", ["", "", ""]);
    hand_in(&lab, "ana", "WWR");
    for assignment in ["a", "c"] {
        lab.script(&format!("{assignment}/bia/x.sh"), "read n; printf $((2 * n))");
    }
    let students = &run(&lab)["students"];
    assert_eq!(named(students, "ana")["recurring"], Value::Array(Vec::new()));
    let habit = &named(students, "bia")["recurring"][0];
    assert_eq!(habit["assignments"], serde_json::json!(["a", "c"]));
    assert!(lab.read("out/feedback/bia.html").contains(habit["title"].as_str().unwrap()));
}

#[test]
fn a_terms_merged_shards_equal_its_single_run() {
    let lab = term_lab("", "drop_lowest = 1", ["", "weight = 2", ""]);
    for (student, work) in [("ana", "RWR"), ("bia", "-RW"), ("caio", "WW-")] {
        hand_in(&lab, student, work);
    }
    run(&lab);
    for shard in 1..=2 {
        lab.run(&format!("term term.toml --sandbox auto --shard {shard}/2 --out shards/{shard}")).success();
    }
    lab.run("merge shards --out merged").success();
    lab.shell("diff -r -x .cache out merged").success();
    lab.run("merge shards/1 --out bad").code(2).stderr(contains("2/2"));
    assert!(!lab.path("bad/grades.csv").exists());
}

#[test]
fn a_killed_term_keeps_its_gradebook_and_its_reviews() {
    let lab =
        term_lab("time_limit = '20s'\n[[rule]]\nname = 'style'\ncheck = 'review'\npenalty = 2", "", [""; 3]);
    hand_in(&lab, "ana", "RRR");
    lab.run("term term.toml --out out --sandbox off").success();
    assert_eq!(gradebook(&lab), ["student,id,a,b,c,final,provisional", "ana,ana,10,10,10,100,yes"]);
    let review = "student,item,score\nana,style,1\n";
    lab.write("out/a/marks.csv", review);
    let stalls =
        format!("cd '{}'; [ -e started ] || {{ : > started; sleep 30; }}; {WRONG_SH}", lab.absolute(""));
    lab.script("c/ana/x.sh", &stalls);
    let mut grader =
        lab.command("term term.toml --out out --sandbox off --jobs 1").stdout(Stdio::null()).spawn().unwrap();
    wait_until("the last assignment is being graded", || lab.path("started").exists());
    grader.kill().and_then(|()| grader.wait()).unwrap();
    assert_eq!((&*gradebook(&lab)[1], &*lab.read("out/a/marks.csv")), ("ana,ana,10,10,10,100,yes", review));
    lab.run("term term.toml --out out --sandbox off").success().stdout(contains("ana: 100 → 80"));
}

#[test]
fn a_mistake_in_a_terms_file_is_named_with_its_line() {
    let lab = term_lab("", "", ["", "", ""]);
    hand_in(&lab, "ana", "RRR");
    for (own, complaint) in [
        ("weight = -1", "line 14"),
        ("wieght = 1", "weight"),
        ("late_cap = 'half'", "line 14"),
        ("excused = ['anna']", "did you mean `ana`"),
    ] {
        write_term(&lab, "", ["", own, ""]);
        lab.run("term term.toml --out out --sandbox auto")
            .code(2)
            .stderr(contains("term.toml").and(contains(complaint)));
        assert!(!lab.path("out/grades.csv").exists());
    }
}

#[test]
fn times_in_the_terms_roster_are_refused_since_they_would_count_for_every_assignment() {
    let lab = term_lab("", "roster = 'everyone.csv'", ["", "", ""]);
    hand_in(&lab, "ana", "RRR");
    for column in ["submitted", "extension"] {
        lab.write("everyone.csv", format!("name,{column}\nana,2020-03-01 10:00\n"));
        lab.run("term term.toml --out out --sandbox auto")
            .code(2)
            .stderr(contains("term.toml: line").and(contains("its own `roster`")));
    }
    lab.write("everyone.csv", "name,submitted\nana,\n");
    lab.run("term term.toml --out out --sandbox auto").success();
}

#[test]
fn the_example_term_grades() {
    let lab = Lab::new();
    let results =
        lab.json(&format!("term '{PROJECT}/docs/example-term/term.toml' --out out --sandbox auto"), 0);
    let marks = results["students"].as_array().unwrap().iter().map(|student| &student["marks"]);
    let kinds: Vec<_> = marks.flat_map(|marks| column(marks, "counts")).collect();
    for kind in ["yes", "dropped", "excused", "not-due"] {
        assert!(kinds.contains(&kind.into()), "no mark is {kind}");
    }
}

#[test]
fn work_that_is_not_due_has_no_mark_until_it_is_handed_in_or_marked_by_hand() {
    let lab = term_lab("", "", ["", "", ""]);
    lab.write("term.toml", edited(&lab.read("term.toml"), "2020-03-10", "2999-03-10"));
    [("ana", "RRW"), ("bia", "RR-"), ("caio", "RR-")]
        .iter()
        .for_each(|(name, work)| hand_in(&lab, name, work));
    lab.write("out/c/marks.csv", "student,score\ncaio,7\n");
    let students = &run(&lab)["students"];
    let marks = ["ana", "bia", "caio"].map(|name| named(students, name)["marks"][2]["score"].as_f64());
    assert_eq!(marks, [Some(5.0), None, Some(7.0)]);
}
