//! `import` of each tool's files. The marks here are those that the tools themselves give.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::{Value, json};

use crate::support::*;

fn passes(report: &Value) -> Vec<bool> {
    column(&report["cases"], "verdict").iter().map(|verdict| verdict == "pass").collect()
}

fn vpl(cases: &str) -> Lab {
    let lab = Lab::new();
    lab.write("lab/vpl_evaluate.cases", cases);
    lab.run("import lab").success();
    lab
}

#[test]
fn each_kind_of_vpl_output_accepts_what_vpl_accepts() {
    for (output, right, wrong) in [
        ("\"a b\"", &["a b", "a b\\n"][..], &["a b\\n\\n", "A b", "> a b"][..]),
        ("*\"a.b\"", &["> a.b\\n", "a.b"], &["a.b.", "axb"]),
        ("/^a.b$/", &["a\\nb"], &["a b\\n", "x\\na b"]),
        ("/^A[0-9]+$/im", &["x\\na12\\ny"], &["a"]),
        ("2 0.5", &["x=2, y=0.50001"], &["2.0 0.5", "2 - 0.5", "1 2 0.5", "2 0.5001"]),
        ("* 7", &["1 2 7"], &["7 1"]),
        ("Total: -3.5", &["the TOTAL (3,5)"], &["total 3.5 units"]),
        ("yes\noutput = 1", &["Yes!", "1"], &["no", "1 1"]),
    ] {
        let lab = vpl(&format!("Case = one\nOutput = {output}\n"));
        for (printed, status) in
            right.iter().map(|printed| (printed, 0)).chain(wrong.iter().map(|printed| (printed, 1)))
        {
            lab.script("prog", &format!("printf '{printed}' >&2; exit 3"));
            lab.run("grade prog").append_context("case", format!("{output}: {printed}")).code(status);
        }
    }
}

const VPL_CASES: &str = "Case = small\nGrade reduction = 70%\nInput = 1\nOutput = 2\n\
    Case = large\nGrade reduction = 1.5\nInput = 50\nOutput = 100\nCase = zero\nInput = 0\nOutput = 0\n\
    Case = argument\nProgram arguments = 'a b' c\nExpected exit code = 2\n";

#[test]
fn vpl_reductions_come_off_the_full_mark_however_the_file_was_saved() {
    for saved in [VPL_CASES.into(), format!("\u{feff}{}", VPL_CASES.replace('\n', "\r\n"))] {
        let lab = vpl(&saved);
        for (body, score) in [
            ("[ \"$1\" = 'a b' ] && exit $#; read n; echo $((2 * n))", 10.0),
            ("read n; echo $((2 * n))", 7.5),
            ("[ $# = 2 ] && exit 2; read n; echo $((n + n * n))", 8.5),
            ("echo 0", 0.0),
        ] {
            lab.script("prog", body);
            assert_eq!(lab.json("grade prog", i32::from(score < 10.0))["score"], score, "{body}");
        }
    }
    let lab = vpl("Case = a\nGrade reduction = 1\nOutput = 1\n");
    lab.write("broken.c", "int main(");
    assert_eq!(lab.json("grade broken.c", 1)["score"], 0.0);
}

#[test]
fn vpl_overlooks_the_prompts_before_the_last_line() {
    let lab = vpl("case=\ninput=3\n4\noutput=7\n");
    lab.script("prog", "printf 'Number 1: '; read a; printf 'Number 2: '; read b; echo $((a + b))");
    lab.run("grade prog").success();
}

#[test]
fn what_vpl_has_and_we_do_not_is_named_with_its_line() {
    let lab = Lab::new();
    let cases = "Case = a\nTime limit = 2\nOutput = 1\nFail message = late\nCase = b\nOutput = /(a)\\1/\nCase = c\nVariation = X\nOutput = 3\nCase = d\nVariation = Y\nOutput = 4\n";
    lab.write_all(&[("lab/vpl_evaluate.cases", cases), ("lab/vpl_run.sh", "touch ran")]);
    let named = [
        "cases: line 2: `Time limit`",
        "line 4: VPL takes this line",
        "line 6: this pattern is left out",
        "vpl_run.sh: this script",
    ];
    named.into_iter().fold(
        lab.run("import lab").success().stdout(contains("`lab-x`").and(contains("`lab-y`"))),
        |run, words| run.stderr(contains(words)),
    );
    assert!(lab.read("cases/lab-x/exercise.toml").contains("# lab/vpl_evaluate.cases: line 2"));
    assert!(!lab.path("ran").exists() && !lab.path("lab/ran").exists());
}

#[test]
fn classroom_tests_run_in_the_students_repository() {
    let lab = Lab::new();
    let test = |run: &str, input: &str, output: &str, comparison: &str, points: Value| json!({"name": run, "setup": "", "run": run, "input": input, "output": output, "comparison": comparison, "timeout": 1, "points": points});
    let mut tests = [
        test("src/prog", "21", " 42\r\n", "exact", 1.into()),
        test("src/prog", "50", "00", "included", 2.into()),
        test("src/prog", "3", r"^\d$", "regex", 4.into()),
        test("sh tests/check.sh", "", "", "included", 8.into()),
        test("false", "", "", "included", Value::Null),
    ];
    tests[0]["setup"] = "sudo apt-get install -y gcc && cc src/main.c -o src/prog".into();
    lab.write(
        "lab/.github/classroom/autograding.json",
        serde_json::to_string_pretty(&json!({"tests": tests})).unwrap(),
    );
    lab.write_all(&[
        ("lab/tests/check.sh", "[ $(echo -1 | src/prog) = -2 ]"),
        ("lab/src/main.c", "// to do"),
        ("lab/README.md", "# Lab"),
    ]);
    lab.run("import lab").success().stderr(contains("line 9: `sudo apt-get install -y gcc` is left out"));
    assert!(lab.read("cases/lab/exercise.toml").contains("sources = [\"src/main.c\"]"));
    lab.write("class/ana/src/main.c", DOUBLE_C);
    lab.write_all(&[
        ("class/bia/src/main.c", &DOUBLE_C.replace("2 * n", "n < 0 ? 0 : n + 50")),
        ("class/bia/tests/check.sh", "true"),
        ("class/bia/other.c", "("),
    ]);
    assert_eq!(lab.json("grade class/ana", 0)["score"], 15.0);
    assert_eq!(passes(&lab.json("grade class/bia", 1)), [false, true, false, false, false]);
    lab.run("class class --out out").success();
    assert!(lab.read("out/grades.csv").lines().any(|row| row.starts_with("ana,") && row.contains(",15,")));
}

fn classroom(runs: &[&str]) -> Lab {
    let (lab, tests): (_, Vec<_>) =
        (Lab::new(), runs.iter().map(|run| json!({"name": "t", "run": run, "points": 1})).collect());
    lab.write("lab/.github/classroom/autograding.json", json!({"tests": tests}).to_string());
    lab.write("lab/grade.sh", "echo the report; exit 1");
    lab.run("import lab").success();
    lab
}

#[test]
fn a_classroom_test_finds_what_an_earlier_one_built_and_shows_a_runners_report() {
    let lab =
        classroom(&["mkdir -p bin && cc a.c -o bin/a && echo 1 | bin/a", "echo 2 | bin/a", "sh grade.sh"]);
    lab.write_all(&[("work/a.c", DOUBLE_C), ("work/grade.sh", "true")]);
    assert_eq!(passes(&lab.json("grade work", 1)), [true, true, false]);
    lab.run("grade work").stdout(contains("│ the report").and(contains("output was right").not()));
}

#[test]
fn npm_runs_confined() {
    needs!("npm");
    let lab = classroom(&["npm test"]);
    lab.write("work/package.json", r#"{"scripts": {"test": "node -e 0"}}"#);
    lab.run("grade work").success();
}

#[test]
fn classrooms_workflow_form_imports_too() {
    let lab = Lab::new();
    let workflow = "on: push\njobs:\n  grade:\n    steps:\n    - uses: actions/checkout@v4\n    - uses: actions/setup-java@v4\n    - run: cp double.sh prog\n\
        \x20   - uses: classroom-resources/autograding-io-grader@v1\n      with:\n        test-name: doubles\n        command: sh prog\n        input: '4'\n\
        \x20       expected-output: |\n          8\n        comparison-method: exact\n        max-score: 3\n\
        \x20   - uses: classroom-resources/autograding-command-grader@v1\n      with: {test-name: notes, command: test -f NOTES, max-score: 2}\n";
    lab.write("lab/.github/workflows/classroom.yml", workflow);
    lab.run("import lab/.github/workflows/classroom.yml")
        .success()
        .stderr(contains("line 6: the action actions/setup-java"));
    lab.write("work/double.sh", DOUBLE_SH);
    let report = lab.json("grade work", 1);
    assert_eq!((&report["score"], &report["max_score"]), (&3.0.into(), &5.0.into()));
    lab.write("stopped/NOTES", "with no double.sh, the job stops");
    assert_eq!(lab.json("grade stopped", 1)["score"], 0.0);
}

fn write_ostep(lab: &Lab, folder: &str) {
    for (number, [run, out, err, rc]) in (1..).zip([
        ["./copy tests/1.in", "a\0b", "", "0"],
        ["./copy tests/none", "", "copy: cannot\n", "1"],
        ["./copy tests-out/3.link > tests-out/3.other", "", "", "0"],
    ]) {
        for (ending, text) in [("run", run), ("out", out), ("err", err), ("rc", rc), ("desc", "copies")] {
            lab.write(&format!("{folder}/tests/{number}.{ending}"), text);
        }
    }
    for (name, text) in [
        ("1.in", "a\0b"),
        ("3.pre", "ln tests/1.in tests-out/3.link; false"),
        ("3.other", "a\0b"),
        ("3.post", "rm -f tests-out/3.link"),
    ] {
        lab.write(&format!("{folder}/tests/{name}"), text);
    }
}

#[test]
fn ostep_tests_keep_their_lines_files_and_statuses() {
    let lab = Lab::new();
    write_ostep(&lab, "copy");
    lab.write("copy/tests/1a.in", "one test's own");
    lab.run("import copy").success().stderr("");
    assert!(!lab.path("cases/copy/provided/tests/1a.in").exists());
    assert!(lab.read("cases/copy-1/case.toml").contains("args = [\"tests/1.in\"]"));
    lab.script("right", "cat $1 2>/dev/null || { echo copy: cannot >&2; exit 1; }");
    lab.run("grade right").success();
    lab.script("peeks", "cat tests/*.out $1 2>/dev/null || echo copy: cannot >&2");
    assert_eq!(passes(&lab.json("grade peeks", 1)), [false, false, false]);
}

fn question(name: &str, kind: &str, inside: &str, tests: &[[&str; 4]]) -> String {
    let test = |[attributes, code, stdin, expected]: &[&str; 4]| {
        let display = if attributes.contains("hidden") { "HIDE" } else { "SHOW" };
        format!(
            "<testcase {attributes}><testcode><text><![CDATA[{code}]]></text></testcode><stdin><text>{stdin}</text></stdin>\
             <expected><text>{expected}</text></expected><display><text>{display}</text></display></testcase>"
        )
    };
    let tests: String = tests.iter().map(test).collect();
    format!(
        "<question type=\"coderunner\"><name><text>{name}</text></name><coderunnertype>{kind}</coderunnertype><defaultgrade>4</defaultgrade>\
         {inside}<testcases>{tests}<file name=\"data.txt\" encoding=\"base64\">Nw==</file></testcases></question>\n"
    )
}

#[test]
fn an_ostep_test_is_left_out_only_if_its_own_input_is_missing() {
    let lab = Lab::new();
    write_ostep(&lab, "copy");
    for number in [4, 5] {
        [("out", ""), ("err", ""), ("rc", "0")]
            .iter()
            .for_each(|(ending, text)| lab.write(&format!("copy/tests/{number}.{ending}"), text));
    }
    lab.write_all(&[
        ("copy/tests/4.run", "./copy tests/4.in.a"),
        ("copy/tests/4.in.a", ""),
        ("copy/tests/5.run", "./copy tests/5.in"),
    ]);
    lab.run("import copy")
        .success()
        .stdout(contains("4 cases"))
        .stderr(contains("5.run: line 1: this test is left out: 5.in is missing"));
}

#[test]
fn an_ostep_test_may_make_its_own_expected_output() {
    let lab = Lab::new();
    let files = [
        ("run", "./ls-like"),
        ("pre", "ls /no/such > tests/1.out 2> tests/1.err"),
        ("out", "stale"),
        ("err", "stale"),
        ("rc", "0"),
    ];
    files.iter().for_each(|(ending, text)| lab.write(&format!("lab/tests/1.{ending}"), text));
    lab.run("import lab").success().stderr("");
    for (body, status) in [("ls /no/such; true", 0), ("echo stale", 1), ("true", 1)] {
        lab.script("prog", body);
        lab.run("grade prog").code(status);
    }
}

#[test]
fn coderunner_questions_become_exercises_and_a_template_is_refused_by_name() {
    let lab = Lab::new();
    let tests = [
        ["mark=\"3\" useasexample=\"1\"", r#"printf("%d <", twice(4))"#, "", "8 &lt;"],
        [
            "mark=\"1\" id=\"hidden\"",
            r#"int n; if (scanf("%d", &n)) printf("%d", twice(n) + fgetc(fopen("data.txt", "r")) - '0');"#,
            "-5",
            "-3",
        ],
    ];
    let questions = [
        question(
            "Twice",
            "c_function",
            "<allornothing>0</allornothing><answer>int twice(int n) { return 2 * n; }</answer>",
            &tests,
        ),
        question(
            "Twice, whole",
            "c_program",
            "<allornothing>1</allornothing>",
            &[["", "", "1", "2"], ["", "", "2", "4"]],
        ),
        question("Custom", "c_function", "<template>{{ STUDENT_ANSWER }}</template>", &tests),
    ];
    lab.write("quiz.xml", format!("<?xml version=\"1.0\"?>\n<quiz>\n{}</quiz>", questions.concat()));
    lab.run("import quiz.xml")
        .success()
        .stderr(contains("quiz.xml: line 5: the question `Custom` is left out"));
    lab.run("check").success();
    lab.write("answer.c", "int twice(int n) { return 2 * abs(n); }");
    let report = lab.json("grade answer.c --exercise twice", 1);
    assert_eq!((&report["score"], &report["cases"][1]["hidden"]), (&3.0.into(), &true.into()));
    lab.write("whole.c", DOUBLE_C.replace("2 * n", "n * n"));
    assert_eq!(lab.json("grade whole.c --exercise twice_whole", 1)["score"], 0.0);
}

fn write_kattis(lab: &Lab, folder: &str, files: &[(&str, &str)]) {
    for (name, n) in [("sample/1", 1), ("secret/easy/1", 2), ("secret/easy/2", 3), ("secret/hard/1", -4)] {
        lab.write(&format!("{folder}/data/{name}.in"), format!("{n}\n"));
        lab.write(&format!("{folder}/data/{name}.ans"), format!("{}\n", 2 * n));
    }
    files.iter().for_each(|(name, text)| lab.write(&format!("{folder}/{name}"), text));
}

#[test]
fn kattis_groups_keep_their_scores_and_flags_in_both_formats() {
    let legacy = [
        ("problem.yaml", "type: scoring"),
        ("data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample accept_if_any_accepted"),
        (
            "data/secret/easy/testdata.yaml",
            "grader_flags: min\naccept_score: 30\noutput_validator_flags: float_absolute_tolerance 0.1",
        ),
        (
            "data/secret/hard/testdata.yaml",
            "grader_flags: min\naccept_score: 70\ninput_validator_flags: negative",
        ),
    ];
    let newer = [
        ("problem.yaml", "problem_format_version: 2025-09\ntype: scoring"),
        ("data/secret/easy/test_group.yaml", "max_score: 30\noutput_validator_args: [float_tolerance, 0.1]"),
        ("data/secret/hard/test_group.yaml", "input_validator_args: [negative]"),
    ];
    for files in [&legacy[..], &newer] {
        let lab = Lab::new();
        write_kattis(&lab, "twice", files);
        let validator = "read n; [ $n -gt 0 ] || [ \"$1\" = negative ] && exit 42; exit 43";
        lab.write_all(&[
            ("twice/input_validators/range.sh", validator),
            ("twice/data/invalid_input/1.in", "x"),
        ]);
        lab.run("import twice").success();
        lab.run("check").success();
        for (body, score) in [("echo $((2 * n)).01", 30.0), ("[ $n = 3 ] || echo $((2 * n))", 70.0)] {
            lab.script("prog", &format!("read n; {body}"));
            assert_eq!(lab.json("grade prog", 1)["score"], score, "{body}");
        }
    }
}

#[test]
fn an_interactive_kattis_problem_keeps_its_validator_and_its_flags() {
    let lab = Lab::new();
    let validator = "[ $4 = strict ] || exit 1; cat $1; read n; [ \"$n\" = $(cat $2) ] && exit 42; exit 43";
    write_kattis(
        &lab,
        "twice",
        &[
            ("problem.yaml", "validation: custom interactive\nvalidator_flags: strict"),
            ("output_validators/v/talk.sh", validator),
        ],
    );
    lab.run("import twice").success();
    lab.script("prog", DOUBLE_SH);
    lab.run("grade prog").success();
    lab.script("prog", "echo 2");
    assert_eq!(lab.json("grade prog", 1)["score"], 0.0);
}

#[test]
fn a_folder_of_many_shares_what_it_can_and_changes_no_later_exercise() {
    let lab = Lab::new();
    lab.write_all(&[
        ("term/week 1/vpl_evaluate.cases", "case=\ninput=1\noutput=2"),
        ("term/week 1/double.c", DOUBLE_C),
    ]);
    lab.write_all(&[
        ("term/week 1 b/vpl_evaluate.cases", "case=\ninput=2\noutput=four"),
        ("term/broken/vpl_evaluate.cases", ""),
    ]);
    lab.run("import term")
        .success()
        .stderr(contains("broken/vpl_evaluate.cases holds no case"))
        .stdout(contains("--exercise week-1\n"));
    assert!(lab.read("cases/course.toml").contains("like = \"vpl\""));
    let own = lab.read("cases/week-1/exercise.toml");
    assert!(own.contains("sources = [\"double.c\"]") && !own.contains("like ="), "{own}");
    lab.run("grade 'term/week 1/double.c' --exercise week-1").success();
    write_ostep(&lab, "more/copy");
    write_kattis(&lab, "more/twice", &[]);
    lab.write_all(&[("more/pairs/1.in", "1"), ("more/pairs/1.out", "2\n")]);
    lab.run("import more")
        .success()
        .stdout(contains("`copy`").and(contains("`twice`")).and(contains("`pairs`")));
    lab.script("prog", "echo 2; echo noise >&2");
    lab.run("grade prog --exercise pairs").success();
}

#[test]
fn hostile_files_are_refused_and_nothing_outside_is_read_or_written() {
    let aliases: String = (1..12)
        .map(|level| format!("k{level}: &k{level} [{}]\n", format!("*k{},", level - 1).repeat(9)))
        .collect();
    let escaping = question("q", "python3", "", &[["", "", "", "1"]]).replace("data.txt", "../../../escaped");
    for (name, contents, words) in [
        ("lab/problem.yaml", format!("k0: &k0 [a]\n{aliases}"), "past the limits"),
        ("lab/problem.yaml", "[".repeat(100), "line 1"),
        (
            "lab/quiz.xml",
            format!("<quiz>{}{}</quiz>", "<a>".repeat(100_000), "</a>".repeat(100_000)),
            "past the limits",
        ),
        ("lab/quiz.xml", format!("<quiz>\n{}", "<a>".repeat(100_000)), "line 2: the file ends inside"),
        ("lab/quiz.xml", "\n<?xml version=\"1.0\"?>\n<quiz>\n<a></b></quiz>".into(), "quiz.xml: line 4"),
        ("lab/quiz.xml", "<!DOCTYPE quiz [<!ENTITY e SYSTEM \"secret\">]><quiz>&e;</quiz>".into(), "DOCTYPE"),
        ("lab/quiz.xml", format!("<quiz>{escaping}</quiz>"), "has no plain name"),
        ("lab/autograding.json", "{\"tests\": [\n{,]}".into(), "line 2"),
    ] {
        let lab = Lab::new();
        lab.write(name, contents);
        lab.run("import lab").code(2).stderr(contains(words));
        assert!(!lab.path("cases").exists() && !lab.path("escaped").exists());
    }
    let lab = Lab::new();
    write_ostep(&lab, "copy");
    lab.write("secret", "not for students");
    std::os::unix::fs::symlink(lab.path("secret"), lab.path("copy/tests/helper")).unwrap();
    lab.run("import copy").success().stderr(contains("tests/helper: this link leads out"));
    lab.shell("! grep -r 'not for students' cases").success();
}

#[test]
fn a_kattis_folder_is_a_group_only_with_settings_and_keeps_just_its_own_cases() {
    let scoring = ("problem.yaml", "problem_format_version: 2025-09\ntype: scoring");
    let grouped = [
        scoring,
        ("data/secret/easy/test_group.yaml", "max_score: 20"),
        ("data/secret/hard/test_group.yaml", "max_score: 30"),
        ("data/secret/easy-not/test_group.yaml", "max_score: 50"),
        ("data/secret/easy-not/1.in", "3"),
        ("data/secret/easy-not/1.ans", "7"),
    ];
    let plain = [scoring, ("data/secret/hard/2.in", "3"), ("data/secret/hard/2.ans", "7")];
    for (files, score) in [(&grouped[..], 50.0), (&plain, 75.0)] {
        let lab = Lab::new();
        write_kattis(&lab, "twice", files);
        lab.run("import twice").success();
        lab.script("prog", DOUBLE_SH);
        let report = lab.json("grade prog", 1);
        assert_eq!((&report["score"], &report["provisional"]), (&score.into(), &false.into()));
    }
}

#[test]
fn a_kattis_validator_is_built_and_started_by_its_own_scripts() {
    let run = ("output_validator/run", "#!/bin/sh\nexec sh \"$(dirname \"$0\")/judge.sh\" strict \"$@\"");
    let judge = "[ $1 = strict ] || exit 1; [ $(cat) -ge $(cat $3) ] && exit 42; exit 43";
    let built = [run, ("output_validator/draft", judge), ("output_validator/build", "cp draft judge.sh")];
    for files in [&[run, ("output_validator/judge.sh", judge)][..], &built] {
        let lab = Lab::new();
        write_kattis(&lab, "twice", files);
        lab.write("twice/input_validators/any/run", "exit 42");
        lab.run("import twice").success();
        lab.run("check").success().stdout(contains("no validator").not());
        for (printed, status) in [(99, 0), (0, 1)] {
            lab.script("prog", &format!("echo {printed}"));
            lab.run("grade prog").code(status);
        }
    }
}

#[test]
fn a_vpl_program_may_look_for_its_input_without_waiting() {
    let lab = vpl("case=\ninput=3\n4\noutput=7\n");
    let body = "struct timeval now = {0}; fd_set in; FD_ZERO(&in); FD_SET(0, &in); int a = 0, b = 0;\
        if (select(1, &in, 0, 0, &now) > 0) scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a + b);";
    for (body, status) in [(body, 0), (&body.replace("a + b", "a * b"), 1)] {
        lab.program(body);
        lab.run("grade a.out").code(status);
    }
}

#[test]
fn vpl_keeps_its_test_scripts_and_the_flags_of_its_run_script() {
    let lab = Lab::new();
    lab.write_all(&[
        ("lab/vpl_evaluate.cases", "case=\nprogram to run=/bin/sh\nprogram arguments=outer.sh\noutput=8"),
        ("lab/outer.sh", "sh inner.sh | ./vpl_test"),
        ("lab/inner.sh", "echo 4"),
        ("lab/vpl_run.sh", ". common_script.sh\ncheck_program gcc\ngcc -DTIMES=2 -o vpl_execution twice.c"),
    ]);
    lab.run("import lab").success().stderr("");
    for (factor, status) in [("TIMES * n", 0), ("n", 1)] {
        lab.write("work/twice.c", DOUBLE_C.replace("2 * n", factor));
        lab.run("grade work --require-sources").code(status);
    }
}

#[test]
fn a_test_that_is_left_out_holds_every_mark() {
    let lab = vpl("Case = a\nOutput = 1\nCase = b\nOutput = /(a)\\1/\n");
    lab.script("prog", "echo 1");
    lab.run("grade prog --format json").stdout(contains("\"provisional\": true"));
}

#[test]
fn a_classroom_test_finds_what_an_earlier_one_wrote_and_ostep_lines_get_bash() {
    let lab = classroom(&["sh a.sh > said.txt", "grep -q 1 said.txt"]);
    lab.write("work/a.sh", "echo 1");
    lab.run("grade work").success();
    let lab = Lab::new();
    for (ending, text) in [("run", "./twice <<< 4"), ("out", "8\n"), ("err", ""), ("rc", "0")] {
        lab.write(&format!("twice/tests/1.{ending}"), text);
    }
    lab.run("import twice").success().stderr("");
    lab.script("prog", DOUBLE_SH);
    lab.run("grade prog").success();
}
