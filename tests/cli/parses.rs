//! A rerun takes what it needs of each source from the cache. A debug build stops at any parse under `NO_PARSING`.

use predicates::str::contains;

use crate::class::{grades, lab, run};
use crate::support::*;

const NO_PARSING: &str = "GABARITO_NO_PARSING";
const CLASS: &str = "class class --out out --sandbox auto";
const NO_ABS: &str = "[[rule]]\nname = 'own'\ncheck = 'forbids'\nnames = ['abs']\npenalty = 2";

fn without_parsing(lab: &Lab, arguments: &str) -> assert_cmd::assert::Assert {
    assert_cmd::Command::from_std(lab.command(arguments)).env(NO_PARSING, "1").assert()
}

fn assert_rerun_parses_nothing(lab: &Lab, arguments: &str) {
    lab.run(arguments).success();
    let first = lab.read("out/grades.csv");
    without_parsing(lab, arguments).success();
    assert_eq!(lab.read("out/grades.csv"), first);
}

#[test]
fn an_unchanged_rerun_of_a_class_parses_nothing() {
    let lab = lab(&format!("{NO_ABS}\n[language.c]\nout_of_memory = 'full'"));
    let starter = "int main(void) { return 0; }\n";
    lab.write("cases/double/starter/double.c", starter);
    let (with_abs, untouched) = (format!("int abs(int);\n{DOUBLE_C}"), format!("// mine\n{starter}"));
    let entries = [("ana.c", DOUBLE_C), ("bia.c", &with_abs), ("caio.c", &untouched), ("davi.c", "// none")];
    lab.write("class.zip", zipped(&entries.map(|(name, text)| (name, text.as_bytes()))));
    let class = "class class.zip --out out --sandbox auto";
    assert_rerun_parses_nothing(&lab, class);
    without_parsing(&lab, &format!("{class} --no-cache")).failure().stderr(contains("a source was parsed"));
}

#[test]
fn an_unchanged_rerun_of_a_term_parses_nothing() {
    let (lab, mut term) = (Lab::new(), "time_zone = 'UTC'\n".to_owned());
    for name in ["functions", "library"] {
        lab.run(&format!("init {name} --template {name}")).success();
        lab.shell(&format!("mkdir -p {name}/ana; cp cases/{name}/reference.* {name}/ana")).success();
        term +=
            &format!("[[assignment]]\nexercise = '{name}'\nhandins = '{name}'\ndeadline = '2020-01-10'\n");
    }
    lab.write("term.toml", term);
    assert_rerun_parses_nothing(&lab, "term term.toml --out out --sandbox auto");
}

#[test]
fn what_a_name_means_follows_a_change_to_another_file_and_outlives_a_damaged_cache() {
    needs!("python3");
    let lab = lab(NO_ABS);
    lab.write("class/ana/main.py", "from helper import *\nprint(abs(2 * int(input())))\n");
    lab.write("class/ana/helper.py", "def abs(n): return n\n");
    run(&lab, "class");
    assert_eq!(grades(&lab), ["ana,10,10,graded"]);
    lab.write("class/ana/helper.py", "def sba(n): return n\n");
    run(&lab, "class");
    assert_eq!(grades(&lab), ["ana,8,10,graded"]);
    lab.shell("truncate -s 9 out/.cache/.parses/*").success();
    assert_rerun_parses_nothing(&lab, CLASS);
    assert_eq!(grades(&lab), ["ana,8,10,graded"]);
}
