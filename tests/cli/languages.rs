//! Each language with its real tools, and those that a teacher adds.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

/// `files` double their input, and the first is the main one. They must pass confined for each user, and
/// fail for the student's own reason when the `2` is made a `3`, or is followed by nonsense.
#[track_caller]
fn assert_grades(settings: &str, files: &[(&str, &str)], verdict_of_nonsense: &str) {
    for lab in Lab::for_each_user(&format!("time_limit = '5s'\n{settings}")) {
        let write = |factor: &str| {
            files.iter().for_each(|(path, text)| {
                lab.write(&format!("ana/{path}"), text.replace("FACTOR", factor).replace('\n', "\r\n"))
            })
        };
        write("2");
        lab.write("ana/README.md", "# Mine");
        assert_eq!(lab.json("grade ana --require-sources", 0)["main_file"], files[0].0);
        // A file alone takes along only what it imports.
        let imports_the_rest = files[0].1.to_lowercase().contains("util");
        lab.run(&format!("grade ana/{}", files[0].0)).code(i32::from(!imports_the_rest));
        write("3");
        assert_eq!(lab.failure("ana")["cause"], "wrong-value");
        write("2 ) (");
        assert_eq!(lab.failure("ana")["verdict"], verdict_of_nonsense);
    }
}

#[test]
fn javascript() {
    needs!("node");
    let main = "const { twice } = require('./util');\nconsole.log(twice(Number(require('fs').readFileSync('/dev/stdin', 'utf8'))));\n";
    assert_grades("", &[("prog.js", main), ("util.js", "exports.twice = n => n * FACTOR;\n")], "crash");
}

#[test]
fn go() {
    needs!("go");
    let main =
        "package main\nimport \"fmt\"\nfunc main() { var n int; fmt.Scan(&n); fmt.Println(twice(n)) }\n";
    assert_grades(
        "",
        &[("prog.go", main), ("util.go", "package main\nfunc twice(n int) int { return n * FACTOR }\n")],
        "not-run",
    );
}

#[test]
fn haskell() {
    needs!("ghc");
    let util = "module Util where\ntwice :: Int -> Int\ntwice n = n * FACTOR\n";
    assert_grades(
        "",
        &[("prog.hs", "import Util\nmain = readLn >>= print . twice\n"), ("Util.hs", util)],
        "not-run",
    );
}

#[test]
fn ocaml() {
    needs!("ocamlopt");
    let files = [
        ("prog.ml", "let () = Scanf.scanf \" %d\" (fun n -> Printf.printf \"%d\\n\" (Util.twice n))\n"),
        ("util.ml", "let twice n = n * FACTOR\n"),
    ];
    assert_grades("", &files, "not-run");
}

#[test]
fn r() {
    needs!("Rscript");
    let main = "source('util.R')\ncat(twice(scan('stdin', quiet = TRUE)), '\\n', sep = '')\n";
    assert_grades("", &[("prog.R", main), ("util.R", "twice <- function(n) n * FACTOR\n")], "crash");
}

#[test]
fn pascal() {
    needs!("fpc");
    let main = "program dobro;\nuses Util;\nvar n: longint;\nbegin readln(n); writeln(twice(n)) end.\n";
    let util = "unit util;\ninterface\nfunction twice(n: longint): longint;\nimplementation\nfunction twice(n: longint): longint;\nbegin twice := n * FACTOR end;\nend.\n";
    assert_grades("", &[("prog.pas", main), ("util.pas", util)], "not-run");
}

#[test]
fn prolog() {
    needs!("swipl");
    let main = ":- [util].\nmain :- read_line_to_string(user_input, S), number_string(N, S), twice(N, M), writeln(M).\n";
    assert_grades(
        "[language.prolog]",
        &[("prog.pl", main), ("util.pl", "twice(N, M) :- M is N * FACTOR.\n")],
        "crash",
    );
}

#[test]
fn lua() {
    needs!("lua");
    assert_grades(
        "",
        &[
            ("prog.lua", "print(require('util')(io.read('n')))\n"),
            ("util.lua", "return function(n) return n * FACTOR end\n"),
        ],
        "crash",
    );
}

#[test]
fn shell() {
    assert_grades(
        "",
        &[
            ("prog.sh", "#!/bin/bash\n. ./util.sh\nread n; twice $n\n"),
            ("util.sh", "twice() { echo $(($1 * FACTOR)); }\n"),
        ],
        "wrong-output",
    );
}

#[test]
fn sql_runs_against_the_provided_database() {
    needs!("sqlite3");
    for lab in Lab::for_each_user("sources = ['query.sql']\nprovided = 'provided'") {
        lab.case("double-1", "", "42\n");
        lab.case("double-2", "insert into n values (1);", "44\n");
        lab.write_all(&[
            ("cases/double/provided/schema.sql", "create table n (value); insert into n values (21);"),
            ("ana/query.sql", "SELECT 2 * sum(value) FROM n; -- ok"),
        ]);
        lab.write("ana/own.db", "\0");
        lab.run("grade ana").success();
        lab.shell("cd cases/double/provided; sqlite3 course.db < schema.sql; rm schema.sql").success();
        lab.run("grade ana").success();
        lab.write("ana/query.sql", "SELECT 2 * sum(value) FROM m;");
        assert_has(&lab.failure("ana")["evidence"]["panels"][0]["text"], "no such table");
    }
}

#[test]
fn a_pl_file_is_perl_unless_the_exercise_says_prolog() {
    needs!("perl", "swipl");
    let lab = Lab::double("");
    lab.write_all(&[("perl.pl", "print 2 * <STDIN>, \"\\n\";"), ("q.pl", "main :- writeln(42).")]);
    lab.run("grade perl.pl").success();
    lab.write("cases/double/exercise.toml", "run = 'swipl -q -g main -t halt {main}'");
    lab.run("grade q.pl").success();
}

const AWK: &str = "[language.awk]\nextensions = ['awk']\nrun = 'awk -f {main}'\ntrial = 'BEGIN { print \"ok\" }'\ncomments = ['#']\n";

#[test]
fn a_teacher_adds_a_language_in_five_lines_and_doctor_tries_it() {
    let mut lab = Lab::double("[[rule]]\nname = 'no-system'\ncheck = 'forbids'\nnames = ['system']");
    lab.write_all(&[("cases/course.toml", AWK), ("prog.awk", "# no system here\n{ print 2 * $1 }")]);
    assert_eq!(lab.json("grade prog.awk --require-sources", 0)["rules"][0]["status"], "pass");
    lab.write("prog.awk", "\n{ system(\"echo 42\") }");
    assert_eq!(lab.json("grade prog.awk", 1)["rules"][0]["line"], 2);
    lab.limit_path_to(&["awk"]);
    assert_eq!(named(&lab.json("doctor", 0)["toolchains"], "awk")["status"], "ok");
    lab.write("cases/course.toml", edited(AWK, "awk -f", "awk -f /no/such/library -f"));
    assert_eq!(named(&lab.json("doctor", 1)["toolchains"], "awk")["status"], "broken");
    lab.run("grade prog.awk")
        .code(2)
        .stderr(contains("awk does not work here").and(contains("/no/such/library")));
}

#[test]
fn a_language_that_names_a_grammar_gets_its_outline_and_its_imports() {
    needs!("python3");
    let lab = Lab::double("[[rule]]\nname = 'has-twice'\ncheck = 'defines'\nnames = ['twice']");
    let table = "[language.mine]\nextensions = ['py']\nrun = 'python3 {main}'\ngrammar = 'python'";
    lab.write_all(&[
        ("cases/course.toml", table),
        ("ana/prog.py", "from sums import *\nprint(twice(int(input())))"),
        ("ana/sums.py", "def twice(n): return 2 * n"),
    ]);
    assert_eq!(lab.json("grade ana/prog.py", 0)["rules"][0]["status"], "pass");
}

#[test]
fn a_language_may_read_and_set_what_it_declares() {
    let lab = Lab::double("");
    lab.write_all(&[
        ("library/twice.awk", "function twice(n) { return 2 * n }"),
        ("ana/prog.awk", "{ print twice($1) ENVIRON[\"END\"] }"),
    ]);
    let library = lab.absolute("library");
    let table = edited(AWK, "awk -f", &format!("awk -f {library}/twice.awk -f"));
    lab.case("double-1", "21\n", "42!\n");
    lab.write("cases/course.toml", format!("{table}reads = ['{library}']\nenv = {{ END = '!' }}"));
    lab.run("grade ana/prog.awk").success();
    lab.write("cases/course.toml", edited(AWK, "run = 'awk -f {main}'\n", ""));
    lab.run("grade ana/prog.awk").code(2).stderr(contains("course.toml: line 1").and(contains("run")));
}

#[test]
fn the_plain_lexer_finds_a_renamed_copy() {
    let lab = Lab::double("");
    let original = bundled("minecraft/right/minecraft.c");
    lab.write_all(&[
        ("class/ana/prog.js", &original),
        ("class/bia/prog.js", &format!("// mine\n{}", edited(&original, "int ", "number   "))),
        ("class/caio/prog.js", &bundled("recorte/right/whole-program.py")),
    ]);
    let pairs = &lab.json("similar class", 0)["pairs"];
    assert_eq!((column(pairs, "left"), column(pairs, "right")), (vec!["ana".into()], vec!["bia".into()]));
}

#[test]
fn a_go_module_with_a_package_of_its_own_is_built() {
    needs!("go");
    let lab = Lab::double("");
    lab.write_all(&[
        ("ana/go.mod", "module example\n\ngo 1.18\n"),
        ("ana/main.go", "package main\nimport (\n\"fmt\"\n\"example/twice\"\n)\nfunc main() { fmt.Println(twice.Of(21)) }\n"),
        ("ana/twice/of.go", "package twice\nfunc Of(n int) int { return 2 * n }\n"),
    ]);
    lab.run("grade ana").success().stdout(contains("main.go, twice/of.go"));
}

#[test]
fn haskell_modules_may_lie_in_src() {
    needs!("ghc");
    let lab = Lab::double("");
    lab.write_all(&[
        ("ana/app/Main.hs", "import Data.Twice\nmain = print (twice 21)"),
        ("ana/src/Data/Twice.hs", "module Data.Twice where\ntwice n = 2 * n"),
    ]);
    lab.run("grade ana").success().stdout(contains("app/Main.hs, src/Data/Twice.hs"));
}

#[test]
fn a_prolog_main_runs_once_however_it_is_started() {
    needs!("swipl");
    let lab = Lab::double("");
    for start in ["", ":- initialization(main).", ":- initialization(main, main)."] {
        lab.write("prog.pro", format!("{start}\nmain :- writeln(42)."));
        lab.run("grade prog.pro").success();
    }
    lab.write("prog.pro", "main :- fail.");
    lab.run("grade prog.pro").code(1).stdout(contains("main/0:failed"));
}

#[test]
fn a_version_managers_shim_is_followed_to_the_real_python() {
    needs!("python3");
    let mut lab = Lab::double("");
    let real = stdout(&lab.shell("python3 -c 'import sys; print(sys.executable)'").success());
    // Confined, it could not read which version is chosen.
    lab.write("manager/version", real);
    lab.script("manager/shims/python3", &format!("exec $(cat {}) \"$@\"", lab.absolute("manager/version")));
    lab.set("PATH", format!("{}:/usr/bin:/bin", lab.absolute("manager/shims")));
    lab.write("double.py", "print(2 * int(input()))");
    lab.run("grade double.py").success();
}
