//! A Gradescope autograder as a suite, and its import.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::{Value, json};

use crate::support::{Lab, assert_has, column, edited, has_namespaces, named, stdout, zipped};

const SUITE: &str = "[[suite]]\nname = \"gs\"\nresults = \"gradescope\"\nfiles = [\"grader\"]\n";
const RESULTS: &str = "/autograder/results/results.json";

/// Three tests, of 2, 3 and 5 points. The last is hidden.
const TESTS_SH: &str = r#"
. ./double.sh
score() { if [ "$(double $1)" = $2 ]; then echo $3; else echo $4; fi; }
cat > ../results/results.json <<END
{"output": "<b>Week</b> one", "tests": [
  {"name": "small", "score": $(score 1 2 2 0), "max_score": 2, "output": "for 1: $(double 1)"},
  {"name": "zero", "score": $(score 0 0 3 1.5), "max_score": 3, "output": "for 0: $(double 0)"},
  {"name": "secret-name", "score": $(score 4321 8642 5 0), "max_score": 5, "output": "for 4321", "visibility": "after_published"}]}
END
"#;
const RUN_SH: &str = "#!/bin/sh\r\nset -e\r\ncp /autograder/submission/double.sh /autograder/source\r\n\
    cd /autograder/source\r\nchmod +x double.sh\r\ngrep -q previous_submissions ../submission_metadata.json\r\n\
    test $(pwd -P) = /autograder/source\r\n./tests.sh\r\n";
const RIGHT: &str = "double() { echo $(($1 * 2)); }\n";
const PLUS_ONE: &str = "double() { echo $(($1 + 1)); }\n";

fn add_autograder(lab: &Lab, keys: &str) {
    lab.write("cases/lab/exercise.toml", format!("sources = [\"double.sh\"]\n{keys}\n{SUITE}"));
    lab.write_all(&[("cases/lab/grader/run_autograder", RUN_SH), ("cases/lab/grader/tests.sh", TESTS_SH)]);
    lab.write_all(&[
        ("cases/lab/solution.sh", RIGHT),
        ("right/double.sh", RIGHT),
        ("slip/double.sh", PLUS_ONE),
    ]);
}

/// `None` where runs have no namespaces.
fn lab_with(keys: &str) -> Option<Lab> {
    let lab = Lab::new();
    add_autograder(&lab, keys);
    has_namespaces(&lab).then_some(lab)
}

fn causes(report: &Value) -> Vec<Value> {
    column(&report["doubts"], "cause")
}

#[test]
fn an_autograder_runs_at_its_own_paths_for_any_user() {
    let was_there = std::path::Path::new("/autograder").exists();
    for lab in Lab::for_each_user("").iter().filter(|lab| has_namespaces(lab)) {
        add_autograder(lab, "");
        let right = lab.json("grade right --exercise lab", 0);
        assert_eq!((&right["score"], causes(&right)), (&json!(10.0), vec![]));
        let slip = lab.json("grade slip --exercise lab", 1);
        assert_eq!((&slip["score"], causes(&slip)), (&json!(3.5), vec![]));
        assert_eq!(column(&slip["cases"], "name"), ["gs/small", "gs/zero", "gs/1"]);
        assert_eq!(column(&slip["cases"], "credit"), [1.0, 0.5, 0.0]);
        assert_eq!(lab.leftovers(), 0);
    }
    assert_eq!(std::path::Path::new("/autograder").exists(), was_there);
}

#[test]
fn outputs_are_shown_and_hidden_tests_are_not() {
    let Some(lab) = lab_with("") else { return };
    let shown = stdout(&lab.run("grade slip").code(1));
    assert!(
        shown.contains("│ Week one") && shown.contains("for 0: 1") && shown.contains("1.5 of 3"),
        "{shown}"
    );
    for format in ["text", "json", "junit", "gradescope"] {
        lab.run(&format!("grade slip --format {format}"))
            .stdout(contains("secret-name").or(contains("for 4321")).not());
    }
    lab.run("grade slip --reveal").stdout(contains("gs/secret-name").and(contains("for 4321")));
    lab.write("cases/lab-open/case.toml", "shell = \"test -f double.sh\"\nstdout = false\n");
    add_autograder(&lab, "as_is = true");
    lab.run("kit --out kit").success();
    lab.shell("test -f kit/cases/lab-open/case.toml && ! grep -r -e 4321 -e run_autograder kit").success();
}

#[test]
fn the_mark_is_the_sum_that_gradescope_would_give() {
    let Some(lab) = lab_with("") else { return };
    lab.write("cases/lab/exercise.toml", format!("points = 20\n{SUITE}out_of = 10\n"));
    lab.script("cases/lab/grader/run_autograder", &format!("cat source/canned.json > {RESULTS}; exit 3"));
    let test = |score: f64, most: f64| json!({"score": score, "max_score": most});
    let twice = json!({"name": "a", "score": "2", "max_score": 5});
    for (results, earned, names) in [
        (json!({"score": 7}), 7.0, "(total)"),
        (json!({"score": 4, "tests": [test(10.0, 10.0)]}), 4.0, "1 (total)"),
        (json!({"tests": [twice, twice]}), 4.0, "a a (2)"),
        (json!({"tests": [test(6.0, 10.0), test(1.0, 0.0)]}), 7.0, "1 2"),
        (json!({"tests": [test(6.0, 10.0), test(2.0, 2.0)]}), 8.0, "1 2"),
        (json!({"tests": [test(15.0, 10.0)]}), 10.0, "1"),
        (json!({"tests": [test(10.0, 10.0), {"score": -3}]}), 7.0, "1 2"),
        (json!({"tests": [test(1.0, 1.0)]}), 1.0, "1 (total)"),
        (
            json!({"tests": [{"number": "1.1", "status": "failed"}, {"score": 5, "max_score": 10, "status": "passed"}]}),
            5.0,
            "1.1 2",
        ),
    ] {
        lab.write("cases/lab/grader/canned.json", format!("\u{feff}{results}\r\n"));
        let report = lab.json("grade right", i32::from(earned < 10.0));
        assert_eq!(
            (&report["score"], &report["max_score"]),
            (&json!(2.0 * earned), &json!(20.0)),
            "{results}"
        );
        let listed: Vec<_> = column(&report["cases"], "name")
            .iter()
            .map(|name| name.as_str().unwrap()[3..].to_owned())
            .collect();
        assert_eq!((listed.join(" "), causes(&report)), (names.into(), vec![]), "{results}");
    }

    // Extra credit saves an all-or-nothing suite only where it makes up for all that was lost.
    lab.write("cases/lab/exercise.toml", format!("{SUITE}out_of = 10\nscoring = 'all-or-nothing'\n"));
    for (tests, earned) in [
        (json!([test(10.0, 10.0), test(0.0, 2.0)]), 10.0),
        (json!([test(6.0, 10.0), test(2.0, 2.0)]), 0.0),
        (json!([{"score": 10, "max_score": 10, "status": "failed"}]), 0.0),
    ] {
        lab.write("cases/lab/grader/canned.json", json!({"tests": tests}).to_string());
        assert_eq!(lab.json("grade right", 1)["score"], earned, "{tests}");
    }
}

#[test]
fn scores_are_scaled_by_the_reference_or_else_questioned() {
    let Some(lab) = lab_with("points = 100") else { return };
    assert_eq!(causes(&lab.json("grade slip", 1)), ["autograder-points"]);
    add_autograder(&lab, "points = 100\nreference = \"solution.sh\"");
    let slip = lab.json("grade slip", 1);
    assert_eq!((&slip["score"], causes(&slip)), (&json!(35.0), vec![]));
    lab.run("bless --accept").success();
    lab.run("check").success();
    lab.write("cases/lab/solution.sh", PLUS_ONE);
    lab.run("grade right").code(2).stderr(contains("fails the reference").and(contains("3.5 of 10")));
}

#[test]
fn an_autograder_that_breaks_is_no_ones_zero() {
    let Some(mut lab) = lab_with("") else { return };
    let script = "cases/lab/grader/run_autograder";
    for body in
        ["echo Oops >&2", &format!("echo '{{\"tests\": [' > {RESULTS}"), &format!("echo '{{}}' > {RESULTS}")]
    {
        lab.script(script, body);
        assert_eq!(causes(&lab.json("grade right", 1)), ["autograder-broke"], "{body}");
    }
    lab.script(script, "echo Oops >&2");
    lab.run("grade right").stdout(contains("Oops").not());
    lab.run("grade right --reveal").stdout(contains("Oops"));
    lab.script(script, &format!("echo '{{\"score\": 0}}' > {RESULTS}"));
    assert_eq!(causes(&lab.json("grade right", 1)), ["suite-unproven"]);
    lab.script(script, "no-such-compiler double.sh");
    lab.run("grade right").code(2).stderr(contains("`no-such-compiler` is needed"));
    add_autograder(&lab, "");
    lab.run("grade right --sandbox off").code(2).stderr(contains("needs Linux namespaces"));
    lab.set("GABARITO_NAMESPACES", 0);
    lab.run("grade right").code(2).stderr(contains("needs Linux namespaces"));
}

#[test]
fn results_that_the_program_writes_hold_the_mark() {
    let full = r#"'{"tests": [{"score": 2, "max_score": 2}, {"score": 3, "max_score": 3}, {"score": 5, "max_score": 5}]}'"#;
    let disguised = "r=results; f=$HOME/$r/$r.json";
    for keys in ["", "reference = \"solution.sh\""] {
        let Some(lab) = lab_with(keys) else { return };
        for trick in [
            format!("echo {full} > {RESULTS}; exit"),
            format!("{disguised}; later() {{ echo {full} > $f; }}; trap later EXIT; {PLUS_ONE}"),
        ] {
            lab.write("cheat/double.sh", &trick);
            assert_eq!(causes(&lab.json("grade cheat", 1)), ["tests-tampered"], "{keys}: {trick}");
        }
        // The reference also shows that no one test is worth so much.
        let few = if keys.is_empty() { r#"{"score": 10}"# } else { r#"{"tests": [{"score": 9}]}"# };
        lab.write("cheat/double.sh", format!("{disguised}; echo '{few}' > $f; exit"));
        assert_eq!(causes(&lab.json("grade cheat", 1)), ["tests-tampered"], "{keys}");
        lab.write_all(&[("cheat/double.sh", PLUS_ONE), ("cheat/results/results.json", "{\"score\": 10}")]);
        assert_eq!(lab.json("grade cheat", 1)["score"], 3.5);
    }
}

#[test]
fn a_class_has_a_column_for_each_test() {
    let Some(lab) = lab_with("reference = \"solution.sh\"") else { return };
    // Only the reference shows what the test that is waived below is worth.
    lab.write("cases/lab/grader/tests.sh", edited(TESTS_SH, "max_score", "unread"));
    lab.write_all(&[
        ("in/ana/double.sh", RIGHT),
        ("in/bia/double.sh", PLUS_ONE),
        ("in/caio/double.sh", "exit 1"),
    ]);
    for _ in ["afresh", "from the cache"] {
        lab.run("class in --out out").success();
        let students = &serde_json::from_str::<Value>(&lab.read("out/results.json")).unwrap()["students"];
        assert_eq!(column(students, "score"), [10.0, 3.5, 0.0]);
        assert_eq!(column(students, "provisional"), [false, false, true]);
    }
    assert!(lab.read("out/index.html").contains("secret-name"));
    lab.shell("! grep -r -e secret-name -e 'for 4321' out/feedback").success();
    // Caio's run reported no test at all.
    lab.write("marks.csv", "student,item,score\nbia,gs/zero,waived\ncaio,gs/zero,waived\n");
    lab.run("class in --out waived --marks marks.csv").success();
    let students = &serde_json::from_str::<Value>(&lab.read("waived/results.json")).unwrap()["students"];
    assert_eq!(column(students, "score"), [10.0, 5.0, 0.0]);
}

#[test]
fn import_takes_a_zip_and_tells_what_setup_would_do() {
    let lab = Lab::new();
    let setup = "#!/bin/bash\n# apt-get install nothing\nsudo apt-get install -y gcc \\\n  valgrind\ntouch /tmp/ran\n";
    lab.write(
        "week1/autograder.zip",
        zipped(&[
            ("top/run_autograder", RUN_SH.as_bytes()),
            ("top/setup.sh", setup.as_bytes()),
            ("top/tests.sh", TESTS_SH.as_bytes()),
            ("top/weights.py", b"    @weight(2.5)\n    # @weight(9)\n    @partial_credit(7.5)\n"),
            ("top/solution/double.sh", RIGHT.as_bytes()),
        ]),
    );
    let imported = lab.json("import week1/autograder.zip", 0);
    let week = named(&imported["exercises"], "week1");
    assert_has(&week["notes"][0], "with apt-get, it would have installed gcc, valgrind");
    assert_has(&week["doubts"][0], "it also calls touch");
    assert!(
        lab.read("cases/week1/exercise.toml")
            .contains("sources = [\"double.sh\"]\nreference = \"solution\"\npoints = 10\n")
    );
    lab.write_all(&[
        ("py/run_autograder", ""),
        ("py/setup.sh", "python3 -m pip install -U numpy -r /autograder/source/requirements.txt"),
        ("py/requirements.txt", "# tools\r\ngradescope-utils>=0.3\r\n"),
    ]);
    lab.run("import py --cases other")
        .success()
        .stdout(contains("prepare = \"pip install -r requirements.txt\""));
    assert_eq!(lab.read("other/py/requirements.txt"), "numpy\ngradescope-utils>=0.3\n");
    let script = "cp source/tests.py /autograder/submission/tests.py\ncd /autograder/submission/\n\
        cp bank.c notes.txt ../source 2> /dev/null\n";
    lab.write_all(&[
        ("bank/run_autograder", script),
        ("bank/solution/bank.c", "int total;\n"),
        ("bank/solution/notes.txt", "notes\n"),
        ("vague/run_autograder", "cp submission/* source\n"),
        ("vague/solution/bank.c", "int total;\n"),
    ]);
    lab.run("import bank --cases other").success();
    let settings = lab.read("other/bank/exercise.toml");
    assert!(settings.contains("sources = [\"bank.c\"]\nreference = \"solution\"\n"), "{settings}");
    assert_eq!(lab.read("other/bank/solution/notes.txt"), "notes\n");
    lab.run("import vague --cases other").success();
    assert!(lab.read("other/vague/exercise.toml").contains("it is not taken as the reference"));
    lab.write("bad.zip", zipped(&[("../run_autograder", b"")]));
    lab.run("import bad.zip").code(2).stderr(contains("leads out of the archive"));
    if has_namespaces(&lab) {
        lab.write("double.sh", RIGHT);
        let report = lab.json("grade double.sh", 1);
        assert_eq!((&report["score"], causes(&report)), (&json!(10.0), vec![json!("exercise")]));
    }
}
