//! Suites with a `run` of their own.

use super::Row;

#[test]
fn shell_tests_that_fail_together_run_apart() {
    let exercise = "sources = ['calc.sh']\nreference = 'ours.sh'\n\
        [[suite]]\nname = 'unit'\nrun = 'sh try.sh'\nrun_one = 'sh try.sh {test}'\nresults = 'tap'";
    let tests = ". ./calc.sh\nfor n in ${1:-1 2}; do twice $n; [ $answer = $((2 * n)) ] || printf 'not '; echo \"ok - $n\"; done";
    let course = [
        ("ex/exercise.toml", exercise),
        ("ex/try.sh", tests),
        ("ex/ours.sh", "twice() { answer=$((2 * $1)); }"),
    ];
    let mut row = Row::new("TAP from a shell", &course);
    let adds_up = [("calc.sh", "answer=0\ntwice() { answer=$((answer + BODY)); }")];
    row.cell_with("lasting state", &adds_up, "2 * $1", ("$1 * $1", 5.0));
    let right = [("calc.sh", "twice() { [ $1 = 1 ] && exit; answer=4; }")];
    row.cell("an exit", (&right, 5.0), (&[("calc.sh", "twice() { exit; }")], 0.0));
    row.check();
}
