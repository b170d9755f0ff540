//! Routes by which a kit could give something away, and `check` of hand-ins with no work in them.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

const SOLUTION: &str = "number = int(input())\nanswer = number + number\nprint(answer)\n";
const HIDDEN_INPUT: &str = "1000 and then some words that no program ever reads\n";

fn course() -> Lab {
    let lab = Lab::double(
        "sources = ['double.py']\nreference = 'ref.py'\nprovided = 'given'\nhidden = ['double-huge']",
    );
    lab.case("double-huge", HIDDEN_INPUT, "2000\n");
    lab.write_all(&[
        ("cases/double/ref.py", SOLUTION),
        ("cases/double/starter/double.py", "# Read .limits first."),
    ]);
    lab.write("cases/double/given/.limits", "100");
    lab
}

#[test]
fn a_kit_leaves_out_what_editors_and_tools_left_behind() {
    let lab = course();
    let strays = [
        ".double.py.swp",
        "double.py~",
        "#double.py#",
        "double.py.bak",
        "double copy.py",
        "double.pyc",
        ".env",
        ".idea/w.xml",
    ];
    for name in strays {
        lab.write(&format!("cases/double/starter/{name}"), "PRIVATE");
        lab.write(&format!("cases/double/given/{name}"), "PRIVATE");
    }
    lab.write("cases/double/starter/double", b"\x7fELF\0\0PRIVATE");
    lab.write("cases/double/starter/.gitignore", ".env\n");
    lab.run("kit --out kit").success().stderr(contains("left out").and(contains(".double.py.swp")));
    lab.shell("! grep -r PRIVATE kit && test -f kit/cases/double/given/.limits").success();
}

#[test]
fn a_kit_is_refused_if_any_file_holds_a_solution_or_a_hidden_case() {
    needs!("python3");
    let zip = zipped(&[("old/double.py", SOLUTION.as_bytes())]);
    let in_comment = format!("# Double\n<!--\n{}-->", SOLUTION.replace(" = ", "="));
    let with_input = format!("Try {HIDDEN_INPUT}");
    for (path, contents, words) in [
        ("statement.md", in_comment.as_bytes(), "would give away"),
        ("given/last-year.zip", &zip, "last-year.zip/"),
        ("starter/double.py", b"print(2 * int(input().split()[0]))", "full marks untouched"),
        ("given/try.sh", b"run double-huge", "names the hidden case"),
        ("statement.md", with_input.as_bytes(), "the input of the hidden case"),
    ] {
        let lab = course();
        lab.write(&format!("cases/double/{path}"), contents);
        lab.run("kit --out kit").code(2).stderr(contains(words));
        assert!(!lab.path("kit").exists());
    }
    let lab = course();
    lab.write_all(&[
        ("cases/next/exercise.toml", "reference = '../double/given/next.py'"),
        ("cases/double/given/next.py", "print(1)"),
    ]);
    lab.run("kit --exercise double --out kit").code(2).stderr(contains("of next"));
}

/// Two suites of one test each, which list these files.
fn with_suites(public: &str, hidden: &str) -> Lab {
    let lab = Lab::new();
    let suite = |name: &str, files: &str| {
        let is_hidden = name == "shut";
        format!(
            "[[suite]]\nname = '{name}'\nfiles = [{files}]\nrun = 'sh t/{name}.sh'\nresults = 'tap'\nhidden = {is_hidden}\n"
        )
    };
    let suites = suite("open", public) + &suite("shut", hidden);
    lab.write("cases/lib/exercise.toml", format!("sources = ['lib.sh']\nreference = 'ref.sh'\n{suites}"));
    lab.write("cases/lib/ref.sh", "twice() { echo $((2 * $1)); }");
    for (name, given) in [("open", 1), ("shut", 4321)] {
        let test = format!(
            ". ./lib.sh >/dev/null; echo 1..1; [ \"$(twice {given})\" = {} ] || printf 'not '; echo ok 1 - doubles",
            2 * given
        );
        lab.write(&format!("cases/lib/t/{name}.sh"), test);
    }
    lab.run("bless --accept").success();
    lab
}

#[test]
fn a_public_suite_does_not_bring_a_hidden_one_along() {
    for (public, hidden) in [("'t'", "'t/shut.sh'"), ("'t'", "'t'")] {
        with_suites(public, hidden).run("kit --out kit").code(2).stderr(contains("`shut`"));
    }
    let lab = with_suites("'t/open.sh'", "'t'");
    lab.run("kit --out kit").success();
    lab.shell("! grep -r 4321 kit").success();
}

#[test]
fn check_says_what_no_work_earns_and_finds_a_solution_that_stands_in() {
    let lab = with_suites("'t/open.sh'", "'t'");
    lab.write("cases/lib/t/model.sh", lab.read("cases/lib/ref.sh"));
    lab.write("cases/lib/starter/lib.sh", "twice() { echo 2; }");
    lab.run("check")
        .success()
        .stdout(contains("empty hand-in earns 0 / 10").and(contains("starter earns 5 / 10")));
    lab.write("cases/lib/t/shut.sh", lab.read("cases/lib/t/shut.sh").replace("lib.sh", "t/model.sh"));
    let found = column(&lab.json("check", 1)["exercises"][0]["problems"], "check");
    assert_eq!(found, ["empty-passes", "solution-stands-in", "starter-passes"]);
}

#[test]
fn gradescope_gets_no_score_while_a_rule_is_unchecked() {
    let lab = Lab::double("[[rule]]\nname = 'neat'\ncheck = 'command'\nrun = 'no-such-linter {sources}'");
    lab.write_all(&[("right.c", DOUBLE_C), ("broken.c", "int main(")]);
    let results = |name: &str| lab.run(&format!("grade {name} --format gradescope"));
    results("right.c").stdout(contains("`neat`").and(contains("\"score\"").not()));
    results("broken.c").stdout(contains("\"score\": 0"));
}
