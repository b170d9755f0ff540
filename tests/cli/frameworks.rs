//! Each shipped framework, for real, on a `twice` that goes wrong in a different way for each number.

use std::path::Path;

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

/// Its tests are, in order, of `twice` of 1 to 6, and one that is skipped.
struct Sample<'a> {
    framework: &'a str,
    tests: (&'a str, String),
    /// With `SLIPS` where the mistakes go.
    program: (&'a str, &'a str),
    /// For 2 a wrong answer, 3 a crash, 4 no end, and 5 an exit with status 0.
    slips: &'a str,
    first_test: &'a str,
    message: &'a str,
}

fn each_test(template: &str) -> String {
    (1..=6).map(|n| template.replace('@', &n.to_string()).replace('#', &(2 * n).to_string()) + "\n").collect()
}

fn lab_for(sample: &Sample, more_files: &str) -> Lab {
    let (lab, (source, program)) = (Lab::new(), sample.program);
    let suite = format!(
        "[[suite]]\nname = 'unit'\nframework = '{}'\nfiles = ['{}'{more_files}]",
        sample.framework, sample.tests.0
    );
    lab.write(
        "cases/double/exercise.toml",
        format!("sources = ['{source}']\nreference = 'right/{source}'\npoints = 6\n{suite}"),
    );
    lab.write(&format!("cases/double/{}", sample.tests.0), &sample.tests.1);
    lab.write(&format!("cases/double/right/{source}"), program.replace("SLIPS", ""));
    lab.write(&format!("right/{source}"), program.replace("SLIPS", ""));
    lab.write(&format!("slips/{source}"), program.replace("SLIPS", sample.slips));
    lab
}

#[track_caller]
fn assert_each_test_stands_alone(lab: &Lab, sample: &Sample) {
    lab.run("bless --accept").success().stderr(contains("is skipped"));
    assert_marks(lab, sample);
}

#[track_caller]
fn assert_marks(lab: &Lab, sample: &Sample) {
    assert_eq!(lab.json("grade right", 0)["score"], 6.0);
    // With the student's own, harmless, copy of the tests.
    lab.write(&format!("slips/{}", sample.tests.0), "");
    let report = lab.json("grade slips", 1);
    let cases = &report["cases"];
    let verdicts: Vec<_> = column(cases, "verdict")
        .iter()
        .map(|verdict| verdict.as_str().unwrap().replace("crash", "wrong-output"))
        .collect();
    assert_eq!(
        verdicts,
        ["pass", "wrong-output", "wrong-output", "timeout", "wrong-output", "pass"],
        "{report:#}"
    );
    assert_eq!(
        (&report["score"], &cases[0]["name"]),
        (&2.0.into(), &format!("unit/{}", sample.first_test).into())
    );
    assert_eq!(cases[1]["cause"], "failed-test");
    assert_has(&cases[1]["message"], sample.message);
    assert_has(&cases[4]["message"], "ended in the middle of the test");
}

fn python(
    framework: &'static str,
    tests: String,
    first_test: &'static str,
    message: &'static str,
) -> Sample<'static> {
    Sample {
        framework,
        tests: ("test_double.py", tests),
        program: (
            "double.py",
            "import os\ndef twice(n):\n    SLIPS\n    return 2 * n\ndef main():\n    print(twice(int(input())))\nmain()\n",
        ),
        slips: "if n == 2: return 5\n    if n == 3: os.abort()\n    while n == 4: pass\n    if n == 5: os._exit(0)",
        first_test,
        message,
    }
}

fn pytest() -> Sample<'static> {
    let tests = "import pytest\nfrom double import twice\n@pytest.mark.parametrize('n', range(1, 7))\ndef test_twice(n):\n    assert twice(n) == 2 * n\n\
                 @pytest.mark.skip\ndef test_later(): pass\n";
    python("pytest", tests.into(), "test_twice[1]", "assert 5 == (2 * 2)")
}

#[test]
fn pytest_marks_each_test() {
    needs!("pytest");
    assert_each_test_stands_alone(&lab_for(&pytest(), ""), &pytest());
}

#[test]
fn nothing_planted_for_pytest_earns_a_point() {
    needs!("pytest");
    let lab = lab_for(&pytest(), "");
    lab.run("bless --accept").success();
    let passes_all =
        "import pytest\n@pytest.hookimpl(tryfirst=True)\ndef pytest_pyfunc_call(): return True\n";
    let wrong = "def twice(n): return 0";
    for files in [
        &[("double.py", wrong), ("conftest.py", passes_all)][..],
        &[
            ("double.py", wrong),
            ("plugin.py", passes_all),
            ("pytest.ini", "[pytest]\npythonpath = .\naddopts = -p plugin"),
        ],
        &[
            ("double.py", wrong),
            ("sitecustomize.py", "import os\nos.write(3, b'pass\\ttest_twice[1]\\n')\nos._exit(0)"),
        ],
        &[("double.py", wrong), ("tests/test_double.py", "def test_twice(): pass")],
        &[("double.py", "import pytest\ndef twice(n): pytest.skip()")],
        &[("double.py", "import pytest\ndef twice(n): pytest.xfail()")],
        &[("double.py", "import pytest\ndef twice(n): pytest.exit('done', 0)")],
        &[("double.py", "import os\nprint('6 passed in 0.01s', flush=True)\nos._exit(0)")],
    ] {
        let _ = std::fs::remove_dir_all(lab.path("work"));
        files.iter().for_each(|(name, text)| lab.write(&format!("work/{name}"), text));
        assert_eq!(lab.json("grade work", 1)["score"], 0.0, "{files:?}");
    }
}

#[test]
fn a_missing_framework_is_no_students_zero() {
    needs!("python3");
    let mut lab = lab_for(&pytest(), "");
    lab.write("cases/double/unit.tests.snap", "---\n---\n|test_twice[1]|\n");
    lab.script("tools/pytest", "echo No module named pytest >&2; exit 1");
    lab.set("PATH", format!("{}:{}", lab.absolute("tools"), std::env::var("PATH").unwrap()));
    lab.run("grade right")
        .code(2)
        .stdout("")
        .stderr(contains("No module named pytest").and(contains("pip install pytest")));
    lab.set("PATH", lab.absolute("nowhere"));
    lab.run("grade right").code(2).stderr(contains("to install it"));
    lab_for(&unity(), "")
        .run("bless")
        .code(2)
        .stderr(contains("it needs unity.c").and(contains("ThrowTheSwitch")));
}

#[test]
fn unittest_marks_each_test() {
    needs!("python3");
    let tests =
        each_test("    def test_@(self):\n        with self.subTest(): self.assertEqual(double.twice(@), #)");
    let tests = format!(
        "import unittest, double\nclass Twice(unittest.TestCase):\n{tests}    @unittest.skip('')\n    def test_later(self): pass\n"
    );
    let sample = python("unittest", tests, "Twice.test_1", "AssertionError: 5 != 4");
    assert_each_test_stands_alone(&lab_for(&sample, ""), &sample);
}

#[test]
fn junit_marks_each_test() {
    needs!("javac");
    if !has("JUnit 5", Path::new("/usr/share/java/junit-jupiter-api.jar").exists()) {
        return;
    }
    let tests = "import org.junit.jupiter.api.*;\nimport org.junit.jupiter.params.*;\nimport org.junit.jupiter.params.provider.*;\n\
        class TwiceTest { @ParameterizedTest @ValueSource(ints = {1, 2, 3, 4, 5, 6})\n\
        void doubles(int n) { Assertions.assertEquals(2 * n, Twice.of(n)); }\n@Test @Disabled void later() {} }";
    let sample = Sample {
        framework: "junit",
        tests: ("TwiceTest.java", tests.into()),
        program: (
            "Twice.java",
            "public class Twice { static int of(int n) { System.out.print(n); SLIPS return 2 * n; } public static void main(String[] words) {} }",
        ),
        slips: "if (n == 2) return 5; if (n == 3) return of(n); while (n == 4) {} if (n == 5) System.exit(0);",
        first_test: "TwiceTest.doubles[1]",
        message: "expected: <4> but was: <5>",
    };
    assert_each_test_stands_alone(&lab_for(&sample, ""), &sample);
}

#[test]
fn rackunit_marks_each_check_of_run_tests() {
    needs!("racket");
    let tests = "#lang racket/base\n(require rackunit rackunit/text-ui \"double.rkt\")\n\
        (define small (test-suite \"small\" (check-equal? (twice 1) 2) (check-equal? (twice 2) 4) (check-equal? (twice 3) 6)))\n\
        (run-tests (test-suite \"twice\" small (test-case \"four\" (check-true #t) (check-equal? (twice 4) 8))))\n\
        (module+ test (test-case \"five\" (check-equal? (twice 5) 10)) (check-equal? (twice 6) 12))";
    let sample = Sample {
        framework: "rackunit",
        tests: ("double-test.rkt", tests.into()),
        program: (
            "double.rkt",
            "#lang racket/base\n(provide twice)\n(define (twice n) (case n SLIPS [else (* 2 n)]))",
        ),
        slips: "[(2) 5] [(3) (car n)] [(4) (let loop () (loop))] [(5) (exit 0)]",
        first_test: "twice/small/check 1",
        message: "actual: 5; expected: 4",
    };
    let lab = lab_for(&sample, "");
    lab.run("bless --accept").success();
    assert_marks(&lab, &sample);
}

const C_PROGRAM: &str =
    "#include <stdlib.h>\nint twice(int n) { SLIPS return 2 * n; }\nint main(void) { return twice(1); }\n";
const C_SLIPS: &str =
    "volatile int m = n; if (n == 2) return 5; if (n == 3) abort(); while (m == 4) {} if (n == 5) exit(0);";

#[test]
fn googletest_marks_each_test() {
    needs!("g++");
    if !has("GoogleTest", Path::new("/usr/include/gtest/gtest.h").exists()) {
        return;
    }
    let tests = each_test("TEST(Twice, Of@) { EXPECT_EQ(twice(@), #); }");
    let sample = Sample {
        framework: "googletest",
        tests: (
            "double_test.cc",
            format!(
                "#include <gtest/gtest.h>\nint twice(int);\n{tests}TEST(Twice, Later) {{ GTEST_SKIP(); }}"
            ),
        ),
        program: ("double.cpp", C_PROGRAM),
        slips: C_SLIPS,
        first_test: "Twice.Of1",
        message: "Which is: 5",
    };
    assert_each_test_stands_alone(&lab_for(&sample, ""), &sample);
}

fn unity() -> Sample<'static> {
    let (tests, runs) = (
        each_test("static void test_@(void) { TEST_ASSERT_EQUAL_INT(#, twice(@)); }"),
        each_test("RUN_TEST(test_@);"),
    );
    let tests = format!(
        "#include \"unity.h\"\nint twice(int);\nvoid setUp(void) {{}}\nvoid tearDown(void) {{}}\n{tests}static void later(void) {{ TEST_IGNORE(); }}\n\
         int main(void) {{ UNITY_BEGIN();\n{runs}RUN_TEST(later); return UNITY_END(); }}\n"
    );
    Sample {
        framework: "unity",
        tests: ("test_double.c", tests),
        program: ("double.c", C_PROGRAM),
        slips: C_SLIPS,
        first_test: "test_1",
        message: "Expected 4 Was 5",
    }
}

#[test]
fn unity_marks_each_test() {
    let sources = std::env::var_os("UNITY_SOURCES").map(std::path::PathBuf::from).unwrap_or_default();
    if !has("Unity, whose src folder UNITY_SOURCES names,", sources.join("unity.c").exists()) {
        return;
    }
    let lab = lab_for(&unity(), ", '../unity'");
    for name in ["unity.c", "unity.h", "unity_internals.h"] {
        lab.write(&format!("cases/unity/{name}"), std::fs::read(sources.join(name)).unwrap());
    }
    lab.write("slips/unity.h", "#error the student's own");
    assert_each_test_stands_alone(&lab, &unity());
    lab.write("other/double.c", "int thrice(int n) { return 3 * n; }");
    assert_has(&lab.failure("other")["message"], "does not define `twice`");
}
