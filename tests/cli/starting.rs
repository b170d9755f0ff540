//! `init`'s templates, `record` and `schema`.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::Value;

use crate::support::*;

fn schema(file: &str) -> Value {
    serde_json::from_str(&stdout(&Lab::new().run(&format!("schema {file}")).success())).unwrap()
}

#[test]
fn every_template_is_sound_under_any_name() {
    needs!("python3", "sqlite3");
    let lab = Lab::new();
    for template in [
        "io",
        "tool",
        "library",
        "conversation",
        "functions",
        "suite",
        "sql",
        "notebook",
        "picture",
        "server",
    ] {
        let made = lab.run(&format!("init my_{template} --template {template}")).success().stderr("");
        assert_eq!(stdout(&made).contains("write your tests"), matches!(template, "suite" | "notebook"));
    }
    lab.run("check").success();
    assert_eq!(lab.json("grade", 0)["score"], 100.0);
    assert!(lab.read("cases/my_tool-to-file/case.toml").starts_with("#:schema ../.schemas/case.json\n"));
    let stored: Value = serde_json::from_str(&lab.read("cases/.schemas/exercise.json")).unwrap();
    assert_eq!(stored, schema("exercise.toml"));
}

#[test]
fn each_schema_has_the_keys_that_its_file_takes() {
    let all = schema("");
    for (file, taken, refused) in [
        ("exercise", "suite", "weight"),
        ("course", "time_limit", "description"),
        ("case", "alternative", "reference"),
        ("policy", "deadline", "points"),
        ("term", "slip_days", "points"),
    ] {
        let keys = &all[file]["properties"];
        assert!(
            keys[taken].is_object() && keys[refused].is_null() && all[file]["additionalProperties"] == false,
            "{file}"
        );
    }
    assert!(all["exercise"]["definitions"]["SuiteTable"]["properties"]["time_limit"].is_object());
    Lab::new().run("schema roster").code(2).stderr(contains("course, exercise, case, policy and term"));
}

fn with_reference(settings: &str, body: &str) -> Lab {
    let lab = Lab::double(&format!("reference = 'ours.sh'\n{settings}"));
    lab.script("cases/double/ours.sh", body);
    lab
}

#[test]
fn record_saves_input_arguments_files_and_status() {
    let lab = with_reference(
        "",
        "read n; cat \"$1\" data/rate > out/copy; echo more >> log; echo $n; echo oops >&2; exit 3",
    );
    lab.write_all(&[
        ("a b.txt", "a\n"),
        ("data/rate", "7\n"),
        ("data/unread", "x"),
        ("out/old", "x"),
        ("log", "first\n"),
    ]);
    lab.pipe("record files -- 'a b.txt' --flag", "5\n")
        .success()
        .stdout(contains("5\n").and(contains("Saved cases/double-files/")));
    let keys =
        "args = [\"a b.txt\", \"--flag\"]\nexit = 3\nwrites = [\"log\", \"out/copy\"]\nstderr = true\n";
    assert!(lab.read("cases/double-files/case.toml").ends_with(keys));
    lab.shell("cd cases/double-files/files; find . -type f | sort | tr '\\n' ,")
        .stdout("./a b.txt,./data/rate,./log,");
    assert!(lab.read("cases/double-files/expected.files/log.snap").ends_with("|first|\n|more|\n"));
    assert_eq!(lab.read("log"), "first\n");
    lab.run("grade cases/double/ours.sh --case files").success();
    lab.pipe("record files", "").code(2).stderr(contains("nothing is overwritten"));

    let lab = with_reference("stdout = false", "echo oops >&2");
    lab.pipe("record errors", "5\n").success();
    assert!(lab.read("cases/double-errors/case.toml").ends_with("stderr = true\n"));
}

#[test]
fn record_keeps_what_is_typed_at_a_terminal() {
    needs!("python3");
    let lab = with_reference(
        "input = 'terminal'",
        "printf 'Name: '; read name; printf 'More: '; cat >/dev/null; echo Hi $name",
    );
    let typist = "import os, pty, sys\nchild, terminal = pty.fork()\nif not child: os.execv(sys.argv[1], sys.argv[1:])\nseen = b''\n\
        for prompt, keys in [(b'Name: ', b'Anx\\x7fa\\n'), (b'More: ', b'\\x04'), (b'Saved', b'')]:\n    \
        while prompt not in seen: seen += os.read(terminal, 999)\n    os.write(terminal, keys)\nsys.exit(os.waitpid(child, 0)[1])";
    lab.write("typist.py", typist);
    lab.shell(&format!("python3 typist.py {GABARITO} record double-ana")).success();
    assert_eq!(lab.read("cases/double-ana/input"), "Ana\n");
    assert!(lab.read("cases/double-ana/expected.snap").ends_with("|Name: Ana|\n|More: Hi Ana|\n"));
}

#[test]
fn a_run_that_cannot_be_a_case_leaves_nothing() {
    let outside = Lab::new();
    outside.write("far.txt", "");
    let far = format!("-- {}", outside.absolute("far.txt"));
    for (settings, body, arguments, words) in [
        ("", "kill -SEGV $$", "", "did not end by itself"),
        ("", "true", &*far, "lies outside this folder"),
        ("[[group]]\nname = 'g'\ncases = ['double-1']", "true", "", "is in no [[group]]"),
    ] {
        let lab = with_reference(settings, body);
        lab.pipe(&format!("record new {arguments}"), "").code(2).stderr(contains(words));
        assert!(!lab.path("cases/double-new").exists());
    }
}

#[test]
fn an_alternative_may_be_the_references_answer_and_must_ask_for_something() {
    let lab = with_reference("", "echo forty-two");
    lab.write("cases/double-1/case.toml", "[[alternative]]\ncompare = 'regex'\noutput = '^forty'");
    lab.run("check").success();
    lab.script("prog", "echo 41");
    assert_has(&lab.failure("prog")["message"], "other right answers");
    lab.write("cases/double-1/case.toml", "[[alternative]]\ncompare = 'lines'");
    lab.run("grade prog").code(2).stderr(contains("would pass any program"));
}
