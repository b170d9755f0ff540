//! Comparing by lines and tokens, and teachers' checkers.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

#[test]
fn each_comparison_forgives_what_it_says_and_no_more() {
    for (settings, right, wrong) in [
        ("", &["a 0.4\\nb\\n"][..], &["a 0.4\\nb", "a 0.4 \\nb\\n", "a 0.4\\nb\\n\\n"][..]),
        (
            "compare = 'lines'",
            &["a 0.4 \\r\\nb", "a 0.4\\nb\\n\\n \\n"],
            &["a  0.4\\nb\\n", "a 0.4\\n\\nb\\n", "a 0.4\\n", "a 0.4\\nb\\nc"],
        ),
        ("compare = 'tokens'", &["a\\n\\n0.4   b"], &["a 0.40 b", "A 0.4 b", "a 0.4 b c", "a0.4 b"]),
        (
            "compare = 'tokens'\ntolerance = 0.1\nignore_case = true",
            &["A 0.3 B", "a 5e-1 b"],
            &["a 0.51 b", "a nan b", "a inf b", "a 0.4x b"],
        ),
    ] {
        let lab = Lab::double(settings);
        lab.case("double-1", "", "a 0.4\nb\n");
        for (outputs, status) in [(right, 0), (wrong, 1)] {
            for output in outputs {
                lab.script("prog", &format!("printf '{output}'"));
                lab.run("grade prog").append_context("output", format!("{settings}: {output}")).code(status);
            }
        }
    }
}

fn with_checker(protocol: &str, checker: &str) -> Lab {
    let lab = Lab::double(&format!("checker = 'check.sh'\nchecker_protocol = '{protocol}'"));
    lab.script("cases/double/check.sh", checker);
    lab.script("right", "echo 042");
    lab.script("wrong", "echo 7");
    lab
}

#[test]
fn a_kattis_checker_has_one_message_for_the_student_and_one_for_the_teacher() {
    let checker = "[ $(cat $1) = 21 ] && [ $(cat) -eq $(cat $2) ] && exit 42; echo too small > $3teammessage.txt; echo private > $3judgemessage.txt; exit 43";
    let lab = with_checker("kattis", checker);
    lab.run("grade right").success();
    lab.run("grade wrong").code(1).stdout(contains("too small").and(contains("private").not()));
    lab.run("grade wrong --reveal").code(1).stdout(contains("private"));
    // A case with its own `compare` does not use it.
    lab.write("cases/double-1/case.toml", "compare = 'bytes'");
    lab.run("grade right").code(1).stdout(contains("too small").not());
}

#[test]
fn a_testlib_checker_can_give_part_of_the_points() {
    let lab =
        with_checker("testlib", "[ $(cat $2) -eq $(cat $3) ] && exit 0; echo points 0.25 close >&2; exit 7");
    lab.run("grade right").success();
    assert_eq!(lab.json("grade wrong", 1)["score"], 2.5);
    with_checker("testlib", "echo points 100 >&2; exit 7").run("grade wrong").success();
    for status in [1, 2] {
        assert_has(
            &with_checker("testlib", &format!("echo no good >&2; exit {status}")).failure("wrong")["message"],
            "no good",
        );
    }
}

#[test]
fn a_checker_that_fails_gives_neither_a_pass_nor_a_zero() {
    let traceback = "echo 'Traceback (most recent call last):' >&2; exit 1";
    for (protocol, checker) in
        [("kattis", "exit 0"), ("kattis", "kill -SEGV $$"), ("testlib", "exit 3"), ("testlib", traceback)]
    {
        with_checker(protocol, checker).run("grade right").code(2).stdout("").stderr(contains("checker"));
    }
}
