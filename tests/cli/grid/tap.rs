//! Suites with a `run` of their own.

use predicates::str::contains;

use super::{Files, Row};
use crate::support::*;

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

#[test]
fn node() {
    needs!("node");
    let exercise = "sources = ['calc.js']\nreference = 'ours.js'\n\
        [[suite]]\nname = 'unit'\nrun = 'node --test-reporter=tap calc.test.js'\nresults = 'tap'";
    let tests = "const test = require('node:test'), assert = require('assert'), calc = require('./calc');\n\
        test('add', () => assert.equal(calc.add(2, 3), 5));\n\
        test('mul', async t => { await t.test('by 2', () => assert(calc.mul(2, 2))); assert.equal(calc.mul(2, 3), 6); });";
    let (functions, exports) = (
        "function add(a, b) { return a + b; }\nfunction mul(a, b) { return BODY; }\n",
        "module.exports = {\n  add, mul };\n",
    );
    let around = |between: &str| format!("{functions}{between}\n{exports}");
    let reference = around("").replace("BODY", "a * b");
    let course = [("ex/exercise.toml", exercise), ("ex/calc.test.js", tests), ("ex/ours.js", &reference)];
    let mut row = Row::new("Node", &course);
    let mut cell = |habit: &str, files: Files| row.cell_with(habit, files, "a * b", ("a + b", 5.0));
    let passes_on = "module.exports = require('./lib/assert.js');";
    cell("a folder and a helper", &[("src/calc.js", passes_on), ("src/lib/assert.js", &around(""))]);
    cell("tests of their own", &[("calc.js", &around("require('node:test')('add', () => { throw 1; });"))]);
    let asks = "process.stdout.write('n? ');\nrequire('readline').createInterface(process.stdin).on('close', () => null.n);";
    cell("input at the top level", &[("calc.js", &around(asks))]);
    cell(
        "a trial that fails",
        &[("calc.js", &around("require('fs').readFileSync(0, 'utf8').match(/1/)[0];"))],
    );
    cell("an exit at the top level", &[("calc.js", &around("process.exit(0);"))]);
    let state = "let used = 0;\nexports.add = (a, b) => { used = 1; return a + b; };\nexports.mul = (a, b) => used ? 0 : BODY;";
    cell("lasting state", &[("calc.js", state)]);
    let (right, wrong) = ("exports.mul = (a, b) => a * b;", "exports.mul = (a, b) => a + b;");
    row.cell("a missing function", (&[("calc.js", right)], 5.0), (&[("calc.js", wrong)], 0.0));
    let [right, wrong] = [right, wrong].map(|mul| format!("exports.add = () => process.exit(0);\n{mul}"));
    row.cell("an exit", (&[("calc.js", &right)], 5.0), (&[("calc.js", &wrong)], 0.0));
    row.check();
}

/// With no reference, and one right hand-in.
fn unproven(run: &str, files: Files) -> Lab {
    let lab = Lab::new();
    let suite =
        format!("[[suite]]\nname = 'unit'\nfiles = ['{}']\nrun = '{run}'\nresults = 'tap'", files[0].0);
    lab.write("cases/ex/exercise.toml", format!("sources = ['calc.js']\n{suite}"));
    lab.write("cases/ex/unit.tests.snap", "---\n---\n|adds|\n|again|\n|more|\n");
    files.iter().for_each(|(name, text)| lab.write(&format!("cases/ex/{name}"), text));
    lab.write("calc.js", "exports.add = (a, b) => a + b;");
    lab
}

#[test]
fn a_suite_that_cannot_run_is_no_final_zero() {
    needs!("node");
    let lab = unproven("sh try.sh", &[("try.sh", "no-such-runner calc.js")]);
    lab.run("grade calc.js").code(2).stderr(contains("no-such-runner"));
    let lab = unproven("node try.js", &[("try.js", "require('no-such-package');")]);
    assert_eq!(column(&lab.json("grade calc.js", 1)["doubts"], "cause"), ["missing-package"]);
}

#[test]
fn tests_that_a_crash_kept_from_running_hold_the_mark() {
    needs!("node");
    let tests = "const { add } = require('./built');\n\
                 ['adds', 'again', 'more'].forEach((name, n) => console.log(`${add(n, 1) > n ? '' : 'not '}ok - ${name}`));";
    let lab = unproven("cp calc.js built.js && node try.js", &[("try.js", tests)]);
    lab.run("grade calc.js").success();
    lab.write("calc.js", "exports.add = (a, b) => a == 1 ? null.n : a + b;");
    assert_eq!(column(&lab.json("grade calc.js", 1)["doubts"], "cause"), ["suite-cut-short"]);
}
