//! Points for each test of a suite, and results in several files.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

/// Each test writes a report of its own, in a folder of its own.
const TESTS: &str = r#"set -e; . ./double.sh
for test in easy:2 hard:3 'hard[big]:400'; do
    name=${test%:*} n=${test#*:}
    [ "$(twice $n)" = $((2 * n)) ] && failure= || failure='<failure message="wrong"/>'
    mkdir -p build/$n; echo "<testsuite><testcase name='$name'>$failure</testcase></testsuite>" > build/$n/TEST-$n.xml
done"#;

fn lab(results: &str, keys: &str) -> Lab {
    let lab = Lab::new();
    let suite = format!("[[suite]]\nname = 'unit'\nrun = './run-tests'\nresults = '{results}'\n{keys}");
    lab.write(
        "cases/double/exercise.toml",
        format!("sources = ['double.sh']\nreference = 'ours.sh'\npoints = 9\n{suite}"),
    );
    lab.script("cases/double/run-tests", TESTS);
    lab.write("cases/double/ours.sh", "twice() { echo $((2 * $1)); }");
    lab.write("s/double.sh", "twice() { echo $(($1 * $1)); }");
    lab
}

#[test]
fn results_are_read_from_every_file_that_the_run_writes_and_from_none_handed_in() {
    for pattern in ["build/**/TEST-*.xml", "**/*.xml"] {
        let lab = lab(pattern, "");
        lab.run("bless --accept").success();
        assert_eq!(lab.json("grade s", 1)["score"], 3.0);
        lab.write("s/build/9/TEST-9.xml", "<testsuite><testcase name='hard'/></testsuite>");
        lab.write("s/double.sh", "exit 0");
        assert_eq!(lab.json("grade s", 1)["score"], 0.0);
        // Data of a like name is still the program's to read.
        lab.write("s/factor.xml", "2");
        lab.write("s/double.sh", "twice() { echo $(($(cat factor.xml) * $1)); }");
        lab.run("grade s").success();
    }
}

#[test]
fn the_closest_pattern_gives_a_test_its_points() {
    let lab = lab("build/*/*.xml", "points = { '*' = 2, 'hard*' = 3, 'hard[big]' = 4 }");
    lab.run("bless --accept").success();
    let report = lab.json("grade s", 1);
    assert_eq!(column(&report["cases"], "max_score"), [2.0, 3.0, 4.0]);
    assert_eq!(report["score"], 2.0);
}

#[test]
fn points_that_fit_no_test_stop_a_grading_but_not_the_blessing_of_a_new_test() {
    let lab = lab("build/*/*.xml", "");
    lab.run("bless --accept").success();
    let settings = lab.read("cases/double/exercise.toml");
    lab.write("cases/double/exercise.toml", format!("{settings}points = {{ 'ha*' = 2, '*rd' = 3 }}"));
    lab.run("grade s").code(2).stderr(contains("both match hard"));
    lab.write("cases/double/exercise.toml", format!("{settings}points = {{ 'new*' = 6 }}"));
    let names_it = contains("exercise.toml")
        .and(contains("line 8"))
        .and(contains("\"new*\" in `points` matches no test"));
    lab.run("grade s").code(2).stderr(names_it);
    lab.run("bless --accept").failure();
    lab.script("cases/double/run-tests", &edited(TESTS, "easy:2", "easy:2 new:0"));
    lab.run("bless --accept").success();
    assert_eq!(lab.json("grade s", 1)["score"], 7.0);
}
