use crate::cloned::{Cloned, add_triple, publish_with};
use crate::served::{RIGHT, Served, WRONG, course};

#[test]
fn a_repository_has_what_is_open_and_public_and_nothing_else() {
    needs!("git", "make");
    let lab = course("");
    lab.write("cases/double/statement.pt.md", "# Dobro\n\n![figura](pictures/a%20b.png)\n");
    lab.write_all(&[
        ("cases/double/pictures/a b.png", "shown"),
        ("cases/double/pictures/answer.png", "unshown"),
    ]);
    add_triple(&lab, "opens = \"2099-01-01\"\n[assignment.section.E]\nopens = \"2020-01-01\"");
    let served = Served::start(lab);
    let (student, of_other_section) = (Cloned::by(&served, "1001"), Cloned::by(&served, "1003"));
    let everything = student.run("git log --all --patch").says("double/cases/double-1/input");
    let everything =
        everything.says("double/statement.pt.md").says("pictures/a b.png").says("double/Makefile");
    everything.never_says(&["double-secret", "+777", "|1554|", "2 * n", "triple", "unshown"]);
    let unopened = of_other_section.run("git rev-parse HEAD:triple").exits(0).printed;
    assert_ne!(student.run(&format!("git fetch origin {unopened}")).status, 0);
    student.run("git -c protocol.version=0 ls-remote origin").exits(0).says("refs/heads/course");
    student
        .run(&format!("git ls-remote {}", student.remote.replace("1001.git", "1002.git")))
        .says("not found");
    let teachers = student
        .remote
        .replace(student.api.token.as_ref().unwrap(), &served.as_person("teacher").token.unwrap());
    student.run(&format!("git ls-remote {teachers}")).exits(0);
    student.run(&format!("git push {teachers} HEAD:other")).says("not push to it");
    student.run("cd double; make test-all").exits(1).never_says(&["akefile"]);
    student.write("double/double.sh", WRONG);
    student.run("cd double; make test-all").says("FAILED: 0 / 10");
}

#[test]
fn a_starter_that_gives_the_answer_away_is_not_published() {
    needs!("git");
    let served = Served::start(course(""));
    served.lab.write("cases/double/starter/double.sh", "read x\necho $((x + x))\n");
    served.lab.run("publish --out out").failure().stderr(predicates::str::contains("take the solution out"));
}

#[test]
fn an_assignment_arrives_when_the_clock_opens_it() {
    needs!("git", "make");
    let lab = course("");
    add_triple(&lab, "opens = \"2099-01-01\"");
    let served = Served::start(lab);
    let student = Cloned::by(&served, "1001");
    let soon = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(3);
    publish_with(&served, "2099-01-01", &soon.strftime("%Y-%m-%d %H:%M:%S").to_string());
    crate::support::wait_until("it opens", || jiff::Timestamp::now() > soon);
    student.run("make update; test -f triple/Makefile").exits(0);
    student.run("git push").exits(0).says("handed in nothing");
    student.run("make update").exits(0).says("nothing new");
}

#[test]
fn mends_merge_around_the_students_work_and_hand_in_nothing() {
    needs!("git", "make", "curl");
    let lab = course("counts = \"last\"");
    let starter = |comment: &str, work: &str| format!("# {comment}\n\n\n\n\n{work}");
    lab.write("cases/double/starter/double.sh", starter("Dubble", WRONG));
    let served = Served::start(lab);
    let student = Cloned::by(&served, "1001");
    student
        .push(&[("double/double.sh", &starter("Dubble", WRONG).replace('\n', "\r\n"))])
        .says("handed in nothing");
    let own_makefile = "all:\n\t@echo my own build\n";
    let work = [("double/double.sh", &*starter("Dubble", RIGHT)), ("double/Makefile", own_makefile)];
    student.push(&work).says("double: 10 / 10");
    student.write("triple/triple.sh", "echo 3\n");

    served.lab.write("cases/double/starter/double.sh", starter("Double", WRONG));
    served.lab.write("cases/double/statement.md", "# Double\n\nMended.\n");
    served.lab.write("cases/triple/starter/triple.sh", WRONG);
    add_triple(&served.lab, "");
    served.lab.run("publish --out out").success();
    assert!(student.is_pushed());
    student.run("cd double; make update").exits(0).says("both changed triple/triple.sh");
    assert_eq!(student.read("double/double.sh"), starter("Double", RIGHT));
    student.run("cd double; grep Mended statement.md; make").exits(0).says("my own build");
    student.run("git push").exits(0).says("handed in nothing");
    student.run("git commit -qam work; git push").exits(0).says("triple: 10 / 10").never_says(&["double:"]);
    assert_eq!(student.submissions("double").len(), 1);
}

#[test]
fn an_update_hands_in_no_draft_and_loses_none() {
    needs!("git", "make", "curl");
    let lab = course("counts = \"last\"");
    let starter = |comment: &str, work: &str| format!("# {comment}\n\n\n\n\n{work}");
    lab.write("cases/double/starter/double.sh", starter("Dubble", WRONG));
    let served = Served::start(lab);
    let student = Cloned::by(&served, "1001");
    student.api.hand_in(RIGHT);
    student.write("double/double.sh", starter("Dubble", "echo draft\n"));
    served.lab.write("cases/double/starter/double.sh", starter("Double", WRONG));
    served.lab.run("publish --out out").success();
    student
        .run("git add .; cp double/double.sh draft; echo >>double/double.sh; make update")
        .exits(2)
        .says("since `git add`");
    student.run("mv draft double/double.sh; make update; git push").exits(0).says("handed in nothing");
    assert_eq!(student.read("double/double.sh"), starter("Double", "echo draft\n"));
    assert_eq!(student.submissions("double").len(), 1);
}

#[test]
fn a_compressed_request_is_read() {
    needs!("git", "gzip");
    let served = Served::start(course(""));
    let student = Cloned::by(&served, "1001");
    served.lab.shell("printf '0014command=ls-refs\\n0000' | gzip > request").success();
    let kind = ("content-type", "application/x-git-upload-pack-request");
    let headers = [kind, ("git-protocol", "version=2"), ("content-encoding", "gzip")];
    let request = std::fs::read(served.lab.path("request")).unwrap();
    let reply = student.api.try_send("POST", "/git/1001.git/git-upload-pack", &headers, request).unwrap();
    assert!(reply.text(200).contains("refs/heads/course"));
}
