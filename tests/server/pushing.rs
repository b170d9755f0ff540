use std::io::{Read, Write};

use jiff::Timestamp;

use crate::cloned::{Cloned, add_triple, publish_with};
use crate::limits::{connect, rest_of};
use crate::served::{HALF_RIGHT, RIGHT, ROSTER, Served, WRONG, course};
use crate::support::{Lab, bundled, bundled_wrong, wait_until};

const WORK: &str = "double/double.sh";

#[test]
fn minecraft_is_handed_in_wrong_and_then_right() {
    needs!("git", "gcc", "valgrind", "make", "curl");
    let lab = Lab::new();
    lab.write("roster.csv", ROSTER);
    lab.write("term.toml", "roster = \"roster.csv\"\n[[assignment]]\nexercise = \"minecraft\"\n");
    let served = Served::start(lab);
    let student = Cloned::by(&served, "1001");
    let header = bundled("minecraft/right/minecraft.h");
    let hand_in = |source: &str| {
        let pushed = student.push(&[("minecraft/minecraft.c", source), ("minecraft/minecraft.h", &header)]);
        let pushed = pushed.exits(0).says("minecraft: handed in at");
        // On a busy machine the push gives a link, and this waits longer for the same submission.
        if pushed.printed.contains("Cases passed") { pushed } else { student.run("make -C minecraft submit") }
    };
    hand_in(&bundled_wrong("minecraft", "prompts")).says("minecraft: 0 / 10").says("  → ");
    hand_in(&bundled("minecraft/right/minecraft.c")).says("Your mark is 10 / 10, from this submission");
    assert_eq!(student.submissions("minecraft").len(), 2);
}

#[test]
fn a_push_prints_the_first_failure_and_the_mark_that_counts() {
    needs!("git");
    let served = Served::start(course("deadline = \"2020-01-01\"\nlate_penalty = 0"));
    let student = Cloned::by(&served, "1001");
    let hostile = "printf '\\033]0;title\\007\\n'\n";
    student.push(&[(WORK, hostile)]).exits(0).says("double: 0 / 10").says("double-1").never_says(&["\x1b]"]);
    let half = student.push(&[(WORK, HALF_RIGHT)]).says("Your mark is 5 / 10, from this").says("Days late");
    half.says("This case is hidden").never_says(&["secret", "1554\n"]);
    student.push(&[(WORK, WRONG)]).says("which counts in place of this one").says("after the deadline");
    let commit = student.run("git rev-parse HEAD").printed;
    assert_eq!(student.submissions("double")[2]["commit"], commit.trim());
    student.write(WORK, RIGHT);
    student
        .run("git commit -qam right; git -c http.extraHeader='Accept-Language: pt' push")
        .says("A sua nota é 10");
}

#[test]
fn hidden_results_wait_for_the_deadline() {
    needs!("git");
    let served = Served::start(course("deadline = \"2099-01-01\"\nhidden_results = \"after-deadline\""));
    let pushed = Cloned::by(&served, "1001").push(&[(WORK, HALF_RIGHT)]);
    pushed.says("public cases passed: 1 of 1").never_says(&["/ 10", "hidden", "Your mark"]);
}

#[test]
fn only_new_work_on_main_or_master_is_handed_in() {
    needs!("git");
    let served = Served::start(course(""));
    let student = Cloned::by(&served, "1001");
    student
        .push(&[("notes.txt", "x"), ("Double/double.sh", RIGHT)])
        .says("handed in nothing")
        .says("Double/ is not");
    student.write(WORK, WRONG);
    student.run("git add -A; git commit -qm try; git push origin HEAD:try").exits(0).says("try was kept");
    student.run("git push origin HEAD:course").exits(1).says("is the teacher's");
    student.run("git push origin :main").exits(1).says("cannot be deleted");
    assert!(student.submissions("double").is_empty());
    student.run("git push origin HEAD:master").exits(0).says("double: 0 / 10");
    student.push(&[(WORK, RIGHT)]).says("double: 10 / 10");
    student.push(&[("double/.gitignore", "x")]).says("handed in nothing");
    student.run("git push -f origin origin/course:main; git push origin :master :try").exits(0);
    assert_eq!(student.submissions("double").len(), 2);
    served.wait_for_grades("student-01,1001,10,100,A");
}

#[test]
fn work_that_must_wait_refuses_the_push_so_that_the_same_push_hands_it_in() {
    needs!("git");
    let lab = course("attempts = \"1/hour\"");
    add_triple(&lab, "");
    let served = Served::start(lab);
    let student = Cloned::by(&served, "1001");
    student.push(&[(WORK, WRONG)]).exits(0).says("Attempts left: 0 of 1");
    let both = student.push(&[(WORK, RIGHT), ("triple/triple.sh", "echo 3\n")]);
    both.exits(1).says("double: Your work was not taken").says("triple: 10 / 10");
    assert!(!student.is_pushed());
    publish_with(&served, "1/hour", "2/hour");
    student.run("git push").exits(0).says("double: 10 / 10").says("triple: these files were already");
}

#[test]
fn a_closed_folder_is_kept_and_an_extension_lets_it_in() {
    needs!("git");
    let lab = course("deadline = \"2020-01-01\"\ncloses = \"2020-01-02\"");
    add_triple(&lab, "");
    let served = Served::start(lab);
    let student = Cloned::by(&served, "1001");
    let both = student.push(&[(WORK, RIGHT), ("triple/triple.sh", "echo 3\n")]);
    both.exits(0).says("double closed at").says("is no submission").says("triple: 10 / 10");
    student.push(&[]).exits(0).never_says(&["closed"]);
    assert!(student.is_pushed() && student.submissions("double").is_empty());
    publish_with(&served, "closes =", "extensions = { student-01 = \"2099-01-01\" }\ncloses =");
    student.push(&[]).exits(0).says("double: 10 / 10");
    student.push(&[]).says("handed in nothing");
}

#[test]
fn what_cannot_be_handed_in_is_named() {
    needs!("git");
    let served = Served::start(course(""));
    let student = Cloned::by(&served, "1001");
    student.run("cd double; ln -s /etc/hostname outside; git init -q lib; git -C lib commit -q --allow-empty -m x").exits(0);
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n";
    let pushed = student.push(&[(WORK, RIGHT), ("double/data.bin", pointer), ("double/a\\b.txt", "x")]);
    let pushed =
        pushed.says("outside is a link").says("lib is a submodule").says("data.bin is only a pointer");
    pushed.says("a\\b.txt was left out").says("double: 10 / 10");
    student.run("cd double; mv double.sh work.txt; ln -s work.txt double.sh").exits(0);
    student.push(&[]).says("double: 10 / 10").never_says(&["double.sh is a link"]);
}

#[test]
fn a_push_past_a_limit_is_refused_and_a_large_one_within_them_is_taken() {
    needs!("git");
    let served = Served::start(course(""));
    let student = Cloned::by(&served, "1001");
    student.write("zeros", vec![0; 65 << 20]);
    student.push(&[(WORK, RIGHT)]).exits(1).says("It is too large").says("node_modules");
    // Ten folders deep, each with the one below it ten times.
    let repeated = "tree=$(git rev-parse HEAD:.gabarito)
        for depth in $(seq 10); do tree=$(for n in $(seq 10); do printf '040000 tree %s\\t%s\\n' $tree $n; done | git mktree); done
        git push origin $(git commit-tree -p HEAD -m x $(printf '040000 tree %s\\tdouble\\n' $tree | git mktree)):main";
    student
        .run(&format!("git reset -q --hard origin/main; {repeated}"))
        .exits(1)
        .says("It is too large")
        .says("node_modules");
    student.run("git push origin $(seq -f HEAD:refs/tags/t%g 101)").exits(1).says("100 branches and tags");
    assert!(student.submissions("double").is_empty());
    // Past one MiB, git sends it in chunks.
    student.write("noise", Vec::from_iter(std::iter::repeat_with(|| fastrand::u8(..)).take(2 << 20)));
    student.push(&[(WORK, RIGHT)]).exits(0).says("double: 10 / 10");
}

#[test]
fn a_kill_loses_no_work_and_leaves_no_process_or_lock_in_the_way() {
    needs!("git");
    let mut served = Served::start(course(""));
    let out = served.lab.path("out");
    let gits_at_work = || {
        let folders =
            std::fs::read_dir("/proc").unwrap().flatten().flat_map(|own| own.path().join("cwd").read_link());
        folders.filter(|folder| folder.starts_with(&out)).count()
    };
    let mut push = {
        let student = Cloned::by(&served, "1001");
        student.write(WORK, RIGHT);
        student.run("git add -A; git commit -qm work").exits(0);
        student.command("git push")
    };
    let mut pushing = push.stdout(std::process::Stdio::null()).spawn().unwrap();
    let is_taken = || std::fs::read_dir(out.join("received/double")).unwrap().next().is_some();
    while !is_taken() && pushing.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    served.kill();
    pushing.wait().unwrap();
    wait_until("git has ended", || gits_at_work() == 0);
    served
        .lab
        .shell("for own in out/server/git/students/*; do touch $own/refs/heads/main.lock; done")
        .success();
    served.restart();
    assert!(push.status().unwrap().success());
    served.wait_for_grades("student-01,1001,10,100,A");
    let listed = served.as_person("1001").get("/api/v1/assignments/double/submissions").json(200);
    assert_eq!(listed["submissions"].as_array().unwrap().len(), 1);
}

#[test]
fn work_that_was_pushed_before_the_opening_goes_with_the_next_push() {
    needs!("git");
    let served = Served::start(course("opens = \"2099-01-01\""));
    let student = Cloned::by(&served, "1001");
    student.push(&[("double/double.sh", RIGHT)]).exits(0).never_says(&["10 / 10"]);
    publish_with(&served, "2099", "2020");
    student.push(&[("notes.txt", "to do")]).exits(0).says("double: 10 / 10");
}

#[test]
fn a_slow_push_has_the_time_and_the_rules_of_its_last_byte() {
    needs!("git");
    let served = Served::start(course("deadline = \"2020-01-01\"\ncloses = \"2020-01-02\""));
    let student = Cloned::by(&served, "1001");
    student.write(WORK, RIGHT);
    let packing =
        "git add -A; git commit -qm work; echo HEAD | git pack-objects -q --revs --stdout > .git/sent";
    student.run(packing).exits(0);
    let commits = student.run("echo $(git rev-parse origin/main HEAD)").printed;
    let update = format!("{} refs/heads/main\0report-status side-band-64k", commits.trim());
    let pack = std::fs::read(served.lab.path(&student.folder).join(".git/sent")).unwrap();
    let body = [format!("{:04x}{update}0000", update.len() + 4).into_bytes(), pack].concat();
    let (mut stream, token) = (connect(&served), student.api.token.as_ref().unwrap());
    let head = format!(
        "POST /git/1001.git/git-receive-pack HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {token}\r\n\
        content-type: application/x-git-receive-pack-request\r\ncontent-length: {}\r\n\
        expect: 100-continue\r\nconnection: close\r\n\r\n",
        body.len()
    );
    stream.write_all(head.as_bytes()).unwrap();
    stream.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();

    publish_with(&served, "2020-01-02", "2099-01-02");
    let resumed = Timestamp::now();
    stream.write_all(&body).unwrap();
    let answer = rest_of(stream);
    assert!(answer.contains("double: handed in at"), "{answer}");
    let received: Timestamp = student.submissions("double")[0]["received"].as_str().unwrap().parse().unwrap();
    assert!(received >= resumed, "it is dated {received}, and was sent at {resumed}");
}
