//! Two hand-ins, or two spellings, of one person.

use serde_json::Value;

use crate::class::{WRONG_SH, lab, run};
use crate::repositories::marks;
use crate::support::*;

#[test]
fn a_second_handin_is_its_students_or_holds_their_mark() {
    let lab = lab("");
    lab.write(
        "roster.csv",
        "name,id\nAna Lima,alima\nBia Reis,1\nCaio Dias,cdias\nEva Luz,eluz\nRui Paz,rpaz\n",
    );
    for name in ["lab1-alima", "Bia Reis", "Bia Souza Reis", "Caio Dias", "lab1-eluz"] {
        lab.write(&format!("class/{name}/a.sh"), WRONG_SH);
    }
    for name in ["lab1-alima-1", "Caio Souza Dias", "lab1-rpaz"] {
        lab.write(&format!("class/{name}/a.sh"), DOUBLE_SH);
    }
    lab.write("class/lab1-rpaz/TEAM.txt", "Rui Paz\nEva Luz\n");
    let expected = [
        "Ana Lima 10",
        "Bia Reis 5",
        "Bia Souza Reis 5",
        "Caio Dias 5 same-person:caio-souza-dias",
        "Caio Souza Dias 10",
        "Eva Luz 5 team-file",
        "Rui Paz 10",
    ];
    let students = &run(&lab, "class --roster roster.csv")["students"];
    assert_eq!(marks(students), expected);
    let has_several = |name| named(students, name)["notes"].to_string().contains("hand-ins; the best counts");
    assert_eq!(["Ana Lima", "Bia Reis"].map(has_several), [true, false]);
}

#[test]
fn a_zero_for_no_work_is_held_before_the_deadline_and_while_a_hand_in_matches_nobody() {
    let lab = lab("");
    lab.write("roster.csv", "name\nana\nbia\n");
    lab.write_all(&[
        ("class/ana/a.sh", WRONG_SH),
        ("policy.toml", "deadline = '2999-01-01'\ntime_zone = 'UTC'"),
    ]);
    assert_eq!(
        run(&lab, "class --roster roster.csv --policy policy.toml")["students"][1]["provisional"],
        true
    );
    lab.shell("rm -r out").success();
    lab.write("class/wizard/a.sh", DOUBLE_SH);
    let students = &run(&lab, "class --roster roster.csv")["students"];
    assert_eq!(marks(students), ["ana 5", "bia 0 unclaimed", "wizard 10"]);
}

#[test]
fn with_no_roster_a_term_joins_two_spellings_or_asks() {
    let lab = lab("");
    let first = ["Ana Lima", "Bia Reis", "Luis Prado", "lab1-cdias", "student-1", "student-2"];
    let second = ["Lima, Ana", "reisbia", "Luiz Prado", "lab2-cdias", "student-1"];
    let mut term = String::new();
    for (assignment, names) in [("one", &first[..]), ("two", &second[..])] {
        names.iter().for_each(|name| lab.write(&format!("{assignment}/{name}/a.sh"), DOUBLE_SH));
        term += &format!(
            "[[assignment]]\nname = '{assignment}'\nexercise = 'double'\nhandins = '{assignment}'\n"
        );
    }
    lab.write("term.toml", term);
    let students = &lab.json("term term.toml --out out --sandbox auto", 0)["students"];
    for (name, mark, is_held) in [
        ("Ana Lima", 100.0, false),
        ("Bia Reis", 100.0, false),
        ("Luis Prado", 50.0, true),
        ("Luiz Prado", 50.0, true),
        ("lab1-cdias", 50.0, true),
        ("lab2-cdias", 50.0, true),
        ("student-2", 50.0, false),
    ] {
        let student = students.as_array().unwrap().iter().find(|own| own["student"] == name).unwrap();
        assert_eq!(
            (&student["final"], &student["provisional"]),
            (&Value::from(mark), &is_held.into()),
            "{name}"
        );
    }
    assert_eq!(students.as_array().unwrap().len(), 8);
}

#[test]
fn canvass_late_flag_holds_the_mark_only_where_the_days_matter() {
    let lab = lab("");
    lab.write("class/limaana_LATE_11_901_a.sh", DOUBLE_SH);
    lab.write("class/reisbia_12_902_a.sh", DOUBLE_SH);
    let marks_under = |keys: &str| {
        lab.write(
            "policy.toml",
            format!("deadline = '2020-03-10'\ntime_zone = 'UTC'\nlate_penalty = '10%'\n{keys}"),
        );
        marks(&run(&lab, "class --policy policy.toml")["students"])
    };
    assert_eq!(marks_under(""), ["limaana 9 late-flag", "reisbia 10"]);
    assert_eq!(marks_under("late_cap = '10%'"), ["limaana 9", "reisbia 10"]);
}
