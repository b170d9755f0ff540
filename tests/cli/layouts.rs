//! Hand-ins as students lay them out, where the exercise declares little or nothing.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

const USES_QUEUE: &str =
    "#include <stdio.h>\n#include \"queue.h\"\nint main(void) { printf(\"%d\\n\", front()); }\n";

#[track_caller]
fn assert_right(settings: &str, files: &[(&str, &str)]) -> String {
    let lab = Lab::double(&format!("time_limit = '5s'\n{settings}"));
    files.iter().for_each(|(path, text)| lab.write(&format!("ana/{path}"), text));
    stdout(&lab.run("grade ana --require-sources").success())
}

#[test]
fn a_term_repository_gives_each_program_the_files_beside_it() {
    let report = assert_right(
        "sources = ['prog.c']",
        &[
            ("lab1/queue.h", "int front(void);"),
            ("lab1/queue.c", "int front(void) { return 1; }"),
            ("lab2/prog.c", USES_QUEUE),
            ("lab2/queue.h", "int front(void);"),
            ("lab2/queue.c", "int front(void) { return 42; }"),
        ],
    );
    assert!(!report.contains("lab1"), "{report}");
}

#[test]
fn another_exercises_program_never_stands_in_but_an_only_program_does() {
    let lab = Lab::double("sources = ['prog.c']");
    lab.write_all(&[
        ("class/ana/lab1/main.c", &edited(DOUBLE_C, "2 * n", "n")),
        ("class/ana/lab3/other.c", "int main(void) {}"),
        ("class/bia/any.c", DOUBLE_C),
    ]);
    let students = &lab.json("class class --out out --sandbox auto", 0)["students"];
    assert_eq!(column(students, "status"), ["unusable", "graded"]);
    assert_has(&students[0]["result"]["build_failure"]["message"], "should hold prog.c");
    assert_has(&students[1]["result"]["notes"][1], "asks for prog.c; any.c was graded");
}

#[test]
fn make_runs_where_the_program_is() {
    needs!("make");
    let settings = "build = 'make prog'\nrun = './prog'";
    assert_right(
        settings,
        &[
            ("README.md", "# Term"),
            ("lab0/prog.c", DOUBLE_C),
            ("lab0/Makefile", "prog: prog.c\n\tcc prog.c -o prog"),
        ],
    );
    assert_right(settings, &[("src/a.c", DOUBLE_C), ("Makefile", "prog:\n\tcc src/a.c -o prog")]);
}

#[test]
fn a_script_that_the_course_gave_out_is_not_the_program() {
    needs!("python3");
    let (lab, checker) = (Lab::new(), "import os\nos.system('./prog')\n");
    lab.write_all(&[("old/1.in", "21\n"), ("old/1.out", "42\n"), ("old/confere.py", checker)]);
    lab.run("import old --exercise double").success();
    lab.write_all(&[
        ("class/ana/prog.c", DOUBLE_C),
        ("class/ana/confere.py", &checker.replace('\n', "\r\n")),
    ]);
    lab.run("grade class/ana").success();
    // Where no case can tell them apart, only the list of what was handed out does.
    lab.write("eva/prog.c", "int main(void) {}");
    lab.write("eva/confere.py", checker);
    assert_eq!(lab.json("grade eva", 1)["main_file"], "prog.c");
    lab.write("cases/double/exercise.toml", "");
    lab.run("grade class/ana").success().stdout(contains("Files used: prog.c."));
    lab.write_all(&[("class/bia/dobro.c", &format!("{DOUBLE_C}// mine")), ("class/bia/confere.py", checker)]);
    assert_eq!(
        column(&lab.json("class class --out out --sandbox auto", 0)["students"], "score"),
        [10.0, 10.0]
    );
}

#[test]
fn methods_of_one_name_in_two_classes_are_both_linked() {
    needs!("g++");
    assert_right(
        "",
        &[
            ("shapes.h", "struct A { int area(); };\nstruct B { int area(); };"),
            ("a.cpp", "#include \"shapes.h\"\nint A::area() { return 40; }"),
            ("b.cpp", "#include \"shapes.h\"\nint B::area() { return 2; }"),
            (
                "main.cpp",
                "#include <cstdio>\n#include \"shapes.h\"\nint main() { printf(\"%d\\n\", A().area() + B().area()); }",
            ),
        ],
    );
}

#[test]
fn what_javac_builds_is_built() {
    needs!("javac");
    let main =
        |value: &str| format!("public static void main(String[] words) {{ System.out.println({value}); }}");
    assert_right(
        "",
        &[
            ("Main.java", &format!("public class Main {{ {} }}", main("Part.ONE + Adder.REST"))),
            ("Parts.java", "class Part { static int ONE = 1; }"),
            ("adder.java", "public class Adder { static int REST = 41; }"),
        ],
    );
    assert_right(
        "",
        &[
            (
                "src/app/start.java",
                &format!(
                    "package app;\nimport app.util.*;\nclass start {{ static class Inner {{ {} }} }}",
                    main("value.N")
                ),
            ),
            (
                "src/app/util/value.java",
                "package app.util;\npublic class value { public static int N = 42; }",
            ),
        ],
    );
}

#[test]
fn a_cargo_package_with_a_library_is_built() {
    needs!("cargo", "rustc");
    assert_right(
        "",
        &[
            ("Cargo.toml", "[package]\nname = 'my-double'\nversion = '0.1.0'\nedition = '2021'"),
            ("src/lib.rs", "pub fn twice(n: i64) -> i64 { 2 * n }"),
            ("src/main.rs", "fn main() { println!(\"{}\", my_double::twice(21)); }"),
        ],
    );
}

#[test]
fn every_file_of_a_hand_in_is_there_at_run_time_and_is_packed() {
    needs!("python3");
    let lab = Lab::double("");
    lab.write(
        "ana/prog.py",
        "print(int(open(\"data/%s.dat\" % 'forty').read()) + open('two.bin', 'rb').read()[1])",
    );
    lab.write_all(&[("ana/data/forty.dat", "40"), ("ana/two.bin", "\0\x02"), ("ana/notes.md", "mine")]);
    lab.run("grade ana").success();
    lab.run("pack ana").success().stdout(contains("with data/forty.dat, prog.py, two.bin."));
}

#[test]
fn an_include_written_on_windows_builds_with_a_note() {
    let main = "#include <stdio.h>\n#include \"Util.h\"\n#include \"lib\\u.h\"\nint main(void) { printf(\"%d\\n\", A + B); }";
    let report =
        assert_right("", &[("main.c", main), ("util.h", "#define A 40"), ("lib/u.h", "#define B 2")]);
    assert!(
        report.contains("\"Util.h\" was read as \"util.h\"") && report.contains("read as \"lib/u.h\""),
        "{report}"
    );
}

#[test]
fn the_declared_command_runs_a_language_that_is_not_listed() {
    let settings =
        "run = 'awk -f {main}'\n[[rule]]\nname = 'no-system'\ncheck = 'forbids'\nnames = ['system']";
    let report = assert_right(
        settings,
        &[("README.md", "```sh\n#!/bin/sh\necho 1\n```"), ("double.awk", "{ print 2 * $1 }")],
    );
    assert!(report.contains("skipped"), "{report}");
}

#[test]
fn the_reference_is_run_by_the_exercises_command_too() {
    needs!("python3");
    let lab = Lab::double("reference = 'solution.py'\nrun = 'python3 {main} twice'");
    lab.write(
        "cases/double/solution.py",
        "import sys\nprint(int(input()) * (2 if 'twice' in sys.argv else 1))",
    );
    lab.run("bless").success().stdout(contains("1 current"));
    lab.write("cases/double/exercise.toml", "reference = 'solution.py'\nrun = 'python3 main.py twice'");
    lab.run("grade").success();
}

#[test]
fn a_lone_reference_still_builds_where_students_bring_their_makefile() {
    needs!("make");
    let lab = Lab::double("reference = 'solution.c'\nbuild = 'make'\nrun = './prog'");
    lab.write("cases/double/solution.c", DOUBLE_C);
    lab.run("bless")
        .success()
        .stdout(contains("1 current"))
        .stderr(contains("`make` does not build the reference").and(contains("any C program")));
}

#[test]
fn old_and_new_dialects_build_whatever_the_compilers_default() {
    needs!("g++");
    assert_right(
        "",
        &[(
            "a.c",
            "int twice();\nmain() { printf(\"%d\\n\", twice(21)); return 0; }\nint twice(n) int n; { return 2 * n; }",
        )],
    );
    assert_right(
        "",
        &[(
            "a.cpp",
            "#include <cstdio>\n#include <set>\nint main() { printf(\"%d\\n\", 41 + std::set<int>{1}.contains(1)); }",
        )],
    );
    assert_right(
        "",
        &[("a.cpp", "#include <cstdio>\nint main() { int concept = 42; printf(\"%d\\n\", concept); }")],
    );
}
