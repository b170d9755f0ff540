//! Cases with more than an input: arguments, files, a shell line, and several outputs.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::json;

use crate::support::*;

/// Copies a file in capitals, and counts its bytes.
const SHOUT_C: &str = r#"#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) {
    if (count != 3) { fprintf(stderr, "usage: %s FROM TO\n", words[0]); return 2; }
    FILE *from = fopen(words[1], "rb");
    if (!from) { fprintf(stderr, "cannot open %s\n", words[1]); return 1; }
    FILE *to = fopen(words[2], "wb");
    int size = 0;
    for (int c; (c = getc(from)) != EOF; size++) putc(toupper(c), to);
    printf("%d %s\n", size, getenv("UNIT") ? getenv("UNIT") : "bytes");
    return 0;
}
"#;

fn shout() -> Lab {
    let lab = Lab::new();
    lab.write_all(&[
        ("cases/shout/exercise.toml", "reference = 'solution.c'\nsources = ['shout.c']"),
        ("cases/shout/solution.c", SHOUT_C),
        ("cases/shout-copy/case.toml", "description = 'copies a file'\nargs = ['in dir/a.bin', 'out.txt']\nwrites = ['out.txt']\nenv = { UNIT = 'B' }\nweight = 2"),
        ("cases/shout-usage/case.toml", "exit = 2\nstderr = true"),
        ("cases/shout-absent/case.toml", "args = ['none', 'out']\nexit = 'nonzero'\nstderr = true"),
        ("cases/shout-piped/case.toml", "setup = 'seq 3 > three'\nshell = '{run} three - | tr a-z A-Z; cat ./-'"),
        ("shout.c", SHOUT_C),
    ]);
    lab.write("cases/shout-copy/files/in dir/a.bin", b"ab\r\n\xff\0");
    lab.run("bless --accept")
        .success()
        .stdout(contains("shout-copy, out.txt (new)").and(contains("7 accepted")));
    lab
}

#[test]
fn every_output_gets_a_golden_and_the_right_program_passes() {
    let lab = shout();
    assert!(lab.read("cases/shout-copy/expected.snap").ends_with("|6 B|\n"));
    assert!(
        lab.read("cases/shout-copy/expected.files/out.txt.snap").ends_with("\"AB\\r\\n\"\n\"\\xff\\x00\"\n")
    );
    assert!(lab.read("cases/shout-usage/expected.stderr.snap").ends_with("|usage: ./shout FROM TO|\n"));
    assert!(lab.read("cases/shout-piped/expected.snap").ends_with("|6 BYTES|\n|1|\n|2|\n|3|\n"));
    assert_eq!(column(&lab.json("grade shout.c", 0)["cases"], "max_score"), [2.0, 4.0, 2.0, 2.0]);
    lab.run("check").success();
    lab.run("grade").success();
}

#[test]
fn a_failure_says_which_output_differs_and_how_to_repeat_it() {
    let lab = shout();
    for (from, to, case, cause, output, words) in [
        (
            "toupper(c)",
            "c",
            "copy",
            "wrong-value",
            json!("out.txt"),
            "The file out.txt is wrong. It is binary",
        ),
        (
            "words[2], \"wb\"",
            "\"other\", \"wb\"",
            "copy",
            "missing-file",
            json!("out.txt"),
            "should write the file out.txt",
        ),
        (
            "return 2",
            "return 0",
            "usage",
            "wrong-exit-status",
            json!(null),
            "status 0, and this case expects 2",
        ),
        ("return 2", "return 1", "usage", "exit-status", json!(null), "status 1, and this case expects 2"),
        ("return 1", "return 0", "absent", "wrong-exit-status", json!(null), "expects any other"),
        ("return 1", "abort()", "absent", "abort", json!(null), "aborted"),
        (
            "cannot open",
            "no file",
            "absent",
            "wrong-value",
            json!("stderr"),
            "error output (stderr) is wrong",
        ),
        (
            "fprintf(stderr, \"usage",
            "printf(\"usage",
            "usage",
            "wrong-value",
            json!("stdout"),
            "print it to the error output",
        ),
    ] {
        lab.write("shout.c", edited(SHOUT_C, from, to));
        let failure = lab.failure(&format!("shout.c --case {case}"));
        assert_eq!((&failure["cause"], &failure["evidence"]["output"]), (&json!(cause), &output), "{to}");
        assert_has(&failure["message"], words);
    }
    lab.write("shout.c", edited(SHOUT_C, "toupper(c)", "c"));
    assert_eq!(lab.json("grade shout.c", 1)["score"], 6.0);
    lab.run("grade shout.c").code(1).stdout(
        contains("shout-copy (copies a file): wrong-output")
            .and(contains("│ export UNIT=B\n       │ ./shout 'in dir/a.bin' out.txt\n"))
            .and(contains("file out.txt is wrong. It is binary, and first differs at byte 0")),
    );
    lab.run("grade shout.c --lang pt")
        .code(1)
        .stdout(contains("arquivo out.txt").and(contains("está no byte 0")));
}

#[test]
fn a_shell_line_starts_a_program_in_any_language_and_sees_its_crash() {
    needs!("python3");
    let lab = Lab::double("shell = 'read n; echo $n | {run}'");
    lab.write("a b.py", "print(2 * int(input()))");
    lab.run("grade 'a b.py'").success();
    lab.program("raise(SIGSEGV);");
    assert_eq!(lab.failure("a.out")["cause"], "segmentation-fault");
}

#[test]
fn a_written_file_is_never_followed_waited_for_or_taken_from_the_hand_in() {
    let lab = Lab::double("reference = 'right.sh'\nwrites = ['out']\noutput_limit = '1KiB'");
    lab.write("cases/double/right.sh", "echo 42 | tee out");
    lab.run("bless --accept").success();
    let golden = lab.absolute("cases/double-1/expected.files/out.snap");
    lab.write("student/out", "42\n");
    for (body, cause) in [
        (format!("ln -s {golden} out"), "missing-file"),
        ("mkfifo out".into(), "missing-file"),
        (": out".into(), "missing-file"),
        ("seq 9999 > out".into(), "output-size"),
    ] {
        lab.write("student/prog.sh", format!("echo 42; {body}"));
        assert_eq!(lab.failure("student")["cause"], cause, "{body}");
    }
}

#[test]
fn a_fault_in_a_case_is_never_a_mark() {
    let lab = Lab::double("");
    lab.script("prog", DOUBLE_SH);
    for (settings, words) in [
        ("setup = 'echo broken >&2; false'", "its `setup` failed: exit status 1"),
        ("shell = '{run} | no-such-filter'", "`no-such-filter` is needed"),
        ("\nargz = []", "case.toml: line 2"),
        ("exit = 300", "is no exit status"),
        ("args = ['a']\nshell = '{run}'", "case.toml:"),
        ("writes = ['../out']", "case.toml: line 1"),
        ("stderr = true", "expected.stderr.snap is missing"),
        ("absolute_tolerance = 0.1", "case.toml: line 1"),
        ("points = 3", "case.toml: line 1"),
    ] {
        lab.write("cases/double-1/case.toml", settings);
        lab.run("grade prog").code(2).stderr(contains(words));
    }
    lab.write("cases/double-1/case.toml", "");
    lab.shell("mkdir cases/double-1/files; truncate -s 65M cases/double-1/files/large").success();
    lab.run("grade prog").code(2).stderr(contains("past the limits of 64 MiB"));
}

#[test]
fn the_course_gives_defaults_to_exercises_and_they_to_cases() {
    let lab = Lab::double("args = ['exercise']");
    lab.write("cases/course.toml", "\u{feff}points = 4\r\nargs = ['course']\r\nenv = { A = 'course', B = 'course' }\r\nhidden = ['*-secret']\r\n");
    lab.case("double-1", "", "exercise course course\n");
    lab.case("double-2", "", "case course case\n");
    lab.write("cases/double-2/case.toml", "args = ['case']\nenv = { B = 'case' }");
    lab.script("prog", "echo $1 $A $B");
    assert_eq!(lab.json("grade prog", 0)["score"], 4.0);
    lab.run("check").success();
    lab.write("cases/course.toml", "\n\ntime_limt = '2s'");
    lab.run("grade prog").code(2).stderr(contains("course.toml: line 3").and(contains("time_limit")));
}

#[test]
fn a_hidden_case_shows_no_command_file_or_description() {
    let lab = shout();
    lab.write("cases/course.toml", "hidden = ['*-copy']");
    lab.write("shout.c", edited(SHOUT_C, "toupper(c)", "'x'"));
    for format in ["text", "json", "junit"] {
        let report = stdout(&lab.run(&format!("grade shout.c --case copy --format {format}")).code(1));
        assert!(
            ["a.bin", "out.txt", "copies", "UNIT"].iter().all(|secret| !report.contains(secret)),
            "{report}"
        );
    }
}

#[test]
fn check_finds_stale_and_unused_goldens_of_any_output() {
    let lab = shout();
    lab.write("cases/shout/solution.c", edited(SHOUT_C, "usage", "Usage"));
    lab.write("cases/shout-copy/case.toml", "args = ['in dir/a.bin', 'out.txt']\nenv = { UNIT = 'B' }");
    assert_eq!(
        column(&lab.json("check", 1)["exercises"][0]["problems"], "check"),
        ["unused-golden", "stale-golden"]
    );
    lab.write("cases/shout-usage/case.toml", "exit = 3");
    lab.run("bless")
        .code(2)
        .stderr(contains("the case has exit = 3, but the reference ended with exit status 2"));
}

#[test]
fn the_cache_notices_arguments_files_and_goldens() {
    let lab = shout();
    // Without a reference, `class` takes the goldens on trust.
    lab.write_all(&[("class/ana/shout.c", SHOUT_C), ("cases/shout/exercise.toml", "")]);
    let score = || lab.json("class class --out out --sandbox auto", 0)["students"][0]["score"].clone();
    assert_eq!(score(), 10.0);
    lab.write("cases/shout-copy/files/in dir/a.bin", "other!");
    assert_eq!(score(), 6.0);
    lab.write("cases/shout-usage/case.toml", "exit = 2\nstderr = true\nargs = [1, 2]");
    assert_eq!(score(), 4.0);
    lab.write("cases/shout-absent/expected.stderr.snap", lab.read("cases/shout-copy/expected.snap"));
    assert_eq!(score(), 2.0);
}

#[test]
fn a_case_of_no_weight_does_not_spoil_an_all_or_nothing_group() {
    let lab = Lab::double("[[group]]\nname = 'every'\ncases = ['double-*']\nscoring = 'all-or-nothing'");
    lab.case("double-2", "1\n", "3\n");
    lab.script("prog", DOUBLE_SH);
    assert_eq!(lab.json("grade prog", 1)["score"], 0.0);
    lab.write("cases/double-2/case.toml", "weight = 0");
    assert_eq!(lab.json("grade prog", 0)["score"], 10.0);
}

#[test]
fn a_failed_case_costs_its_deduction_in_place_of_its_share() {
    let lab = crate::class::lab("");
    lab.write("cases/double-2/case.toml", "deduction = '20%'");
    lab.script("prog", crate::class::WRONG_SH);
    assert_eq!(lab.json("grade prog", 1)["score"], 8.0);
}
