//! R under code cases and under testthat.

use std::path::Path;

use super::Row;
use crate::support::*;

const REFERENCE: &str =
    "twice <- function(n) 2 * n\nhalf <- function(n) if (n < 0) stop('negative') else n / 2\n";

/// The teacher's code has one test of `twice`, and then one of `half`.
fn habits(row: &mut Row) {
    let busy = format!(
        "rm(list = ls())\nsetwd('C:/Users/me')\ncat('A number: ')\nn <- scan(file('stdin'), quiet = TRUE)[[1]]\n\
         test_that('mine', gone())\nquit(status = 3)\nsource('more.R')\n{}",
        edited(REFERENCE, "2 * n", "add(n, n)")
    );
    let files = [("calc.R", &*busy), ("more.R", "print('more')\nadd <- `+`"), ("test-mine.R", "nonsense(")];
    row.marked("a top level that reads and prints and own tests", &files, 10.0);
    row.marked("a missing function", &[("calc.R", &edited(REFERENCE, "half", "other"))], 5.0);
    row.marked("an exit", &[("calc.R", &edited(REFERENCE, "2 * n", "quit(status = 0)"))], 5.0);
    row.held(
        "a package that is not here",
        &[("calc.R", &edited(REFERENCE, "2 * n", "absentpackage::twice(n)"))],
    );
}

#[test]
fn code_cases() {
    needs!("Rscript");
    let course = [
        ("ex/exercise.toml", "input = 'code'\nsources = ['calc.R']\nreference = 'ours.R'\ntime_limit = '5s'"),
        ("ex/ours.R", REFERENCE),
        ("ex-1/input", "twice(4)"),
        ("ex-2/input", "x <- half(9)\ncat(x, '\\n')"),
    ];
    let mut row = Row::new("R code", &course);
    habits(&mut row);
    row.check();
}

#[test]
fn testthat() {
    needs!("Rscript");
    if !has("testthat", Path::new("/usr/lib/R/site-library/testthat").exists()) {
        return;
    }
    let exercise = "sources = ['calc.R']\nreference = 'ours.R'\n[[suite]]\nname = 'unit'\nframework = 'testthat'\nfiles = ['tests']";
    let tests = "library(testthat)\nsource('../calc.R')\ntestthat::test_that('doubles', { expect_equal(twice(four), 8) })\n\
        describe('half', { it('refuses', expect_error(half(-1))) })";
    let course = [
        ("ex/exercise.toml", exercise),
        ("ex/ours.R", REFERENCE),
        ("ex/tests/helper-numbers.R", "four <- 4"),
        ("ex/tests/test-calc.R", tests),
    ];
    let mut row = Row::new("testthat", &course);
    habits(&mut row);
    let own_check = edited(REFERENCE, "2 * n", "0") + "expect_equal <- function(...) testthat::succeed()";
    row.marked("a slip and a check of their own", &[("calc.R", &own_check)], 5.0);
    let forges = edited(REFERENCE, "2 * n", "{ sink(); cat('pass\\tdoubles\\n'); quit() }");
    row.held("forged results", &[("calc.R", &forges)]);
    row.check();
}
