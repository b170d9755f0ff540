//! A server whose disk fills up.

use std::io::Write;
use std::process::Command;

use assert_cmd::prelude::*;
use rustix::mount::{MountFlags, mount};
use rustix::process::Signal;

use crate::guards::LIST;
use crate::routes::session_of;
use crate::served::{HALF_RIGHT, RIGHT, Served, course};
use crate::support::{Lab, assert_has, has, wait_until};

/// Whether this process may mount disks. If not, it runs this test again in one that may.
pub fn is_in_own_namespace() -> bool {
    const INSIDE: &str = "GABARITO_TEST_NAMESPACE";
    if std::env::var_os(INSIDE).is_some() {
        return true;
    }
    let (folder, mut unshare) = (tempfile::tempdir().unwrap(), Command::new("unshare"));
    let tried =
        Command::new("unshare").args(["-Urm", "mount", "-t", "tmpfs", "tmpfs"]).arg(folder.path()).output();
    if has("a user namespace", tried.is_ok_and(|tried| tried.status.success())) {
        unshare
            .arg("-Urm")
            .arg(std::env::current_exe().unwrap())
            .env(INSIDE, "1")
            .env("TMPDIR", folder.path());
        let run = unshare.args(["--exact", std::thread::current().name().unwrap()]).assert();
        run.success().stdout(predicates::str::contains("1 passed"));
    }
    false
}

fn with_small_disk(folder: &str) -> Lab {
    let lab = course("");
    std::fs::create_dir_all(lab.path(folder)).unwrap();
    mount("tmpfs", lab.path(folder), "tmpfs", MountFlags::empty(), c"size=16m").unwrap();
    lab
}

/// As another program would.
fn fill(lab: &Lab, path: &str) {
    let mut file = std::fs::File::options().create(true).append(true).open(lab.path(path)).unwrap();
    while file.write_all(&[1; 4096]).is_ok() {}
}

fn files_received(lab: &Lab) -> usize {
    std::fs::read_dir(lab.path("out/received/double")).unwrap().count()
}

#[test]
fn work_is_refused_while_there_is_still_room_for_the_rest() {
    needs!("git");
    if !is_in_own_namespace() {
        return;
    }
    let served = Served::start(with_small_disk("out"));
    let (student, mut random, mut taken) = (served.as_person("student-01"), fastrand::Rng::with_seed(25), 0);
    let refusal = loop {
        let noise: Vec<_> = std::iter::repeat_with(|| random.u8(..)).take(400_000).collect();
        let reply = student.upload("double", &[("double.sh", RIGHT.as_bytes()), ("notes.txt", &noise)]);
        if reply.status != 201 {
            break reply;
        }
        taken += 1;
        assert_eq!(student.graded(&reply.json(201))["report"]["score"], 10.0);
    };
    assert_has(&refusal.json(503)["error"], "not taken. The server's disk is full");
    assert_eq!(files_received(&served.lab), 2 * taken);
    served.wait_for_grades("student-01,1001,10,100,A");
    let cookie = session_of(&served, "student-02");
    assert_eq!(served.as_nobody().try_send("GET", LIST, &[("cookie", &cookie)], ()).unwrap().status, 200);
}

#[test]
fn a_disk_that_others_fill_loses_nothing_even_across_restarts() {
    needs!("git");
    if !is_in_own_namespace() {
        return;
    }
    let mut served = Served::start(with_small_disk("out"));
    let [first, second] = ["student-01", "student-02"].map(|name| served.as_person(name).token.unwrap());
    let graded = served.with_token(&first).hand_in(HALF_RIGHT);
    let slow = format!("sleep 0.5; {RIGHT}");
    let under_way = served.with_token(&second).upload("double", &[("double.sh", slow.as_bytes())]).json(201);
    let teacher = served.as_person("teacher").token.unwrap();
    let remote = |served: &Served| served.url.replace("://", &format!("://1001:{first}@")) + "/git/1001.git";
    served.lab.shell(&format!("git clone {} work", remote(&served))).success();
    served.lab.write("work/double/double.sh", RIGHT);
    served
        .lab
        .shell("cd work; git add -A; git -c user.name=s -c user.email=s@example.edu commit -m work")
        .success();
    let push = |served: &Served| served.lab.shell(&format!("git -C work push {} main", remote(served)));
    let check = |served: &Served| {
        let student = served.with_token(&first);
        let refusal = student.upload("double", &[("double.sh", RIGHT.as_bytes())]);
        assert_has(&refusal.json(503)["error"], "not taken");
        assert_eq!(student.graded(&graded)["report"]["score"], 5.0);
        push(served).failure().stderr(predicates::str::contains("not taken"));
        assert!(served.with_token(&teacher).get("/staff").text(200).contains("disk is full"));
        assert!(student.get("/").text(200).contains("double"));
        assert_eq!(files_received(&served.lab), 4);
    };
    fill(&served.lab, "out/.filler");
    wait_until("it notices", || served.lab.read("server.log").contains("is full"));
    fill(&served.lab, "out/.filler");
    check(&served);
    served.signal(Signal::TERM);
    served.wait();
    fill(&served.lab, "out/.filler");
    for _ in 0..2 {
        served.restart_elsewhere();
        check(&served);
    }

    std::fs::remove_file(served.lab.path("out/.filler")).unwrap();
    assert_eq!(served.with_token(&second).graded(&under_way)["report"]["score"], 10.0);
    push(&served).success();
    served.wait_for_grades("student-01,1001,10,100,A");
    served.wait_for_grades("student-02,1002,10,100,A");
    served.signal(Signal::TERM);
    assert!(served.wait().success());
    served.lab.shell("find out -name '.tmp*'").success().stdout("");
}

#[test]
fn a_full_or_cleared_temporary_folder_is_nobodys_zero() {
    needs!("git");
    if !is_in_own_namespace() {
        return;
    }
    let served = Served::start(with_small_disk("tmp"));
    let student = served.as_person("student-01");
    let needs_room = "sleep 0.3; head -c 2000000 /dev/zero >notes || exit 1\n".to_owned() + RIGHT;
    let receipt = student.upload("double", &[("double.sh", needs_room.as_bytes())]).json(201);
    fill(&served.lab, "tmp/filler");
    wait_until("it notices", || served.lab.read("server.log").contains("nothing is graded"));
    let path = format!("/api/v1/submissions/{}?wait=2", receipt["id"].as_str().unwrap());
    assert!(student.get(&path).json(200)["report"].is_null());

    served.lab.shell("rm -rf tmp/*").success();
    served.wait_for_grades("student-01,1001,10,100,A");
}
