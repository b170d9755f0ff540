//! What an exercise declares of its programs: provided files, `main`, `folder`, and several at once.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

const CLIENT_C: &str = "#include <stdio.h>\n#include \"twice.h\"\nint main(void) { long n; scanf(\"%ld\", &n); goto end; end: printf(\"%ld\\n\", twice(n)); }\n";
const TWICE_C: &str = "#include \"twice.h\"\nlong twice(long n) { return 2 * n; }\n";

fn library_exercise(more: &str) -> Lab {
    let lab = Lab::double(&format!(
        "sources = ['twice.c']\nprovided = 'provided'\nmain = 'client.c'\nreference = 'solution.c'\n{more}"
    ));
    lab.write_all(&[
        ("cases/double/provided/client.c", CLIENT_C),
        ("cases/double/provided/twice.h", "long twice(long n);\n"),
        ("cases/double/solution.c", &edited(TWICE_C, "2 * n", "n + n")),
    ]);
    lab
}

#[test]
fn the_teachers_files_win_and_a_students_own_main_does_no_harm() {
    let lab = library_exercise("[[rule]]\nname = 'no-goto'\ncheck = 'forbids'\nnames = ['goto']");
    lab.write_all(&[
        ("plain/twice.c", TWICE_C),
        ("own-main/lab/twice.c", &format!("{TWICE_C}int main(void) {{ return twice(1); }}\n")),
        ("own-main/lab/try.c", "int main(void) { return 1; }"),
        ("renamed/mine.c", TWICE_C),
        ("cheat/twice.c", &edited(TWICE_C, "2 * n", "n")),
        ("cheat/Client.c", "#include <stdio.h>\nint main(void) { puts(\"42\"); }"),
        ("cheat/twice.h", "#define twice(n) 42"),
    ]);
    for right in ["plain", "plain/twice.c", "own-main", "renamed"] {
        assert_eq!(
            lab.json(&format!("grade {right} --require-sources"), 0)["rules"][0]["status"],
            "pass",
            "{right}"
        );
    }
    assert_eq!(lab.failure("cheat")["cause"], "wrong-value");
    lab.run("check").success();
}

#[test]
fn a_broken_provided_file_is_the_courses_fault() {
    let lab = library_exercise("");
    lab.write("twice.c", "long twice(long n) { return 2 * }");
    assert_eq!(lab.json("grade twice.c", 1)["build_failure"]["location"]["file"], "twice.c");
    lab.write("cases/double/provided/client.c", edited(CLIENT_C, "long n;", ""));
    lab.write("twice.c", TWICE_C);
    lab.run("grade twice.c").code(2).stderr(contains("no one is blamed").and(contains("client.c")));
}

#[test]
fn a_provided_makefile_library_and_data_serve_the_build_and_the_run() {
    needs!("make", "ar");
    let lab = Lab::double("sources = ['src/prog.c']\nprovided = 'given'\nbuild = 'make'\nrun = './prog'");
    lab.write_all(&[
        ("cases/double/given/Makefile", "prog: src/prog.c\r\n\tcc src/prog.c libtwice.a -o prog\r\n"),
        ("cases/double/given/data/format", "%ld\n"),
        ("twice.c", "long twice(long n) { return 2 * n; }"),
        ("ana/src/prog.c", "#include <stdio.h>\nlong twice(long);\nint main(void) { char f[9]; fgets(f, 9, fopen(\"data/format\", \"r\")); printf(f, twice(21)); }"),
    ]);
    lab.shell("cc -c twice.c; ar rc cases/double/given/libtwice.a twice.o").success();
    lab.run("grade ana").success();
    lab.run("grade ana/src/prog.c").success();
    lab.write("cases/double/exercise.toml", "provided = 'given'");
    lab.run("grade ana/src/prog.c").success();
}

#[test]
fn a_provided_main_serves_python_and_java_too() {
    needs!("python3", "javac");
    for (main, client, source, solution) in [
        (
            "client.py",
            "from twice import twice\nprint(twice(int(input())))",
            "twice.py",
            "def twice(n):\n    return 2 * n\ndef main():\n    print(twice(int(input('n? '))))\nmain()\n",
        ),
        (
            "Client.java",
            "public class Client { public static void main(String[] a) { System.out.println(Twice.of(21)); } }",
            "Twice.java",
            "public class Twice { static int of(int n) { return 2 * n; } public static void main(String[] a) {} }",
        ),
    ] {
        let lab = Lab::double(&format!(
            "sources = ['{source}']\nprovided = 'provided'\nmain = '{main}'\ntime_limit = '5s'"
        ));
        lab.write(&format!("cases/double/provided/{main}"), client);
        lab.write(&format!("ana/{source}"), solution);
        lab.run("grade ana").success();
    }
}

#[test]
fn same_is_graded_as_its_course_lays_it_out() {
    needs!("racket");
    let lab = Lab::new();
    let board = "(vector-ref (current-command-line-arguments) 0)";
    let whole = bundled("same/right/resame.rkt");
    let definitions = &whole[..whole.find("(module+ main").unwrap()];
    let body = edited(&whole[definitions.len()..], "(module+ main", "");
    let provides =
        format!("{definitions}(provide main)\n(define (main file){}", edited(&body, board, "file"));
    lab.write_all(&[
        ("submodule/resame.rkt", &whole),
        ("top-level/resame.rkt", &format!("{definitions}(let (){body}")),
        ("provides/src/racket/resame.rkt", &provides),
        ("with-main/src/racket/resame.rkt", &provides),
        (
            "with-main/src/racket/resame-main.rkt",
            &format!("#lang racket\n(require \"resame.rkt\")\n(main {board})"),
        ),
        ("with-main/src/racket/resame-testes.rkt", "#lang racket\n(require \"resame.rkt\")\n(displayln 1)"),
    ]);
    for layout in ["submodule", "top-level", "provides", "with-main", "with-main/src/racket/resame-main.rkt"]
    {
        assert_eq!(lab.json(&format!("grade {layout} --samples"), 0)["exercise"], "same", "{layout}");
    }
}

#[test]
fn nothing_outside_the_exercises_folder_counts() {
    let lab = Lab::double("folder = 'tarefa06'");
    lab.write_all(&[
        ("class/ana/tarefa05/main.c", "int main(void) {}"),
        ("class/ana/Tarefa 6/any.c", DOUBLE_C),
        ("class/bia/any.c", DOUBLE_C),
        ("class/caio/tarefa05/main.c", DOUBLE_C),
    ]);
    let students = &lab.json("class class --out out --sandbox auto", 0)["students"];
    assert_eq!(column(students, "score"), [10.0, 10.0, 0.0]);
    assert_has(&students[2]["result"]["build_failure"]["message"], "no folder tarefa06");
}

const NEGATE_C: &str =
    "#include <stdio.h>\nint main(void) { long n; scanf(\"%ld\", &n); printf(\"%ld\\n\", -n); }\n";

fn two_programs() -> Lab {
    let lab = Lab::new();
    let program = |name: &str| {
        format!(
            "[[program]]\nname = '{name}'\nsources = ['{name}.c']\ncases = ['lab-{name}-*']\nreference = 'solution/{name}.c'\n"
        )
    };
    lab.write_all(&[
        (
            "cases/lab/exercise.toml",
            &format!(
                "generator = 'generator.sh'\nhidden = ['*-secret']\n{}{}",
                program("double"),
                program("negate")
            ),
        ),
        ("cases/lab/generator.sh", "echo $2"),
        ("cases/lab/solution/double.c", &format!("{DOUBLE_C}// ours")),
        ("cases/lab/solution/negate.c", &format!("{NEGATE_C}// ours")),
        ("cases/lab-double-1/input", "21\n"),
        ("cases/lab-double-secret/input", "4\n"),
        ("cases/lab-negate-1/input", "21\n"),
        ("cases/lab-negate-2/input", "-1\n"),
        ("ana/double.c", DOUBLE_C),
        ("ana/negate.c", NEGATE_C),
    ]);
    lab.run("bless --accept").success();
    lab
}

#[test]
fn a_program_that_is_missing_or_broken_loses_only_its_own_cases() {
    let lab = two_programs();
    assert_eq!(column(&lab.json("grade ana", 0)["programs"], "main_file"), ["double.c", "negate.c"]);
    lab.write("ana/negate.c", "int main(void) { oops }");
    let report = lab.json("grade ana", 1);
    assert_eq!(column(&report["cases"], "verdict"), ["pass", "pass", "not-run", "not-run"]);
    assert!(report["score"] == 5.0 && report["build_failure"].is_null());
    for format in ["text", "markdown", "github"] {
        lab.run(&format!("grade ana --format {format}"))
            .code(1)
            .stdout(contains("No case of negate was run").and(contains("oops")));
    }
    lab.shell("rm ana/negate.c").success();
    assert_has(&lab.json("grade ana", 1)["programs"][1]["build_failure"]["message"], "should hold negate.c");
    assert_eq!(lab.json("grade ana/double.c", 1)["score"], 5.0);
    lab.write("ana/second.c", NEGATE_C);
    lab.run("grade ana").success().stdout(contains("asks for negate.c; second.c was graded in its place"));
}

#[test]
fn check_and_hunt_take_each_program_with_its_own_reference() {
    let lab = two_programs();
    let wrong = edited(NEGATE_C, "-n", "n == 3 ? 0 : -n");
    lab.write_all(&[
        ("ana/negate.c", &wrong),
        ("cases/lab/wrong/negate.c", &wrong),
        ("cases/lab/right/double.c", DOUBLE_C),
    ]);
    lab.run("check").code(1).stdout(contains("wrong-passes wrong/negate.c"));
    let found = lab.json("hunt ana --time 4s --save", 1);
    assert_eq!((&found["input"], &found["expected"]), (&"3\n".into(), &"-3\n".into()));
    assert_has(&found["saved"], "lab-negate-hunt-");
    lab.run("bless --accept").success();
    lab.run("check").success();
}

#[test]
fn hunt_runs_its_inputs_with_the_arguments_and_files_of_the_cases() {
    let lab = Lab::double("reference = 'right.sh'\ngenerator = 'generator.sh'");
    lab.write_all(&[
        ("cases/double/right.sh", "read n; echo $((n * $(cat $1)))"),
        ("cases/double/generator.sh", "echo $2"),
        ("cases/double-1/case.toml", "args = ['factor']"),
        ("cases/double-1/files/factor", "2"),
        ("wrong.sh", "echo 42"),
    ]);
    assert_eq!(lab.json("hunt wrong.sh --save", 1)["expected"], "2\n");
    lab.run("bless --accept").success();
    assert_eq!(lab.json("grade wrong.sh", 1)["score"], 5.0);
}

#[test]
fn a_kit_holds_provided_files_whole_cases_and_the_courses_defaults() {
    let lab = library_exercise("folder = 'lab3'");
    lab.write_all(&[
        ("cases/course.toml", "points = 7\nchecker = 'tools/check.sh'"),
        ("cases/tools/check.sh", "[ \"$(cat)\" = \"$(cat $2)\" ] && exit 42; exit 43"),
        ("cases/double-1/case.toml", "shell = '{run} < n.txt'"),
        ("cases/double-1/files/n.txt", "21"),
    ]);
    lab.run("check").success();
    lab.run("kit --out kit --gradescope autograder.zip").success();
    assert_eq!(lab.read("kit/lab3/client.c"), CLIENT_C);
    assert!(!lab.path("kit/cases/double/solution.c").exists());
    lab.write("kit/lab3/twice.c", TWICE_C);
    lab.shell(&format!("cd kit; {GABARITO} pack --team Ana"))
        .success()
        .stdout(contains("7 / 7").and(contains("with TEAM.txt, twice.c.")));
    lab.run("grade kit/double.zip").success();
    zip::ZipArchive::new(std::fs::File::open(lab.path("autograder.zip")).unwrap())
        .unwrap()
        .extract(lab.path("server"))
        .unwrap();
    assert_eq!(lab.json("grade kit/double.zip --cases server/cases", 0)["score"], 7.0);
}

#[test]
fn a_kit_and_its_zip_cover_every_program() {
    let lab = two_programs();
    lab.run("kit --out kit").success();
    assert!(!lab.read("kit/cases/lab/exercise.toml").contains("solution"));
    lab.shell(&format!("cp ana/* kit; cd kit; {GABARITO} pack"))
        .success()
        .stdout(contains("with double.c, negate.c."));
}

#[test]
fn the_cache_notices_a_provided_file() {
    let lab = library_exercise("");
    lab.write("class/ana/twice.c", edited(TWICE_C, "2 * n", "n == 21 ? 42 : 0"));
    let score = || lab.json("class class --out out --sandbox auto", 0)["students"][0]["score"].clone();
    assert_eq!(score(), 10.0);
    lab.write("cases/double/provided/client.c", edited(CLIENT_C, "twice(n)", "twice(n + 1) - 2"));
    assert_eq!(score(), 0.0);
}

#[test]
fn provided_code_is_no_sign_of_copying() {
    let lab = Lab::double("");
    let given = bundled("minecraft/right/minecraft.c");
    lab.write_all(&[
        ("class/ana/given.c", &given),
        ("class/bia/given.c", &given),
        ("cases/double/provided/given.c", &given),
    ]);
    assert_eq!(column(&lab.json("similar class", 0)["pairs"], "left"), ["ana"]);
    lab.write("cases/double/exercise.toml", "provided = 'provided'");
    assert_eq!(column(&lab.json("similar class", 0)["pairs"], "left"), [""; 0]);
}

#[test]
fn bad_declarations_name_their_line_and_the_mend() {
    for (settings, words) in [
        ("\nprovided = 'none'", "exercise.toml: line 2"),
        ("provided = 'given'\nmain = 'none.c'", "is neither in"),
        ("provided = 'given'\nsources = ['prog.c']", "would replace every student's"),
        ("folder = '../up'", "exercise.toml: line 1"),
        ("[[program]]\nname = 'a'\ncases = ['double-a-*']", "double-1 is of no [[program]]"),
    ] {
        let lab = Lab::double(settings);
        lab.write_all(&[("cases/double/given/prog.c", ""), ("prog.c", DOUBLE_C)]);
        lab.run("grade prog.c").code(2).stderr(contains(words));
    }
}

#[test]
fn a_provided_main_runs_whatever_its_ending_or_the_report_says_that_it_did_not() {
    let lab =
        Lab::double("sources = ['twice.sh']\nprovided = 'provided'\nmain = 'twice.test'\nrun = 'sh {main}'");
    lab.write_all(&[
        ("cases/double/provided/twice.test", ". ./twice.sh; twice 21"),
        ("twice.sh", "twice() { echo $((2 * $1)); }"),
    ]);
    lab.run("grade twice.sh").success();
    lab.compile("a.out", DOUBLE_C);
    lab.run("grade a.out").success().stdout(contains("twice.test was not used"));
}
