//! `import` of Classroom 50's tests.

use predicates::str::contains;
use serde_json::json;

use crate::support::{Lab, assert_has, column};

#[test]
fn a_classrooms_tests_pass_the_same_programs() {
    let lab = Lab::new();
    let io = |comparison, expected, points| json!({"name": comparison, "type": "io", "run": "./greet", "input": "Ana\n", "expected": expected, "comparison": comparison, "points": points});
    let tests = json!([
        {"name": "builds", "type": "run", "run": "cp greet.sh greet && chmod +x greet && echo built", "points": 1},
        {"name": "status", "type": "run", "run": "./greet", "exit-code": 3, "points": 2, "timeout": 5},
        io("exact", " Hi, Ana\n\n", 4),
        io("included", ", Ana\n", 8),
        io("regex", r"^Hi, \w+$", 16),
        {"name": "files", "type": "io", "run": "./greet", "input-file": "in.txt", "expected-file": "out.txt",
         "comparison": "exact", "points": 32, "failure-details": "none"},
        {"name": "bundle", "type": "run", "run": "cd / && sh \"$CLASSROOM50_BUNDLE_DIR/check.sh\"", "points": 64},
    ]);
    let assignments =
        json!([{"slug": "greet", "autograder": "default", "tests": tests}, {"slug": "own", "tests": tests}]);
    lab.write(
        "config/cs1/assignments.json",
        json!({"schema": "classroom50/assignments/v1", "assignments": assignments}).to_string(),
    );
    lab.write_all(&[
        ("config/cs1/autograders/greet/in.txt", "Zuleica\r\n"),
        ("config/cs1/autograders/greet/out.txt", "Hi, Zuleica\r\n"),
        ("config/cs1/autograders/greet/check.sh", "true\n"),
        ("config/cs1/autograders/own/autograder.py", ""),
    ]);
    let imported = lab.json("import config", 0);
    assert_eq!(column(&imported["exercises"], "name"), ["greet"]);
    assert_has(&imported["left_out"][0], "a program of its own grades it");
    lab.script("right/greet.sh", "read name; echo \"Hi, $name\"; exit 3");
    assert_eq!(lab.json("grade right", 0)["score"], 127.0);
    lab.script("slip/greet.sh", "read name; printf \"Hi, $name\"");
    let slip = lab.json("grade slip", 1);
    assert_eq!(slip["score"], 127.0 - 2.0 - 8.0);
    assert_eq!(column(&slip["cases"], "hidden").iter().filter(|hidden| **hidden == true).count(), 1);
    lab.run("kit --out kit").success();
    lab.shell("! grep -r Zuleica kit").success();
}

#[test]
fn a_python_test_becomes_a_suite() {
    needs!("pytest");
    let lab = Lab::new();
    let tests = json!([
        {"name": "loads", "type": "run", "run": "python3 -c 'import half'", "points": 2},
        {"name": "unit", "type": "python", "run": "PYTHONPATH=. pytest -q \"$CLASSROOM50_BUNDLE_DIR/test_half.py\"", "points": 6},
    ]);
    lab.write("half/tests.json", tests.to_string());
    lab.write(
        "half/test_half.py",
        "from half import half\ndef test_even(): assert half(8) == 4\ndef test_odd(): assert half(7) == 3\n",
    );
    lab.run("import half/tests.json").success().stderr(contains("set `reference`"));
    lab.write("cases/half/solution/half.py", "def half(n): return n // 2\n");
    lab.write(
        "cases/half/exercise.toml",
        format!("reference = \"solution\"\n{}", lab.read("cases/half/exercise.toml")),
    );
    lab.run("bless --accept").success();
    lab.write("slip/half.py", "def half(n): return n / 2\n");
    assert_eq!(lab.json("grade slip", 1)["score"], 5.0);
}

#[test]
fn a_bad_test_is_named() {
    let lab = Lab::new();
    lab.write("a/tests.json", r#"[{"name": "a", "type": "shell", "run": "true"}]"#);
    lab.run("import a").code(2).stderr(contains("test 1: unknown variant `shell`"));
    lab.write("a/tests.json", "{\"schema\": \"classroom50/tests/v1\",\n\"tests\": [}");
    lab.run("import a").code(2).stderr(contains("tests.json: line 2"));
}
