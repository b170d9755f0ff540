//! `gabarito publish`, from the teacher's own files.

use std::collections::BTreeMap;

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::{Value, json};

use crate::served::{HALF_RIGHT, RIGHT, ROSTER, Served, WRONG, course};
use crate::support::{Lab, PROJECT, assert_has, edited, stdout, wait_until};

pub const PUBLISH: &str = "publish --out out";
const DRY_RUN: &str = "publish --out out --dry-run";
/// It passes both of the first cases, and no other.
pub const LEARNT: &str = "read n; [ $n = 21 ] && echo 42 || echo 1554\n";

pub fn edit(lab: &Lab, file: &str, from: &str, to: &str) {
    lab.write(file, edited(&lab.read(file), from, to));
}

pub fn add_to_term(lab: &Lab, lines: &str) {
    lab.write("term.toml", format!("{}{lines}\n", lab.read("term.toml")));
}

/// Two more, so that each case is worth 2.5.
pub fn add_cases(lab: &Lab) {
    lab.case("double-2", "5\n", "10\n");
    lab.case("double-3", "0\n", "0\n");
}

/// Each as `student exercise from to`.
fn moves(report: &Value) -> Vec<String> {
    let line = |own: &Value| {
        format!("{} {} {} {}", own["student"], own["exercise"], own["from"], own["to"]).replace('"', "")
    };
    report["moved"].as_array().unwrap().iter().map(line).collect()
}

/// Every file of the results folder, but for caches and the server's own.
fn results(lab: &Lab) -> BTreeMap<String, Vec<u8>> {
    let between_writings = std::fs::File::open(lab.path("out")).unwrap();
    between_writings.lock().unwrap();
    let is_seen = |entry: &walkdir::DirEntry| entry.file_name() != ".cache" && entry.file_name() != "server";
    let entries = walkdir::WalkDir::new(lab.path("out")).into_iter().filter_entry(is_seen).flatten();
    entries
        .map(|entry| (entry.path().display().to_string(), std::fs::read(entry.path()).unwrap_or_default()))
        .collect()
}

fn editions(lab: &Lab) -> String {
    stdout(&lab.shell("ls out/server/published").success()).trim().into()
}

/// student-01 has handed in what is right, and the server is stopped.
fn with_work(keys: &str) -> Served {
    let mut served = Served::start(course(keys));
    served.as_person("student-01").hand_in(RIGHT);
    served.wait_for_grades("student-01,1001,10,100,A");
    served.kill();
    served
}

#[test]
fn the_preview_is_what_then_happens_and_the_history_tells_it_once() {
    needs!("git");
    let served = Served::start(course(""));
    let (lab, first, second) = (&served.lab, served.as_person("student-01"), served.as_person("student-02"));
    // With the new cases, the best of student-01 is one that did not count before, and is not the last.
    let early = first.hand_in("read n; [ $n = 777 ] || echo $((2 * n))\n");
    first.hand_in(LEARNT);
    first.hand_in(WRONG);
    second.hand_in(HALF_RIGHT);
    second.hand_in(RIGHT);
    served.wait_for_grades("student-02,1002,10,100,A");
    add_cases(lab);
    let (before, history) = (results(lab), lab.read("out/history.csv"));

    let preview = lab.json(DRY_RUN, 0);
    assert_eq!(moves(&preview), ["student-01 double 10.0 7.5", "student-01 final 100.0 75.0"]);
    assert_has(&preview["moved"][0]["why"], "now counts");
    assert_eq!((&preview["published"], &preview["checked"]), (&json!(false), &json!(["double"])));
    assert!(results(lab) == before, "a dry run changed the results");
    assert_eq!(first.graded(&early)["report"]["score"], 5.0);

    let published = lab.json(PUBLISH, 0);
    assert_eq!((&published["edition"], &published["moved"]), (&json!(2), &preview["moved"]));
    assert!(lab.read("out/grades.csv").contains("student-01,1001,7.5,75,A"));
    assert_eq!(first.graded(&early)["report"]["score"], 7.5);
    served.wait_for_grades("student-02,1002,10,100,A");
    assert_eq!(lab.read("out/history.csv").strip_prefix(&history).unwrap().lines().count(), 2);
    wait_until("the first edition is removed", || editions(lab) == "2");

    // Back to the first course, whose results are worked out again.
    lab.shell("rm -r cases/double-2 cases/double-3").success();
    lab.run(PUBLISH).success().stdout(contains("student-01 (1001): 7.5 → 10"));
    assert_eq!(first.graded(&early)["report"]["score"], 5.0);
}

#[test]
fn a_broken_course_is_refused_and_the_old_one_stays() {
    needs!("git");
    let served = Served::start(course(""));
    let lab = &served.lab;
    let refused = |file: &str, contents: &str, status: i32, words: &str| {
        let sound = lab.read(file);
        lab.write(file, contents);
        let told = contains(words).and(contains("published/").not());
        lab.run(PUBLISH).code(status).stderr(told);
        lab.write(file, sound);
    };
    let before = results(lab);
    let settings = "cases/double/exercise.toml";
    refused(settings, "\npoinst = 10\n", 1, "cases/double/exercise.toml: line 2: unknown key `poinst`");
    refused(settings, "hidden = [\"double-secert\"]\n", 1, "matches no case");
    refused("cases/double/right/double.sh", HALF_RIGHT, 1, "right/double.sh: it should pass");
    refused(
        "term.toml",
        "roster = \"roster.csv\"\n[[assignment]]\nexercise = \"doubel\"\n",
        2,
        "term.toml: line 3",
    );
    refused("roster.csv", "name,id\ncourse-teacher,course\n", 1, "the id `course`");
    assert!(results(lab) == before, "a refusal changed the results");
    assert_eq!(editions(lab), "1");
    assert_eq!(served.as_person("student-01").hand_in(HALF_RIGHT)["report"]["score"], 5.0);

    lab.case("double-2", "21\n", "42\n");
    lab.run(PUBLISH).success().stderr(contains("the same input as double-1"));

    let unsound = course("");
    unsound.write("cases/double/starter/double.sh", RIGHT);
    unsound.run("serve term.toml --out out --listen 127.0.0.1:0").code(2).stderr(contains("starter-passes"));
}

#[test]
fn a_change_that_would_lose_work_is_refused_with_its_mend() {
    needs!("git");
    let served = with_work("");
    let (lab, term) = (&served.lab, served.lab.read("term.toml"));
    let refused = |words: &str| {
        assert_has(&lab.json(PUBLISH, 1)["problems"][0], words);
        lab.write_all(&[("term.toml", &term), ("roster.csv", ROSTER)]);
    };
    add_to_term(lab, "name = \"lab1\"");
    refused("keep name = \"double\"");
    add_to_term(lab, "handins = \"download\"");
    refused("Remove `handins`");
    edit(lab, "term.toml", "exercise = \"double\"", "name = \"double\"\nexercise = \"triple\"");
    refused("has work for the exercise `double`");
    lab.write("roster.csv", "name,id\nstudent-08,2008\nstudent-09,2009\n");
    refused("3 of the 3 students would leave");
    add_to_term(lab, "deadline = \"2999-01-01\"");
    lab.shell("mv cases/double double").success();
    refused("its exercise or its hand-ins are gone");
    lab.shell("mv double cases/double").success();

    // The server could not work out marks with this, so it never becomes the latest.
    lab.write("marks.csv", "student,item,points\nstudent-01,no-such-case,waived\n");
    add_to_term(lab, "marks = \"marks.csv\"");
    lab.run(PUBLISH).code(2).stderr(contains("marks.csv"));
    assert_eq!(editions(lab), "1");
}

#[test]
fn it_lists_who_and_what_changes() {
    needs!("git");
    let served = with_work("");
    let lab = &served.lab;
    edit(lab, "roster.csv", "student-03,1003", "student-04,1004");
    add_to_term(
        lab,
        "[assignment.section.E]\ndeadline = \"2999-01-01 12:00\"\n[[assignment]]\nname = \"exam\"\npoints = 10",
    );
    let report = lab.json(DRY_RUN, 0);
    assert_eq!((&report["joining"], &report["leaving"]), (&json!(["student-04"]), &json!(["student-03"])));
    let deadline = json!({"assignment": "double", "section": "E", "change": "deadline", "from": null, "to": "2999-01-01 12:00:59 +00:00"});
    assert_eq!(report["assignments"][0], deadline);
    assert_eq!(report["assignments"][1]["change"], "added");
    assert!(!lab.path("out/exam").exists());
    lab.run(PUBLISH).success().stdout(contains("Joining the class: student-04").and(contains("exam is new")));
    assert!(lab.read("out/grades.csv").contains("student-04"));
    lab.run("token --out out student-04").success();
}

#[test]
fn a_restart_publishes_nothing_and_the_files_may_move() {
    needs!("git");
    let mut served = with_work("");
    served.restart();
    assert!(!served.lab.read("server.log").contains("not published"));
    edit(&served.lab, "cases/double/exercise.toml", "points = 10", "points = 20");
    served.restart();
    assert!(served.lab.read("server.log").contains("has edits that are not published"));
    assert_eq!(served.as_person("student-02").hand_in(RIGHT)["report"]["score"], 10.0);
    served.kill();

    let lab = &served.lab;
    lab.shell("mkdir moved; mv out cases term.toml roster.csv moved").success();
    assert_eq!(moves(&lab.json("publish --out moved/out", 0))[0], "student-01 double 10.0 20.0");
    lab.shell("mv moved/out out").success();
    assert_eq!(lab.json(PUBLISH, 0)["files"], json!([]));
    lab.shell("mv moved next").success();
    lab.run(PUBLISH).code(2).stderr(contains("name the term's file where it is now"));
    lab.run("publish next/term.toml --out out").success();
    assert_eq!(lab.json(PUBLISH, 0)["edition"], 5);
}

#[test]
fn the_copy_needs_nothing_outside_it() {
    needs!("git");
    let lab = course("");
    lab.shell("mv cases/* .; rmdir cases; mkdir lib kept; mv double-1 kept/case; ln -s kept/case double-1")
        .success();
    lab.script("lib/double.sh", RIGHT);
    lab.write("given/note.txt", "given\n");
    lab.write("course.toml", "points = 4\n");
    lab.shell("mkdir -p double-secret/files/empty").success();
    let reference = lab.absolute("lib/double.sh");
    lab.write("double/exercise.toml", format!("reference = \"{reference}\"\nprovided = \"../given\"\n"));
    edit(&lab, "term.toml", "roster.csv", &lab.absolute("roster.csv"));
    // The course's folder holds the term's file, the results, and what is none of the course's.
    let served =
        Served::start_by(lab.command("serve term.toml --cases . --out out --listen 127.0.0.1:0"), lab);
    let lab = &served.lab;
    let copied =
        stdout(&lab.shell("cd out/server/published/1/source; find . -type f -perm -u+x; ls").success());
    assert!(
        copied.contains("lib/double.sh\n") && !copied.contains("\nout\n") && !copied.contains("kept"),
        "{copied}"
    );

    lab.write("given/note.txt", "changed\n");
    assert_eq!(lab.json(DRY_RUN, 0)["assignments"][0]["change"], "exercise");
    lab.write_all(&[("given/note.txt", "given\n"), ("double/statement.md", "# Twice\n")]);
    assert_eq!(lab.json(DRY_RUN, 0)["assignments"], json!([]));

    lab.shell("rm -r lib given kept double double-* course.toml roster.csv term.toml").success();
    let script = "read n; [ -f note.txt ] && { [ $n = 21 ] || [ -d empty ]; } && echo $((2 * n))\n";
    assert_eq!(served.as_person("student-01").hand_in(script)["report"]["score"], 4.0);
}

#[test]
fn what_falls_due_before_it_is_ready_is_awaited() {
    needs!("git");
    let mut served = with_work("");
    let soon = (jiff::Timestamp::now() + jiff::SignedDuration::from_secs(6))
        .strftime("%Y-%m-%d %H:%M:%S")
        .to_string();
    let exam = "name = \"exam\"\npoints = 10\nmarks = \"exam.csv\"";
    let later = ["exercise = \"triple\"", exam]
        .map(|keys| format!("[[assignment]]\n{keys}\ndeadline = \"2999-01-01\"\n"));
    add_to_term(&served.lab, &later.concat());
    served.lab.run(PUBLISH).success().stderr(contains("`triple` has nothing to be marked by yet"));
    served.lab.write("term.toml", served.lab.read("term.toml").replace("2999-01-01", &soon));
    served.lab.run(PUBLISH).success();
    served.restart();
    served.wait_for_grades("student-01,1001,10,,,100,A,yes");
    served.restart();
    served.lab.run(PUBLISH).success().stderr(contains("has no exercise `triple`"));
    served.lab.write("exam.csv", "student,score\nstudent-01,5\n");
    assert_eq!(
        moves(&served.lab.json(PUBLISH, 0)),
        ["student-01 exam null 5.0", "student-01 final 100.0 75.0"]
    );
}

#[test]
fn a_new_edition_runs_only_the_cases_that_are_new() {
    needs!("git");
    let served = Served::start(course(""));
    served.as_person("student-01").hand_in(LEARNT);
    let answers = || {
        stdout(
            &served
                .lab
                .shell("find out/double/.cache -maxdepth 1 -type f ! -name alike | sort | xargs cat")
                .success(),
        )
    };
    let before = answers();
    edit(&served.lab, "cases/double/exercise.toml", "points = 10", "points = 20");
    served.lab.run(PUBLISH).success().stdout(contains("10 → 20"));
    assert_eq!(answers(), before);
    add_cases(&served.lab);
    served.lab.run(DRY_RUN).success();
    let after_the_preview = answers();
    served.lab.run(PUBLISH).success();
    assert!(after_the_preview.len() > before.len() && answers() == after_the_preview);
}

#[test]
fn a_section_with_a_folder_of_its_own_is_regraded_and_frozen_apart() {
    needs!("git");
    let served = Served::start(course("[assignment.section.E]\nfrozen = false"));
    let (lab, evening) = (&served.lab, served.as_person("student-03"));
    served.as_person("student-01").hand_in(LEARNT);
    evening.hand_in(LEARNT);
    edit(lab, "term.toml", "[assignment.section.E]\nfrozen = false", "");
    assert_has(&lab.json(PUBLISH, 1)["problems"][0], "`double-e` has work");
    add_to_term(lab, "[assignment.section.E]\nfrozen = true");
    add_cases(lab);
    assert_eq!(moves(&lab.json(PUBLISH, 0)), ["student-01 double 10.0 5.0", "student-01 final 100.0 50.0"]);
    served.wait_for_grades("student-03,1003,10,100,E");

    // What they handed in with a former section stays theirs to see.
    edit(lab, "roster.csv", "1003,E", "1003,A\nstudent-04,1004,E");
    lab.run(PUBLISH).success();
    let former = "/api/v1/assignments/double-e/submissions";
    assert_eq!(evening.get(former).json(200)["submissions"].as_array().unwrap().len(), 1);
    served.as_person("student-01").get(former).text(404);
}

#[test]
fn the_bundled_course_is_published_until_the_teacher_has_one() {
    needs!("git");
    let lab = course("");
    lab.shell("mv cases later").success();
    edit(&lab, "term.toml", "double", "recorte");
    let served = Served::start(lab);
    assert_eq!(served.lab.json(PUBLISH, 0)["files"], json!([]));
    served.lab.shell("mv later cases").success();
    edit(&served.lab, "term.toml", "recorte", "double");
    served.lab.run(PUBLISH).success().stdout(contains("recorte leaves the term"));
    assert_eq!(served.as_person("student-01").hand_in(RIGHT)["report"]["score"], 10.0);
}

#[test]
fn an_exercise_may_be_swapped_until_it_has_work() {
    needs!("git");
    let served = Served::start(course("name = \"lab1\""));
    served.lab.shell("cp -R cases/double cases/twice; cp -R cases/double-1 cases/twice-1").success();
    served.lab.write("cases/twice/exercise.toml", "points = 3\n");
    edit(&served.lab, "term.toml", "\"double\"", "\"twice\"");
    served.lab.run(PUBLISH).success();
    let student = served.as_person("student-01");
    let sent = student.upload("lab1", &[("twice.sh", RIGHT.as_bytes())]).json(201);
    assert_eq!(student.graded(&sent)["report"]["score"], 3.0);
}

#[test]
fn a_term_of_format_2_moves_to_the_server_and_back() {
    needs!("git", "python3", "gcc");
    let lab = Lab::new();
    let repository = "git init -q -b main term/repos/login-01; cd term/repos/login-01";
    let commits = "git fast-import --quiet < ../../student-01.commits; git reset -q --hard";
    lab.shell(&format!("cp -R '{PROJECT}/tests/format-2/.' .; {repository}; {commits}")).success();
    // Today's gradebook has a column for the section.
    let read = |lab: &Lab, name| {
        lab.read(&format!("results/term/{name}")).replace(",section", "").replace(",S1", "")
    };
    let keys = |lab: &Lab| {
        let people: serde_json::Map<_, _> = serde_json::from_str(&read(lab, "people.json")).unwrap();
        Vec::from_iter(people.into_iter().map(|(key, person)| (key, person["name"].clone())))
    };
    let kept = |lab: &Lab| (read(lab, "grades.csv"), read(lab, "history.csv"), keys(lab));
    let before = kept(&lab);
    let mut served =
        Served::start_by(lab.command("serve term/term.toml --out results/term --listen 127.0.0.1:0"), lab);
    assert_eq!(kept(&served.lab), before);
    served.lab.shell("test -n \"$(ls results/term/lab1/evidence)\"").success();
    edit(&served.lab, "term/term.toml", "handins = \"lab2\"\n", "");
    served.lab.run("publish --out results/term").code(1).stderr(contains("Keep its `handins`"));
    served.kill();
    edit(&served.lab, "term/term.toml", "name = \"lab2\"\n", "name = \"lab2\"\nhandins = \"lab2\"\n");
    served.lab.run("term term/term.toml --out results/term").success();
    assert_eq!(kept(&served.lab), before);
}

#[test]
fn a_kill_leaves_the_old_edition_or_the_new() {
    needs!("git");
    let mut served = with_work("");
    let began = std::time::Instant::now();
    served.lab.run(PUBLISH).success();
    let whole = began.elapsed();
    edit(&served.lab, "cases/double/exercise.toml", "points = 10", "points = 20");
    for eighths in 2..=12 {
        let mut publishing = served.lab.command(PUBLISH).stdout(std::process::Stdio::null()).spawn().unwrap();
        std::thread::sleep(whole * eighths / 8);
        let _ = publishing.kill().and_then(|()| publishing.wait());
        served.restart();
        let grades = served.lab.read("out/grades.csv");
        assert!(["1001,10,100,A\n", "1001,20,100,A\n"].iter().any(|row| grades.contains(row)), "{grades}");
    }
    served.lab.run(PUBLISH).success();
    assert_eq!(served.lab.read("out/history.csv").matches("double,10,20").count(), 1);
}
