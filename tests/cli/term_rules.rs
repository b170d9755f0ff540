//! A real course's rules: sections, exams, the formula, presentations, declarations and freezing.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::{Value, json};

use crate::support::*;
use crate::term::{hand_in, run, term_lab};

const TERM: &str = "term term.toml --out out --sandbox auto";
const ROSTER: &str = "name,id,turma\nana,1,A\nbia,2,E\n";
const EXAM: &str = "[[assignment]]\nname = 'exam1'\npoints = 20\nmarks = 'exam.csv'";

/// `own` ends with the table of c. Both students earn 10, 5 and 10.
fn lab_of(top: &str, own: [&str; 3]) -> Lab {
    let lab = term_lab("", &format!("roster = 'roster.csv'\n{top}"), own);
    lab.write("roster.csv", ROSTER);
    ["ana", "bia"].iter().for_each(|student| hand_in(&lab, student, "RWR"));
    lab
}

fn of_both(results: &Value, field: &str) -> Vec<Value> {
    column(&results["students"], field)
}

/// Every file of the results that a person reads, with its content.
fn books(lab: &Lab) -> String {
    stdout(
        &lab.shell("find out -type f ! -path '*/.cache/*' ! -path '*/records/*' ! -path '*/evidence/*' | sort | xargs cksum")
            .success(),
    )
}

#[test]
fn a_section_has_its_own_weight_and_deadline() {
    let late = "late_penalty = 1\nroster = 'times.csv'\n[assignment.section.E]\ndeadline = '2020-01-12'";
    let lab = lab_of("", [late, "[assignment.section.E]\nweight = 2", ""]);
    lab.write("times.csv", "name,submitted\nana,2020-01-12 10:00\nbia,2020-01-12 10:00\n");
    run(&lab);
    assert_eq!(
        lab.read("out/grades.csv"),
        "student,id,a,b,c,final,section\nana,1,8,5,10,76.67,A\nbia,2,10,5,10,75,E\n"
    );
}

#[test]
fn a_section_with_its_own_hand_ins_is_marked_apart_in_one_column() {
    let lab = lab_of("", ["", "[assignment.section.E]\nhandins = 'evening'", ""]);
    lab.write("roster.csv", format!("{ROSTER}caio,3,E\ndani,4,A\n"));
    lab.shell("rm -r b/bia").success();
    // The last two handed in with the other section.
    ["evening/bia", "evening/dani", "b/caio"]
        .iter()
        .for_each(|folder| lab.script(&format!("{folder}/x.sh"), DOUBLE_SH));
    let results = run(&lab);
    let second: Vec<_> = of_both(&results, "marks").iter().map(|marks| marks[1]["score"].clone()).collect();
    assert_eq!(second, [5.0, 10.0, 10.0, 10.0]);
    assert!(!lab.read("out/b/grades.csv").contains("dani"), "a zero for work that is elsewhere");
    lab.script("evening/caio/x.sh", "exit 1");
    assert_eq!(of_both(&run(&lab), "provisional"), [false, false, true, false]);
    lab.run("settle out/b two-sections").success();
    assert_eq!(of_both(&run(&lab), "provisional"), [false; 4]);
    assert!(!lab.read("out/b-e/grades.csv").contains("ana") && !lab.read("out/b/grades.csv").contains("bia"));
}

#[test]
fn an_empty_cell_is_no_zero_and_a_branch_not_taken_awaits_nothing() {
    let lab = lab_of(
        "final = 'a if a >= 60 else (a + exam1) / 2'\nscale = { pass = 50, fail = 0 }",
        ["", "", EXAM],
    );
    hand_in(&lab, "bia", "W--");
    lab.write("exam.csv", "name,score\nana,\nbia,\n");
    let results = run(&lab);
    assert_eq!(of_both(&results, "final"), [json!(100.0), json!(null)]);
    assert_eq!(of_both(&results, "provisional"), [false, true]);
    assert!(lab.read("out/feedback/bia.html").contains("exam1: a mark to be entered"));
    lab.write("exam.csv", "name,score\nana,\nbia,9\n");
    let results = run(&lab);
    assert_eq!(of_both(&results, "grade"), ["pass", "fail"]);
    assert_eq!(results["students"][1]["formula"], "50 if 50 >= 60 else (50 + 45) / 2");
    assert_eq!(of_both(&results, "provisional"), [false, false]);
}

#[test]
fn an_exams_sheet_reads_the_same_however_it_is_saved_and_is_no_teams() {
    let lab = lab_of("", ["", "", EXAM]);
    lab.write("roster.csv", "name,id,team\nana,1,t\nbia,2,t\n");
    for sheet in [
        "name,exam1\nana,12.5\nbia,\n",
        "\u{feff}Exam of May\r\nNome;Q1;Nota\r\nANA;3;12,5\r\nbia;;-\r\n",
        "RA\tscore\tExam 1\n1.0\t99\t12.50\n",
        "student,item,score,note\nana,mark,12.5,Well done.\n",
    ] {
        lab.write("exam.csv", sheet);
        let marks = of_both(&run(&lab), "marks");
        assert_eq!(
            [&marks[0][3]["score"], &marks[1][3]["status"]],
            [&json!(12.5), &json!("not-entered")],
            "{sheet}"
        );
    }
    lab.write("exam.csv", "name,score,note\nana,12,5\n");
    lab.run(TERM).code(2).stderr(contains("exam.csv: line 2: is the score 12.5?"));
}

#[test]
fn a_mistake_names_its_file_and_line_and_changes_no_output() {
    let lab = lab_of("", ["", "", EXAM]);
    let (term, sheet) = (lab.read("term.toml"), "name,id,score\nana,1,10\n");
    lab.write("exam.csv", sheet);
    run(&lab);
    let before = books(&lab);
    // It would move a mark of the first assignment.
    hand_in(&lab, "ana", "W--");
    for (top, end, row, words) in [
        ("final = 'a + exam2'", "", "", "term.toml: line 1: final: `exam2` is no category or assignment"),
        ("final = '(a + b'", "", "", "term.toml: line 1: final: "),
        ("final = 'min()'", "", "", "gives no finite number"),
        ("final = 'a b'", "", "", "; use numbers, names, + - * /"),
        ("final = 'a / (b - b)'", "", "", "100.0 / 0.0; guard a division"),
        (&format!("final = 'a{}'", " + 0".repeat(250)), "", "", "longer than the limit of 1000 characters"),
        ("final = 'a + b'", "", "", "gives 200, and a final mark goes from 0 to 100"),
        ("final = 'min(0,5 * a, 100)'", "", "", "`0,5` may be one number or two"),
        ("final = 'labs'", "category = 'labs'", "", "`a` counts for nothing in `final`"),
        ("category.mpe = {}", "category = 'mep'", "", "did you mean `mpe`?"),
        ("final = 'exam1'", "section.E.weight = 0", "", "takes `exam1` whatever its weight"),
        ("final = 'a > b'", "", "", "gives no number"),
        ("final = '50 * (b - 50) / (b - 50)'", "", "", "term.toml: line 1: final: for ana, "),
        ("scale = { A = 80, B = 50 }", "", "", "a mark below 50 has no grade"),
        ("category.exams = {}", "category = 'exam'", "", "did you mean `exams`?"),
        (
            "",
            "[assignment.section.F]\nweight = 2",
            "",
            "no student is in the section `F`; the roster's sections are A, E",
        ),
        ("", "", "bia,2,21", "exam.csv: line 3: the mark must be from 0 to 20"),
        ("", "", "bia,2,absent", "exam.csv: line 3: `absent` is not a number"),
        ("", "", "zoe,9,10", "exam.csv: line 3: `zoe` is not exactly one student"),
        ("", "", "bia,1,10", "exam.csv: line 3: the id `1` is that of ana"),
    ] {
        lab.write("term.toml", format!("{top}\n{term}{end}"));
        lab.write("exam.csv", format!("{sheet}{row}"));
        lab.run(TERM).code(2).stdout("").stderr(contains(words));
        assert_eq!(books(&lab), before, "{words}");
    }
}

#[test]
fn each_member_presents_and_declares_alone() {
    let lab = lab_of(
        "",
        ["declaration = 'It is ours.'\nroster = 'teams.csv'\nsection.E.presentation = true", "", ""],
    );
    lab.write("teams.csv", "name,team\nana,t\nbia,t\n");
    let first = |field: &str| {
        of_both(&run(&lab), "marks").iter().map(|marks| marks[0][field].clone()).collect::<Vec<_>>()
    };
    assert_eq!(first("awaits"), [json!(["declaration"]), json!(["presentation", "declaration"])]);
    assert!(lab.read("out/a/feedback/ana.html").contains("It is ours."));
    let marks = edited(&lab.read("out/a/marks.csv"), "ana,declaration,", "ana,declaration,done");
    lab.write("out/a/marks.csv", &marks);
    assert_eq!(first("provisional"), [false, true]);
    let marks = edited(&marks, "bia,declaration,", "bia,declaration,done");
    for (outcome, score) in [("done", 10.0), ("missed", 0.0)] {
        lab.write(
            "out/a/marks.csv",
            edited(&marks, "bia,presentation,", &format!("bia,presentation,{outcome}")),
        );
        assert_eq!(
            (first("score"), first("provisional")),
            (vec![json!(10.0), json!(score)], vec![json!(false); 2])
        );
    }
    lab.write("out/a/marks.csv", edited(&marks, "bia,presentation,", "bia,presentation,soon"));
    lab.run(TERM).code(2).stderr(contains("write `done` or `missed`"));
}

#[test]
fn a_review_on_request_holds_no_mark() {
    let lab = lab_of("review = 'on-request'", ["", "", "section.E.review = 'always'"]);
    lab.write("cases/double/exercise.toml", "[[rule]]\nname = 'style'\ncheck = 'review'\npenalty = 2");
    assert_eq!(of_both(&run(&lab), "provisional"), [false, true]);
}

#[test]
fn a_frozen_assignment_keeps_its_marks_with_nothing_else_left() {
    let lab = lab_of("slip_days = 1\nlate_penalty = 1", ["roster = 'times.csv'", "", ""]);
    lab.write("times.csv", "name,submitted\nana,2020-01-12 10:00\nbia,2020-01-02 10:00\n");
    let (before, term) = (run(&lab)["students"].clone(), lab.read("term.toml"));
    lab.write("term.toml", edited(&term, "name = 'a'", "name = 'a'\nfrozen = true"));
    lab.write("out/a/marks.csv", "student,item,score\nbia,mark,1\n");
    lab.shell("mv a gone; mv times.csv gone.csv").success();
    for _ in 0..2 {
        assert_eq!(run(&lab)["students"], before);
    }
    lab.run("settle out/a").code(2).stderr(contains("are frozen"));
    lab.shell("mv gone a; mv gone.csv times.csv").success();
    lab.write("term.toml", term);
    assert_eq!(column(&run(&lab)["moved"], "to"), [1.0, 53.33]);
    lab.run("settle out/a").success();
}

#[test]
fn a_frozen_term_moves_no_final_mark() {
    let lab = lab_of("", ["", "", ""]);
    let term = lab.read("term.toml");
    lab.write("term.toml", format!("frozen = true\n{term}"));
    lab.run(TERM).code(2).stderr(contains("run it once without `frozen`"));
    lab.write("term.toml", &term);
    let before = run(&lab);
    lab.write("term.toml", format!("frozen = true\n{term}weight = 9"));
    lab.shell("rm -r cases a b c").success();
    assert_eq!(run(&lab), before);
    lab.run("review out --no-open").code(2).stderr(contains("are frozen").and(contains("remove `frozen`")));
}

#[test]
fn a_run_that_died_while_it_replaced_files_is_finished_by_the_next() {
    let lab = lab_of("", ["", "", ""]);
    run(&lab);
    lab.write_all(&[("out/.tmp-staged/0", "new"), ("out/.tmp-staged/1", "never listed")]);
    lab.write("out/.tmp-staged/renames.json", r#"[[".tmp-staged/0", "a/note.txt"]]"#);
    lab.write("out/history.csv", "");
    hand_in(&lab, "ana", "-R-");
    run(&lab);
    assert_eq!((lab.read("out/a/note.txt"), lab.path("out/.tmp-staged").exists()), ("new".into(), false));
    assert_eq!(lab.read("out/history.csv").lines().count(), 3);
}

/// The final marks of ana and bia under a formula, where `p`, `t` and `sub` are typed.
fn finals_under(formula: &str, sheet: &str) -> Vec<Value> {
    let lab = Lab::new();
    let exam = |name| format!("[[assignment]]\nname = '{name}'\npoints = 10\n");
    let top = format!("roster = 'roster.csv'\nmarks = 'exam.csv'\nfinal = '{formula}'\n");
    lab.write_all(&[("term.toml", &(top + &["p", "t", "sub"].map(exam).concat())), ("roster.csv", ROSTER)]);
    lab.write("exam.csv", format!("name,p,t,sub\n{sheet}"));
    let results = run(&lab);
    assert_eq!(of_both(&results, "provisional"), [false, false], "{formula}");
    of_both(&results, "final")
}

#[test]
fn a_mark_exactly_at_a_threshold_reaches_it() {
    let (sum, sheet) = ("0.7 * p + 0.3 * t", "ana,5.6,3.6,\nbia,5.6,3.59,\n");
    for (condition, finals) in [
        ("S >= 50", [100.0, 0.0]),
        ("S < 50", [0.0, 100.0]),
        ("50 <= S <= 50", [100.0, 0.0]),
        ("S > 50", [0.0, 0.0]),
    ] {
        assert_eq!(
            finals_under(&format!("100 if {} else 0", condition.replace('S', sum)), sheet),
            finals,
            "{condition}"
        );
    }
    assert_eq!(finals_under(&format!("min(100,1.0 * ({sum})) // 10 * 10"), sheet), [50.0, 40.0]);
    assert_eq!(finals_under("round((p + t) / 2, 1)", "ana,8,4.91,\nbia,8,4.908,\n"), [64.6, 64.5]);
}

#[test]
fn a_make_up_exam_stands_in_only_where_it_was_sat() {
    let sheet = "ana,8,4.96,\nbia,,6,9\n";
    assert_eq!(finals_under("round((p|default(sub|default(0)) + t) / 2)", sheet), [65.0, 75.0]);
    assert_eq!(finals_under("p|default(sub)", sheet), [80.0, 90.0]);
    assert_eq!(finals_under("sub if sub is defined else p", sheet), [80.0, 90.0]);
}

#[test]
fn a_slip_in_an_assignments_roster_makes_no_new_student() {
    let lab = lab_of("", ["roster = 'teams.csv'", "", ""]);
    lab.write("teams.csv", "name,team\nanna,t\nbia,t\n");
    lab.run(TERM).code(2).stderr(contains("`anna` is not in the term's roster; did you mean `ana`?"));
}

#[test]
fn one_section_can_be_frozen_and_a_new_scale_is_a_move() {
    let lab = lab_of("scale = { A = 80, F = 0 }", ["", "", ""]);
    run(&lab);
    lab.write("term.toml", edited(&lab.read("term.toml"), "A = 80", "A = 90") + "section.E.frozen = true");
    ["ana", "bia"].iter().for_each(|student| hand_in(&lab, student, "--W"));
    let results = run(&lab);
    assert_eq!(of_both(&results, "final"), [66.67, 83.33]);
    assert_eq!(named(&results["moved"], "bia")["why"], "the scale now gives F, not A");
}

#[test]
fn sections_that_are_marked_apart_fill_one_column_of_canvas_through_shards_too() {
    let lab = Lab::new();
    let exam = format!("{EXAM}\nsection.E.points = 10");
    lab.write_all(&[
        ("term.toml", &format!("roster = 'roster.csv'\nworksheet = 'canvas.csv'\n{exam}")),
        ("roster.csv", &format!("{ROSTER}Total,,\n")),
        ("exam.csv", "name,score\nana,5\nbia,5\n"),
        ("canvas.csv", "Student,ID,Section,exam1 (7)\n    Points Possible,,,100.00\nana,1,A,\nbia,2,E,\n"),
    ]);
    lab.run("term term.toml --shard 1/1 --out shards --sandbox auto").success();
    assert_eq!(of_both(&lab.json("merge shards --out out", 0), "final"), [25.0, 50.0]);
    assert!(lab.read("out/worksheet.csv").ends_with("ana,1,A,25.00\nbia,2,E,50.00\n"));
}

#[test]
fn make_ups_are_awaited_while_together_they_could_move_the_mark() {
    let later = |name| {
        format!("[[assignment]]\nname = '{name}'\npoints = 10\nmarks = 'none.csv'\ndeadline = '2099-01-01'\n")
    };
    let lab =
        lab_of("final = 'max(b, (m|default(0) + n|default(0)) / 2)'", ["", "", &(later("m") + &later("n"))]);
    let results = run(&lab);
    assert_eq!(
        (of_both(&results, "final"), of_both(&results, "provisional")),
        (vec![json!(50.0); 2], vec![json!(true); 2])
    );
    let lab = lab_of("final = 'max(b, m|default(0))'", ["", "", &later("m")]);
    assert_eq!(of_both(&run(&lab), "provisional"), [true, true]);
}
