//! A program joined to the teacher's own.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

/// Answers guesses of the number in its input, and ends by `right` or `wrong`.
const GUESS: &str = r#"secret=$(cat "$1")
for turn in 1 2 3 4 5 6 7; do
    read guess || wrong "no guess came"
    if [ "$guess" -eq "$secret" ]; then echo right; right; fi
    if [ "$guess" -lt "$secret" ]; then echo higher; else echo lower; fi
done
wrong "too many guesses""#;
const KATTIS: &str =
    "said=$3teammessage.txt; right() { exit 42; }; wrong() { echo \"$1\" > $said; exit 43; }";
const TESTLIB: &str = "out=$2; right() { echo $turn > $out; exit 0; }; wrong() { echo \"$1\" >&2; exit 1; }";

const HALVES: &str = r#"#include <stdio.h>
int main(void) {
    char said[9];
    for (int low = 1, high = 100;;) {
        int guess = (low + high) / 2;
        printf("%d\n", guess); fflush(stdout);
        if (scanf("%8s", said) != 1 || said[0] == 'r') return 0;
        if (said[0] == 'h') low = guess + 1; else high = guess - 1;
    }
}
"#;

fn set_up(lab: &Lab, endings: &str) {
    std::fs::remove_file(lab.path("cases/double-1/expected.snap")).unwrap();
    lab.script("cases/double/judge.sh", &format!("{endings}\n{GUESS}"));
    lab.write("halves.c", HALVES);
}

fn guessing(endings: &str, settings: &str) -> Lab {
    let lab = Lab::double(&format!("interactor = 'judge.sh'\n{settings}"));
    set_up(&lab, endings);
    lab
}

#[test]
fn a_right_program_passes_for_any_user() {
    for lab in Lab::for_each_user("interactor = 'judge.sh'") {
        set_up(&lab, KATTIS);
        lab.run("grade halves.c").success();
    }
}

#[test]
fn a_rejection_shows_the_exchange_in_both_protocols() {
    for (endings, protocol) in [(KATTIS, "kattis"), (TESTLIB, "testlib")] {
        let lab = guessing(endings, &format!("checker_protocol = '{protocol}'"));
        lab.run("grade halves.c").success();
        lab.script("counts", "for n in 1 2 3 4 5 6 7 8 9; do echo $n; read said; done");
        let exchange = contains("│ > 1\n       │ < higher\n       │ > 2\n");
        lab.run("grade counts").code(1).stdout(contains("too many guesses").and(exchange));
    }
}

#[test]
fn each_way_of_going_wrong_gets_its_own_verdict() {
    let lab = guessing(KATTIS, "wall_limit = '10min'");
    for (source, verdict, cause) in [
        (edited(HALVES, "fflush(stdout);", ""), "timeout", "deadlock"),
        (edited(HALVES, "char said[9];", "char said[9]; getchar();"), "timeout", "deadlock"),
        (edited(HALVES, "== 'r'", "== 'l'"), "wrong-output", "rejected"),
        (edited(HALVES, "== 'r') return 0", "== 'l') return 3"), "crash", "exit-status"),
        (edited(HALVES, "return 0", "return 3"), "crash", "exit-status"),
        (edited(HALVES, "return 0", "for (;;) {}"), "timeout", "cpu-time"),
        // Once it has been rejected, how it ends is no matter.
        (edited(HALVES, "(low + high) / 2", "1").replace("return 0", "return 3"), "wrong-output", "rejected"),
    ] {
        lab.write("prog.c", &source);
        let case = lab.failure("prog.c");
        assert_eq!((&case["verdict"], &case["cause"]), (&verdict.into(), &cause.into()), "{source}");
    }
}

#[test]
fn an_interactor_that_fails_gives_neither_a_pass_nor_a_zero() {
    for endings in ["right() { kill -SEGV $$; }", "right() { exit 0; }", "exit 1"] {
        guessing(endings, "").run("grade halves.c").code(2).stdout("").stderr(contains("interactor"));
    }
}

#[test]
fn a_testlib_checker_judges_what_the_interactor_wrote() {
    let lab = guessing(TESTLIB, "checker_protocol = 'testlib'\nchecker = 'turns.sh'");
    lab.script(
        "cases/double/turns.sh",
        "[ $(cat $2) -le 1 ] && exit 0; echo took $(cat $2) turns >&2; exit 1",
    );
    assert_has(&lab.failure("halves.c")["message"], "took 5 turns");
    lab.script("lucky", "echo 21; read said");
    lab.run("grade lucky").success();
}

#[test]
fn the_secret_stays_with_the_interactor() {
    let lab = guessing(KATTIS, "hidden = ['double-1']");
    lab.script("peeks", "cat input || echo 1; read said");
    lab.run("grade peeks").code(1).stdout(contains("higher").not().and(contains("hidden")));
}

#[test]
fn part_of_the_points_is_only_for_a_program_that_ends_well() {
    let lab = Lab::double("interactor = 'judge.sh'\nchecker_protocol = 'testlib'");
    lab.script("cases/double/judge.sh", "read guess; echo 'points 0.5' >&2; exit 7");
    for (ending, score) in [("exit 0", 5.0), ("cat; exit 3", 0.0)] {
        lab.script("prog", &format!("echo 1; {ending}"));
        assert_eq!(lab.json("grade prog", 1)["score"], score, "{ending}");
    }
}
