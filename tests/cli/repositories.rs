//! Hand-ins that are git repositories.

use predicates::str::contains;
use serde_json::Value;

use crate::class::{WRONG_SH, lab, run};
use crate::support::*;

const POLICY: &str = "deadline = '2020-03-10'\ntime_zone = 'UTC'\nlate_penalty = '10%'\n";

fn commit(lab: &Lab, student: &str, day: u8, file: &str, text: &str) {
    lab.write(&format!("repos/{student}/{file}"), text);
    let git = format!(
        "GIT_COMMITTER_DATE=2020-03-{day:02}T12:00:00Z git -c user.name=s -c user.email=s@example.org"
    );
    lab.shell(&format!("cd repos/{student}; git init -q; git add -A; {git} commit -qm work")).success();
}

fn students(lab: &Lab) -> Value {
    run(lab, "'repos/*/lab1' --policy policy.toml")["students"].clone()
}

#[test]
fn only_commits_that_change_the_graded_files_are_late_and_the_better_mark_counts() {
    needs!("git");
    let lab = lab("");
    lab.write("policy.toml", POLICY);
    commit(&lab, "ana", 9, "lab1/a.sh", DOUBLE_SH);
    commit(&lab, "ana", 20, "lab2/a.sh", WRONG_SH);
    commit(&lab, "ana", 21, "lab1/README.md", "notes");
    commit(&lab, "bia", 9, "lab1/a.sh", WRONG_SH);
    commit(&lab, "bia", 12, "lab1/a.sh", DOUBLE_SH);
    commit(&lab, "bia", 14, "lab1/notes.md", "notes");
    lab.shell("rm repos/bia/lab1/notes.md").success();
    commit(&lab, "bia", 25, "lab2/a.sh", DOUBLE_SH);
    commit(&lab, "caio", 9, "lab1/a.sh", WRONG_SH);
    commit(&lab, "caio", 18, "lab1/a.sh", DOUBLE_SH);
    commit(&lab, "davi", 9, "lab2/a.sh", DOUBLE_SH);
    commit(&lab, "eva", 9, "lab1/a.sh", DOUBLE_SH);
    lab.shell("cd repos/eva; git rm -qr lab1").success();
    commit(&lab, "eva", 15, "lab2/a.sh", DOUBLE_SH);
    let graded = students(&lab);
    assert_eq!(column(&graded, "score"), [10.0, 8.0, 5.0, 0.0, 10.0]);
    assert_eq!(column(&graded, "days_late"), [0, 2, 0, 0, 0]);
    assert!(lab.read("out/feedback/bia.html").contains("The later commit"));
    assert!(lab.read("out/feedback/caio.html").contains("the last before the deadline, counts"));

    lab.write(
        "times.csv",
        "name,submitted\nana,2020-03-11 08:00\nbia,\ncaio,2020-03-10 08:00\ndavi,\neva,\n",
    );
    lab.write("policy.toml", format!("{POLICY}roster = 'times.csv'\nextensions = {{ bia = '2020-03-12' }}"));
    assert_eq!(column(&students(&lab), "score"), [9.0, 10.0, 10.0, 0.0, 10.0]);
}

#[test]
fn reading_a_repository_runs_nothing_from_it() {
    needs!("git");
    let lab = lab("");
    lab.write("policy.toml", POLICY);
    lab.write("repos/ana/.gitattributes", "* filter=trap diff=trap export-ignore\n");
    commit(&lab, "ana", 9, "lab1/a.sh", DOUBLE_SH);
    commit(&lab, "ana", 12, "lab1/a.sh", WRONG_SH);
    lab.script("trap.sh", &format!(": > '{}'; cat", lab.absolute("sprung")));
    let keys = "core.fsmonitor core.pager core.alternateRefsCommand filter.trap.smudge filter.trap.clean diff.trap.textconv gpg.program tar.tar.command";
    let trap = lab.absolute("trap.sh");
    lab.shell(&format!(
        "cd repos/ana; for key in {keys}; do git config $key '{trap}'; done; git config log.showSignature true
         mkdir -p .git/hooks; for hook in post-checkout post-index-change reference-transaction; do cp '{trap}' .git/hooks/$hook; done"
    ))
    .success();
    // Unconfined, so that only the way in which git is called keeps the trap shut.
    let results = lab.json("class 'repos/*/lab1' --policy policy.toml --out out --sandbox off", 0);
    assert_eq!(results["students"][0]["score"], 10.0);
    assert!(!lab.path("sprung").exists());
    lab.shell("cd repos/ana; rm lab1/a.sh; git checkout -q lab1 < /dev/null || true").success();
    assert!(lab.path("sprung").exists());
}

#[test]
fn a_shallow_clone_that_hides_the_deadline_gets_no_mark() {
    needs!("git");
    let lab = lab("");
    lab.write("policy.toml", POLICY);
    commit(&lab, "ana", 9, "lab1/a.sh", DOUBLE_SH);
    commit(&lab, "ana", 20, "lab2/a.sh", DOUBLE_SH);
    lab.shell("git clone -q --depth 1 \"file://$PWD/repos/ana\" repos/bia; git clone -q --bare repos/ana repos/caio.git")
        .success();
    lab.run("class 'repos/*/lab1' --policy policy.toml --out out --sandbox auto")
        .code(2)
        .stderr(contains("git fetch --unshallow"));
    assert_eq!(crate::class::grades(&lab), ["ana,10,10,graded", "bia,,10,error", "caio,10,10,graded"]);
}
