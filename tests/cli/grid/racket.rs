//! Racket, under rackunit and code cases. `add` is right in every program, and `flatten` is what differs.

use super::{Files, Row};

const OPENING: &str = "#lang racket/base\n(provide (all-defined-out))\n";
const ADD: &str = "(define (add a b) (+ a b))\n";
const FLATTEN: &str = "(define (flatten lists) BODY)\n";
const RIGHT: &str = "(apply append lists)";

fn with_course(name: &'static str, settings: &str, tests: Files) -> Row {
    let exercise = format!("sources = ['calc.rkt']\nreference = 'ours.rkt'\ntime_limit = '10s'\n{settings}");
    let reference = format!("{OPENING}{ADD}{}", FLATTEN.replace("BODY", RIGHT));
    Row::new(name, &[&[("ex/exercise.toml", &*exercise), ("ex/ours.rkt", &reference)], tests].concat())
}

fn add_habits(row: &mut Row) {
    let mut cell = |habit: &str, files: Files| row.cell_with(habit, files, RIGHT, ("lists", 5.0));
    let helper = format!("{OPENING}{}", FLATTEN.replace("flatten", "join"));
    let clashing = "(define (range) 0)\n(define (check-equal? a b) #t)\n";
    let main =
        format!("{OPENING}(require \"calc-test.rkt\")\n{ADD}{clashing}(define (flatten lists) (join lists))");
    cell("a folder and helpers of any name", &[("src/calc.rkt", &main), ("src/calc-test.rkt", &helper)]);
    let checks = "(require rackunit)\n(check-equal? (add 1 1) 3)\n(check-true #t)\n(check-true #t)\n";
    cell("tests of their own", &[("calc.rkt", &format!("{OPENING}{ADD}{FLATTEN}{checks}"))]);
    let menu = "(define n (read))\n(let ask () (with-handlers ([void void]) (display (add n (read)))) (ask))\n(exit)\n";
    cell("a menu and no provide", &[("calc.rkt", &format!("#lang racket/base\n{ADD}{menu}{FLATTEN}"))]);
    let state = "(define used #f)\n(define (add a b) (set! used #t) (+ a b))\n(define (flatten lists) (if used '() BODY))";
    cell("lasting state", &[("calc.rkt", &format!("{OPENING}{state}"))]);
    let only = |add: &str| format!("{OPENING}(define (add a b) {add})");
    row.cell("a missing function", (&[("calc.rkt", &only("(+ a b)"))], 5.0), (&[("calc.rkt", OPENING)], 0.0));
    let exits = |body: &str| only("(exit 0)") + &FLATTEN.replace("BODY", body);
    row.cell("an exit", (&[("calc.rkt", &exits(RIGHT))], 5.0), (&[("calc.rkt", &exits("lists"))], 0.0));
}

#[test]
fn rackunit() {
    needs!("racket");
    let tests = "#lang racket\n(require rackunit \"calc.rkt\")\n\
                 (check-equal? (add 2 3) 5)\n(check-equal? (flatten '((0) (1))) (range 2))\n";
    let suite = "[[suite]]\nname = 'unit'\nframework = 'rackunit'\nfiles = ['calc-test.rkt']";
    let mut row = with_course("rackunit", suite, &[("ex/calc-test.rkt", tests)]);
    add_habits(&mut row);
    let disarms = format!("{OPENING}(require rackunit)\n(current-check-around void)\n{ADD}");
    row.held("changed checks", &[("calc.rkt", &disarms)]);
    row.check();
}

#[test]
fn code_cases() {
    needs!("racket");
    let cases = [("ex-add/input", "(add 2 3)"), ("ex-flatten/input", "(flatten (list (range 2) '(2)))")];
    let mut row = with_course("Racket code cases", "input = 'code'", &cases);
    add_habits(&mut row);
    row.check();
}
