//! `class`: rosters, teams, deadlines, reviews and Moodle's worksheet.

use predicates::prelude::*;
use predicates::str::contains;

use crate::class::{WRONG_SH, grades, lab, run};
use crate::support::*;

pub fn windows_1252(text: &str) -> Vec<u8> {
    text.chars().map(|character| character as u8).collect()
}

#[test]
fn a_roster_reads_alike_however_a_spreadsheet_saved_it() {
    let lab = lab("");
    lab.script("class/joao.sh", DOUBLE_SH);
    lab.script("class/lab1-rui99/a.sh", WRONG_SH);
    let clean = "name,login,team\nJoão,,a\nInês,,a\nRui,rui99,\nZeca,,\n";
    let brazilian = clean
        .replace("name,login,team", "Turma A\n\n NOME ;Login;Equipe")
        .replace(',', ";")
        .replace('\n', "\r\n");
    let utf16 =
        format!("\u{feff}{}", clean.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [clean.into(), format!("\u{feff}{clean},,\n").into_bytes(), windows_1252(&brazilian), utf16]
    {
        lab.write("roster.csv", saved);
        run(&lab, "class --roster roster.csv");
        assert_eq!(
            grades(&lab),
            ["Inês,10,10,graded", "João,10,10,graded", "Rui,5,10,graded", "Zeca,0,10,missing"]
        );
    }
}

#[test]
fn a_team_file_cannot_claim_someone_who_handed_in_alone() {
    let lab = lab("");
    for (student, body, team) in [
        ("ana", WRONG_SH, "ana\nbia"),
        ("bia", DOUBLE_SH, ""),
        ("caio", WRONG_SH, "caio\ndavi"),
        ("davi", DOUBLE_SH, "Davi\nCaio"),
        ("eva", DOUBLE_SH, "eva\nx\ny"),
    ] {
        lab.script(&format!("class/{student}/a.sh"), body);
        lab.write(&format!("class/{student}/TEAM.txt"), team);
    }
    let students = &run(&lab, "class")["students"];
    assert_eq!(
        grades(&lab),
        ["ana,5,10,graded", "bia,10,10,graded", "caio,10,10,graded", "davi,10,10,graded", "eva,10,10,graded"]
    );
    assert_has(&named(students, "ana")["notes"][0], "does not agree");
    assert_has(&named(students, "eva")["notes"][0], "more than 2");
}

#[test]
fn a_teammates_score_is_lent_only_if_no_other_differs() {
    let lab = lab("[[rule]]\nname = 'style'\ncheck = 'review'\npenalty = 2");
    lab.script("class/ana.sh", DOUBLE_SH);
    lab.write("roster.csv", "name,team\nana,a\nbia,a\ncaio,a");
    lab.write("policy.toml", "roster = 'roster.csv'\nteam_size = 3");
    for (bias, caios, is_waiting) in [(1, 9.0, false), (0, 10.0, true)] {
        lab.write("marks.csv", format!("student,item,score\nana,style,1\nbia,style,{bias}"));
        let students = &run(&lab, "class --policy policy.toml --marks marks.csv")["students"];
        assert_eq!(column(students, "score"), [9.0, 8.0 + f64::from(bias), caios]);
        assert_eq!(named(students, "caio")["provisional"] == true, is_waiting);
    }
}

#[test]
fn lateness_comes_from_a_named_source_and_never_from_a_files_date() {
    needs!("git");
    let lab = lab("");
    for student in ["ana", "bia", "caio", "davi", "eva"] {
        lab.script(&format!("class/{student}/a.sh"), DOUBLE_SH);
    }
    lab.shell("cd class/davi; git init -q; git add .; GIT_COMMITTER_DATE=2020-04-03T12:00:00Z git -c user.name=t -c user.email=t@example.org commit -qm x").success();
    lab.write("roster.csv", "name,submitted\nana,2020-03-31 23:59:30\nbia,2020-04-01T03:00:00Z\ncaio,2020-04-05 10:00\ndavi,\neva,\n");
    lab.write("policy.toml", "deadline = 2020-03-31T23:59-03:00\nlate_penalty = '10%'\nroster = 'roster.csv'\n[extensions]\nCaio = '2020-04-05'");
    let students = &run(&lab, "class --policy policy.toml")["students"];
    assert_eq!(column(students, "score"), [10.0, 9.0, 10.0, 7.0, 10.0]);
    assert_has(&named(students, "davi")["remarks"][0], "can be forged");
    assert_has(&named(students, "eva")["remarks"][0], "not known");
    assert_eq!(&run(&lab, "class")["students"], students);
}

#[test]
fn a_reviewers_marks_survive_regrading() {
    let lab = lab("[[rule]]\nname = 'style'\ncheck = 'review'\npenalty = 2");
    for student in ["ana", "bia", "caio"] {
        lab.write(&format!("class/{student}.c"), DOUBLE_C);
    }
    run(&lab, "class");
    assert_eq!(
        lab.read("out/marks.csv"),
        "student,item,score,out_of,note\nana,style,,2,\nbia,style,,2,\ncaio,style,,2,\n"
    );
    let reviewed = windows_1252(
        "Student;Item;Score;Note\r\nANA;style;0,5;indentação\r\nbia;mark;3;copied\r\ncaio;style;;\r\n",
    );
    lab.write("out/marks.csv", &reviewed);
    lab.case("double-3", "1\n", "2\n");
    let students = &run(&lab, "class")["students"];
    assert_eq!(column(students, "score"), [8.5, 3.0, 10.0]);
    assert_eq!(named(students, "caio")["awaiting"][0]["name"], "style");
    assert!(lab.read("out/feedback/ana.html").contains("indentação"));
    assert_eq!(std::fs::read(lab.path("out/marks.csv")).unwrap(), reviewed);
}

#[test]
fn a_mistake_in_a_policy_file_is_named_and_writes_no_gradebook() {
    let lab = lab("[[rule]]\nname = 'style'\ncheck = 'review'\npenalty = 2");
    for student in ["ana", "bia", "caio"] {
        lab.write(&format!("class/{student}.c"), DOUBLE_C);
    }
    for (index, (flag, contents, complaint)) in [
        (
            "marks",
            "student,item,score\n\nanna,style,1",
            "line 3: `anna` is not exactly one student of this class; did you mean `ana`?",
        ),
        ("marks", "student,item,score\nana,stile,1", "line 2: there is no item `stile`"),
        ("marks", "student,item,score\nana,style,3", "from 0 to 2"),
        ("marks", "student,item,score\nana,style,1,5", "more cells than the header"),
        ("marks", "student,item,score\nana,style,good", "not a number"),
        ("marks", "student,score\nana,1\nana,2", "already scored"),
        ("marks", "student,score\nana & bia,1\nbia & ana,2", "already scored"),
        ("marks", "student,score\nana & bia,1\nana & caio,2", "already scored"),
        ("roster", "ana\nbia", "add a header row"),
        ("policy", "deadline = '2020-03-31 23:59'", "has no time zone"),
        ("policy", "dedline = 1", "did you mean `deadline`"),
    ]
    .into_iter()
    .enumerate()
    {
        lab.write("given", contents);
        lab.run(&format!("class class --sandbox auto --out out{index} --{flag} given"))
            .code(2)
            .stderr(contains("given").and(contains(complaint)));
        assert!(!lab.path(&format!("out{index}/grades.csv")).exists());
    }
}

#[test]
fn moodles_worksheet_is_filled_in_and_otherwise_kept() {
    let lab = lab("");
    lab.script("class/João Silva_101_assignsubmission_file/a.sh", DOUBLE_SH);
    lab.script("class/Grupo 1_101_assignsubmission_file/a.sh", WRONG_SH);
    let sheet = |cells: [[&str; 2]; 4]| {
        let people = [
            "101;João Silva;;\"quarta; 1 abr 2020, 10:00\"",
            "102;Rui;Grupo 1;-",
            "103;Eva;Grupo 1;-",
            "104;Zeca;;-",
        ];
        let rows: String = people
            .iter()
            .zip(cells)
            .map(|(person, [grade, comment])| format!("Participante{person};{grade};100,00;{comment}\r\n"))
            .collect();
        windows_1252(&format!(
            "Identificador;Nome completo;Grupo;Última modificação (envio);Nota;Nota máxima;Comentários de feedback\r\n{rows}"
        ))
    };
    lab.write("sheet.csv", sheet([["", "Bom"], ["", ""], ["", "Veja"], ["", ""]]));
    lab.write(
        "policy.toml",
        "deadline = '2020-03-31 23:59-03:00'\nlate_penalty = 1\nworksheet = 'sheet.csv'",
    );
    assert_eq!(
        named(&run(&lab, "class --policy policy.toml")["students"], "João Silva")["time_source"],
        "moodle-worksheet"
    );
    lab.run("settle out no-time").success();
    // The teacher's comments stay in Moodle only if their rows go up with no such column.
    let saved = |name| std::fs::read(lab.path(name)).unwrap().escape_ascii().to_string();
    let header = "Identificador;Nome completo;Grupo;Última modificação (envio);Nota;Nota máxima";
    let grades = format!(
        "{header}\r\nParticipante101;João Silva;;\"quarta; 1 abr 2020, 10:00\";90,00;100,00\r\n\
         Participante102;Rui;Grupo 1;-;50,00;100,00\r\nParticipante103;Eva;Grupo 1;-;50,00;100,00\r\n\
         Participante104;Zeca;;-;0,00;100,00\r\n"
    );
    let comments = format!(
        "{header};Comentários de feedback\r\nParticipante102;Rui;Grupo 1;-;50,00;100,00;\
         Cases passed: 1 of 2. The hand-in time is not known, so no late penalty applies.\r\n\
         Participante104;Zeca;;-;0,00;100,00;Nothing was handed in.\r\n"
    );
    assert_eq!(saved("out/worksheet.csv"), windows_1252(&grades).escape_ascii().to_string());
    assert_eq!(saved("out/worksheet-comments.csv"), windows_1252(&comments).escape_ascii().to_string());
}

#[test]
fn lifting_a_penalty_gives_no_points_that_were_not_earned() {
    let lab = lab("[[rule]]\nname = 'r'\ncheck = 'forbids'\nnames = ['main']");
    lab.write("class/ana.c", "int main(void) {}");
    lab.write("marks.csv", "student,item,score\nana,r,2\n");
    assert_eq!(run(&lab, "class --marks marks.csv")["students"][0]["score"], 0.0);
}

#[test]
fn no_one_shares_a_mark_through_a_section_or_another_systems_id() {
    let lab = lab("");
    lab.script("class/Ana Um_1_assignsubmission_file/a.sh", DOUBLE_SH);
    lab.script("class/Bia Dois_2_assignsubmission_file/a.sh", WRONG_SH);
    lab.script("class/Caio Luz_3_assignsubmission_file/a.sh", DOUBLE_SH);
    lab.write("roster.csv", "name,id,group,team\nAna Um,7,1,\nBia Dois,8,1,\nZeca Novo,3,2,1\n");
    run(&lab, "class --roster roster.csv");
    assert_eq!(
        grades(&lab),
        ["Ana Um,10,10,graded", "Bia Dois,5,10,graded", "Caio Luz,10,10,graded", "Zeca Novo,0,10,missing"]
    );
    lab.write("roster.csv", "name,team\nAna Um,solo\nBia Dois,solo\nCaio Luz,solo\n");
    lab.run("class class --out out --sandbox auto").code(2).stderr(contains("`solo` has 3 members"));
}

#[test]
fn each_of_a_teams_hand_ins_has_its_senders_time() {
    let lab = lab("");
    lab.script("class/ana.sh", DOUBLE_SH);
    lab.script("class/bia.sh", WRONG_SH);
    lab.write("roster.csv", "name,team,submitted\nana,1,2020-03-30 10:00\nbia,1,2020-04-05 10:00\n");
    lab.write("policy.toml", "deadline = '2020-03-31 23:59-03:00'\nlate_penalty = 1\nroster = 'roster.csv'");
    assert_eq!(column(&run(&lab, "class --policy policy.toml")["students"], "score"), [10.0, 10.0]);
}

#[test]
fn late_days_are_the_calendars_and_an_extension_never_shortens_a_deadline() {
    let lab = lab("");
    lab.script("class/ana/a.sh", DOUBLE_SH);
    for (deadline, submitted, extension, score) in [
        ("2026-10-31", "2026-11-01 23:30", "", 9.0),
        ("2026-03-07", "2026-03-09 00:30", "", 8.0),
        ("2026-05-20", "2026-05-19 12:00", "2026-05-15", 10.0),
    ] {
        lab.write("roster.csv", format!("name,submitted,extension\nana,{submitted},{extension}\n"));
        lab.write("policy.toml", format!("deadline = '{deadline}'\ntime_zone = 'America/New_York'\nlate_penalty = 1\nroster = 'roster.csv'"));
        assert_eq!(run(&lab, "class --policy policy.toml")["students"][0]["score"], score, "{submitted}");
    }
}
