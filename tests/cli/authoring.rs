//! `init`, `bless`, `import` and `check`.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

#[test]
fn from_nothing_to_a_graded_exercise_of_ones_own() {
    let lab = Lab::new();
    lab.run("init soma").success();
    lab.run("grade").success();
    lab.run("check").success();
    lab.write("cases/soma-big/input", "1000\n");
    lab.run("bless").success().stdout(contains("1+ |2000|").and(contains("1 pending, 2 current")));
    lab.run("grade").code(2).stderr(contains("awaits review"));
    lab.run("bless --accept").success();
    assert!(!lab.path("cases/soma-big/expected.snap.new").exists());
    lab.write("ana.c", DOUBLE_C);
    lab.run("grade ana.c").success().stdout(contains("3 of 3 cases"));
    for taken in ["soma", "soma-2", "../out"] {
        lab.run(&format!("init {taken}")).code(2);
    }
}

#[test]
fn init_writes_a_c_reference_where_there_is_no_python() {
    let mut lab = Lab::new();
    lab.limit_path_to(&["gcc"]);
    lab.run("init soma").success();
    lab.run("grade cases/soma/reference.c").success();
}

#[test]
fn bless_takes_nothing_from_a_reference_that_failed_and_refuses_the_embedded_course() {
    let lab = Lab::double("reference = 'ref.sh'");
    lab.script("cases/double/ref.sh", "read n; echo partial; [ $n = 1 ]");
    lab.write("cases/double-2/input", "1\n");
    lab.write("cases/double-1/expected.snap.new", "an older proposal");
    lab.run("bless --accept").code(2).stderr(contains("double-1: the reference failed: exit status 1"));
    assert!(
        lab.read("cases/double-1/expected.snap").contains("|42|")
            && !lab.path("cases/double-1/expected.snap.new").exists()
    );
    assert!(lab.read("cases/double-2/expected.snap").contains("|partial|"));
    Lab::new().run("bless").code(2).stderr(contains("read-only"));
}

#[test]
fn a_same_golden_stays_current_while_it_replays() {
    let lab = Lab::new();
    lab.write("cases/s/exercise.toml", "reference = 'builtin:same'\nchecker = 'builtin:same'");
    lab.case("s-1", "1 1\n", "0 0\n\n0 0\n");
    lab.case("s-2", "1 1\n", "0 1\n\n0 0\n");
    lab.case("s-3", "1 1\n", "sem-solucao\n");
    assert_eq!(column(&lab.json("bless --dry-run", 0)["cases"], "state"), ["current", "current", "stale"]);
}

#[test]
fn a_mistake_in_the_course_is_named_with_its_line_and_mend() {
    for (settings, complaint) in [
        ("points = 1\ntimelimit = '1s'", "line 2: unknown key `timelimit`; did you mean `time_limit`?"),
        ("compare = 'token'", "did you mean `tokens`?"),
        ("time_limit = 2", "write it like \"500ms\""),
        ("memory_limit = “1GiB”", "curly quotes"),
        ("points = -1", "line 1"),
        ("tolerance = 0.1", "needs compare = \"tokens\""),
        ("[[group]]\nname = 'a'\ncases = ['other-*']", "double-1 is in no [[group]]"),
        ("[[rule]]\nname = 'a'\ncheck = 'forbids'", "needs names"),
    ] {
        Lab::double(settings).run("grade").code(2).stderr(contains("exercise.toml").and(contains(complaint)));
    }
    let lab = Lab::double("\u{feff}# solução\r\nreference = 'r.sh'\r\n");
    lab.script("cases/double/r.sh", DOUBLE_SH);
    lab.run("grade").success();
    lab.write("cases/double-big/exercise.toml", "");
    lab.run("grade").code(2).stderr(contains("overlap"));
}

#[test]
fn pairs_import_and_nothing_is_overwritten() {
    let lab = Lab::new();
    for (name, contents) in [
        ("a.in", "1\n"),
        ("a.res", "2\r\n"),
        ("deep/b.in", "2\n"),
        ("deep/b.ans", "4\n"),
        ("c 1.in", "3"),
        ("c 1.out", "6\n"),
    ] {
        lab.write(&format!("Lab 3/{name}"), contents);
    }
    lab.run("import 'Lab 3'").success().stderr(contains("CRLF"));
    lab.script("prog", DOUBLE_SH);
    assert_eq!(column(&lab.json("grade prog", 0)["cases"], "name"), ["lab-3-a", "lab-3-c-1", "lab-3-deep-b"]);
    lab.run("import 'Lab 3'").code(2).stderr(contains("nothing is overwritten"));
    lab.write("Lab 3/alone.in", "");
    lab.run("import 'Lab 3' --exercise other").code(2).stderr(contains("alone.in has no"));
    assert!(!lab.path("cases/other").exists());
}

#[test]
fn joining_folders_of_pairs_warns_of_the_references_that_are_lost() {
    let lab = Lab::new();
    for week in ["a", "b"] {
        for (name, contents) in [("1.in", "1\n"), ("1.out", "2\n"), ("solution.c", DOUBLE_C)] {
            lab.write(&format!("weeks/{week}/{name}"), contents);
        }
    }
    lab.run("import weeks --exercise joined")
        .success()
        .stderr(contains("went into one exercise"))
        .stderr(contains("there are several: a/solution.c, b/solution.c"));
    lab.run("import weeks").success().stderr("");
    assert!(lab.path("cases/a/solution.c").exists() && lab.path("cases/b/solution.c").exists());
}

#[test]
fn sames_two_folders_import_with_a_warning_for_a_board_beyond_the_domain() {
    let lab = Lab::new();
    lab.write("boards/com-solucao/wide", "1 1 1 1 1 1 1 1\n");
    lab.write("boards/sem-solucao/wide", "1 2\n");
    lab.run("import boards").success().stderr(contains("same-wide-com-solucao is outside the graded domain"));
    lab.run("grade").success();
    lab.write("boards/sem-solucao/misfiled", "1 1\n");
    lab.run("import boards --exercise other").code(2).stderr(contains("misfiled is in the wrong folder"));
}

#[test]
fn a_kattis_package_imports_with_its_checker_limits_and_examples() {
    let lab = Lab::new();
    for (name, contents) in [
        (
            "problem.yaml",
            "validation: custom\nvalidator_flags: strict\nlimits:\n  memory: 64\n  time_limit: 1.5\n",
        ),
        ("data/sample/1.in", "1\n"),
        ("data/sample/1.ans", "2\n"),
        ("data/secret/g/2.in", "-5\n"),
        ("data/secret/g/2.ans", "-10\n"),
        (
            "output_validators/v/check.sh",
            "[ $4 = strict ] || exit 1; [ $(cat) -eq $(cat $2) ] && exit 42; exit 43",
        ),
        ("submissions/accepted/a.c", DOUBLE_C),
        ("submissions/accepted/a.hs", "main = pure ()"),
        ("submissions/wrong_answer/a.c", &DOUBLE_C.replace("2 * n", "n + 1")),
    ] {
        lab.write(&format!("twice/{name}"), contents);
    }
    lab.run("import twice").success();
    assert!(
        lab.read("cases/twice/exercise.toml").contains("time_limit = \"1.5s\"\nmemory_limit = \"64MiB\"")
    );
    assert_eq!(lab.json("check", 0)["exercises"][0]["wrong"][0]["caught_by"][0], "twice-secret-g-2");
    let report = lab.json("grade twice/submissions/wrong_answer/a.c", 1);
    assert_eq!(
        (column(&report["cases"], "hidden"), &report["score"]),
        (vec![false.into(), true.into()], &0.0.into())
    );
}

#[test]
fn check_finds_each_kind_of_problem() {
    let sound = "reference = 'ref.sh'\nvalidator = 'valid.sh'\n";
    for (harm, lint) in [
        ("echo 5 > double-1/input", "stale-golden"),
        ("rm double-1/expected.snap", "bad-golden"),
        ("cp -R double-1 double-2", "duplicate-case"),
        ("cp -R double-1 doubel-2", "orphan-case"),
        ("echo 'exit 1' > double/valid.sh", "outside-domain"),
        ("echo 'echo $$' > double/ref.sh", "reference-varies"),
        ("echo 'exit 3' > double/ref.sh", "reference-fails"),
        ("echo 'output_limit = \"4B\"' >> double/exercise.toml", "near-limit"),
        ("echo 'hidden = [\"secret-*\"]' >> double/exercise.toml", "unused-pattern"),
        ("echo 'typo = 1' >> double/exercise.toml", "broken-exercise"),
        (
            "echo 'generator = \"wrong/w.sh\"' >> double/exercise.toml; echo 'exit 1' > double/wrong/w.sh",
            "bad-generator",
        ),
        ("echo : > double/ref.sh; printf -- '---\\n---\\n\"\"\\n' > double-1/expected.snap", "empty-golden"),
        ("printf -- '---\\n---\\n\"42\\\\r\\\\n\"\\n' > double-1/expected.snap", "crlf-golden"),
        ("cp double/wrong/w.sh double/right/", "right-fails"),
        ("cp double/ref.sh double/wrong/", "wrong-passes"),
    ] {
        let lab = Lab::double(sound);
        for (name, body) in [
            ("ref.sh", DOUBLE_SH),
            ("right/r.sh", DOUBLE_SH),
            ("wrong/w.sh", "echo 1"),
            ("valid.sh", "exit 0"),
        ] {
            lab.script(&format!("cases/double/{name}"), body);
        }
        lab.run("check").success().stdout(contains("double-1  x"));
        lab.shell(&format!("cd cases; {harm}")).success();
        lab.run("check").code(1).stdout(contains(lint));
    }
}

fn assert_sound(exercise: &str) {
    let audit = &Lab::new().json(&format!("check --exercise {exercise}"), 0)["exercises"][0];
    assert!(
        audit["wrong"].as_array().unwrap().len() >= 6 && audit["skipped"] == serde_json::json!([]),
        "{audit}"
    );
    assert_ne!(audit["right"], serde_json::json!([]));
}

#[test]
fn the_bundled_minecraft_is_sound() {
    needs!("valgrind");
    assert_sound("minecraft");
}

#[test]
fn the_bundled_python_exercises_are_sound() {
    needs!("python3");
    assert_sound("sokoban");
    assert_sound("recorte");
}

#[test]
fn the_bundled_same_is_sound() {
    needs!("racket");
    assert_sound("same");
}
