//! Quicker builds for a class, which must change no verdict and no message.

use serde_json::Value;

use crate::support::*;

const CLASS: &str = "class class --out out --jobs 1 --sandbox auto";
const MAIN_CPP: &str = "int main() { long n; std::cin >> n; std::cout << 2 * n << '\\n'; }\n";

/// More than it takes for a shortcut to be prepared, and graded before the others.
fn write_first_students(lab: &Lab, file: &str, source: &str, comment: &str) {
    for student in 1..=4 {
        lab.write(&format!("class/a{student}/{file}"), format!("{source}{comment} {student}\n"));
    }
}

fn score_of(results: &Value, student: &str) -> f64 {
    named(&results["students"], student)["score"].as_f64().unwrap()
}

/// Puts in place of `tool` one that notes its status and arguments in `calls`.
fn watch_calls(lab: &mut Lab, tool: &str) {
    let (real, calls) = (which::which(tool).unwrap(), lab.absolute("calls"));
    let body = format!("{} \"$@\"\nstatus=$?\necho $status $* >>{calls}\nexit $status", real.display());
    lab.script(&format!("watched/{tool}"), &body);
    lab.set("PATH", format!("{}:{}", lab.absolute("watched"), std::env::var("PATH").unwrap()));
}

#[test]
fn a_precompiled_header_lends_a_program_nothing_that_it_did_not_include() {
    needs!("g++");
    let lab = Lab::double("");
    write_first_students(&lab, "double.cpp", &format!("#include <iostream>\n{MAIN_CPP}"), "//");
    let with_assert = "int main() { assert(0); std::cout << \"42\\n\"; }\n";
    lab.write_all(&[
        ("class/forgets/double.cpp", MAIN_CPP),
        (
            "class/forgets-one/double.cpp",
            &format!("#include <iostream>\nstd::map<int, int> seen;\n{MAIN_CPP}"),
        ),
        ("class/includes-late/double.cpp", &format!("{MAIN_CPP}#include <iostream>\n")),
        ("class/in-a-comment/double.cpp", &format!("// \\\n#include <iostream>\n{MAIN_CPP}")),
        (
            "class/defines/double.cpp",
            &format!("#define NDEBUG\n#include <iostream>\n#include <cassert>\n{with_assert}"),
        ),
        (
            "class/own-header/double.cpp",
            "#include <iostream>\n#include \"twice.h\"\nint main() { std::cout << TWICE << '\\n'; }\n",
        ),
        ("class/own-header/twice.h", "#define TWICE 42\n"),
    ]);
    let results = lab.json(CLASS, 0);
    for student in ["a1", "a4", "defines", "own-header"] {
        assert_eq!(score_of(&results, student), 10.0, "{student}");
    }
    for student in ["forgets", "forgets-one", "includes-late", "in-a-comment"] {
        assert_eq!(score_of(&results, student), 0.0, "{student}");
    }
    assert_eq!(lab.leftovers(), 0);
}

/// Each shipped shortcut must work here, since one that fails only costs time and would go unseen.
fn assert_shortcut_builds(tool: &str, file: &str, source: &str, comment: &str, sign: &str) {
    let mut lab = Lab::double("");
    watch_calls(&mut lab, tool);
    write_first_students(&lab, file, source, comment);
    let results = lab.json("class class --out out --jobs 1 --sandbox off", 0);
    assert_eq!(column(&results["students"], "score"), [10.0; 4]);
    let calls = lab.read("calls");
    assert!(calls.lines().all(|call| call.starts_with("0 ")) && calls.contains(sign), "{calls}");
}

#[test]
fn cpp_is_built_with_a_precompiled_header() {
    needs!("g++");
    let source = format!("/* Ana */ // 2020\n#include <bits/stdc++.h>\n{MAIN_CPP}");
    assert_shortcut_builds("g++", "double.cpp", &source, "//", "-isystem");
}

#[test]
fn java_is_built_with_an_archive_of_the_compiler() {
    needs!("javac", "java");
    let source = "class Main { public static void main(String[] words) { System.out.println(42); } }\n";
    assert_shortcut_builds("javac", "Main.java", source, "//", "SharedArchiveFile");
}

#[test]
fn racket_is_built_without_raco() {
    needs!("racket");
    assert_shortcut_builds("racket", "double.rkt", "#lang racket/base\n(displayln 42)\n", ";", "cm-minimal");
}

#[test]
fn python_is_checked_without_py_compile() {
    needs!("python3");
    assert_shortcut_builds("python3", "double.py", "print(42)\n", "#", "SourceFileLoader");
}

/// A language whose program prints which build made it.
fn lab_with_shortcut(shortcut: &str) -> Lab {
    let lab = Lab::double(&format!(
        "[language.plain]\nextensions = ['plain']\nbuild = 'sh {{main}} && echo 0 >{{program}}'\nrun = 'cat {{program}}'\n\
         [[language.plain.shortcuts]]\nfor_build = '^(sh) '\n{shortcut}"
    ));
    write_first_students(&lab, "double.plain", "", "#");
    lab
}

#[test]
fn what_is_prepared_reaches_later_builds_and_none_can_change_it() {
    landlock_levels();
    let lab = lab_with_shortcut(
        "prepare = 'echo 42 >answer'\nbuild = '{compiler} {main} {prepared} && cp {prepared}/answer {program}'",
    );
    lab.write("class/b/double.plain", "echo 1 >\"$1/answer\"; exit 0");
    lab.write("class/c/double.plain", "# after b");
    let results = lab.json(CLASS, 0);
    assert_eq!(["a1", "a4", "b", "c"].map(|student| score_of(&results, student)), [0.0, 10.0, 10.0, 10.0]);
}

#[test]
fn a_shortcut_that_fails_leaves_the_plain_build_and_its_message() {
    for shortcut in ["build = 'echo quick >&2; false'", "prepare = 'false'\nbuild = 'echo 42 >{program}'"] {
        let lab = lab_with_shortcut(shortcut);
        lab.case("double-1", "", "0\n");
        assert_eq!(column(&lab.json(CLASS, 0)["students"], "score"), [10.0; 4]);
        lab.write("broken.plain", "echo slow >&2; exit 1");
        let report = stdout(&lab.run("grade broken.plain").code(1));
        assert!(report.contains("slow") && !report.contains("quick"), "{report}");
    }
}
