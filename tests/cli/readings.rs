//! Hand-ins that can be read in several ways: which reading counts, and when the mark is held.

use predicates::str::contains;
use serde_json::Value;

use crate::support::*;

pub const RIGHT: &str = "print(2 * int(input()))\n";
pub const WRONG: &str = "print(1)\n";
/// Right on the public cases alone.
const PUBLIC: &str = "n = int(input())\nprint(2 * n if n < 100 else -1)\n";
/// Right on one public case.
const LUCKY: &str = "print(int(input()) ** 2)\n";

/// A student, their files, and their score with the cause of any doubt.
pub type Row<'a> = (&'a str, &'a [(&'a str, &'a str)], &'a str);

/// Three public cases and a hidden one.
pub fn lab(settings: &str) -> Lab {
    let lab = Lab::double(&format!("time_limit = '10s'\nhidden = ['*-secret']\n{settings}"));
    lab.case("double-2", "2\n", "4\n");
    lab.case("double-3", "5\n", "10\n");
    lab.case("double-secret", "500\n", "1000\n");
    lab
}

/// Returns each student's report.
#[track_caller]
pub fn assert_marks(lab: &Lab, rows: &[Row]) -> Value {
    for (student, files, _) in rows {
        files.iter().for_each(|(path, text)| lab.write(&format!("class/{student}/{path}"), text));
    }
    let students = &lab.json("class class --exercise double --out out --sandbox auto", 0)["students"];
    let reports: Value =
        rows.iter().map(|(student, ..)| (*student, named(students, student)["result"].clone())).collect();
    let mistake = |(student, _, expected): &Row| {
        let report = &reports[student];
        let causes = report["doubts"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|doubt| format!(" {}", doubt["cause"].as_str().unwrap()));
        let mark = format!("{}{}", report["score"].as_f64().unwrap(), String::from_iter(causes));
        (mark != *expected).then(|| {
            format!("{student}: {mark}, not {expected}: {} {}", report["notes"], report["build_failure"])
        })
    };
    let mistakes: Vec<_> = rows.iter().filter_map(mistake).collect();
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n"));
    reports
}

#[test]
fn the_public_cases_choose_between_versions() {
    needs!("python3");
    let lab = lab("sources = ['prog.py']");
    lab.write("cases/square/exercise.toml", "");
    (1..10).for_each(|number| {
        lab.write(&format!("class/many/prog_v{number}.py"), format!("print({number}000)"))
    });
    let reports = assert_marks(
        &lab,
        &[
            ("later", &[("prog.py", WRONG), ("prog (1).py", RIGHT)], "10"),
            ("numbered", &[("prog_v1.py", RIGHT), ("Prog_final.PY", WRONG)], "10"),
            ("old-is-worse", &[("old/prog.py", WRONG), ("prog_v2.py", RIGHT)], "10"),
            ("old-is-better", &[("old/prog.py", RIGHT), ("prog.py", WRONG)], "0 several-versions"),
            ("old-ties", &[("backup/prog.py", RIGHT), ("prog.py", PUBLIC)], "7.5"),
            ("tie", &[("prog.py", PUBLIC), ("prog_v2.py", RIGHT)], "7.5 several-versions"),
            ("same-mark", &[("prog.py", PUBLIC), ("prog2.py", &format!("{PUBLIC}pass"))], "7.5"),
            ("all-wrong", &[("a.py", WRONG), ("b.py", "print(3)")], "0"),
            ("stub", &[("prog.py", "print('to do')"), ("mine.py", RIGHT)], "10"),
            ("sample", &[("prog.py", "print('Hello world!')"), ("mine.py", LUCKY)], "2.5"),
            ("luck", &[("prog.py", WRONG), ("power.py", LUCKY)], "0"),
            ("other-exercise", &[("prog.py", WRONG), ("square.py", RIGHT)], "0"),
            ("scratch", &[("main.py", PUBLIC), ("scratch.py", WRONG), ("test_it.py", "assert True")], "7.5"),
            ("nameless-luck", &[("a.py", WRONG), ("b.py", LUCKY)], "2.5 which-program"),
            ("term", &[("first/a.py", WRONG), ("second/b.py", RIGHT)], "10"),
            ("term-without-it", &[("first/a.py", WRONG), ("second/b.py", "print(3)")], "0"),
            ("many", &[], "0 which-program"),
        ],
    );
    assert_has(&reports["term-without-it"]["build_failure"]["message"], "should hold prog.py");
    assert_eq!(reports["later"]["main_file"], "prog (1).py");
}

#[test]
fn with_nothing_declared_the_exercises_name_and_folder_guide_the_choice() {
    needs!("python3");
    let (uses, twice) =
        ("from lib.calc import twice\nprint(twice(int(input())))", "def twice(n): return 2 * n");
    assert_marks(
        &lab("folder = 'lab2'"),
        &[
            ("named", &[("double.py", PUBLIC), ("average.py", LUCKY)], "7.5"),
            (
                "like-the-folder",
                &[("hello/main.py", RIGHT), ("lab2-double/work.py", WRONG)],
                "0 several-versions",
            ),
            ("copied-folder", &[("lab1/main.py", WRONG), ("lab2 (1)/main.py", RIGHT)], "10"),
            ("beside-the-folder", &[("lab2/README.md", "# Lab 2"), ("main.py", RIGHT)], "10"),
            ("sibling-folder", &[("src/main.py", uses), ("lib/calc.py", twice)], "10"),
            ("sibling-wrong", &[("src/main.py", uses), ("lib/calc.py", "def twice(n): return 1")], "0"),
            ("sources-root", &[("main.py", &edited(uses, "lib.", "")), ("lib/calc.py", twice)], "10"),
            ("renamed-helper", &[("main.py", &edited(uses, "lib.", "")), ("calc (1).PY", twice)], "10"),
            ("shadow", &[("app/main.py", &format!("import random\n{RIGHT}")), ("random.py", WRONG)], "10"),
            (
                "in-venv",
                &[("venv/pyvenv.cfg", ""), ("venv/main.py", RIGHT), ("venv/bin/tool.py", WRONG)],
                "10",
            ),
        ],
    );
}

#[test]
fn other_sets_of_files_are_built_together() {
    let main = "#include <stdio.h>\n#include \"util.h\"\nint main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", twice(n)); }";
    let (header, right, wrong) =
        ("int twice(int);", "int twice(int n) { return 2 * n; }", "int twice(int n) { return 1; }");
    assert_marks(
        &lab("sources = ['prog.c']"),
        &[
            (
                "helper",
                &[("prog.c", main), ("util.h", header), ("util.c", wrong), ("util_v2.c", right)],
                "10",
            ),
            (
                "last-week",
                &[("b/prog.c", main), ("b/util.h", header), ("b/util.c", wrong), ("a/util.c", right)],
                "0",
            ),
            ("downloaded", &[("prog.c", main), ("util (1).h", header), ("util (1).c", right)], "10"),
            ("notepad", &[("prog.c.txt", main), ("util.h.txt", header), ("util.c.txt", right)], "10"),
            (
                "two-mains",
                &[("prog.c", main), ("util.h", header), ("util.c", &format!("{right}\nint main(void) {{}}"))],
                "10",
            ),
            ("saved-as-cpp", &[("prog.cpp", DOUBLE_C)], "10"),
        ],
    );
}

#[test]
fn a_library_is_chosen_as_a_program_is() {
    needs!("python3");
    let lab = Lab::double("sources = ['twice.py']\ninput = 'code'\ntime_limit = '10s'");
    lab.case("double-1", "print(twice(21))\n", "42\n");
    let (right, wrong) = ("def twice(n):\n    return 2 * n\n", "def twice(n):\n    return n\n");
    assert_marks(
        &lab,
        &[
            ("later", &[("twice.py", wrong), ("twice (2).py", right)], "10"),
            ("misnamed", &[("a.py", "def other(): pass"), ("b.py", right)], "10"),
            ("wrong", &[("twice.py", wrong), ("try.py", "from twice import *\nprint(twice(1))")], "0"),
        ],
    );
}

#[test]
fn each_of_several_programs_is_found_by_its_own_cases() {
    needs!("python3");
    let table = |name: &str, cases: &str| {
        format!("[[program]]\nname = '{name}'\nsources = ['{name}.py']\ncases = {cases}\n")
    };
    let lab = Lab::double(
        &(table("twice", "['double-1', 'double-2']") + &table("power", "['double-3', 'double-4']")),
    );
    lab.case("double-2", "2\n", "4\n");
    lab.case("double-3", "2\n", "4\n");
    lab.case("double-4", "3\n", "9\n");
    assert_marks(
        &lab,
        &[
            ("misnamed", &[("q1.py", LUCKY), ("q2.py", RIGHT)], "10"),
            ("as-text", &[("twice.py", RIGHT), ("power.txt", LUCKY)], "10"),
            ("only-one", &[("q1.py", RIGHT)], "5"),
            ("version", &[("twice.py", WRONG), ("twice_final.py", RIGHT), ("power.py", LUCKY)], "10"),
            ("one-and-a-report", &[("twice.py", RIGHT), ("report.pdf", "%PDF-1.4")], "5"),
        ],
    );
}

#[test]
fn what_the_course_gave_out_is_no_ones_work() {
    needs!("python3");
    let lab = lab("sources = ['prog.py']");
    let (starter, helper) =
        ("# Name:\nimport calc\nprint(calc.twice(int(input())))\n", "def twice(n):\n    return 4\n");
    lab.write_all(&[("cases/double/starter/prog.py", starter), ("cases/double/starter/calc.py", helper)]);
    let signed = edited(starter, "Name:", "Name: Ana\n");
    let reports = assert_marks(
        &lab,
        &[
            ("untouched", &[("prog.py", &signed), ("calc.py", helper), ("README.md", "# Lab")], "0"),
            (
                "helper",
                &[("prog.py", starter), ("calc.py", &edited(helper, "4", "2 * n")), ("x.py", WRONG)],
                "10",
            ),
            ("elsewhere", &[("prog.py", starter), ("calc.py", helper), ("mine.py", RIGHT)], "10"),
            ("readme", &[("README.md", "# Lab")], "0"),
            ("blank", &[("prog.py", "# later\n")], "0"),
        ],
    );
    for (student, words) in
        [("untouched", "starter code, unchanged"), ("readme", "should hold prog.py"), ("blank", "no code")]
    {
        assert_has(&reports[student]["build_failure"]["message"], words);
    }
}

#[test]
fn a_kit_knows_its_own_starter() {
    let lab = Lab::double("");
    lab.write("cases/double/starter/prog.sh", "echo 0");
    lab.run("kit --out kit").success();
    lab.shell(&format!("cd kit; {GABARITO} grade .")).code(1).stdout(contains("not started"));
}

#[test]
fn a_handed_out_tester_is_neither_graded_nor_compared() {
    let (lab, tester) = (Lab::new(), bundled("minecraft/right/minecraft.c"));
    lab.write_all(&[("old/1.in", "21\n"), ("old/1.out", "42\n"), ("old/tester.c", &tester)]);
    lab.run("import old --exercise double").success();
    let reports =
        assert_marks(&lab, &[("ana", &[("tester.c", &tester)], "0"), ("bia", &[("tester.c", &tester)], "0")]);
    assert_has(&reports["ana"]["build_failure"]["message"], "handed out");
    assert_eq!(lab.json("similar class", 0)["total"], 0);
}

#[test]
fn a_pl_file_is_read_as_prolog_or_as_perl() {
    needs!("perl", "swipl");
    assert_marks(
        &Lab::double("sources = ['prog.pl']\ntime_limit = '10s'"),
        &[
            ("prolog", &[("prog.pl", "main :- writeln(42).")], "10"),
            ("wrong", &[("prog.pl", "main :- writeln(1).")], "0"),
            ("perl", &[("prog.pl", "print 2 * <STDIN>, \"\\n\";")], "10"),
            ("perl-with-a-smile", &[("prog.pl", "$_ = '\n:-)';\nprint \"42\\n\";")], "10"),
        ],
    );
}

#[test]
fn a_file_keeps_the_capitals_of_its_ending() {
    let lab = Lab::double("sources = ['Main.R']\n[language.r]\nextensions = ['R']\nrun = 'sh Main.R'");
    lab.write("ana/Main.R", DOUBLE_SH);
    lab.run("grade ana").success();
}

#[test]
fn one_students_folders_are_no_class() {
    for other in ["lib/util.h", "docs/notes.md", "report.pdf"] {
        let lab = Lab::double("");
        let folder = if other.contains('/') { "src" } else { "mine" };
        lab.write_all(&[
            (&format!("class/ana/{folder}/main.sh"), DOUBLE_SH),
            (&format!("class/ana/{other}"), "x"),
        ]);
        let students = &lab.json("class class --out out --sandbox auto", 0)["students"];
        assert_eq!((column(students, "student"), &students[0]["score"]), (vec!["ana".into()], &10.0.into()));
    }
}

#[test]
fn the_course_is_found_from_a_subfolder() {
    let lab = Lab::double("");
    lab.write("src/deep/prog.sh", DOUBLE_SH);
    lab.shell(&format!("cd src/deep; {GABARITO} grade prog.sh")).success().stdout(contains("../../cases"));
}

#[test]
fn a_header_named_like_the_systems_is_found_as_on_the_students_computer() {
    let main = |includes: &str| {
        format!("{includes}\nint main(void) {{ int n; scanf(\"%d\", &n); printf(\"%d\\n\", TIMES * n); }}\n")
    };
    let (right, wrong) = ("#include <stdio.h>\n#define TIMES 2\n", "#include <stdio.h>\n#define TIMES 3\n");
    let (angled, nested) = (main("#include <search.h>"), main("#include \"lib/times.h\""));
    let both = main("#include <errno.h>\n#include \"errno.h\"\nint range = ERANGE;");
    let rows: &[Row] = &[
        ("angled", &[("src/prog.c", &angled), ("include/search.h", right)], "10"),
        ("nested", &[("src/prog.c", &nested), ("include/lib/times.h", right)], "10"),
        ("both", &[("prog.c", &both), ("errno.h", right)], "10"),
        ("wrong", &[("src/prog.c", &angled), ("include/search.h", wrong)], "0"),
    ];
    let reports = assert_marks(&lab("sources = ['prog.c']"), rows);
    assert!(reports["wrong"]["build_failure"].is_null());
    assert_marks(&Lab::double("sources = ['prog.c']\nhidden = ['*']"), &rows[..1]);
}

#[test]
fn a_changed_copy_of_a_provided_file_is_told_of_and_a_better_header_holds_the_mark() {
    let lab = lab("sources = ['twice.c']\nprovided = 'provided'\nmain = 'client.c'");
    let header = "int twice(int n);\n";
    let client = "#include <stdio.h>\n#include \"twice.h\"\n\
        int main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", twice(n)); }\n";
    lab.write_all(&[("cases/double/provided/twice.h", header), ("cases/double/provided/client.c", client)]);
    let source = |value| format!("#include \"twice.h\"\nint twice(int n) {{ return {value}; }}\n");
    let (with_macro, right, wrong) = (source("TIMES * n"), source("2 * n"), source("n"));
    let (changed, commented) = (format!("#define TIMES 2\n{header}"), format!("// Ana\n{header}"));
    let own_client = edited(client, "twice(n)", "2 * n");
    let reports = assert_marks(
        &lab,
        &[
            ("needs-it", &[("twice.c", &with_macro), ("twice.h", &changed)], "0 changed-provided-file"),
            (
                "apart",
                &[("src/twice.c", &with_macro), ("include/twice.h", &changed)],
                "0 changed-provided-file",
            ),
            ("wrong", &[("twice.c", &wrong), ("twice.h", &changed)], "0"),
            ("client", &[("twice.c", &wrong), ("client.c", &own_client)], "0"),
            ("right", &[("twice.c", &right), ("twice.h", &changed)], "10"),
            ("comment", &[("twice.c", &wrong), ("twice.h", &commented), ("client.c", client)], "0"),
        ],
    );
    assert_has(&reports["needs-it"]["doubts"][0]["reason"], "would be 10 of 10");
    for (student, report) in reports.as_object().unwrap() {
        let is_told = report["notes"].to_string().contains("differs from the one that the exercise provides");
        assert_eq!(is_told, !["right", "comment"].contains(&student.as_str()), "{student}");
    }
}

#[test]
fn with_no_public_case_a_better_version_is_a_question() {
    let lab = Lab::double("sources = ['double.sh']\nhidden = ['*']");
    lab.write_all(&[("work/double.sh", "echo 1"), ("work/try.sh", DOUBLE_SH)]);
    let report = lab.json("grade work", 1);
    assert_eq!(report["score"], 0.0);
    assert_eq!(column(&report["doubts"], "cause"), ["several-versions"]);
}
