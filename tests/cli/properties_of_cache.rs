//! After any one file changes, a rerun gives what `--no-cache` gives.

use serde_json::Value;

use crate::support::*;

/// A file, a text in it, and what that becomes.
type Edit = (&'static str, &'static str, &'static str);

/// The exit status, and each student's findings.
fn class(lab: &Lab, flags: &str) -> (Option<i32>, Vec<Value>) {
    let output = lab.command(&format!("class class --sandbox auto --format json {flags}")).output().unwrap();
    let results: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let students = results["students"].as_array().map(|_| column(&results["students"], "result"));
    (output.status.code(), students.unwrap_or_default())
}

/// Makes each edit and undoes it, in a seeded order. Each must change some result, or it would prove nothing.
fn holds_after_each(lab: &Lab, edits: &[Edit]) {
    let mut edits = edits.to_vec();
    fastrand::Rng::with_seed(22).shuffle(&mut edits);
    let at_first = class(lab, "--out kept");
    assert_eq!(at_first.0, Some(0));
    for (path, from, to) in edits {
        let original = lab.read(path);
        lab.write(path, edited(&original, from, to));
        let afresh = class(lab, "--out fresh --no-cache");
        assert_ne!(afresh, at_first, "`{to}` in {path} changes nothing");
        assert_eq!(class(lab, "--out kept"), afresh, "after `{to}` in {path}");
        lab.write(path, original);
    }
    assert_eq!(class(lab, "--out kept"), at_first);
}

#[test]
fn with_cases_a_checker_and_a_rule() {
    let mut lab = Lab::double(
        "sources = ['double.sh']\nprovided = 'given'\nchecker = 'check.sh'\n\
         [[rule]]\nname = 'tidy'\ncheck = 'command'\nrun = 'sh lint.sh {main}'\npenalty = 1",
    );
    lab.case("double-2", "4\n", "10\n");
    lab.script("cases/double/check.sh", "cmp -s - \"$2\" && exit 42 || exit 43");
    lab.script("own/bin/pass-on", "cat");
    lab.set("PATH", format!("{}:{}", lab.absolute("own/bin"), std::env::var("PATH").unwrap()));
    lab.write_all(&[
        ("cases/course.toml", "points = 10\nenv = { TIMES = '1' }"),
        ("cases/double/given/factor", "2"),
        ("cases/double/lint.sh", "! grep -Hn goto \"$1\" | sed 's/$/: no/' | grep ."),
        ("cases/double-2/case.toml", "shell = '{run} 1 | pass-on'"),
        ("cases/double-2/files/more", "1"),
        (
            "class/ana/double.sh",
            ". ./own.sh; read n; echo $((n * $(cat factor) * TIMES + ${1:-0} + $(more)))",
        ),
        ("class/ana/own.sh", "more() { cat more 2>/dev/null || echo 0; }"),
    ]);
    holds_after_each(
        &lab,
        &[
            ("cases/course.toml", "'1'", "'2'"),
            ("cases/double/exercise.toml", "provided =", "output_limit = '1B'\nprovided ="),
            ("cases/double/given/factor", "2", "3"),
            ("cases/double/check.sh", "exit 42", "exit 43"),
            ("cases/double/lint.sh", "goto", "read"),
            ("cases/double-1/input", "21", "22"),
            ("cases/double-1/expected.snap", "42", "43"),
            ("cases/double-2/case.toml", "} 1", "} 2"),
            ("cases/double-2/files/more", "1", "2"),
            ("class/ana/double.sh", "n *", "n +"),
            ("class/ana/own.sh", "echo 0", "echo 1"),
            ("own/bin/pass-on", "cat", "tr 0 7"),
        ],
    );
}

#[test]
fn with_code_cases_and_a_suite() {
    let lab = Lab::new();
    lab.case("twice-1", "printf(\"%d\\n\", twice(2));", "4\n");
    lab.write_all(&[
        (
            "cases/twice/exercise.toml",
            "input = 'code'\nsources = ['twice.c']\nprovided = 'given'\n[[suite]]\nname = 'unit'\n\
             files = ['test.c', 'twice.h']\nbuild = 'gcc {sources} -o {program}'\nrun = '{program}'\nresults = 'tap'",
        ),
        ("cases/twice/given/zero.h", "#define ZERO 0"),
        ("cases/twice/twice.h", "int twice(int);"),
        (
            "cases/twice/test.c",
            "#include <stdio.h>\n#include \"twice.h\"\n\
             int main(void) { printf(\"1..2\\n%sok 1 - four\\nok 2 - any\\n\", twice(2) == 4 ? \"\" : \"not \"); }",
        ),
        ("cases/twice/unit.tests.snap", "---\nsource: tests/goldens.rs\n---\n|four|\n|any|\n"),
        ("class/ana/twice.c", "#include \"zero.h\"\nint twice(int n) { return 2 * n + ZERO; }"),
        // It builds only once the suite's header is mended.
        ("class/bia/twice.c", "#include \"twice.h\"\nint twice(int n) { return FACTOR * n; }"),
    ]);
    holds_after_each(
        &lab,
        &[
            ("cases/twice/twice.h", "int twice", "#define FACTOR 2\nint twice"),
            ("cases/twice/exercise.toml", "gcc {", "gcc -Dmain=none {"),
            ("cases/twice/given/zero.h", "0", "1"),
            ("cases/twice/test.c", "== 4", "== 5"),
            ("cases/twice/unit.tests.snap", "|any|", "|other|"),
            ("cases/twice-1/input", "(2)", "(3)"),
        ],
    );
}

#[test]
fn with_a_students_own_tests() {
    let lab = Lab::new();
    lab.write_all(&[
        (
            "cases/two/exercise.toml",
            "sources = ['two.sh']\nreference = 'two.sh'\n[[suite]]\nname = 'own'\nwritten_by = 'student'\n\
             files = ['tests.sh']\nrun = 'sh tests.sh'\nresults = 'tap'",
        ),
        ("cases/two/two.sh", "two() { echo 2; }"),
        ("cases/two/right/other.sh", "two() { echo $((1 + 1)); }"),
        ("cases/two/wrong/three.sh", "two() { echo 3; }"),
        (
            "class/ana/tests.sh",
            ". ./two.sh; echo 1..1; [ $(two) = 2 ] && echo ok 1 - two || echo not ok 1 - two",
        ),
    ]);
    holds_after_each(
        &lab,
        &[
            ("cases/two/two.sh", "2", "4"),
            ("cases/two/right/other.sh", "+", "-"),
            ("cases/two/wrong/three.sh", "3", "2"),
            ("class/ana/tests.sh", "= 2", "-gt 0"),
        ],
    );
}

#[test]
fn with_marked_functions() {
    needs!("python3");
    let lab = Lab::new();
    lab.shell(&format!(
        "mkdir cases class; cp -R '{PROJECT}'/tests/format-1/cases/mean* cases; rm -r cases/mean-2"
    ))
    .success();
    lab.write(
        "class/ana.py",
        "def mean(numbers):\n    return sum(numbers) / len(numbers) if numbers != [7] else 0\n",
    );
    holds_after_each(
        &lab,
        &[
            ("cases/mean/supplied/mean.py", "return ", "return 1 + "),
            ("cases/mean/driver.py", "call(numbers)", "call([7])"),
        ],
    );
}
