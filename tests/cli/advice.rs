//! Mistakes whose plain symptom would send a student the wrong way.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

#[test]
fn a_failed_run_names_the_cause_behind_its_symptom() {
    needs!("g++", "python3", "javac");
    for (name, source, cause) in [
        (
            "a.cpp",
            "#include <iostream>\nint show(int n) { std::cout << n << std::endl; }\nint main() { show(42); }",
            "missing-return",
        ),
        (
            "a.c",
            "#include <stdio.h>\n#include <unistd.h>\n#include <sys/wait.h>\nint main(void) { puts(\"42\"); if (fork()) wait(0); }",
            "fork-duplicates",
        ),
        ("a.py", "input()\ninput()", "wants-more-input"),
        (
            "A.java",
            "class A { public static void main(String[] w) { var in = new java.util.Scanner(System.in); in.nextInt(); in.nextInt(); } }",
            "wants-more-input",
        ),
        ("a.c", "#include <stdio.h>\nint main(void) { puts(\"42\"); puts(\"42\"); }", "extra-text"),
    ] {
        let lab = Lab::double("time_limit = '3s'");
        lab.write(name, source);
        assert_eq!(lab.failure(name)["cause"], cause, "{source}");
    }
}

#[test]
fn a_function_that_prints_is_told_to_return() {
    needs!("python3");
    let lab = Lab::double("driver = 'driver.py'\n[[function]]\nname = 'f'\npoints = 10\nright = 'right.py'");
    lab.write_all(&[
        (
            "cases/double/driver.py",
            "def drive_f(record):\n    record.returns(round(record.call(int(input())), 6))",
        ),
        ("cases/double/right.py", "def f(n):\n    return 2 * n"),
        ("prints.py", "def f(n):\n    print(2 * n)"),
        ("text.py", "def f(n):\n    return '42'"),
    ]);
    assert_eq!(lab.failure("prints.py")["cause"], "prints-not-returns");
    assert_has(&lab.failure("text.py")["message"], "should return 42, but returned '42'");
}

#[test]
fn a_failed_build_names_what_the_compiler_does_not() {
    needs!("g++", "python3");
    for (name, source, cause, words) in [
        ("a.c", "#include <conio.h>\nint main(void) {}", "windows-only", "`conio.h` exists only on Windows"),
        (
            "a.c",
            "#include <stdio.h>\nint main(void) { int n; scanf_s(\"%d\", &n); }",
            "windows-only",
            "use `scanf`",
        ),
        (
            "a.cpp",
            "#include <cstdio>\nint main() { int n; scanf_s(\"%d\", &n); }",
            "windows-only",
            "use `scanf`",
        ),
        ("a.cpp", "void main() {}", "void-main", "write `int main`"),
        ("a.c", "#include <stdio.h>\nint main(void) { puts(“42”); }", "curly-quotes", "curly quotes"),
        ("a.py", "print(‘42’)", "curly-quotes", "curly quotes"),
        ("a.c", "int main(void) { puts(\"“42”\") }", "build-failed", "does not build"),
    ] {
        let lab = Lab::double("");
        lab.write(name, source);
        let failure = &lab.json(&format!("grade {name}"), 1)["build_failure"];
        assert_eq!(failure["cause"], cause, "{source}");
        assert_has(&failure["message"], words);
    }
}

#[test]
fn the_compilers_warnings_show_beside_a_failure_only() {
    let lab = Lab::double("");
    lab.write("a.c", edited(DOUBLE_C, "%ld\\n", "%d\\n"));
    lab.run("grade a.c").success().stdout(contains("warning").not());
    lab.case("double-2", "3000000000\n", "6000000000\n");
    lab.run("grade a.c").code(1).stdout(contains("the compiler's warnings").and(contains("a.c:2:")));
}

#[test]
fn where_only_werror_stopped_a_build_the_teacher_learns_what_it_would_earn() {
    needs!("make");
    for settings in ["build = 'gcc -Wall -Werror {sources} -o {program}'", "build = 'make'\nrun = './prog'"] {
        let lab = Lab::double(settings);
        for (student, slip) in [("ana", "long n, unused;"), ("bia", "long unused; m;")] {
            lab.write(&format!("class/{student}/a.c"), edited(DOUBLE_C, "long n;", slip));
            lab.write(&format!("class/{student}/Makefile"), "prog:\n\tgcc -Wall -Werror a.c -o prog");
        }
        lab.run("grade class/ana")
            .code(1)
            .stdout(contains("It has only warnings").and(contains("would have").not()));
        lab.run("grade class/bia").code(1).stdout(contains("only warnings").not());
        let students = &lab.json("class class --out out --sandbox auto", 0)["students"];
        assert_eq!(column(students, "score"), [0.0, 0.0]);
        assert_has(&students[0]["notes"][0], "would have earned 10");
        assert!(!lab.read("out/feedback/ana.html").contains("would have"));
    }
}

#[test]
fn a_slip_of_padding_or_form_hides_no_wrong_value() {
    let lab = Lab::double("");
    lab.case("double-1", "", "Total:   5\nMean:   2\n");
    let message = |output: &str| {
        lab.script("prog.sh", &format!("printf '{output}'"));
        lab.failure("prog.sh")["message"].clone()
    };
    assert_eq!(message(r"Total:  15\nMean:   2\n"), "Line 1 has `15` where `5` is expected.");
    assert_has(
        &message(r"total:   5\nMean:   3\n"),
        "That is not all: line 2 has `3` where `2` is expected.",
    );
}

#[test]
fn each_wrong_value_gets_a_line() {
    let lab = Lab::double("");
    lab.case("double-negative", "-4000\n", "-8000\n");
    lab.script("prog.sh", "echo 7");
    lab.run("grade prog.sh").code(1).stdout(contains("double-negative: Line 1 has `7` where `-8000` is"));
}

#[test]
fn a_binary_file_is_compared_by_the_byte() {
    let lab = Lab::double("reference = 'right.sh'\nwrites = ['out.bin']");
    lab.script("cases/double/right.sh", r"printf 'AB\000\310\n\001' > out.bin");
    lab.script("prog.sh", r"printf 'AB\000\311\n\001' > out.bin");
    lab.run("bless --accept").success();
    let case = lab.failure("prog.sh");
    assert_has(&case["message"], "first differs at byte 3");
    assert_eq!(column(&case["evidence"]["panels"], "text"), ["c8 0a 01", "c9 0a 01"]);
    assert!(case["evidence"]["difference"].is_null());
}

#[test]
fn part_credit_is_not_called_a_rejection() {
    let lab = Lab::double("checker = 'check.sh'\nchecker_protocol = 'testlib'");
    lab.script("cases/double/check.sh", "echo 'points 0.8 a little long' >&2; exit 7");
    lab.script("prog.sh", "echo 1");
    let case = lab.failure("prog.sh");
    lab.run("grade prog.sh").code(1).stdout(contains("part credit").and(contains("rejected").not()));
    assert_has(&case["message"], "earns 80% of the case's points");
}

#[test]
fn void_main_is_judged_by_its_output_and_a_program_for_windows_is_held() {
    let lab = Lab::double("");
    for (printed, status) in [(42, 0), (41, 1)] {
        lab.write("a.c", format!("#include <stdio.h>\nvoid main(void) {{ printf(\"%d\\n\", {printed}); }}"));
        assert_eq!(lab.json("grade a.c", status)["provisional"], false);
    }
    lab.write("a.c", format!("#include <conio.h>\n{DOUBLE_C}"));
    assert_eq!(column(&lab.json("grade a.c", 1)["doubts"], "cause"), ["other-system"]);
}

#[test]
fn one_error_in_many_tests_is_told_once() {
    needs!("python3");
    let lab = Lab::new();
    lab.write("stack.py", "class Stack:\n    def __init__(self):\n        self.items = lst()\n");
    lab.run(&format!("grade stack.py --exercise suite --cases '{PROJECT}/docs/example-course'"))
        .code(1)
        .stdout(contains("The test failed: NameError").count(1));
}
