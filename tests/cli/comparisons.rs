//! Each `compare`, and the tolerances.

use predicates::str::contains;

use crate::support::*;

/// Grades a program that prints each output, and expects just the `right` ones to pass.
#[track_caller]
fn assert_tells_apart(settings: &str, golden: &str, right: &[&str], wrong: &[&str]) {
    let lab = Lab::new();
    lab.write("cases/echo/exercise.toml", settings);
    lab.script("prog", "cat");
    for (index, output) in right.iter().chain(wrong).enumerate() {
        lab.case(&format!("echo-{index}"), output, golden);
    }
    let verdicts = column(&lab.json("grade prog", 1)["cases"], "verdict");
    for (index, output) in right.iter().chain(wrong).enumerate() {
        assert_eq!(verdicts[index] == "pass", index < right.len(), "{output:?} under {settings}");
    }
}

#[test]
fn contains_and_regex_look_for_the_golden() {
    assert_tells_apart(
        "compare = 'contains'",
        "a.c\n",
        &["a.c", "Name: xa.cx\nbye\n"],
        &["abc\n", "A.C\n", ""],
    );
    assert_tells_apart("compare = 'contains'\nignore_case = true", "a\nb\n", &["xA\nB"], &["a b\n"]);
    assert_tells_apart(
        "compare = 'regex'",
        "^took \\d+ ms$\n",
        &["hi\ntook 12 ms\nbye", "took 1 ms"],
        &["took ms\n", "it took 1 ms\n"],
    );
}

#[test]
fn last_words_overlooks_prompts_punctuation_and_case_but_not_a_number() {
    let right = ["Number? É PRIMO: 3.5!\n", "é primo 3.5"];
    let wrong = ["é primo 3.5 ok\n", "é primo -3.5\n", "é primo 3 5\n", "é primo 13.5\n", "primo 3.5\n"];
    assert_tells_apart("compare = 'last-words'", "é primo, 3.5.\n", &right, &wrong);
}

#[test]
fn numbers_are_compared_by_value() {
    let right = ["3 5 -0.50 9007199254740993", "from 03-5, mean=-.5 and...9007199254740993."];
    let wrong =
        ["3 5 0.5 9007199254740993", "3 5 -0.5 9007199254740992", "3 5 -0.5", "1 3 5 -0.5 9007199254740993"];
    assert_tells_apart("compare = 'numbers'", "3 to 5: -0.5\n9007199254740993\n", &right, &wrong);
}

#[test]
fn unordered_counts_each_line() {
    assert_tells_apart(
        "compare = 'unordered'",
        "a\nb\na\n",
        &["a\na\nb", "b \na\na\n\n"],
        &["a\nb\n", "a\nb\nb\n", "a\na\nb\nc\n"],
    );
}

#[test]
fn absolute_and_relative_tolerance_are_apart() {
    let golden = "4000.00 0.01\n";
    assert_tells_apart(
        "compare = 'tokens'\nabsolute_tolerance = 0.1",
        golden,
        &["4000.10 0.11"],
        &["4380.00 0.01", "4000.11 0.01"],
    );
    assert_tells_apart(
        "compare = 'numbers'\nrelative_tolerance = 0.1",
        golden,
        &["R$ 4380.00 0.0105"],
        &["4000 0.05"],
    );
    assert_tells_apart("compare = 'tokens'\ntolerance = 0.1", golden, &["4380.00 0.05"], &["4500 0.01"]);
}

#[test]
fn a_tolerance_holds_at_its_very_edge_however_large_the_number() {
    let settings = "compare = 'numbers'\nabsolute_tolerance = 0.01";
    assert_tells_apart(settings, "100000000.00\n", &["100000000.01", "99999999.99"], &["100000000.011"]);
    assert_tells_apart("compare = 'numbers'", "-3 1000\n", &["-3.0 1e3", "-03 1000.00"], &["-3.01 1000"]);
    assert_tells_apart("compare = 'numbers'", "-3.0\n", &["-3"], &["3"]);
    assert_tells_apart("compare = 'numbers'", "-9007199254740993\n", &[], &["-9007199254740992"]);
}

#[test]
fn a_difference_is_placed_in_the_output_as_it_was_printed() {
    for (mode, place) in [("lines", "line 3, column 10"), ("tokens", "line 3, column 7")] {
        let lab = Lab::double(&format!("compare = '{mode}'"));
        lab.case("double-1", "", "first\nsecond one\nthird value\n");
        lab.script("prog", "printf 'first  \\nsecond one\\nthird valid\\n'");
        lab.run("grade prog").code(1).stdout(contains(format!("first difference at {place}")));
    }
}

#[test]
fn an_output_far_longer_than_the_golden_passes_where_any_length_may_be_right() {
    let at_length = "yes words | head -n 300000; echo 42";
    for (settings, status) in [
        ("compare = 'contains'", 0),
        ("compare = 'last-words'", 0),
        ("checker = 'check.sh'\nchecker_protocol = 'kattis'", 0),
        ("compare = 'tokens'", 1),
    ] {
        let lab = Lab::double(settings);
        lab.script("cases/double/check.sh", "tail -n 1 | grep -qx 42 && exit 42 || exit 43");
        lab.script("prog", at_length);
        lab.run("grade prog").append_context("settings", settings).code(status);
    }
    let padded = format!("{}42", " ".repeat(60_000));
    assert_tells_apart("compare = 'tokens'", "42\n", &[&padded], &["43"]);
}

#[test]
fn a_failure_says_what_was_looked_for() {
    for (mode, words) in [
        ("contains", "should contain `42`"),
        ("last-words", "end with the words `42`"),
        ("unordered", "`42` is missing"),
        ("regex", "pattern"),
    ] {
        let lab = Lab::double(&format!("compare = '{mode}'"));
        lab.script("prog", "echo 41");
        assert_has(&lab.failure("prog")["message"], words);
    }
}

#[test]
fn bless_keeps_a_golden_that_a_person_wrote() {
    let lab = Lab::double("reference = 'right.sh'\ncompare = 'regex'");
    lab.write("cases/double/right.sh", "echo \"(42) in process $$\"");
    lab.run("bless --accept").success().stdout(contains("1 current"));
    lab.run("check").success();
    lab.case("double-1", "21\n", "43\n");
    lab.run("bless --accept").code(2).stderr(contains("mend it by hand"));
    lab.case("double-1", "21\n", "(42\n");
    lab.run("grade").code(2).stderr(contains("expected.snap is no regular expression"));
    lab.shell("rm cases/double-1/expected.snap; echo 'echo \"(42)\"' > cases/double/right.sh").success();
    lab.run("bless --accept").success();
    lab.run("grade").success();
}
