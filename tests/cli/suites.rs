//! Suites among the rest: any framework through TAP or JUnit XML, points, hidden suites, and students' own tests.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

const RIGHT: &str = "twice() { echo $((2 * $1)); }";
const TAP: &str = r##". ./double.sh
for n in ${1:-1 2 3}; do
    if [ "$(twice $n)" = $((2 * n)) ]; then echo "ok - $n"; else echo "not ok - $n"; echo "# got $(twice $n), secret-$n"; fi
done"##;

/// `suite` is more keys for the suite `unit`.
fn with_tap(settings: &str, suite: &str) -> Lab {
    let lab = Lab::new();
    let suite = format!("[[suite]]\nname = 'unit'\nrun = './run-tests'\nresults = 'tap'\n{suite}");
    lab.write(
        "cases/double/exercise.toml",
        format!("sources = ['double.sh']\nreference = 'ours.sh'\npoints = 6\n{settings}\n{suite}"),
    );
    lab.script("cases/double/run-tests", TAP);
    lab.write("cases/double/ours.sh", format!("{RIGHT} # ours"));
    lab.write("double.sh", "twice() { echo $(($1 * $1)); }");
    lab
}

fn blessed(lab: Lab) -> Lab {
    lab.run("bless --accept").success();
    lab
}

#[test]
fn each_test_is_a_row_of_every_report() {
    let lab = blessed(with_tap("", ""));
    let report = lab.json("grade double.sh", 1);
    assert_eq!(column(&report["cases"], "name"), ["unit/1", "unit/2", "unit/3"]);
    assert_eq!((&report["score"], &report["cases"][0]["cause"]), (&2.0.into(), &"failed-test".into()));
    for format in ["text", "json", "github", "junit", "markdown", "gradescope"] {
        let rows = contains("unit/1").and(contains("unit/2")).and(contains("got 1")).and(contains("got 9"));
        lab.run(&format!("grade double.sh --format {format}")).code(1).stdout(rows);
    }
    assert_eq!(column(&lab.json("grade double.sh --case unit/2", 0)["cases"], "name"), ["unit/2"]);
    lab.run("grade").success();
    lab.run("check").success();
}

#[test]
fn the_list_of_tests_is_a_golden() {
    let lab = with_tap("", "");
    lab.run("grade double.sh")
        .code(2)
        .stderr(contains("unit.tests.snap is missing").and(contains("bless --accept")));
    lab.run("bless").success().stdout(contains("|2|"));
    lab.run("grade double.sh").code(2).stderr(contains("awaits review"));
    lab.run("bless --accept").success();
    lab.script("cases/double/run-tests", &edited(TAP, "1 2 3", "1 2"));
    lab.run("check").code(1).stdout(contains("is not the list of tests"));
    lab.write("double.sh", RIGHT);
    lab.run("grade double.sh").code(2).stderr(contains("the reference fails unit/3"));
}

#[test]
fn a_suite_is_a_group_beside_the_other_cases() {
    let lab = with_tap("", "weight = 2\nscoring = 'all-or-nothing'");
    lab.case("double-1", "", "");
    let report = blessed(lab).json("grade double.sh", 1);
    assert_eq!(column(&report["groups"], "name"), ["cases", "unit"]);
    assert_eq!(
        (column(&report["groups"], "max_score"), &report["score"]),
        (vec![2.0.into(), 4.0.into()], &2.0.into())
    );
}

#[test]
fn run_one_saves_the_tests_after_one_that_ends_the_run() {
    let ends_the_run = "twice() { [ $1 = 2 ] && kill $$; echo $((2 * $1)); }";
    for (suite, score) in [("", 2.0), ("run_one = './run-tests {test}'", 4.0)] {
        let lab = blessed(with_tap("", suite));
        lab.write("double.sh", ends_the_run);
        assert_eq!(lab.json("grade double.sh", 1)["score"], score);
    }
}

#[test]
fn a_printed_result_does_not_outweigh_the_frameworks() {
    let lab = blessed(with_tap("", ""));
    lab.write("double.sh", "echo 'ok - 1'; echo 'ok - 3'; twice() { echo 0; }");
    assert_eq!(lab.json("grade double.sh", 1)["score"], 0.0);
    lab.write("double.sh", "echo 'ok - 1'; twice() { echo $(($1 * $1)); }");
    let verdicts = column(&lab.json("grade double.sh", 1)["cases"], "verdict");
    assert_eq!(verdicts, ["wrong-output", "pass", "wrong-output"]);
}

/// A suite that reports by events. `chosen` is shell words for the tests that one run takes.
fn with_events(chosen: &str) -> Lab {
    let lab = with_tap("", "");
    lab.write(
        "cases/double/exercise.toml",
        edited(&lab.read("cases/double/exercise.toml"), "'tap'", "'events'"),
    );
    let each = r#"printf 'start\t%s\n' $n >&3; twice $n >/dev/null; printf 'pass\t%s\n' $n >&3"#;
    let listed = r#"listed=$(cat "$GABARITO_TESTS")"#;
    lab.script(
        "cases/double/run-tests",
        &format!(". ./double.sh; {listed}; for n in {chosen}; do {each}; done"),
    );
    blessed(lab)
}

#[test]
fn a_test_is_blamed_for_a_crash_only_when_it_ran_first() {
    let lab = with_events("${listed:-1 2 3}");
    lab.write("double.sh", "twice() { [ -z \"$called\" ] || kill -SEGV $$; called=yes; }");
    lab.run("grade double.sh").success();
    lab.write("double.sh", "twice() { [ $1 != 2 ] || kill -SEGV $$; }");
    assert_eq!(column(&lab.json("grade double.sh", 1)["cases"], "verdict"), ["pass", "crash", "pass"]);
}

#[test]
fn a_framework_that_always_runs_every_test_still_has_the_crash_laid_on_the_one_that_was_running() {
    let lab = with_events("1 2 3");
    lab.write("double.sh", "twice() { [ $1 != 2 ] || { echo 'gave up at two' >&2; exit 0; }; }");
    let report = lab.json("grade double.sh", 1);
    let messages = column(&report["cases"], "message");
    assert_eq!(report["score"], 2.0);
    assert_has(&messages[1], "in the middle of the test");
    assert_ne!(messages[1], messages[2]);
}

#[test]
fn tests_may_start_the_whole_program() {
    let lab = Lab::new();
    lab.write(
        "cases/double/exercise.toml",
        "reference = 'double.c'\n[[suite]]\nname = 'unit'\nrun = 'sh try.sh {run}'\nresults = 'tap'",
    );
    lab.write(
        "cases/double/try.sh",
        "for n in 1 2; do [ $(echo $n | \"$@\") = $((2 * n)) ] || printf 'not '; echo ok; done",
    );
    lab.write("cases/double/double.c", DOUBLE_C);
    lab.script("squares", "read n; echo $((n * n))");
    assert_eq!(blessed(lab).json("grade squares", 1)["score"], 5.0);
}

#[test]
fn nodes_runner_speaks_tap() {
    needs!("node");
    let lab = Lab::new();
    let suite = "[[suite]]\nname = 'unit'\nrun = 'node double.test.js'\nresults = 'tap'";
    let tests = "const {describe, it} = require('node:test'), assert = require('assert'), twice = require('./double.js');\n\
                 describe('twice', () => { for (const n of [1, 2]) it(`of ${n}`, () => assert.equal(twice(n), 2 * n)); });";
    lab.write_all(&[
        (
            "cases/double/exercise.toml",
            &format!(
                "sources = ['double.js']\nreference = 'double.js'\n{}",
                suite.replace("node ", "node --test-reporter=tap ")
            ),
        ),
        ("cases/double/double.test.js", tests),
        ("cases/double/double.js", "module.exports = n => 2 * n;"),
        ("double.js", "module.exports = n => n * n;"),
    ]);
    let report = blessed(lab).json("grade double.js", 1);
    assert_eq!(column(&report["cases"], "name"), ["unit/twice/of 1", "unit/twice/of 2"]);
    assert_eq!(column(&report["cases"], "verdict"), ["wrong-output", "pass"]);
    assert!(report["cases"][0]["evidence"].to_string().contains("1 == 2"), "{report:#}");
}

const PYTHON_TESTS: &str = "import unittest\nfrom double import twice\nclass Twice(unittest.TestCase):\n    def test_two(self): self.assertEqual(twice(2), 4)\n";
const ONE_MORE: &str = "    def test_one(self): self.assertEqual(twice(1), 2, '<&>')\n";

#[test]
fn junit_xml_counts_only_if_the_run_wrote_it() {
    needs!("pytest");
    let lab = Lab::new();
    let suite = "[[suite]]\nname = 'unit'\nrun = 'pytest test_double.py --junitxml=out/report.xml'\nresults = 'out/report.xml'";
    lab.write_all(&[
        ("cases/double/exercise.toml", &format!("sources = ['double.py']\nreference = 'double.py'\n{suite}")),
        ("cases/double/test_double.py", &format!("{PYTHON_TESTS}{ONE_MORE}")),
        ("cases/double/double.py", "def twice(n): return 2 * n"),
        ("work/double.py", "def twice(n): return n * n"),
    ]);
    let lab = blessed(lab);
    let report = lab.json("grade work", 1);
    assert_has(&named(&report["cases"], "unit/test_double.Twice.test_one")["message"], "1 != 2 : <&>");
    assert_eq!(report["score"], 5.0);
    lab.write("work/double.py", "import os\nos._exit(0)");
    lab.write(
        "work/out/report.xml",
        r#"<testsuite><testcase classname="test_double.Twice" name="test_one"/></testsuite>"#,
    );
    assert_eq!(lab.json("grade work", 1)["score"], 0.0);
}

#[test]
fn a_hidden_suite_stays_out_of_kits_and_students_reports() {
    let lab = with_tap("", "[[suite]]\nname = 'exam'\nrun = './exam'\nresults = 'tap'\nhidden = true");
    lab.script("cases/double/exam", &TAP.replace("1 2 3", "7771 7772"));
    let lab = blessed(lab);
    for format in ["text", "json", "junit", "markdown", "gradescope"] {
        lab.run(&format!("grade double.sh --format {format}"))
            .code(1)
            .stdout(contains("exam/2").and(contains("777").not()));
    }
    lab.run("grade double.sh --reveal").stdout(contains("secret-7771"));
    lab.run("kit --out kit").success();
    lab.shell("! grep -r -e 777 kit").success();
    assert_eq!(column(&lab.json("grade double.sh --cases kit/cases", 1)["groups"], "name"), ["unit"]);
    lab.write("class/ana/double.sh", lab.read("double.sh"));
    lab.run("class class --out out").success();
    lab.shell("grep -rq secret-3 out/feedback && ! grep -r 777 out/feedback").success();
}

#[test]
fn a_suite_that_is_badly_declared_is_refused_with_its_line() {
    for (suite, words) in [
        ("name = 'unit'", "line 2: the suite needs a `framework`"),
        ("name = 'unit'\nframework = 'pytets'\nfiles = ['t.py']", "`pytest`"),
        ("name = 'unit'\nframework = 'pytest'", "needs `files`"),
        ("name = 'unit'\nframework = 'pytest'\nfile = ['t.py']", "line 4"),
        ("name = 'unit'\nrun = 'x'\nresults = 'json'", "line 4: write \"tap\""),
        (
            "name = 'unit'\nframework = 'pytest'\nfiles = ['t.py']\nwritten_by = 'student'",
            "must pass on a reference",
        ),
    ] {
        Lab::double(&format!("[[suite]]\n{suite}")).run("grade").code(2).stderr(contains(words));
    }
}

fn with_students_tests(more: &str) -> Lab {
    let lab = Lab::new();
    let suite =
        "[[suite]]\nname = 'own'\nframework = 'unittest'\nfiles = ['test_double.py']\nwritten_by = 'student'";
    lab.write_all(&[
        (
            "cases/double/exercise.toml",
            &format!("sources = ['double.py']\nreference = 'ours.py'\npoints = 6\n{suite}\n{more}"),
        ),
        ("cases/double/ours.py", "def twice(n):\n    return 2 * n + 0 * len(range(n))  # ours\n"),
        ("cases/double/right/adds.py", "def twice(n): return n + n"),
        ("cases/double/wrong/endless.py", "def twice(n):\n    while n == 1: pass\n    return 2 * n"),
        ("cases/double/wrong/squares.py", "def twice(n): return n * n"),
        ("cases/double/wrong/zero.py", "def twice(n): return 0"),
    ]);
    lab
}

#[test]
fn students_tests_earn_the_wrong_programs_that_they_catch() {
    needs!("python3");
    let lab = with_students_tests("");
    lab.write("work/test_double.py", PYTHON_TESTS);
    let report = lab.json("grade work", 1);
    assert_eq!(column(&report["cases"], "name"), ["own/endless.py", "own/squares.py", "own/zero.py"]);
    assert_eq!((&report["score"], &report["cases"][0]["cause"]), (&2.0.into(), &"not-caught".into()));
    lab.write("work/test_double.py", format!("{PYTHON_TESTS}{ONE_MORE}"));
    lab.run("grade work/test_double.py").success();
    lab.write("cases/double/test_double.py", PYTHON_TESTS);
    lab.run("check").code(1).stdout(contains("your own tests do not earn own/endless.py, own/squares.py"));
}

#[test]
fn students_tests_that_fail_a_right_program_earn_nothing() {
    needs!("python3");
    let lab = with_students_tests("");
    for (more, words) in [
        ("    def test_all(self): self.fail()\n", "`Twice.test_all` does not"),
        ("    def test_float(self): twice(0.5)\n", "TypeError"),
        (
            "    def test_text(self): self.assertIn('ours', open('double.py').read())\n",
            "`Twice.test_text` does not",
        ),
        ("import nothing_like_it\n", "No module named"),
        ("(((", "do not build"),
    ] {
        lab.write("work/test_double.py", format!("{PYTHON_TESTS}{more}"));
        let report = lab.json("grade work", 1);
        assert_eq!(report["score"], 0.0, "{more}");
        assert_has(&report["cases"][0]["message"], words);
        assert!(!report.to_string().contains("len(range"), "{report:#}");
    }
}

#[test]
fn students_tests_and_their_program_are_marked_apart() {
    needs!("python3");
    let lab =
        with_students_tests("[[suite]]\nname = 'unit'\nframework = 'unittest'\nfiles = ['ours_test.py']");
    lab.write("cases/double/ours_test.py", format!("{PYTHON_TESTS}{ONE_MORE}"));
    let lab = blessed(lab);
    lab.write("class/ana/test_double.py", format!("{PYTHON_TESTS}{ONE_MORE}"));
    lab.write("class/ana/double.py", "def twice(n");
    lab.write("class/bia/double.py", "def twice(n): return n * 2");
    lab.run("grade class/ana").code(1).stdout(contains("3 / 6").and(contains("never closed")));
    lab.run("grade class/bia")
        .code(1)
        .stdout(contains("3 / 6").and(contains("your tests, in test_double.py")));
    lab.run("kit --out kit").success();
    lab.shell("! grep -r -e '# ours' -e written_by kit").success();
}

#[test]
fn a_call_that_fails_outside_any_test_holds_the_mark() {
    needs!("python3");
    let lab = Lab::new();
    let tests = "import unittest\nfrom calc import add\nTWO = add(1, 1)\nclass T(unittest.TestCase):\n    def test_two(self): assert TWO == 2\n    def test_zero(self): assert add(0, 0) == 0\n";
    let suite = "[[suite]]\nname = 'unit'\nframework = 'unittest'\nfiles = ['test_calc.py']";
    lab.write_all(&[
        ("cases/calc/exercise.toml", &format!("sources = ['calc.py']\nreference = 'right.py'\n{suite}")),
        ("cases/calc/right.py", "def add(a, b): return a + b"),
        ("cases/calc/test_calc.py", tests),
        ("ana/calc.py", "def add(a, b): return a and c"),
        ("bia/calc.py", "def add(a, b) return a"),
    ]);
    lab.run("bless --accept").success();
    assert_eq!(column(&lab.json("grade ana", 1)["doubts"], "cause"), ["suite-cut-short"]);
    assert_eq!(lab.json("grade bia", 1)["provisional"], false);
}

#[test]
fn a_shell_function_that_a_student_lacks_is_no_missing_tool() {
    let lab = Lab::new();
    let suite = "[[suite]]\nname = 'unit'\nrun = 'sh test.sh'\nresults = 'tap'\nfiles = ['test.sh']";
    lab.write_all(&[
        ("cases/lib/exercise.toml", &format!("sources = ['lib.sh']\nreference = 'right.sh'\n{suite}")),
        ("cases/lib/right.sh", "twice() { echo $((2 * $1)); }"),
        (
            "cases/lib/test.sh",
            ". ./lib.sh\ntwice 2 > got\ngrep -q 4 got || printf 'not '; echo ok 1 - doubles",
        ),
        ("ana/lib.sh", "double() { echo $((2 * $1)); }"),
    ]);
    lab.run("bless --accept").success();
    assert_eq!(lab.json("grade ana", 1)["provisional"], false);
}
