//! A teacher's file appended to the student's, and cases that ignore stdout.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::json;

use crate::support::{Lab, assert_has, column, stdout};

const TWICE_C: &str = "#include <stdio.h>\nstatic int twice(int n) { return 2 * n; }\n";
const MAIN_C: &str =
    "#include <assert.h>\nint main(void) {\n  assert(twice(2) == 4);\n  assert(twice(3) == 6);\n}\n";

/// With a public case and a hidden one, which is judged by a file of its own.
fn lab_in_c() -> Lab {
    let lab = Lab::new();
    let settings = "sources = [\"twice.c\"]\nreference = \"solution.c\"\nappend = \"main.c\"\nstdout = false\nhidden = [\"*-exam\"]\n";
    lab.write_all(&[
        ("cases/twice/exercise.toml", settings),
        ("cases/twice/solution.c", TWICE_C),
        ("cases/twice/main.c", MAIN_C),
        ("cases/twice/exam.c", "#include <assert.h>\r\nint main(void) { assert(twice(4321) == 8642); }\r\n"),
        ("cases/twice-open/input", ""),
        ("cases/twice-exam/case.toml", "append = \"exam.c\"\n"),
    ]);
    lab
}

#[test]
fn an_appended_main_replaces_the_students_and_errors_name_its_own_lines() {
    let lab = lab_in_c();
    lab.run("check").success();
    lab.write("quits.c", "#include <stdlib.h>\nint twice(int n) { exit(0); }\n");
    lab.run("grade quits.c --format json").code(1).stdout(contains("early-exit"));
    lab.write(
        "own.c",
        format!(
            "#include <stdlib.h>\n{TWICE_C}int main(void) {{ puts(\"mine\"); exit(1); }} // no newline \\"
        ),
    );
    lab.run("grade own.c").success();
    lab.write("square.c", "#include <stdio.h>\n\nstatic int twice(int n) { return n * n; }\n");
    lab.run("grade square.c")
        .code(1)
        .stdout(contains("main.c:4: main: Assertion").and(contains("4321").not()));
    lab.write("two.c", "int twice(int n, int m) { return n + m; }\n");
    let shown = stdout(&lab.run("grade two.c").code(1));
    assert!(shown.contains("main.c:3:") && shown.contains("two.c:1") && !shown.contains("4321"), "{shown}");
    lab.write("open.c", "int twice(int n) {\n  return 2 * m;\n}\n");
    assert_has(&lab.json("grade open.c", 1)["build_failure"]["output"], ".c:2:");
    lab.write("none.c", "int other(int n) { return n; }\n");
    assert_eq!(column(&lab.json("grade none.c", 1)["cases"], "cause"), ["missing-function"; 2]);
}

#[test]
fn a_kit_has_only_the_files_that_public_cases_append() {
    let lab = lab_in_c();
    lab.run("kit --out kit").success();
    lab.shell("! grep -r 4321 kit").success();
    lab.write("twice.c", TWICE_C);
    lab.run("grade twice.c --cases kit/cases").success();
    lab.write("cases/twice/starter/notes.txt", lab.read("cases/twice/exam.c"));
    lab.run("kit --out other").code(2).stderr(contains("which the hidden case twice-exam appends"));
}

#[test]
fn an_appended_file_that_is_broken_or_missing_blames_no_student() {
    let lab = lab_in_c();
    lab.write("twice.c", TWICE_C);
    lab.write("cases/twice/main.c", "int main(void) { return twice(2) - 4 }\n");
    let report = lab.command("grade twice.c --format json").output().unwrap();
    let is_held = String::from_utf8_lossy(&report.stdout).contains("does-not-build-with-tests");
    assert!(report.status.code() == Some(2) || is_held, "{report:?}");
    std::fs::remove_file(lab.path("cases/twice/main.c")).unwrap();
    lab.run("grade twice.c").code(2).stderr(contains("`append` names main.c"));
}

#[test]
fn calls_are_appended_in_any_language() {
    needs!("python3", "javac", "node");
    for (ending, right, wrong, calls, place) in [
        (
            "py",
            "def half(n):\n    return n // 2\nif __name__ == '__main__':\n    print(half(int(input())))\n",
            "def half(n):\n    return n // 0\n",
            "\nprint(half(8))\n",
            "File \"calls.py\", line 2",
        ),
        (
            "java",
            "class half { static int of(int n) { return n / 2; } public static void main(String[] words) {} }",
            "class half { static int of(int n) { return n / 0; } }",
            "\nclass Calls { public static void main(String[] words) { System.out.println(half.of(8)); } }\n",
            "(calls.java:2)",
        ),
        (
            "js",
            "const half = n => n / 2;\nif (require.main === module) console.log('mine');\n",
            "const half = n => n.no.such;\n",
            "\nconsole.log(half(8));\n",
            "calls.js:2",
        ),
        ("sh", "half() { echo $(($1 / 2)); }", "other() { :; }\n", "\nhalf 8\n", "calls.sh: 2:"),
    ] {
        let lab = Lab::new();
        lab.write(
            "cases/half/exercise.toml",
            format!("sources = [\"half.{ending}\"]\nappend = \"calls.{ending}\"\n"),
        );
        lab.case("half-1", "", "4\n");
        lab.write(&format!("cases/half-1/calls.{ending}"), calls);
        lab.write(&format!("right/half.{ending}"), right);
        lab.write(&format!("wrong/half.{ending}"), wrong);
        lab.run("grade right").success();
        lab.run("grade wrong").code(1).stdout(contains(place));
    }
}

#[test]
fn a_case_that_ignores_stdout_is_judged_by_the_rest() {
    let lab = Lab::new();
    lab.write("cases/save/exercise.toml", "reference = \"solution.sh\"\nstdout = false\n");
    lab.write("cases/save/solution.sh", "echo saved; echo 42 > out.txt; exit $1\n");
    lab.write("cases/save-file/case.toml", "args = [\"0\"]\nwrites = [\"out.txt\"]\n");
    lab.write("cases/save-status/case.toml", "args = [\"3\"]\nexit = 3\n");
    lab.run("bless --accept").success();
    lab.shell("test -z \"$(find cases -name expected.snap)\"").success();
    lab.run("check").success();
    lab.script("chatty.sh", "seq 300000; echo 42 > out.txt; exit $1");
    lab.run("grade chatty.sh").success();
    lab.script("wrong.sh", "echo saved; echo 41 > out.txt");
    let report = lab.json("grade wrong.sh", 1);
    assert_eq!(json!(column(&report["cases"], "cause")), json!(["wrong-value", "wrong-exit-status"]));
    lab.case("save-status", "", "saved\n");
    lab.run("check").code(1).stdout(contains("nothing is compared with expected.snap"));
}
