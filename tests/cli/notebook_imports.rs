//! Importing the assignments of Otter and nbgrader.

use predicates::str::contains;
use serde_json::{Value, json};

use crate::notebooks::{code, notebook, of_cells};
use crate::support::*;

fn raw(source: &str) -> Value {
    json!({"cell_type": "raw", "source": source})
}

fn showing(source: &str, shown: &str) -> Value {
    json!({"cell_type": "code", "source": source, "outputs": [{"data": {"text/plain": [shown]}}]})
}

fn graded(source: &str, keys: Value) -> Value {
    json!({"cell_type": "code", "source": source, "metadata": {"nbgrader": keys}})
}

fn score(lab: &Lab, handin: &str) -> f64 {
    lab.write("work/lab.ipynb", handin);
    let report: Value =
        serde_json::from_str(&stdout(&lab.run("grade work/lab.ipynb --format json"))).unwrap();
    assert!(report["doubts"].as_array().is_none_or(Vec::is_empty), "{report:#}");
    report["score"].as_f64().unwrap()
}

fn assert_kit_lacks(lab: &Lab, secrets: &[&str]) {
    lab.run("kit --out kit").success();
    let files = walkdir::WalkDir::new(lab.path("kit")).into_iter().flatten();
    let texts: String = files.filter_map(|file| std::fs::read_to_string(file.path()).ok()).collect();
    assert!(texts.contains("nbformat"));
    secrets.iter().for_each(|secret| assert!(!texts.contains(secret), "the kit holds {secret}"));
}

#[test]
fn otters_master_keeps_its_points_its_secrets_and_the_place_of_each_test() {
    needs!("python3");
    let lab = Lab::new();
    let cells = [
        raw("# ASSIGNMENT CONFIG\nfiles:\n  - data.txt"),
        raw("# BEGIN QUESTION\nname: q1\npoints: 4"),
        raw("# BEGIN SOLUTION"),
        showing("x = int(open('data.txt').read()) * 1001 # SOLUTION\nx", "7007"),
        raw("# END SOLUTION"),
        raw("# BEGIN TESTS"),
        showing("x > 0", "True"),
        showing(
            "\"\"\" # BEGIN TEST CONFIG\npoints: 3\nhidden: true\n\"\"\" # END TEST CONFIG\ny = x\ny",
            "7007",
        ),
        raw("# END TESTS"),
        raw("# END QUESTION"),
        json!({"cell_type": "markdown", "source": "```otter\n# BEGIN QUESTION\nname: q2\n```\nAgain."}),
        code("# BEGIN SOLUTION\nx = 'second' + 'word'\n# END SOLUTION"),
        raw("# BEGIN TESTS"),
        code("# HIDDEN\nassert x == 'secondword'"),
        raw("# END TESTS"),
        raw("# END QUESTION"),
        raw("# BEGIN QUESTION\nname: q3\nmanual: true\npoints: 2"),
        raw("# BEGIN SOLUTION"),
        json!({"cell_type": "markdown", "source": "A model essay."}),
        raw("# END SOLUTION"),
        raw("# END QUESTION"),
    ];
    lab.write_all(&[
        ("old/lab.ipynb", &of_cells(cells.clone())),
        ("old/data.txt", "7"),
        ("old/answers.txt", "7007"),
    ]);
    lab.run("import old").success();
    lab.run("check").success();
    assert_kit_lacks(&lab, &["7007", "1001", "second", "model essay"]);
    assert!(lab.read("cases/lab/exercise.toml").contains("check = \"review\"\npenalty = 2"));
    let right = lab.read("cases/lab/reference.ipynb");
    assert_eq!((score(&lab, &right), score(&lab, &edited(&right, "1001", "1000"))), (7.0, 4.0));
    let of_otter =
        ["import otter\ngrader = otter.Notebook()", "x = 7007", "grader.check('q1')", "x = 'wrong'"];
    assert_eq!(score(&lab, &notebook(&[&of_otter[..], &["grader.check('q2')"][..]].concat())), 6.0);
    lab.write("lost/lab.ipynb", notebook(&["x = 7007", "x = 'secondword'"]));
    let doubts = &lab.json("grade lost/lab.ipynb", 1)["doubts"];
    assert_eq!(column(doubts, "cause"), ["test-misplaced"]);
    let starter = lab.read("cases/lab/starter/lab.ipynb");
    assert_eq!(
        (score(&lab, &starter), score(&lab, &edited(&starter, "Write your answer", "My essay"))),
        (0.0, 2.0)
    );

    lab.write("torn.ipynb", of_cells(cells[..4].iter().chain(&cells[5..]).cloned()));
    lab.run("import torn.ipynb").code(2).stderr(contains("cell 5: `# BEGIN TESTS` is out of place"));
}

#[test]
fn otters_tests_are_read_from_files_of_both_formats_and_from_metadata() {
    needs!("python3");
    let table = "test = {'name': 'q1', 'points': 2, 'suites': [{'type': 'doctest', 'cases': [\n\
        {'code': r'''\n  >>> a > 0\n  True\n  ''', 'hidden': False},\n {'code': '>>> a\\n' '31337', 'hidden': True}]}]}";
    let functions = "from otter.test_files import test_case\nOK_FORMAT = False\nname = 'q2'\nall_or_nothing = True\nSECRET = 4242\n\
        @test_case(points=1)\ndef test_kind(b):\n    assert type(b) is int\n\
        @test_case(points=2, hidden=True)\ndef test_value(env):\n    assert env['b'] == SECRET\n";
    let starter = notebook(&["a = ...", "grader.check('q1')", "b = ..."]);
    let (in_files, in_metadata) = (Lab::new(), Lab::new());
    in_files.write_all(&[
        ("old/lab.ipynb", &starter),
        ("old/tests/q1.py", table),
        ("old/tests/q2.py", functions),
    ]);
    let mut whole: Value = serde_json::from_str(&starter).unwrap();
    let cases = json!([{"code": ">>> a > 0\nTrue", "hidden": false}, {"code": ">>> a\n31337"}]);
    whole["metadata"] =
        json!({"otter": {"tests": {"q1": {"points": 2, "suites": [{"cases": cases}]}, "q2": functions}}});
    in_metadata.write("old/lab.ipynb", whole.to_string());
    for lab in [in_files, in_metadata] {
        lab.run("import old").success();
        assert_kit_lacks(&lab, &["31337", "4242"]);
        assert_eq!(score(&lab, &notebook(&["a = 31337", "b = 4242"])), 5.0);
        assert_eq!(score(&lab, &notebook(&["a = 1", "b = 1"])), 1.0);
        lab.run("grade work/lab.ipynb --reveal").stdout(contains("a; Expected: 31337; Got: 1"));
    }
}

#[test]
fn nbgraders_tests_replace_the_students_copies() {
    needs!("python3");
    let lab = Lab::new();
    let answer = |id: &str, source| graded(source, json!({"solution": true, "grade_id": id}));
    let test =
        |id: &str, points, source| graded(source, json!({"grade": true, "grade_id": id, "points": points}));
    let source = of_cells([
        graded(
            "from nose.tools import assert_equal\nbase = 10",
            json!({"locked": true, "grade_id": "given"}),
        ),
        answer("first", "def f(n):\n    ### BEGIN SOLUTION\n    return n * base\n    ### END SOLUTION"),
        test(
            "test_f",
            3,
            "assert_equal(f(0), 0)\n### BEGIN HIDDEN TESTS\nassert f(77) == 770\n### END HIDDEN TESTS",
        ),
        answer("second", "f = 'replaced'"),
        test("test_again", 1, "assert len(f) == 8"),
    ]);
    lab.write_all(&[("old/source/ps1/lab.ipynb", &source), ("old/submitted/ana/ps1/lab.ipynb", &source)]);
    assert_eq!(column(&lab.json("import old", 0)["exercises"], "name"), ["ps1"]);
    lab.run("check").success();
    assert_kit_lacks(&lab, &["n * base", "770", "'replaced'"]);
    let right = lab.read("cases/ps1/reference.ipynb");
    assert_eq!(score(&lab, &edited(&right, "base = 10", "base = 0")), 4.0);
    assert_eq!(score(&lab, &edited(&right, "n * base", "n")), 1.0);
    let after =
        |first: &str| score(&lab, &edited(&right, "f = 'replaced'", &format!("{first}; f = 'replaced'")));
    assert_eq!((after("print(undefined)"), after("n = int(input()); print(n)")), (3.0, 4.0));
    assert_eq!(score(&lab, &edited(&edited(&right, "'replaced'", "''"), "assert len(f) == 8", "pass")), 3.0);
}
