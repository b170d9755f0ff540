//! Each kind of rule, and each comparison of values, means what it says.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::Value;

use crate::support::*;

fn rule_on(keys: &str, name: &str, source: &str) -> Value {
    let lab = Lab::double(&format!("time_limit = '5s'\n[[rule]]\nname = 'rule'\n{keys}"));
    lab.write(name, source);
    let output = lab.command(&format!("grade {name} --format json")).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    assert!(report["build_failure"].is_null(), "{report}");
    report["rules"][0].clone()
}

#[test]
fn any_keyword_type_or_definition_is_a_name() {
    needs!("g++", "javac", "rustc");
    for (name, source, used, defined) in [
        (
            "a.c",
            "struct node { char c; }; typedef float real; int main(void) { auto double d = 0; return d; }",
            "float char auto double",
            "node real",
        ),
        (
            "a.cpp",
            "class Box { int n; int get() { return this->n; } }; int main() { auto b = true; return !b; }",
            "this auto true class",
            "Box get",
        ),
        (
            "A.java",
            "class A { A() { super(); } public static void main(String[] w) { double d = 0; char c; } }",
            "super double char",
            "A",
        ),
        (
            "a.rs",
            "struct P; fn main() { let mut n: f32 = 0.0; n += 1.0; let _ = (n, P); }",
            "mut f32 let",
            "P",
        ),
    ] {
        let list = |names: &str| format!("names = {:?}", names.split(' ').collect::<Vec<_>>());
        assert_eq!(
            rule_on(&format!("check = 'uses'\n{}", list(used)), name, source)["status"],
            "pass",
            "{name}"
        );
        assert_eq!(
            rule_on(&format!("check = 'defines'\n{}", list(defined)), name, source)["status"],
            "pass",
            "{name}"
        );
        assert_eq!(
            rule_on(&format!("check = 'forbids'\n{}", list(used)), name, source)["status"],
            "fail",
            "{name}"
        );
    }
}

#[test]
fn a_name_may_be_qualified() {
    needs!("python3");
    for (source, status) in
        [("import math\nmath.gcd(4, 6)", "fail"), ("def gcd(a, b):\n    return a\ngcd(4, 6)", "pass")]
    {
        assert_eq!(rule_on("check = 'forbids'\nnames = ['math.gcd']", "a.py", source)["status"], status);
    }
}

#[test]
fn a_variable_named_like_an_allocator_allocates_nothing() {
    needs!("g++");
    for (name, body, status) in [
        ("a.c", "int vec[9], new;", "fail"),
        ("a.cpp", "int vector[9]; vector[0] = 1;", "fail"),
        ("a.cpp", "delete new int;", "pass"),
    ] {
        assert_eq!(
            rule_on("check = 'allocates'", name, &format!("int main() {{ {body} }}"))["status"],
            status,
            "{body}"
        );
    }
}

#[test]
fn what_a_runtime_keeps_for_itself_is_no_leak() {
    needs!("valgrind", "g++", "rustc");
    let cpp = "#include <iostream>\nint *kept;\nint main() { std::ios::sync_with_stdio(false); BODY std::cout << 42 << '\\n'; }";
    let rust = "fn main() { let mut line = String::new(); std::io::stdin().read_line(&mut line).unwrap(); println!(\"42\"); BODY }";
    for (name, source, leak) in [("a.cpp", cpp, "kept = new int;"), ("a.rs", rust, "std::mem::forget(line);")]
    {
        assert_eq!(
            rule_on("check = 'valgrind'", name, &source.replace("BODY", ""))["status"],
            "pass",
            "{name}"
        );
        assert_eq!(
            rule_on("check = 'valgrind'", name, &source.replace("BODY", leak))["status"],
            "fail",
            "{name}"
        );
    }
}

#[test]
fn a_broken_valgrind_rule_shows_the_teachers_text() {
    needs!("valgrind");
    let source = "#include <stdlib.h>\nint main(void) { void *volatile lost = malloc(9); lost = 0; return lost != 0; }";
    let rule = rule_on("check = 'valgrind'\ntext = 'Free each node.'", "a.c", source);
    assert_has(&rule["message"], "never freed");
    assert_has(&rule["message"], "Free each node.");
}

#[test]
fn valgrind_checks_the_program_and_not_what_starts_it() {
    needs!("valgrind");
    for run in ["./prog 2>&1", "timeout 60 ./prog | sort"] {
        let lab = Lab::double(&format!(
            "build = 'cc -g {{sources}} -o prog'\nrun = '{run}'\n[[rule]]\nname = 'clean'\ncheck = 'valgrind'"
        ));
        for (release, status, exit) in [("free(own)", "pass", 0), ("own = 0", "fail", 1)] {
            lab.write("a.c", format!("#include <stdio.h>\n#include <stdlib.h>\nint main(void) {{ void *own = malloc(9); {release}; puts(\"42\"); }}"));
            assert_eq!(lab.json("grade a.c", exit)["rules"][0]["status"], status, "{run}");
        }
    }
}

#[test]
fn drrackets_own_format_is_read_as_racket_reads_it() {
    needs!("racket");
    let snips = ["#lang racket/base", "(define (twice n) (* 2 n))", "(displayln (twice (read)))"]
        .map(|line| format!("0 1 3 {} #\"{line}\" 0\n0 1 29 1 #\"\\n\" 0\n", line.len()));
    let styles = "0 75 1 #\"\\0\"\n0 10 90 -1 90 -1 3 -1 0 1 0 1 0 0 0 0 0 0 0 0 0 0 0 255 255 255 1 -1";
    let saved = format!(
        "#reader(lib\"read.ss\"\"wxme\")WXME0108 ## \n 1 7 #\"wxtext\\0\"\n3 1 0 00000000000 1 2 0 9 #\"Standard\\0\"\n{styles}\n 0 6\n{} 0\n",
        snips.concat()
    );
    assert_eq!(rule_on("check = 'defines'\nnames = ['twice']", "a.rkt", &saved)["status"], "pass");
    assert_eq!(rule_on("check = 'forbids'\nnames = ['displayln']", "a.rkt", &saved)["line"], 3);
}

#[test]
fn a_file_rule_wants_each_file_handed_in_and_not_empty() {
    let lab = Lab::double("[[rule]]\nname = 'report'\ncheck = 'file'\nnames = ['README.md', '*.pdf']");
    lab.write_all(&[("ana/prog.c", DOUBLE_C), ("ana/readme.md", "\u{feff} \r\n")]);
    lab.run("grade ana").code(1).stdout(contains("must include *.pdf"));
    lab.write("ana/docs/report.pdf", "%PDF\0");
    lab.run("grade ana").code(1).stdout(contains("README.md must not be empty"));
    lab.write("ana/readme.md", "Mine");
    lab.run("pack ana").success().stdout(contains("with docs/report.pdf, prog.c, readme.md."));
}

#[test]
fn a_recursive_function_reaches_itself() {
    needs!("python3", "racket");
    for (name, source, status) in [
        ("a.c", "int f(int n) { return n ? f(n - 1) : 0; } int main(void) { return f(0); }", "pass"),
        (
            "a.c",
            "int f(int); int g(int n) { return f(n); } int f(int n) { return n ? g(n - 1) : 0; } int main(void) {}",
            "pass",
        ),
        (
            "a.c",
            "int g(int n) { return n ? g(n - 1) : 0; } int f(int n) { /* f(n) */ return g(n); } int main(void) { return f(0); }",
            "fail",
        ),
        ("a.c", "int main(void) {}", "fail"),
        ("a.py", "def f(parts):\n    return sum(map(f, parts))", "pass"),
        ("a.py", "f = lambda n: n and f(n - 1)", "pass"),
        ("a.py", "def f(parts):\n    f = 0\n    return f", "fail"),
        ("a.py", "import math\ndef f(n):\n    return math.f(n)", "fail"),
        ("a.py", "class Tree:\n    def f(self):\n        return self.left.f()", "pass"),
        ("a.rkt", "#lang racket/base\n(define (f n) (if (zero? n) 0 (f (- n 1))))", "pass"),
    ] {
        assert_eq!(rule_on("check = 'recursive'\nnames = ['f']", name, source)["status"], status, "{source}");
    }
}

#[test]
fn a_linters_lines_become_findings() {
    needs!("cppcheck");
    let keys = "check = 'command'\nrun = 'cppcheck -q --error-exitcode=1 {sources}'";
    assert_eq!(rule_on(keys, "a.c", DOUBLE_C)["status"], "pass");
    let rule = rule_on(keys, "a-b.c", "int main(void) {\n  int a[2];\n  a[2] = 0;\n  a[3] = 0;\n}");
    assert_eq!(
        (&rule["file"], column(&rule["findings"], "line")),
        (&"a-b.c".into(), vec![3.into(), 4.into()])
    );
    assert_has(&rule["message"], "out of bounds");
}

#[test]
fn a_command_sees_the_teachers_script_and_not_the_students_settings_and_its_faults_are_no_mark() {
    let rule = |run: &str| format!("[[rule]]\nname = 'style'\ncheck = 'command'\nrun = '{run}'");
    let lab = Lab::double(&rule("./style.sh {sources}"));
    lab.write_all(&[
        ("cases/double/style.sh", "#!/bin/sh\r\ntest -e settings || ! grep -Hn TODO \"$@\"\r\n"),
        ("class/ana/my $prog.c", &format!("{DOUBLE_C}// TODO\n")),
        ("class/ana/settings", "off"),
    ]);
    lab.run("grade class/ana").code(1).stdout(contains("my $prog.c:3: // TODO"));
    lab.run("kit --out kit").success();
    lab.run("grade class/ana --cases kit/cases").code(1).stdout(contains("TODO"));
    lab.write("cases/double/exercise.toml", rule("grep --no-such-flag {sources}"));
    lab.run("grade class/ana").code(2).stderr(contains("no one is blamed").and(contains("no-such-flag")));
    lab.write("cases/double/exercise.toml", rule("no-such-linter {sources}"));
    assert_eq!(lab.json("grade class/ana", 0)["rules"][0]["status"], "skipped");
    lab.run("class class --out out --sandbox auto").code(2).stderr(contains("`no-such-linter` is needed"));
}

#[test]
fn check_remarks_on_a_wide_tolerance_and_stays_sound() {
    let lab = Lab::double("compare = 'tokens'\ntolerance = 0.1");
    lab.run("check")
        .success()
        .stdout(contains("1100 passes for 1000").and(contains("absolute_tolerance = 0.1")));
    lab.write("cases/double/exercise.toml", "compare = 'tokens'\ntolerance = 1e-6");
    lab.run("check").success().stdout(contains("remark").not());
}

fn one_function(returns: &str, right: &str, more: &str) -> Lab {
    let lab = Lab::double(&format!(
        "driver = 'driver.py'\n[[function]]\nname = 'f'\npoints = 10\nright = 'right.py'\n{more}"
    ));
    lab.write(
        "cases/double/driver.py",
        format!(
            "def drive_f(record):\n    value = record.call(int(input()))\n    record.returns({returns})\n"
        ),
    );
    lab.write("cases/double/right.py", format!("def f(n):\n    return {right}\n"));
    lab
}

#[test]
fn a_function_passes_with_an_equal_number_and_not_with_a_boolean_or_a_string() {
    needs!("python3");
    for (returns, right, answer, exit) in [
        ("value", "[1, {9: 0, 10: 2.5}]", "[1.0, {10.0: Fraction(5, 2), 9.0: -0.0}]", 0),
        ("value", "10 ** 16", "1e16", 0),
        ("value", "(2.5, 3)", "(Decimal('2.5'), Decimal(3))", 0),
        ("value", "2 ** 53 + 1", "float(2 ** 53)", 1),
        ("value", "1", "True", 1),
        ("value", "'1'", "'1.0'", 1),
        ("value, exact_type=True", "1", "1.0", 1),
        ("value, exact_type=True", "1", "1", 0),
    ] {
        let lab = one_function(returns, right, "");
        lab.write("a.py", format!("from decimal import Decimal\nfrom fractions import Fraction\ndef f(n):\n    return {answer}\n"));
        lab.run("grade a.py").append_context("answer", answer).code(exit);
    }
}

#[test]
fn a_function_is_found_past_a_trial_and_through_a_star_import() {
    needs!("python3");
    let lab = one_function("value", "2 * n", "");
    let trial = "def f(n):\n    return 2 * n\na, b = input('Two numbers? ').split()\nprint(f(int(a)), b)\n";
    lab.write_all(&[("other.py", trial), ("main.py", "from other import *\n")]);
    lab.run("grade other.py").success();
    lab.run("grade main.py").success();
    lab.write("menu.py", "def f(n):\n    return 2 * n\nwhile True:\n    try:\n        a, b = input().split()\n        break\n    except:\n        print('Again')\n");
    lab.run("grade menu.py").success();
}

#[test]
fn marked_functions_honour_the_weights_of_groups() {
    needs!("python3");
    let lab = one_function(
        "value",
        "2 * n",
        "[[group]]\nname = 'a'\ncases = ['*-1']\nweight = 4\n[[group]]\nname = 'b'\ncases = ['*-2']",
    );
    lab.case("double-2", "1\n", "2\n");
    lab.write("a.py", "def f(n):\n    return 42\n");
    assert_eq!(lab.json("grade a.py", 1)["score"], 8.0);
}

#[test]
fn a_testlib_checkers_points_are_read_on_the_scale_that_the_exercise_names() {
    for (said, status, scale, score) in [
        ("points 1", 7, "", 10.0),
        ("points 2", 7, "", 0.2),
        ("points 1", 7, "checker_scale = 2", 5.0),
        ("partially correct (40) close", 40, "", 4.0),
        ("partially correct (0) no", 0, "", 0.0),
        ("partially correct (3)", 3, "checker_scale = 4", 7.5),
    ] {
        let lab = Lab::double(&format!("checker = 'check.sh'\nchecker_protocol = 'testlib'\n{scale}"));
        lab.write_all(&[
            ("cases/double/check.sh", &format!("echo '{said}' >&2; exit {status}")),
            ("a.sh", DOUBLE_SH),
        ]);
        assert_eq!(lab.json("grade a.sh", i32::from(score < 10.0))["score"], score, "{said}");
    }
}

/// Two programs, `one.c` and `two.c`, each with a case, under one rule that costs 2 points.
fn two_programs(rule: &str) -> Lab {
    let program =
        |name| format!("[[program]]\nname = '{name}'\nsources = ['{name}.c']\ncases = ['double-{name}']\n");
    let lab = Lab::new();
    lab.write(
        "cases/double/exercise.toml",
        format!("{}{}[[rule]]\nname = 'rule'\npenalty = 2\n{rule}", program("one"), program("two")),
    );
    lab.case("double-one", "21\n", "42\n");
    lab.case("double-two", "2\n", "4\n");
    lab.write("work/one.c", DOUBLE_C);
    lab
}

#[test]
fn a_name_is_not_missed_while_a_program_is_missing_but_a_forbidden_one_still_costs() {
    for (rule, status, score) in [
        ("check = 'uses'\nnames = ['qsort']", "skipped", 5.0),
        ("check = 'forbids'\nnames = ['scanf']", "fail", 3.0),
    ] {
        let lab = two_programs(rule);
        let report = lab.json("grade work", 1);
        assert_eq!((&report["rules"][0]["status"], &report["score"]), (&status.into(), &score.into()));
        lab.write("work/two.c", DOUBLE_C);
        assert_eq!(lab.json("grade work", 1)["score"], 8.0);
    }
}

#[test]
fn a_rule_costs_its_share_of_a_run_on_some_cases() {
    let lab = two_programs("check = 'forbids'\nnames = ['scanf']");
    lab.write("work/two.c", DOUBLE_C);
    let report = lab.json("grade work --case double-one", 1);
    assert_eq!([&report["score"], &report["max_score"]], [4.0, 5.0]);
    assert_eq!(report["cases"][0]["program"], "one");
    assert_eq!((&report["partial"], &lab.json("grade work", 1)["partial"]), (&true.into(), &false.into()));
}

#[test]
fn one_program_that_breaks_a_rule_is_enough() {
    needs!("valgrind");
    let leaks = edited(DOUBLE_C, "long n;", "long n; void *volatile lost = __builtin_malloc(9); lost = 0;");
    for rule in ["check = 'valgrind'", "check = 'command'\nrun = '! grep -Hn lost {sources} && true'"] {
        let lab = two_programs(rule);
        lab.write("work/two.c", &leaks);
        assert_eq!(lab.json("grade work", 1)["score"], 8.0, "{rule}");
    }
}
