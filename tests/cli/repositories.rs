//! Hand-ins that are git repositories.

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
    assert_eq!(column(&graded, "provisional"), [false; 5]);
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

/// Runs `script` in `class/`, where `start NAME` makes a repository and enters it, and `put DAY FILE PROGRAM` commits
/// on that day of March. The programs earn 10, 5 and 0.
fn build(lab: &Lab, script: &str) {
    lab.write_all(&[
        ("right", DOUBLE_SH),
        ("half", WRONG_SH),
        ("none", "echo to do"),
        ("policy.toml", POLICY),
    ]);
    let tools = r#"set -e; top=$PWD; mkdir -p class; cd class
        export GIT_COMMITTER_EMAIL=s@example.org GIT_AUTHOR_EMAIL=s@example.org GIT_COMMITTER_NAME=s GIT_AUTHOR_NAME=s
        start() { cd "$top/class"; git init -qb main "$1"; cd "$1"; }
        on() { date=$1; shift; GIT_COMMITTER_DATE=${date}T12:00:00Z git "$@"; }
        save() { git add -A 2> /dev/null; on "$1" commit -qm "$PWD"; }
        put() { mkdir -p "$(dirname "$2")"; cp "$top/$3" "$2"; printf '\n# %s\n' "$1" >> "$2"; save "2020-03-$1"; }
        add_submodule() { git -c protocol.file.allow=always submodule -q add "$@"; }
    "#;
    lab.shell(&format!("{tools}\n{script}")).success();
}

/// Each student's name and score, and the causes of the doubts that hold it.
pub fn marks(students: &Value) -> Vec<String> {
    let mark = |student: &Value| {
        let doubts = student["doubts"].as_array().into_iter().flatten();
        let causes: String = doubts.map(|doubt| format!(" {}", doubt["cause"].as_str().unwrap())).collect();
        assert_eq!(student["provisional"], !causes.is_empty(), "{student}");
        format!("{} {}{causes}", student["student"].as_str().unwrap(), student["score"].as_f64().unwrap())
    };
    students.as_array().unwrap().iter().map(mark).collect()
}

fn marks_of(lab: &Lab, handins: &str) -> Vec<String> {
    marks(&run(lab, &format!("{handins} --policy policy.toml"))["students"])
}

#[test]
fn the_best_of_every_day_and_branch_counts() {
    needs!("git");
    let lab = lab("");
    build(
        &lab,
        r#"start middle; put 01 a.sh none; put 11 a.sh half; put 12 a.sh right; put 19 a.sh right
        start branch; put 01 a.sh none; git checkout -qb develop; put 08 a.sh right; put 13 a.sh half; git checkout -q main
        start merged; put 01 a.sh none; git checkout -qb work; put 09 a.sh right; git checkout -q main
        on 2020-03-15 merge -q --no-ff -m merge work; git branch -qd work
        start ../origin; put 01 a.sh none; git checkout -qb fix; put 11 a.sh right; git checkout -q main
        git clone -q . ../class/remote
        start undone; put 08 a.sh right; put 09 a.sh half
        start unsaved; put 09 a.sh half; cp ../../right a.sh
        start spoilt; put 09 a.sh right; cp ../../none a.sh
        start data; echo 'read n; echo $((n * $(cat "$(dirname "$0")"/fac*)))' > a.sh; echo 3 > factor.md; save 2020-03-09
        echo 2 > factor.md; save 2020-03-13"#,
    );
    let expected = [
        "branch 10",
        "data 7",
        "merged 10",
        "middle 8",
        "remote 9",
        "spoilt 10",
        "undone 5",
        "unsaved 10 uncommitted",
    ];
    assert_eq!(marks_of(&lab, "class"), expected);
    assert!(lab.read("out/grades.csv").contains("on `origin/fix`"));

    // Nothing has changed, so git is not asked again.
    lab.shell("rm -r class/middle/.git/objects/??").success();
    assert_eq!(marks_of(&lab, "class"), expected);
}

#[test]
fn slip_days_extensions_and_sections_bring_other_commits_into_play() {
    needs!("git");
    let lab = lab("");
    build(&lab, "for s in ana bia; do start $s; put 09 a.sh half; put 17 a.sh right; put 29 a.sh none; done");
    let term = |keys: &str| {
        let assignment = "[[assignment]]\nexercise = 'double'\nhandins = 'class'\n";
        lab.write("term.toml", format!("{keys}\n{assignment}{POLICY}extensions = {{ bia = '2020-03-14' }}"));
        lab.run("term term.toml --out out --sandbox auto").success();
        marks(&serde_json::from_str::<Value>(&lab.read("out/double/results.json")).unwrap()["students"])
    };
    assert_eq!(term(""), ["ana 5", "bia 7"]);
    assert_eq!(term("slip_days = 4"), ["ana 7", "bia 10"]);

    lab.write("roster.csv", "name,section\nana,A\nbia,B\n");
    let assignment = format!("[[assignment]]\nexercise = 'double'\nhandins = 'class'\n{POLICY}");
    lab.write(
        "term.toml",
        format!("roster = 'roster.csv'\n{assignment}[assignment.section.B]\nlate_penalty = '1%'"),
    );
    lab.run("term term.toml --out out --sandbox auto").success();
    let results: Value = serde_json::from_str(&lab.read("out/double/results.json")).unwrap();
    assert_eq!(marks(&results["students"]), ["ana 5", "bia 9.3"]);
}

#[test]
fn every_form_of_repository_has_its_history() {
    needs!("git", "tar");
    let lab = lab("");
    build(
        &lab,
        r#"work() { put 09 a.sh half; put 12 a.sh right; put 25 a.sh none; }
        start ../origin; work; cd ..
        git clone -q --bare origin class/bare.git
        git -C origin bundle create -q ../class/bundle.bundle --all
        git clone -q --separate-git-dir apart.git origin class/apart
        git clone -q --shared origin class/borrower
        git clone -q --no-checkout origin class/empty
        git clone -q origin class/wrapped/project
        git clone -q origin lab; tar czf class/packed.tgz lab
        git init -q .; add_submodule "$top/origin" class/submodule
        git -C origin worktree add -q ../class/worktree -b one
        git -C origin worktree add -q ../class/worktree-mate -b two main~2
        start ../helper; put 01 twice.sh right
        start user; add_submodule "$top/helper" lib; echo '. "$(dirname "$0")/lib/twice.sh"' > main.sh; save 2020-03-09
        echo 'echo broken' > main.sh; git rm -qf lib; save 2020-03-20"#,
    );
    let expected = [
        "apart 8",
        "bare 8",
        "borrower 8",
        "bundle 8",
        "empty 8",
        "packed 8",
        "submodule 8",
        "user 10",
        "worktree 8",
        "worktree-mate 5",
        "wrapped 8",
    ];
    assert_eq!(marks_of(&lab, "class"), expected);
    lab.shell("tar cf class.tar class/bare.git class/user class/wrapped").success();
    assert_eq!(marks_of(&lab, "class.tar --no-cache"), ["bare 8", "user 10", "wrapped 8"]);
}

#[test]
fn a_time_that_cannot_be_read_or_believed_holds_the_mark() {
    needs!("git");
    let lab = lab("");
    build(
        &lab,
        r#"start backdated; put 13 a.sh half; put 09 a.sh right
        start skewed; put 11 a.sh half; put 10 a.sh right
        start future; put 01 a.sh none; cp ../../right a.sh; save 2099-01-01
        start harmless; put 01 a.sh right; echo '# more' >> a.sh; save 2099-01-01
        start ../origin; put 09 a.sh right; put 12 a.sh right; git clone -q --depth 1 "file://$PWD" ../class/shallow
        start ../early; put 08 a.sh none; put 09 a.sh half; git clone -q --depth 1 "file://$PWD" ../class/shallow-early
        start blank; cp ../../none a.sh; save 2099-01-01
        start outdone; put 09 a.sh half; put 19 a.sh none; put 08 a.sh right
        start damaged-zero; put 12 a.sh none; rm -rf .git/objects/??
        start ../stub; put 12 a.sh none; git checkout -q --orphan stub; put 02 a.sh none; git checkout -q main
        cd "$top/class"; git clone -q ../stub stub-1; git clone -q ../stub stub-2
        start damaged; put 12 a.sh right; rm -rf .git/objects/??
        start partial; put 07 a.sh right; blob=$(git rev-parse HEAD:a.sh); put 12 a.sh half
        rm -f ".git/objects/$(echo $blob | cut -c1-2)/$(echo $blob | cut -c3-)"
        start ../outer; add_submodule "$top/origin" lib; put 09 a.sh half; git clone -q . ../class/unfetched
        start ../template; put 01 a.sh none; git checkout -qb solution; put 02 a.sh right; git checkout -q main
        cd "$top/class"; git clone -q ../template idle; git clone -q ../template lazy
        mkdir plain pointer; cp ../right plain/a.sh; cp ../half pointer/a.sh; echo 'gitdir: ../harmless/.git' > pointer/.git"#,
    );
    let expected = [
        "backdated 7 commit-date",
        "blank 0",
        "damaged 10 unreadable-history",
        "damaged-zero 0 unreadable-history",
        "future 10 commit-date",
        "harmless 10",
        "idle 10 shared-branch",
        "lazy 10 shared-branch",
        "outdone 5 commit-date",
        "partial 3 ungraded-version",
        "plain 10 no-time",
        "pointer 5 unreadable-history",
        "shallow 8 cut-history",
        "shallow-early 5",
        "skewed 9",
        "stub-1 0",
        "stub-2 0",
        "unfetched 5 submodule",
    ];
    let students = &run(&lab, "class --policy policy.toml")["students"];
    assert_eq!(marks(students), expected);
    assert!(named(students, "damaged")["notes"].to_string().contains("Why the history cannot be read"));
    lab.run("settle out no-time").success();
    assert!(marks_of(&lab, "class").contains(&"plain 10".into()));

    // Where lateness is free, a time holds nothing. A history that may hide better work still does.
    lab.write("policy.toml", edited(POLICY, "10%", "0%"));
    let free = marks_of(&lab, "class");
    for mark in ["backdated 10", "damaged 10", "damaged-zero 0 unreadable-history", "future 10"] {
        assert!(free.contains(&mark.into()), "{mark} is not in {free:?}");
    }
}

#[test]
fn a_doubt_on_another_commit_holds_the_mark_if_that_commit_could_earn_more() {
    needs!("git");
    let lab = lab("[[doubt]]\nquestion = 'Fair?'\nholds = 'failure'\ncases = ['double-1']");
    build(
        &lab,
        "start ana; put 09 a.sh half; put 14 a.sh none
        start bia; put 09 a.sh half; put 15 a.sh none",
    );
    let students = &run(&lab, "class --policy policy.toml")["students"];
    assert_eq!(column(students, "score"), [5.0, 5.0]);
    assert_eq!(column(students, "provisional"), [true, false]);
}

#[test]
fn an_excuse_or_a_mark_set_by_hand_spends_no_slip_days() {
    needs!("git");
    let lab = lab("");
    build(&lab, "for s in ana bia caio; do start $s; put 12 a.sh right; done");
    let assignment =
        |name| format!("[[assignment]]\nname = '{name}'\nexercise = 'double'\nhandins = 'class'\n{POLICY}");
    lab.write(
        "term.toml",
        format!("slip_days = 2\n{}excused = ['ana']\n{}", assignment("a"), assignment("b")),
    );
    lab.write("out/a/marks.csv", "student,item,score\nbia,mark,7\n");
    lab.run("term term.toml --out out --sandbox auto").success();
    let results: Value = serde_json::from_str(&lab.read("out/b/results.json")).unwrap();
    assert_eq!(marks(&results["students"]), ["ana 10", "bia 10", "caio 8"]);
}

#[test]
fn work_that_is_out_of_its_place_is_found() {
    needs!("git", "tar");
    let lab = lab("");
    build(
        &lab,
        r#"start absent; put 09 lab1/a.sh right; put 10 lab20/a.sh right
        start branch; put 01 lab1/a.sh none; git checkout -qb two; put 09 Lab-02/a.sh right; git checkout -q main
        start deep; put 12 labs/lab2/a.sh right
        start doubtful; put 09 lab2-double/a.sh half
        start loose; put 09 a.sh right
        start own; put 09 lab2/a.sh half; put 09 lab2-example/a.sh right
        start removed; put 05 lab2/a.sh right; git rm -qr lab2; put 06 lab1/a.sh right
        start renamed; put 09 Lab2/a.sh right; git mv Lab2 lab2; save 2020-03-20
        start suffix; put 01 lab2/README.md none; git checkout -qb two; put 11 lab2-double/a.sh right; git checkout -q main
        start ../clone; put 01 lab1/a.sh none; put 12 lab2/a.sh right; git bundle create -q ../class/bundled.bundle --all
        tar czf ../class/packed.tgz -C .. clone; cd ../class/suffix
        mkdir -p ../plain/Tarefa2; cp ../../right ../plain/Tarefa2/a.sh"#,
    );
    let expected = [
        "absent 0",
        "branch 10",
        "bundled 8",
        "deep 8",
        "doubtful 5 other-place",
        "loose 10 other-place",
        "own 5",
        "packed 8",
        "plain 10 no-time other-place",
        "removed 0 removed-work",
        "renamed 10",
        "suffix 9",
    ];
    assert_eq!(marks_of(&lab, "'class/*/lab2'"), expected);
    assert!(lab.read("out/grades.csv").contains("has nothing in the place for this assignment"));
}

#[test]
fn a_term_grades_bare_repositories_before_the_deadline() {
    needs!("git");
    let lab = lab("");
    build(&lab, "start ../ana; put 09 lab1/a.sh right; git clone -q --bare . ../class/ana.git");
    let assignment = |name: &str| {
        format!(
            "[[assignment]]\nname = '{name}'\nexercise = 'double'\nhandins = 'class/*/{name}'\ndeadline = '2999-01-01'\n"
        )
    };
    lab.write("term.toml", format!("time_zone = 'UTC'\n{}{}", assignment("lab1"), assignment("lab2")));
    lab.run("term term.toml --out out --sandbox auto").success();
    assert!(lab.read("out/lab1/grades.csv").contains("ana,10,10,graded"));
    assert!(!lab.path("out/lab2").exists());
}
