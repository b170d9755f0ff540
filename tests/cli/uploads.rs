//! What goes back to Moodle and Canvas, over several downloads; and the sheets that teachers save.

use std::collections::BTreeMap;

use predicates::str::contains;
use serde_json::Value;

use crate::class::{WRONG_SH, grades, lab, run};
use crate::class_policy::windows_1252;
use crate::support::*;
use crate::term;

type Row = BTreeMap<String, String>;

const CLASS: &str = "class class --out out --sandbox auto";
const HEADER: &str = "Identifier,Full name,Status,Grade,Maximum grade,Grade can be changed,\
    Last modified (submission),Last modified (grade),Feedback comments\n";

fn rows(lab: &Lab, file: &str) -> Vec<Row> {
    csv::Reader::from_path(lab.path(file)).unwrap().into_deserialize().map(Result::unwrap).collect()
}

/// What the platform holds once `upload` is laid over `download`. Only Moodle skips an empty grade.
pub fn after_upload(lab: &Lab, download: &str, upload: &str) -> Vec<Row> {
    let (mut held, key) = (rows(lab, download), |row: &Row| row.get("Identifier").or(row.get("ID")).cloned());
    for sent in rows(lab, upload) {
        let own = held.iter_mut().find(|own| key(own) == key(&sent)).unwrap();
        own.extend(sent.into_iter().filter(|(title, cell)| title != "Grade" || !cell.is_empty()));
    }
    held
}

pub fn uploaded_cells(lab: &Lab, download: &str, upload: &str, title: &str) -> Vec<String> {
    after_upload(lab, download, upload).iter().map(|row| row[title].clone()).collect()
}

fn sent(lab: &Lab, title: &str) -> Vec<String> {
    rows(lab, "out/worksheet.csv").iter().map(|row| row[title].clone()).collect()
}

fn causes(results: &Value) -> Vec<Value> {
    column(&results["doubts"], "cause")
}

fn hand_in(lab: &Lab, folder: &str, program: &str) {
    lab.script(&format!("class/{folder}_assignsubmission_file/a.sh"), program);
}

#[test]
fn a_regrade_from_the_same_worksheet_is_dated_so_that_moodle_takes_it() {
    let lab = lab("");
    hand_in(&lab, "Ana_1", WRONG_SH);
    hand_in(&lab, "Bia_2", DOUBLE_SH);
    let line =
        |who| format!("Participant {who},Submitted for grading,,100.00,Yes,\"2 March 2020, 9:00 AM\",-,\n");
    lab.write("sheet.csv", HEADER.to_owned() + &line("1,Ana") + &line("2,Bia"));
    run(&lab, "class --worksheet sheet.csv");
    let guard = "2020-03-02 21:00:59 UTC";
    assert_eq!(sent(&lab, "Last modified (grade)"), [guard, guard]);

    let before = jiff::Timestamp::now().strftime("%Y-%m-%d %H:%M:%S").to_string();
    hand_in(&lab, "Ana_1", DOUBLE_SH);
    lab.run(CLASS).success().stderr(contains("first filled in: Ana."));
    let dates = sent(&lab, "Last modified (grade)");
    assert!(dates[0] > before && dates[1] == guard, "{dates:?}");
    assert_eq!(sent(&lab, "Grade"), ["100.00", "100.00"]);
}

#[test]
fn a_grade_that_was_typed_stays_until_the_teacher_says_otherwise() {
    let lab = lab("");
    let download = |grade: &str| {
        lab.write(
            "sheet.csv",
            format!("{HEADER}Participant 1,Ana,Submitted for grading,{grade},10.00,Yes,-,-,\n"),
        );
    };
    download("");
    hand_in(&lab, "Ana_1", "echo none");
    run(&lab, "class --worksheet sheet.csv");
    hand_in(&lab, "Ana_1", DOUBLE_SH);
    run(&lab, "class");
    // The zero may be the first upload's, or typed over the second.
    download("0.00");
    assert_eq!(causes(&run(&lab, "class")), ["typed-grade"]);
    assert!(sent(&lab, "Grade").is_empty());
    lab.write("out/marks.csv", "student,item,score\nAna,mark,6\n");
    run(&lab, "class");
    assert_eq!(sent(&lab, "Grade"), ["6.00"]);
    download("4.00");
    assert_eq!(causes(&run(&lab, "class")), ["typed-grade"]);
    lab.run("settle out typed-grade").success();
    assert_eq!(sent(&lab, "Grade"), ["6.00"]);
}

#[test]
fn nothing_goes_up_for_absent_work_a_locked_grade_or_one_that_is_there() {
    let lab = lab("");
    lab.case("double-3", "5\n", "10\n");
    hand_in(&lab, "Ana_1", WRONG_SH);
    hand_in(&lab, "Bia_2", DOUBLE_SH);
    let download = |anas: &str| {
        let lines = [
            &format!("1,Ana,Submitted for grading,{anas},100,Yes"),
            "2,Bia,Submitted for grading,,100,No",
            "3,Caio,Submitted for grading,,100,Yes",
            "4,Davi,Reopened,,100,Yes",
        ];
        let lines = lines.map(|line| format!("Participant {line},-,-,\n"));
        lab.write("sheet.csv", HEADER.to_owned() + &lines.concat());
    };
    download("");
    assert_eq!(causes(&run(&lab, "class --worksheet sheet.csv")), ["not-downloaded", "locked-grade"]);
    assert_eq!(sent(&lab, "Grade"), ["33.33"]);
    download("33");
    assert_eq!(named(&run(&lab, "class")["students"], "Ana")["provisional"], false);
    assert_eq!(sent(&lab, "Grade"), [""], "only the comment is lacking");
}

#[test]
fn a_group_with_an_ampersand_gets_one_step_of_the_scale() {
    let lab = lab("");
    hand_in(&lab, "Ramp;D_7", DOUBLE_SH);
    hand_in(&lab, "Elm_8", WRONG_SH);
    let lines = ["1,Ana,R&D", "2,Bia,R&D", "3,Caio,Elm"];
    let lines = lines.map(|who| format!("Participant {who},,Not yet    Half way    Done\n"));
    lab.write("sheet.csv", format!("Identifier,Full name,Group,Grade,Scale\n{}", lines.concat()));
    run(&lab, "class --worksheet sheet.csv");
    assert_eq!(sent(&lab, "Grade"), ["Done", "Done", "Half way"]);
}

#[test]
fn each_language_gives_the_same_marks_and_another_is_refused_by_its_column() {
    let lab = lab("");
    hand_in(&lab, "Ana_1", DOUBLE_SH);
    lab.write(
        "policy.toml",
        "deadline = '2020-03-01'\ntime_zone = 'UTC'\nlate_penalty = 1\nworksheet = 'sheet.csv'",
    );
    let write = |header: &str, who: &str, status: &str, date: &str, nothing: &str| {
        let (until, sent) = (date.replace('#', "3"), date.replace('#', "10"));
        let lines = format!("{who}1;Ana;{status} {until} - ;;100,00;{sent}\n{who}2;Bia;{nothing};;100,00;-");
        lab.write("sheet.csv", format!("{header}\n{lines}\n"));
    };
    let german = "ID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert (Abgabe)";
    for [header, who, status, date, nothing] in [
        [
            "Identificador;Nome completo;Estado;Avaliação;Nota máxima;Última atualização (submissão)",
            "Participante",
            "Submetido para avaliação - Prazo prolongado até",
            "terça-feira, # de março de 2020 às 10:00",
            "Não submetido",
        ],
        [
            "Identificador;Nombre completo;Estado;Calificación;Calificación máxima;Última modificación (entrega)",
            "Participante",
            "Enviado para calificar - Plazo ampliado hasta:",
            "martes, # de marzo de 2020, 10:00",
            "Sin entrega",
        ],
        [
            "Identifiant;Nom complet;Statut;Note;Note maximale;Dernière modification (travail remis)",
            "Participant",
            "Remis pour évaluation - Prolongation accordée jusqu’au :",
            "mardi # mars 2020, 10:00",
            "Pas de travail remis",
        ],
        [
            german,
            "Teilnehmer/in",
            "Zur Bewertung abgegeben - Verlängertes Abgabeende bis:",
            "Dienstag, #. März 2020, 10:00",
            "Keine Abgabe",
        ],
    ] {
        write(header, who, status, date, nothing);
        assert!(causes(&run(&lab, "class --policy policy.toml")).is_empty(), "{header}");
        assert_eq!(grades(&lab), ["Ana,3,10,graded", "Bia,0,10,missing"], "{header}");
        assert!(lab.read("out/worksheet.csv").contains(";30,00;100,00;"), "{header}");
    }
    write(&edited(german, "Zuletzt geändert (Abgabe)", "Eingang"), "Teilnehmer/in", "", "# März 2020", "");
    lab.run(CLASS)
        .code(2)
        .stderr(contains("`Last modified (submission)` is among the unknown columns `Eingang`"));
}

#[test]
fn canvass_column_and_points_are_found_or_asked_for() {
    let lab = lab("");
    lab.script("class/team_1_7001_52010_a.sh", DOUBLE_SH);
    lab.write("class/team_1_7001_52011_notes.txt", "notes");
    lab.script("class/reisrui_7002_52012_2020_a.sh", WRONG_SH);
    let export = |title: &str, points: &str| {
        let students = "7001,Ana Lima,al,S,,3\n7002,Rui Reis,rr,S,,\n";
        let header = format!("ID,Student,SIS Login ID,Section,{title} (5),Double quiz (6)");
        lab.write("sheet.csv", format!("{header}\n,Puntos posibles,,,{points},5\n{students}"));
    };
    export("Midterm", "10");
    lab.run(&format!("{CLASS} --worksheet sheet.csv")).code(2).stderr(contains("set `column`"));
    export("Double", "");
    lab.run(&format!("{CLASS} --worksheet sheet.csv")).code(2).stderr(contains("no Points Possible"));
    export("Week 2: Double", "\"1,000\"");
    run(&lab, "class --worksheet sheet.csv");
    assert_eq!(
        lab.read("out/worksheet.csv"),
        "Student,ID,SIS Login ID,Section,Week 2: Double (5)\n    Points Possible,,,,1000.00\n\
         Ana Lima,7001,al,S,1000.00\nRui Reis,7002,rr,S,500.00\n"
    );
}

#[test]
fn a_terms_file_for_canvas_erases_nothing_that_went_up_after_the_export() {
    let lab = term::term_lab("", "worksheet = 'canvas.csv'", ["", "", ""]);
    let header =
        "Student,ID,SIS Login ID,Section,A (1),B (2),C (3)\n    Points Possible,,,,10.00,10.00,10.00\n";
    lab.write("canvas.csv", format!("{header}Ana,11,al,S,,,\nRui,12,rr,S,,,\n"));
    for assignment in ["a", "b", "c"] {
        lab.script(&format!("{assignment}/ana_11_901_x.sh"), DOUBLE_SH);
        lab.script(&format!("{assignment}/rui_12_902_x.sh"), WRONG_SH);
    }
    term::run(&lab);
    // A download that lacks work which had a mark.
    std::fs::remove_file(lab.path("b/rui_12_902_x.sh")).unwrap();
    let rerun = lab.run("term term.toml --out out --sandbox auto").success();
    rerun.stderr(contains("leaves out Rui")).stderr(contains("not-downloaded"));
    assert_eq!(lab.read("out/worksheet.csv"), format!("{header}Ana,11,al,S,10.00,10.00,10.00\n"));
}

#[test]
fn a_marks_file_loses_no_row_digit_or_letter() {
    let lab = lab("[[rule]]\nname = 'style'\ncheck = 'review'\npenalty = 2");
    lab.script("class/José/a.sh", DOUBLE_SH);
    lab.script("class/Łucja/a.sh", DOUBLE_SH);
    for (rows, complaint) in [
        ("José,mark,9,\"See me\nŁucja,mark,0,Annulled\n", "line 2: a quote"),
        ("José,mark,9,\"See me\nŁucja,mark,0,\"Annulled\"\n", "line 2: a quote"),
        ("José,mark,9,\"See me\nŁucja,mark,0,Annulled\"\n", "line 2: a quote"),
        ("José,mark,7,5\n", "line 2: is the score 7.5?"),
    ] {
        lab.write("out/marks.csv", format!("student,item,score,note\n{rows}"));
        lab.run(CLASS).code(2).stderr(contains(complaint));
    }
    let saved = "student;item;score;note\r\nJosé;style;1,5;\"Two\nlines, \"\"quoted\"\"\"\r\n";
    lab.write("out/marks.csv", windows_1252(saved));
    run(&lab, "class");
    run(&lab, "class");
    assert_eq!(lab.read("out/marks.csv"), format!("\u{feff}{saved}Łucja;style;;\r\n"));
    assert_eq!(grades(&lab)[0], "José,9.5,10,graded");
}
