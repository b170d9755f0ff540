//! What this machine has or lacks is no student's mistake.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::Value;

use crate::support::*;

const CLASS: &str = "class class --out out --sandbox auto";

/// The causes that hold a student's mark, but for those that the class shares.
fn own_doubts(results: &Value, student: &str) -> Vec<String> {
    let causes = column(&named(&results["students"], student)["doubts"], "cause");
    causes
        .iter()
        .map(|cause| cause.as_str().unwrap().to_owned())
        .filter(|cause| cause.contains(':'))
        .collect()
}

/// Each is a file's name, its text, and the package that it must be held for.
#[track_caller]
fn assert_missing(lab: &Lab, programs: &[(&str, &str, Option<&str>)]) {
    for (number, (name, source, _)) in programs.iter().enumerate() {
        lab.write(&format!("class/s{number}/{name}"), source);
    }
    let results = lab.json(CLASS, 0);
    for (number, (_, source, package)) in programs.iter().enumerate() {
        let wanted = Vec::from_iter(package.map(|name| format!("missing-package:{name}")));
        assert_eq!(own_doubts(&results, &format!("s{number}")), wanted, "{source}");
    }
}

#[test]
fn a_missing_package_holds_the_mark_and_a_typo_or_a_file_left_out_does_not() {
    needs!("python3");
    assert_missing(
        &Lab::double(""),
        &[
            ("a.py", "import pyfiglet\nprint(42)", Some("pyfiglet")),
            ("a.py", "from zorblax.deep import twice\nprint(42)", Some("zorblax")),
            ("a.py", "import maths\nprint(42)", None),
            ("a.py", "import Random\nprint(42)", None),
            ("a.py", "import numpi\nprint(42)", None),
            ("a.py", "import math.sqrt\nprint(42)", None),
            ("a.py", "from helpers import twice\nprint(42)", None),
            ("a.py", "from bank_account import BankAccount\nprint(42)", None),
            ("a.py", "import double\nprint(42)", None),
            ("a.py", "__import__('x' + input())", None),
            ("a.c", "#include <zorblax/twice.h>\nint main(void) {}", Some("zorblax/twice.h")),
            ("a.c", "#include \"raylib.h\"\nint main(void) {}", Some("raylib.h")),
            ("a.c", "#include <studio.h>\nint main(void) {}", None),
            ("a.c", "#include <iostream>\nint main(void) {}", None),
            ("a.c", "#include \"zorblax.h\"\nint main(void) {}", None),
        ],
    );
}

#[test]
fn other_languages_name_what_they_miss_too() {
    needs!("javac", "node", "ruby", "perl", "racket", "rustc");
    let java = |import: &str| {
        format!("import {import};\nclass A {{ public static void main(String[] words) {{}} }}")
    };
    assert_missing(
        &Lab::double("time_limit = '10s'"),
        &[
            ("A.java", &java("com.google.gson.Gson"), Some("com.google.gson")),
            ("A.java", &java("java.utils.Scanner"), None),
            ("A.java", &java("model.Account"), None),
            ("a.js", "require('prompt-sync')", Some("prompt-sync")),
            ("a.js", "require('./zorblax')", None),
            ("a.rb", "require 'zorblax'", Some("zorblax")),
            ("a.pl", "use strict;\nuse Zorblax::Twice;\nprint 42;", Some("Zorblax::Twice")),
            ("a.rkt", "#lang racket/base\n(require zorblax)\n42", Some("zorblax")),
            ("a.rs", "use rand::Rng;\nfn main() {}", Some("rand")),
            ("a.rs", "fn main() { io::stdin(); }", None),
        ],
    );
}

#[test]
fn a_package_that_is_missing_under_a_suite_holds_the_mark_too() {
    needs!("python3");
    let lab = Lab::new();
    lab.write_all(&[
        ("cases/twice/exercise.toml", "sources = ['twice.py']\n[[suite]]\nname = 'unit'\nframework = 'unittest'\nfiles = ['test_twice.py']"),
        ("cases/twice/test_twice.py", "import unittest\nfrom twice import twice\nclass T(unittest.TestCase):\n    def test_one(self):\n        self.assertEqual(twice(1), 2)\n"),
        ("cases/twice/unit.tests.snap", "---\nsource: tests\n---\n|T.test_one|\n"),
    ]);
    assert_missing(&lab, &[("twice.py", "import zorblax\ndef twice(n):\n    return 2 * n", Some("zorblax"))]);
}

#[test]
fn what_the_teacher_installed_for_their_user_works_and_their_other_files_stay_shut() {
    needs!("python3", "node", "perl");
    let mut lab = Lab::double("time_limit = '10s'");
    lab.set("HOME", lab.absolute("home"));
    let site = stdout(&lab.shell("python3 -m site --user-site").success());
    lab.write(&format!("{}/zorblax.py", site.trim()), "answer = 42");
    lab.write_all(&[
        ("home/.node_modules/zorblax.js", "module.exports = 42"),
        ("home/perl5/lib/perl5/Zorblax.pm", "package Zorblax; sub answer { 42 } 1;"),
        ("home/kit/include/zorblax.h", "#define ANSWER \"42\""),
        ("home/solutions/solution.py", "print(42)"),
        ("class/py/a.py", "import zorblax\nprint(zorblax.answer)"),
        ("class/js/a.js", "console.log(require('zorblax'))"),
        ("class/pl/a.pl", "use strict;\nuse Zorblax;\nprint Zorblax::answer(), \"\\n\";"),
        ("class/c/a.c", "#include <stdio.h>\n#include <zorblax.h>\nint main(void) { puts(ANSWER); }"),
        ("class/thief/a.py", "import solution"),
    ]);
    lab.set("CPATH", lab.absolute("home/kit/include"));
    lab.set("PYTHONPATH", lab.absolute("home/solutions"));
    let results = lab.json(CLASS, 0);
    let scores =
        ["py", "js", "pl", "c", "thief"].map(|name| named(&results["students"], name)["score"].clone());
    assert_eq!(scores, [10.0, 10.0, 10.0, 10.0, 0.0]);
}

#[test]
fn a_run_may_talk_to_itself_on_localhost_and_a_refused_socket_is_no_stale_golden() {
    let body = "struct sockaddr_in at = {AF_INET, htons(47123), {htonl(INADDR_LOOPBACK)}}; char said[4] = {0};
        int server = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
        if (bind(server, (void *)&at, sizeof at) || listen(server, 1) || connect(client, (void *)&at, sizeof at)) return puts(\"no\") < 0;
        int served = accept(server, 0, 0); write(served, \"42\", 2); close(served); read(client, said, 2); puts(said);";
    let source = format!(
        "#include <arpa/inet.h>\n#include <stdio.h>\n#include <unistd.h>\nint main(void) {{ {body} }}"
    );
    for mut lab in Lab::for_each_user("").into_iter().filter(runs_are_apart) {
        lab.case("double-2", "21\n", "42\n");
        lab.write_all(&[("class/ana/a.c", &source), ("cases/double/right.c", &source)]);
        lab.run("grade class/ana --jobs 1").success();
        lab.set("GABARITO_NAMESPACES", 1);
        assert_eq!(own_doubts(&lab.json(CLASS, 0), "ana"), ["not-offered:network"]);
        lab.write("cases/double/exercise.toml", "reference = 'right.c'");
        lab.run(CLASS).code(2).stderr(contains("confinement").and(contains("stale").not()));
    }
}

#[test]
fn a_refused_file_holds_the_mark_unless_it_is_a_secret() {
    let lab = Lab::double("");
    lab.write("shared/data", "42\n");
    lab.script("class/honest/a.sh", &format!("cat {}", lab.absolute("shared/data")));
    lab.script("class/thief/a.sh", &format!("cat {}", lab.absolute("cases/double-1/expected.snap")));
    if !landlock_levels().is_empty() {
        let results = lab.json(CLASS, 0);
        assert_eq!(own_doubts(&results, "honest"), ["not-offered:files"]);
        assert_eq!(own_doubts(&results, "thief"), [""; 0]);
    }
}

#[test]
fn a_machine_that_gives_less_than_the_limits_promise_holds_the_mark_until_it_gives_more() {
    for (limit, what, body) in [
        ("-d 400000", "memory", "char *volatile all = malloc(600 << 20); all[0] = 1;"),
        (
            "-f 2000",
            "disk",
            "static char block[4 << 20]; fwrite(block, 1, sizeof block, fopen(\"own\", \"w\"));",
        ),
    ] {
        let lab = Lab::double("memory_limit = '1GiB'");
        lab.program(&format!("{body} puts(\"42\");"));
        lab.shell("mkdir class; mv a.out class/ana").success();
        let held = stdout(&lab.shell(&format!("ulimit {limit}; {GABARITO} {CLASS} --format json")).success());
        assert_eq!(
            own_doubts(&serde_json::from_str(&held).unwrap(), "ana"),
            [format!("machine-short:{what}")]
        );
        assert_eq!(lab.json(CLASS, 0)["students"][0]["score"], 10.0);
    }
}
