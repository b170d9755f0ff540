//! Rows of the marks file, as hand-ins and cases come and go.

use predicates::prelude::*;
use predicates::str::contains;

use crate::class::{WRONG_SH, lab, run};
use crate::open_desk::STYLE_RULE;
use crate::support::*;

const CLASS: &str = "class class --out out --sandbox auto";

fn marks(lab: &Lab, rows: &str) {
    lab.write("out/marks.csv", format!("student,item,score\n{rows}\n"));
}

#[test]
fn a_score_goes_back_to_review_when_other_files_come() {
    let lab = lab(STYLE_RULE);
    for student in ["ana", "bia", "caio", "davi"] {
        lab.script(&format!("class/{student}/a.sh"), WRONG_SH);
    }
    run(&lab, "class");
    // The scores are typed for the files that the last run showed, and are first read along with the new ones.
    marks(&lab, "ana,style,1\nbia,mark,3\ncaio,style,1\ndavi,style,1");
    lab.script("class/ana/a.sh", DOUBLE_SH);
    lab.script("class/bia/a.sh", DOUBLE_SH);
    lab.write("class/caio/report.md", "At last.");
    for _ in 0..2 {
        let students = &run(&lab, "class")["students"];
        assert_eq!(column(students, "score"), [9.0, 3.0, 4.0, 4.0]);
        assert_eq!(column(students, "provisional"), [true, true, true, false]);
        assert_eq!(students[0]["awaiting"][0]["name"], "style");
    }
    let is_called_reviewed =
        |student| lab.read(&format!("out/feedback/{student}.html")).contains(">reviewed<");
    assert_eq!(["ana", "bia", "davi"].map(is_called_reviewed), [false, false, true]);

    lab.run("settle out scored-other-files ana").success();
    marks(&lab, "ana,style,1\nbia,mark,10\ncaio,style,1\ndavi,style,1");
    assert_eq!(column(&run(&lab, "class")["students"], "provisional"), [false, false, true, false]);
}

#[test]
fn a_row_with_no_hand_in_is_refused_unless_it_once_had_one() {
    let lab = lab(STYLE_RULE);
    lab.script("class/ana.sh", DOUBLE_SH);
    lab.script("class/bia.sh", DOUBLE_SH);
    lab.write("roster.csv", "name\nana\nbia\ncaio\n");
    run(&lab, "class --roster roster.csv");
    for row in ["caio,style,1", "caio,double-2,waived"] {
        marks(&lab, row);
        lab.run(CLASS).code(2).stderr(contains("line 2").and(contains("caio has no hand-in")));
    }
    marks(&lab, "bia,style,1\ncaio,mark,6");
    assert_eq!(column(&run(&lab, "class")["students"], "score"), [10.0, 9.0, 6.0]);
    lab.shell("rm class/bia.sh").success();
    let bia = &run(&lab, "class")["students"][1];
    assert!(bia["notes"][0].as_str().unwrap().contains("no hand-in here"), "{bia}");
}

#[test]
fn a_waived_case_shows_as_waived_and_may_be_removed() {
    let lab = lab("hidden = ['double-2']");
    lab.script("class/ana.sh", WRONG_SH);
    marks(&lab, "ana,double-2,waived");
    assert_eq!(run(&lab, "class")["students"][0]["score"], 10.0);
    let (own, index) = (lab.read("out/feedback/ana.html"), lab.read("out/index.html"));
    assert!(
        own.contains(">waived</td>") && !own.contains("class=\"fail\"") && !own.contains("double-2"),
        "{own}"
    );
    assert!(index.contains("<td class=\"waived\"") && !index.contains("<td class=\"n\""));

    lab.shell("rm -r cases/double-2; : > cases/double/exercise.toml").success();
    let ana = &run(&lab, "class")["students"][0];
    assert!(ana["score"] == 10.0 && ana["notes"][0].as_str().unwrap().contains("no longer has"), "{ana}");
    marks(&lab, "ana,double-22,waived");
    lab.run(CLASS).code(2).stderr(contains("there is no item `double-22`"));
}

#[test]
fn a_mark_set_by_hand_tells_no_late_penalty() {
    let lab = lab("");
    let policy = "deadline = '2020-03-10'\ntime_zone = 'UTC'\nlate_penalty = 1\npresentation = true";
    lab.write("policy.toml", policy);
    lab.write(
        "roster.csv",
        "name,submitted\nana,2020-03-12 09:00\nbia,2020-03-12 09:00\ncaio,2020-03-12 09:00",
    );
    ["ana", "bia", "caio"].iter().for_each(|student| lab.script(&format!("class/{student}.sh"), DOUBLE_SH));
    lab.write(
        "out/marks.csv",
        "student,item,score,note\nana,mark,9,\nbia,presentation,missed,\ncaio,mark,,Neat.",
    );
    let students = &run(&lab, "class --policy policy.toml --roster roster.csv")["students"];
    assert_eq!(column(students, "late_penalty"), [0.0, 0.0, 2.0]);
    let tells = |student| lab.read(&format!("out/feedback/{student}.html")).contains("which costs");
    assert_eq!(["ana", "bia", "caio"].map(tells), [false, false, true]);
    assert!(lab.read("out/feedback/caio.html").contains("From the reviewer: Neat."));
}
