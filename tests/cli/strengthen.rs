//! `strengthen`.

use std::collections::BTreeSet;

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::{Value, json};

use crate::support::*;

/// Counts the numbers that are at least 50.
const COUNT_C: &str = "#include <stdio.h>
int main(void) {
    int n, mark, passed = 0;
    scanf(\"%d\", &n);
    while (n-- && scanf(\"%d\", &mark) == 1)
        if (mark >= 50) passed++;
    printf(\"%d\\n\", passed);
}
";

/// No case has a 50. The statement allows few inputs, so a search soon runs out of them.
fn count_lab(reference: &str, source: &str, settings: &str) -> Lab {
    let lab = Lab::new();
    lab.write("cases/count/exercise.toml", format!("reference = '{reference}'\n{settings}"));
    lab.write(&format!("cases/count/{reference}"), source);
    lab.write("cases/count/statement.md", "Read n (1 <= n <= 2) and n marks (48 <= mark <= 52).");
    lab.case("count-1", "1\n52\n", "1\n");
    lab.case("count-2", "2\n48 52\n", "1\n");
    lab
}

/// With no statement, and a reference that has no mutants.
fn open_lab(test: &str, settings: &str) -> Lab {
    let lab = count_lab("count.sh", &counting(test), settings);
    lab.shell("rm cases/count/statement.md").success();
    lab.case("count-1", "1\n90\n", "1\n");
    lab.case("count-2", "4\n10 70 35 80\n", "2\n");
    lab
}

/// Says whether one number is at least 50. Its search is short, since few of its mutants are right.
const PASSES_C: &str = "#include <stdio.h>
int main(void) {
    double mark;
    scanf(\"%lf\", &mark);
    puts(mark >= 50 ? \"1\" : \"0\");
}
";

/// The same exercise, for a single number.
fn one_mark_lab(reference: &str, source: &str, settings: &str) -> Lab {
    let lab = count_lab(reference, source, settings);
    lab.write("cases/count/statement.md", "Read a mark (48 <= mark <= 52).");
    lab.case("count-1", "52\n", "1\n");
    lab.case("count-2", "48\n", "0\n");
    lab
}

fn strengthen(lab: &Lab, flags: &str) -> Value {
    lab.json(&format!("strengthen --sandbox auto --time 10min {flags}"), 0)
}

fn texts(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|text| text.as_str().unwrap()).collect()
}

fn inputs_for<'f>(found: &'f Value, purpose: &str) -> Vec<&'f str> {
    let proposals = found["proposals"].as_array().unwrap().iter();
    proposals.filter(|own| own["purpose"] == purpose).map(|own| own["input"].as_str().unwrap()).collect()
}

/// The off-by-one must survive the cases, and be caught by a proposal.
#[track_caller]
fn assert_finds_the_boundary(found: &Value) {
    let (mutants, survivors) = (&found["mutants"], found["mutants"]["survivors"].as_array().unwrap());
    let boundary =
        survivors.iter().find(|survivor| survivor["diff"].as_str().unwrap().contains("[->=-]{+>+}"));
    assert_eq!(boundary.unwrap_or_else(|| panic!("{found:#}"))["caught_by_proposal"], true);
    assert!(mutants["caught"].as_u64().unwrap() >= 3, "{mutants:#}");
    assert_eq!(
        mutants["made"].as_u64().unwrap(),
        mutants["caught"].as_u64().unwrap() + survivors.len() as u64
    );
}

#[test]
fn a_hole_becomes_a_small_pending_case_and_the_same_seed_finds_the_same() {
    let lab = count_lab("count.c", COUNT_C, "");
    lab.write("slip.c", edited(COUNT_C, ">=", ">"));
    lab.shell("cp -r cases before").success();
    let found = strengthen(&lab, "--jobs 1");
    assert_finds_the_boundary(&found);
    let catching = inputs_for(&found, "catch");
    assert!(!catching.is_empty() && catching.iter().all(|input| input.len() < 12), "{found:#}");
    assert_eq!((&found["complete"], &strengthen(&lab, "--jobs 3")), (&json!(true), &found));
    lab.shell("diff -r before cases").success();
    lab.run("grade slip.c").success();

    let saved = strengthen(&lab, "--save")["proposals"][0]["saved"].as_str().unwrap().to_owned();
    assert!(lab.read(&format!("cases/{saved}/expected.snap.new")).contains("Programs that agree: 1 of 1"));
    lab.run("grade slip.c").code(2);
    lab.run("bless --accept").success();
    lab.run("grade slip.c").code(1);
    lab.run("strengthen --time 10min").success().stdout(contains("Cases proposed: 0"));
}

#[test]
fn a_proposal_that_comes_from_a_hidden_case_is_saved_as_hidden_or_not_at_all() {
    let lab = one_mark_lab("count.c", PASSES_C, "hidden = ['count-2']");
    lab.shell("cp -r cases before").success();
    lab.run("strengthen --sandbox auto --time 10min --save")
        .success()
        .stderr(contains("of the proposals are not saved").and(contains("add \"count-new-*\" to `hidden`")));
    lab.shell("diff -r before cases").success();

    lab.write("cases/count/exercise.toml", "reference = 'count.c'\nhidden = ['*-secret-*']");
    lab.shell("mv cases/count-2 cases/count-secret-2").success();
    let saved = column(&strengthen(&lab, "--save")["proposals"], "saved");
    let is_hidden = |name: &Value| name.as_str().unwrap().starts_with("count-secret-new-");
    assert!(!saved.is_empty() && saved.iter().all(is_hidden), "{saved:?}");
}

#[test]
fn mutants_are_made_in_python() {
    needs!("python3");
    let source = "input()\nprint(sum(1 for mark in input().split() if int(mark) >= 50))\n";
    assert_finds_the_boundary(&strengthen(&count_lab("count.py", source, ""), ""));
}

#[test]
fn mutants_are_made_in_cpp_and_rust() {
    needs!("g++", "rustc");
    assert_finds_the_boundary(&strengthen(&one_mark_lab("count.cpp", PASSES_C, ""), ""));
    let source = "fn main() {\n    let line = std::io::stdin().lines().last().unwrap().unwrap();\n    \
        let marks = line.split(' ').flat_map(str::parse::<usize>);\n    let mut passed = 0;\n    \
        for mark in marks {\n        if mark >= 50 { passed += 1; }\n    }\n    println!(\"{passed}\");\n}\n";
    assert_finds_the_boundary(&strengthen(&count_lab("count.rs", source, ""), ""));
}

#[test]
fn mutants_are_made_in_java() {
    needs!("javac");
    let source = "public class Count { public static void main(String[] arguments) {\n\
        var mark = new java.util.Scanner(System.in).nextLong();\nSystem.out.println(mark >= 50 ? 1 : 0);\n} }\n";
    assert_finds_the_boundary(&strengthen(&one_mark_lab("Count.java", source, ""), ""));
}

#[test]
fn mutants_are_made_in_racket() {
    needs!("racket");
    let source = "#lang racket/base\n(displayln (if (>= (read) 50) 1 0))\n";
    assert_finds_the_boundary(&strengthen(&one_mark_lab("count.rkt", source, ""), ""));
}

#[test]
fn a_mutant_that_does_not_build_is_not_counted() {
    let made = |build: &str| {
        strengthen(&one_mark_lab("count.c", PASSES_C, build), "")["mutants"]["made"].as_u64().unwrap()
    };
    assert!(made("build = 'gcc -Wall -Werror {sources} -o {program}'") < made(""));
}

fn class_lab(reference: &str, students: &[(&str, &str)]) -> Lab {
    let lab = open_lab(reference, "");
    students
        .iter()
        .for_each(|(name, test)| lab.write(&format!("class/{name}.c"), edited(COUNT_C, "mark >= 50", test)));
    lab
}

fn counting(test: &str) -> String {
    format!(
        "read n; read marks; passed=0; for mark in $marks; do passed=$((passed + ({test}))); done; echo $passed\n"
    )
}

#[test]
fn the_class_shows_who_is_wrong_though_they_pass_every_case() {
    let rights = ["ana", "bia", "caio", "davi", "eva", "gil"].map(|name| (name, "mark > 49"));
    let lab = class_lab(
        "mark >= 50",
        &[&rights[..], &[("hugo", "mark > 50"), ("ivo", "mark > 40"), ("joel", "0")]].concat(),
    );
    let found = strengthen(&lab, "--class class");
    let proposals = found["proposals"].as_array().unwrap();
    let mut named: Vec<_> = proposals.iter().flat_map(|proposal| texts(&proposal["catches"])).collect();
    named.sort_unstable();
    named.dedup();
    assert_eq!(
        (named, &found["class"]["witnesses"], &found["disputes"]),
        (vec!["hugo", "ivo"], &json!(8), &json!([]))
    );
    assert_eq!((&proposals[0]["programs"], proposals[0]["agreed"].as_u64() >= Some(7)), (&json!(9), true));
}

#[test]
fn where_most_of_the_class_agrees_against_the_reference_nobody_is_blamed() {
    let lab = class_lab(
        "mark > 50",
        &[("ana", "mark >= 50"), ("bia", "mark > 49"), ("caio", "mark >= 50"), ("davi", "mark > 50")],
    );
    lab.run("strengthen --class class --sandbox auto --time 10min").success().stdout(
        contains("The reference may be wrong: 3 hand-ins agree against it (ana, bia, caio)")
            .and(contains("│ 1\n       │ 50\n"))
            .and(contains("Cases proposed: 0")),
    );
}

#[test]
fn a_reference_among_the_right_programs_has_one_vote() {
    let lab = one_mark_lab("right/count.sh", "read mark; echo $((mark >= 50))", "");
    lab.script("class/ana/count.sh", "read mark; echo $((mark > 49))");
    lab.script("class/bia/count.sh", "read mark; echo $((mark > 50))");
    lab.run("strengthen --class class --sandbox auto")
        .success()
        .stdout(contains("bia").not())
        .stderr(contains("too few programs agree"));
}

#[test]
fn a_last_digit_accuses_nobody_unless_the_input_is_vouched_for() {
    let rounding =
        |at_fifty: &str| format!("read mark; [ $mark = 50 ] && echo {at_fifty} || echo $((mark > 50))");
    for (settings, status) in [("", 0), ("validator = 'valid.sh'", 1)] {
        let lab = one_mark_lab("count.sh", &rounding("1.27"), settings);
        lab.script("cases/count/valid.sh", "grep -qxE '4[89]|5[012]'");
        lab.script("other", &rounding("1.28"));
        lab.run("hunt other --time 5s").code(status);
    }
}

/// Its cases stop at 4 marks, and so do the students of `limited`.
fn lab_with_a_limit(limited: &[&str], settings: &str) -> Lab {
    let lab = open_lab("mark >= 50", settings);
    for name in ["ana", "bia", "caio", "davi"] {
        let limit = if limited.contains(&name) { "[ $n -gt 4 ] && echo many && exit; " } else { "" };
        let script = edited(&counting("mark >= 50"), "passed=0", &format!("{limit}passed=0"));
        lab.script(&format!("class/{name}/count.sh"), &script);
    }
    lab
}

#[test]
fn an_input_beyond_the_cases_is_a_question_that_names_nobody_until_a_validator_allows_it() {
    let run = "strengthen --class class --sandbox auto --time 3s";
    let lab = lab_with_a_limit(&["davi"], "");
    lab.run(run).success().stdout(contains("Does it allow these proposals").and(contains("davi").not()));
    assert!(!lab.json(run, 0).to_string().contains("davi"));
    lab_with_a_limit(&["bia", "caio", "davi"], "")
        .run(run)
        .success()
        .stdout(contains("3 hand-ins agree against the reference").and(contains("davi").not()));
    let lab = lab_with_a_limit(&["davi"], "validator = 'valid.sh'");
    lab.script("cases/count/valid.sh", "read n; [ $n -le 9 ]");
    lab.run(run).success().stdout(predicate::str::is_match("Very likely wrong.*davi").unwrap());
}

#[test]
fn few_cases_are_filled_up_as_far_as_the_statement_goes_and_no_further() {
    let lab = open_lab("mark >= 50", "");
    lab.write("cases/count/statement.md", "Read n (1 <= n <= 900) and n marks (0 <= mark <= 100).");
    lab.script("short", &format!("{}[ $n -le 512 ]", counting("mark >= 50")));
    lab.run("grade short").success();
    let found = strengthen(&lab, "--save");
    let (unlike, large) = (inputs_for(&found, "variety"), inputs_for(&found, "size"));
    assert!(unlike.len() == 28 && !large.is_empty(), "{found:#}");
    for input in unlike.iter().chain(&large) {
        let numbers: Vec<u64> = input.split_whitespace().map(|word| word.parse().unwrap()).collect();
        assert!((1..=900).contains(&numbers[0]) && numbers[1..].iter().all(|&mark| mark <= 100), "{input}");
    }
    lab.run("bless --accept").success();
    lab.run("grade short").code(1);
    assert_eq!(strengthen(&lab, "")["proposals"], json!([]));
}

#[test]
fn a_validator_that_loops_on_an_input_refuses_it_and_the_search_goes_on() {
    let lab = one_mark_lab("count.sh", "read mark; echo $((mark >= 50))", "validator = 'valid.sh'");
    let loops_once =
        "read mark; [ $mark != 50 ] || while :; do :; done; [ $mark -ge 48 ] && [ $mark -le 52 ]";
    lab.script("cases/count/valid.sh", loops_once);
    let found = strengthen(&lab, "");
    let inputs = BTreeSet::from_iter(inputs_for(&found, "variety"));
    assert_eq!(Vec::from_iter(inputs), ["49\n", "51\n"]);
}

#[test]
fn an_input_that_lacks_a_line_which_the_reference_reads_accuses_nobody() {
    let lab = Lab::double("reference = 'ref.sh'");
    let asks_again =
        |otherwise: &str| format!("read n; [ $n != 20 ] || read n || {otherwise}; echo $((2 * n))");
    lab.script("cases/double/ref.sh", &asks_again("n=0"));
    lab.case("double-2", "15\n", "30\n");
    lab.script("strict", &asks_again("exit 1"));
    lab.run("hunt strict --time 2s").success();
    lab.script("wrong", "read n; echo $((n == 19 ? 0 : 2 * n))");
    assert_eq!(lab.json("hunt wrong", 1)["input"], "19\n");
}

#[test]
fn no_proposal_fails_a_right_program_or_the_validator() {
    for guard in ["right", "validator"] {
        let lab =
            count_lab("count.c", COUNT_C, if guard == "validator" { "validator = 'valid.sh'" } else { "" });
        lab.script("cases/count/valid.sh", r"tr '\n' ' ' | grep -qxE '(1|2 (48|49|51|52)) (48|49|51|52) '");
        if guard == "right" {
            lab.write("cases/count/right/strict.c", edited(COUNT_C, ">=", ">"));
        }
        let inputs = column(&strengthen(&lab, "")["proposals"], "input");
        let has_fifty = |input: &Value| input.as_str().unwrap().split_whitespace().any(|word| word == "50");
        assert!(!inputs.is_empty() && !inputs.iter().any(has_fifty), "{inputs:?}");
    }
}

#[test]
fn a_checker_judges_mutants_so_another_right_answer_is_no_catch() {
    let source = "#include <stdio.h>\nint main(void) {\n    int n, half = 0;\n    scanf(\"%d\", &n);\n    printf(\"%d %d\\n\", half, n - half);\n}\n";
    let lab = Lab::double("reference = 'split.c'\nchecker = 'sum.sh'");
    lab.write("cases/double/split.c", source);
    lab.script("cases/double/sum.sh", "read n < \"$1\"; read a b; [ $((a + b)) = $n ] && exit 42 || exit 43");
    lab.case("double-1", "21\n", "0 21\n");
    let found = strengthen(&lab, "");
    let survivors = found["mutants"]["survivors"].as_array().unwrap();
    let other_answer =
        survivors.iter().find(|survivor| survivor["diff"].as_str().unwrap().contains("[-0-]{+1+}"));
    assert_eq!(other_answer.unwrap_or_else(|| panic!("{found:#}"))["caught_by_proposal"], false);
}

#[test]
fn functions_that_cases_call_get_a_count_of_mutants_and_no_proposal() {
    let lab = Lab::new();
    lab.write("cases/twice/exercise.toml", "reference = 'twice.c'\ninput = 'code'");
    lab.write("cases/twice/twice.c", "int twice(int n) {\n    return 2 * n;\n}\n");
    lab.case("twice-1", "printf(\"%d\\n\", twice(2));", "4\n");
    lab.run("strengthen --time 10min")
        .success()
        .stdout(contains("2 [-*-]{+++} n"))
        .stderr(contains("no case is proposed"));
}

#[test]
fn with_no_time_it_says_so_and_it_needs_one_exercise_with_a_reference() {
    let lab = count_lab("count.c", COUNT_C, "");
    lab.run("strengthen --time 1ms").success().stdout(contains("used up its share of the time"));
    lab.write("cases/count/exercise.toml", "");
    lab.run("strengthen").code(2).stderr(contains("names no reference"));
    Lab::new().run("strengthen").code(2).stderr(contains("--exercise"));
}
