//! `grade` from end to end: the bundled exercises, choosing one, the report, and `make`.

use std::process::Stdio;

use assert_cmd::prelude::*;
use predicates::prelude::*;
use predicates::str::contains;
use serde_json::json;

use crate::support::*;

fn minecraft_in_one_file() -> String {
    edited(
        &bundled("minecraft/right/minecraft.c"),
        "#include \"minecraft.h\"",
        &bundled("minecraft/right/minecraft.h"),
    )
}

#[test]
fn the_references_get_full_marks_from_the_embedded_course() {
    let report = Lab::new().json("grade", 0);
    assert_eq!(
        (&report["course"], &report["score"], &report["max_score"]),
        (&json!("embedded"), &json!(25.0), &json!(25.0))
    );
    for exercise in ["minecraft-", "recorte-", "same-", "sokoban-"] {
        assert!(
            column(&report["cases"], "name")
                .iter()
                .filter(|name| name.as_str().unwrap().starts_with(exercise))
                .count()
                >= 15
        );
    }
}

#[test]
fn an_a_out_gets_full_marks_and_one_changed_byte_is_pointed_at() {
    let lab = Lab::new();
    lab.compile("a.out", &minecraft_in_one_file());
    lab.run("grade ./a.out")
        .success()
        .stdout(contains("Chose the exercise minecraft by its output").and(contains("PASSED: 10 / 10")));
    lab.compile("a.out", &edited(&minecraft_in_one_file(), "Ouros: ", "Ouras: "));
    let difference = &lab.failure("./a.out")["evidence"]["difference"];
    assert_eq!((&difference["line"], &difference["column"]), (&json!(4), &json!(4)));
    let report = stdout(&lab.run("grade ./a.out").code(1));
    assert!(report.contains("   4+│ Ouras: 116\n       │    ^\n"), "{report}");
    assert!(report.ends_with("(exit 1: the submission falls short)\n"));
    let reproduce = report.lines().find_map(|line| line.strip_prefix("    $ ")).unwrap();
    lab.shell(reproduce).code(1).stdout(contains("Ouras").and(contains("0 of 1 cases")));
}

#[test]
fn a_buggy_program_with_a_neutral_name_is_still_recognised() {
    needs!("python3");
    let lab = Lab::new();
    for (exercise, from, to) in [
        ("sokoban", "Posição inicial", "Posicão inicial"),
        ("recorte", "print(*linha)", "print(*linha, end='.\\n')"),
    ] {
        let source = bundled(&format!("{exercise}/right/whole-program.py"));
        let source =
            source.replace("recorte_retangular", "f").replace("achaJogador", "g").replace("moveJogador", "h");
        lab.write("prog.py", &source);
        assert_eq!(lab.json("grade prog.py", 0)["exercise"], exercise);
        lab.write("prog.py", edited(&source, from, to));
        assert_eq!(lab.json("grade prog.py", 1)["exercise"], exercise);
    }
    lab.compile(
        "crashes",
        &edited(&minecraft_in_one_file(), "int diamantes = 0,", "if (m) abort(); int diamantes = 0,"),
    );
    assert_eq!(lab.json("grade crashes --samples", 1)["exercise"], "minecraft");

    // Beside an exercise that has no golden to resemble.
    let lab = Lab::double("stdout = false");
    lab.write("cases/triple/exercise.toml", "");
    lab.case("triple-1", "21\n", "63\n");
    lab.script("prog", "echo 63");
    assert_eq!(lab.json("grade prog", 0)["exercise"], "triple");
}

#[test]
fn a_program_that_resembles_nothing_gets_the_choices_and_no_mark() {
    let lab = Lab::new();
    lab.script("prog", "echo hello, world");
    lab.run("grade prog")
        .code(2)
        .stdout("")
        .stderr(contains("minecraft, recorte, same, sokoban").and(contains("not a mark")));
    assert_eq!(lab.json("grade prog --case 'sokoban-ex*'", 1)["exercise"], "sokoban");
    lab.run("grade prog --case nothing-like-it").code(2).stderr(contains("no case"));
    lab.run("grade prog --exercise sokoba").code(2).stderr(contains("did you mean `sokoban`"));
}

#[test]
fn always_printing_sem_solucao_earns_nothing() {
    let lab = Lab::new();
    lab.script("prog", "echo sem-solucao");
    let report = lab.json("grade prog", 1);
    assert_eq!((&report["exercise"], &report["score"]), (&json!("same"), &json!(0.0)));
    assert_eq!(named(&report["cases"], "same-small-example")["cause"], "false-no-solution");
}

#[test]
fn same_is_judged_by_replay_and_a_wrong_golden_is_the_courses_fault() {
    let lab = Lab::new();
    lab.write("cases/s/exercise.toml", "checker = 'builtin:same'\ninput = 'file'");
    lab.case("s-1", "1 1\n", "0 0\n\n0 0\n");
    lab.script("other", "cd / && test -s \"$1\" && printf '0 1\\n\\n0 0\\n'");
    lab.run("grade other").success();
    lab.script("wrong", "printf '0 1\\n\\n0 1\\n'");
    lab.run("grade wrong").code(1).stdout(
        contains("Move 1 (0 1)")
            .and(contains("expected board:\n       │ 0 0\n  printed board:\n       │ 0 1")),
    );
    lab.case("s-1", "1 1\n", "sem-solucao\n");
    lab.run("grade other").code(2).stderr(contains("a valid solution was given"));
}

#[test]
fn a_missing_or_damaged_golden_is_exit_2_with_a_command_that_mends_it() {
    let lab = Lab::double("reference = 'double.sh'");
    lab.script("cases/double/double.sh", DOUBLE_SH);
    lab.script("right", DOUBLE_SH);
    for harm in ["rm cases/double-1/expected.snap", "echo '|42' >> cases/double-1/expected.snap"] {
        lab.shell(harm).success();
        let complaint =
            String::from_utf8(lab.run("grade right").code(2).stdout("").get_output().stderr.clone()).unwrap();
        lab.shell(complaint.split('`').nth(1).unwrap()).success();
        lab.run("grade right").success();
    }
}

#[test]
fn groups_weights_samples_and_per_case_limits_decide_the_score() {
    let lab = Lab::double(
        "points = 12\nsamples = ['double-1']\n\
         [[group]]\nname = 'easy'\ncases = ['double-[12]']\n\
         [[group]]\nname = 'hard'\ncases = ['double-*']\nweight = 2\nscoring = 'all-or-nothing'\n\
         [[limit]]\ncases = ['double-10']\noutput_limit = '2B'",
    );
    lab.case("double-2", "-1\n", "wrong\n");
    lab.case("double-3", "1\n", "2\n");
    lab.case("double-10", "50\n", "100\n");
    lab.script("prog", DOUBLE_SH);
    let report = lab.json("grade prog --jobs 4", 1);
    assert_eq!(column(&report["cases"], "name"), ["double-1", "double-2", "double-3", "double-10"]);
    assert_eq!(column(&report["cases"], "verdict"), ["pass", "wrong-output", "pass", "output-limit"]);
    assert_eq!(column(&report["groups"], "score"), [2.0, 0.0]);
    assert_eq!(column(&report["groups"], "max_score"), [4.0, 8.0]);
    let samples = lab.json("grade prog --samples", 0);
    assert_eq!(
        (&samples["partial"], &samples["score"], &samples["max_score"]),
        (&json!(true), &json!(2.0), &json!(2.0))
    );
}

#[test]
fn a_hidden_case_shows_nothing_of_its_content_in_any_format() {
    let lab = Lab::double("hidden = ['double-secret']");
    lab.case("double-secret", "77777\n", "155554\n");
    for behaviour in ["read n; echo $n; echo $n >&2", "read n; echo $n >&2; exit $((n % 256))"] {
        lab.script("prog", behaviour);
        for format in ["text", "json", "github", "junit", "markdown", "gradescope"] {
            let leaks = contains("77777").or(contains("155554")).or(contains("status 209"));
            lab.run(&format!("grade prog --case secret --format {format}")).code(1).stdout(leaks.not());
        }
        lab.run("grade prog --case secret --reveal").code(1).stdout(contains("77777"));
    }
}

#[test]
fn cases_with_one_cause_are_shown_once_with_the_smallest_input() {
    let lab = Lab::double("");
    lab.case("double-2", "4\n", "8\n");
    lab.case("double-3", "1000\n", "2000\n");
    lab.script("prog", "read n; echo \"$((2 * n)) \"");
    let report = stdout(&lab.run("grade prog").code(1));
    assert_eq!(report.matches("first difference").count(), 1);
    assert!(report.contains("double-2: wrong-output") && report.contains("1+│ 8·\n"), "{report}");
    assert_eq!(column(&lab.json("grade prog", 1)["cases"], "cause"), ["trailing-space"; 3]);
}

#[test]
fn megabytes_of_unrelated_lines_give_a_short_report() {
    let lab = Lab::double("time_limit = '20s'");
    lab.case(
        "double-1",
        "x\n".repeat(100_000),
        &(0..1_000_000).map(|line| format!("{line}\n")).collect::<String>(),
    );
    lab.program("for (int i = 0; i < 900000; i++) printf(\"x%d\\n\", i * 7);");
    lab.run("grade a.out").code(1).stdout(predicate::function(|report: &str| report.lines().count() < 50));
    lab.case("double-1", "", &format!("{}right{0}\n", "é".repeat(100_000)));
    lab.program("for (int i = 0; i < 100000; i++) printf(\"é\"); puts(\"wrong\");");
    lab.run("grade a.out").code(1).stdout(
        contains("column 100001")
            .and(contains("éwrong"))
            .and(predicate::function(|report: &str| report.len() < 3000)),
    );
}

#[test]
fn students_read_portuguese_by_flag_or_locale() {
    let mut lab = Lab::double("points = 2.5");
    lab.script("prog", "printf 42");
    let portuguese = || contains("quebra de linha").and(contains("0 / 2,5"));
    lab.run("grade prog --lang pt").code(1).stdout(portuguese());
    lab.set("LC_ALL", "pt_BR.UTF-8");
    lab.run("grade prog").code(1).stdout(portuguese());
    lab.run("grade prog --lang en").code(1).stdout(contains("newline"));
    assert_eq!(lab.failure("prog")["cause"], "final-newline");
}

#[test]
fn colour_stays_out_of_pipes_and_a_closed_pipe_keeps_the_status() {
    let lab = Lab::double("");
    lab.script("prog", "echo 43");
    lab.run("grade prog").stdout(contains("\x1b").not()).stderr("");
    lab.command("grade prog").env("CLICOLOR_FORCE", "1").assert().stdout(contains("\x1b[31m"));
    lab.command("grade prog")
        .env("CLICOLOR_FORCE", "1")
        .env("NO_COLOR", "1")
        .assert()
        .stdout(contains("\x1b").not());
    let mut grader = lab.command("grade prog").stdout(Stdio::piped()).spawn().unwrap();
    drop(grader.stdout.take());
    assert_eq!(grader.wait().unwrap().code(), Some(1));
}

fn make(lab: &Lab, arguments: &[&str]) -> assert_cmd::assert::Assert {
    let mut make = lab.tool("make");
    make.args(["-f", &format!("{PROJECT}/Makefile"), "CARGO=true", &format!("GABARITO={GABARITO}")]);
    make.args(arguments).assert()
}

#[test]
fn make_takes_a_new_exercise_and_a_new_input_to_a_mark() {
    needs!("make");
    let mut lab = Lab::new();
    // Some systems set it to the name of the machine.
    lab.set("NAME", "laptop");
    make(&lab, &["init"]).failure().stderr(contains("make init NAME="));
    make(&lab, &["init", "NAME=sum"]).success();
    lab.write("cases/sum-new/input", lab.read("cases/sum-example-1/input"));
    make(&lab, &["grade"]).failure().stderr(contains("is missing").and(contains("`make bless`")));
    make(&lab, &["bless"]).success().stdout(contains("1 accepted"));
    make(&lab, &["grade"]).success().stdout(contains("sum-new").and(contains("PASSED: 10 / 10")));
}

#[test]
fn cargo_is_told_to_watch_no_case() {
    let out = std::path::Path::new(env!("OUT_DIR"));
    let told = std::fs::read_to_string(out.with_file_name("output")).unwrap();
    // With no such line, it would watch every file.
    let watched: Vec<_> =
        told.lines().filter_map(|line| line.strip_prefix("cargo::rerun-if-changed=")).collect();
    assert_eq!(watched, ["src", "docs/example-course"]);
    assert!(!std::fs::read_to_string(out.join("course.rs")).unwrap().contains("include_bytes!"));
}

#[test]
fn make_passes_any_path_through() {
    needs!("make");
    let lab = Lab::double("");
    let name = "my café's $HOME (1)/a.out";
    lab.compile(name, DOUBLE_C);
    make(&lab, &["grade", &format!("SUBMISSION=./{name}"), "EXERCISE=double", "CASE=double-*"])
        .success()
        .stdout(contains("PASSED: 10 / 10"));
    make(&lab, &["grade", &format!("SUBMISSION=./{name}"), "CASE=none"]).failure().stderr(contains("exit 2"));
    lab.tool("make")
        .args(["-s", "-C", PROJECT, "help"])
        .assert()
        .success()
        .stdout(contains("make grade").and(contains("make review")));
}

#[test]
fn every_command_has_an_example_and_completions() {
    let lab = Lab::new();
    let help = stdout(&lab.run("--help").success());
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next())
        .collect();
    assert!(commands.len() > 14, "{commands:?}");
    for command in commands.into_iter().filter(|command| *command != "help") {
        lab.run(&format!("{command} --help"))
            .success()
            .stdout(contains("Example").and(contains(format!("gabarito {command}"))));
    }
    for shell in ["bash", "zsh", "fish"] {
        lab.run(&format!("completions {shell}")).success().stdout(contains("sandbox"));
    }
}
