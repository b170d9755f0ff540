//! `backup`, `restore`, and upgrades.

use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use predicates::str::contains;
use rusqlite::Connection;
use tar::{EntryType, Header};

use crate::cloned::Cloned;
use crate::routes::session_of;
use crate::served::{HALF_RIGHT, PASSWORD, RIGHT, Served, course};
use crate::support::{Lab, PROJECT, edited, stdout, wait_until};

const DATABASE: &str = "out/server/gabarito.sqlite";
const MOST_UPLOADS: usize = 50;

fn unpacked(lab: &Lab, file: &str) -> Vec<u8> {
    let mut tar = Vec::new();
    GzDecoder::new(std::fs::File::open(lab.path(file)).unwrap()).read_to_end(&mut tar).unwrap();
    tar
}

#[test]
fn a_backup_under_load_serves_elsewhere_without_the_teachers_files() {
    needs!("git");
    let lab = course("[[assignment]]\nname = \"exam\"\npoints = 10\nmarks = \"exam.csv\"");
    lab.write("exam.csv", "student,score\nstudent-01,7\nstudent-02,8\nstudent-03,9\n");
    let served = Served::start(lab);
    let (session, teacher) = (session_of(&served, "student-01"), served.as_person("teacher"));
    let (first, third) = (Cloned::by(&served, "1001"), Cloned::by(&served, "1003"));
    first.push(&[("double/double.sh", RIGHT)]).exits(0);
    let (second, acknowledged, is_over) =
        (served.as_person("1002"), Mutex::new(Vec::new()), AtomicBool::new(false));
    let rounds = || (0..MOST_UPLOADS).take_while(|_| !is_over.load(Ordering::Relaxed));
    let before = std::thread::scope(|threads| {
        threads.spawn(|| {
            for round in rounds() {
                let receipt =
                    second.upload("double", &[("double.sh", format!("{HALF_RIGHT}# {round}").as_bytes())]);
                acknowledged.lock().unwrap().push(receipt.json(201));
                std::thread::sleep(std::time::Duration::from_millis(20));
            }
        });
        let pushing = |round| third.push(&[("double/double.sh", &format!("{RIGHT}# {round}"))]).exits(0);
        threads.spawn(move || rounds().map(pushing).count());
        wait_until("there is load", || acknowledged.lock().unwrap().len() > 3 && third.is_pushed());
        wait_until("a push is in", || !third.submissions("double").is_empty());
        let before = acknowledged.lock().unwrap().clone();
        served.lab.run("backup --out out backup.tgz").success();
        is_over.store(true, Ordering::Relaxed);
        before
    });
    assert_eq!(served.lab.path("backup.tgz").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(!served.lab.path("out/server/.tmp-backup").exists());
    served.wait_for_grades("student-02,1002,5,8,65,A");
    served.wait_for_grades("student-03,1003,10,9,95,E");
    let (grades, head) = (served.lab.read("out/grades.csv"), first.run("git rev-parse HEAD").printed);
    let tokens = [&first.api, &second, &teacher].map(|client| client.token.clone().unwrap());

    let elsewhere = Lab::new();
    std::fs::copy(served.lab.path("backup.tgz"), elsewhere.path("backup.tgz")).unwrap();
    drop((first, third));
    drop(served);
    elsewhere.run("restore backup.tgz --out out").success();
    assert!(!elsewhere.path("out/double/.cache").exists() && elsewhere.path("out/double/evidence").exists());
    assert_eq!(elsewhere.path("out").metadata().unwrap().permissions().mode() & 0o077, 0);
    let restored = Served::start(elsewhere);
    let [first, second, teacher] = tokens.map(|token| restored.with_token(&token));
    assert!(before.iter().all(|receipt| second.graded(receipt)["report"]["score"] == 5.0));
    wait_until("the marks are the same", || restored.lab.read("out/grades.csv") == grades);
    let sign_in = restored.as_nobody().post("/sign-in", &[("id", "1001"), ("password", PASSWORD)]);
    assert_eq!(sign_in.status, 303);
    let with_session = restored.as_nobody().try_send("GET", "/marks", &[("cookie", &session)], ());
    assert_ne!(with_session.unwrap().status, 200);
    restored
        .lab
        .shell("for own in out/server/course.git out/server/git/students/*; do git -C $own fsck; done")
        .success();
    let clone = Cloned::by(&restored, "1001");
    assert_eq!(clone.run("git rev-parse HEAD").printed, head);
    clone.push(&[("double/double.sh", HALF_RIGHT)]).exits(0);
    assert_eq!(first.hand_in("echo 1554")["report"]["score"], 5.0);
    teacher.get("/staff/publish").text(200);
    assert!(restored.lab.read("server.log").contains("restored from the backup of"));
}

#[test]
fn restore_refuses_what_is_wrong_and_leaves_nothing() {
    needs!("git");
    let served = Served::start(course(""));
    let lab = &served.lab;
    lab.run("backup --out out out/inside.tgz").code(2).stderr(contains("name a place outside it"));
    lab.run("backup --out out good.tgz").success();
    let refused = |bytes: &[u8], why: &str| {
        lab.write("bad.tgz", bytes);
        lab.run("restore bad.tgz --out new").code(2).stderr(contains(why));
        assert!(!lab.path("new").exists() && !lab.path("escaped").exists());
    };
    let good = std::fs::read(lab.path("good.tgz")).unwrap();
    for length in [good.len() / 2, good.len() - 1] {
        refused(&good[..length], "damaged or cut short");
    }
    for place in [good.len() / 3, good.len() - 6] {
        let mut flipped = good.clone();
        flipped[place] ^= 0x10;
        refused(&flipped, "cannot restore");
    }
    refused(b"", "no backup");
    refused(b"name,id\n", "no backup");

    let tar = unpacked(lab, "good.tgz");
    let mut about = String::new();
    tar::Archive::new(&tar[..])
        .entries()
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .read_to_string(&mut about)
        .unwrap();
    let made_of = |about: &str, name: &str, kind: EntryType| {
        let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
        for (name, kind, bytes) in [("gabarito-backup.json", EntryType::Regular, about), (name, kind, "")] {
            let mut header = Header::new_gnu();
            header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
            header.set_entry_type(kind);
            header.set_size(bytes.len() as u64);
            header.set_mode(0o600);
            header.set_cksum();
            archive.append(&header, bytes.as_bytes()).unwrap();
        }
        archive.into_inner().unwrap().finish().unwrap()
    };
    for name in ["../../escaped", &lab.absolute("escaped")] {
        refused(&made_of(&about, name, EntryType::Regular), "which no backup");
    }
    for kind in [EntryType::Symlink, EntryType::Link, EntryType::Fifo] {
        refused(&made_of(&about, "server", kind), "which no backup");
    }
    refused(&made_of(&about, "grades.csv", EntryType::Regular), "damaged");
    for field in ["\"format\":", "\"database\":"] {
        refused(
            &made_of(&edited(&about, field, &format!("{field}99")), "a", EntryType::Regular),
            "a later gabarito",
        );
    }
    lab.run("restore good.tgz --out out").code(2).stderr(contains("a server keeps out"));
    lab.run("restore good.tgz --out cases").code(2).stderr(contains("not empty"));
    lab.write("killed/.tmp-restoring/grades.csv", "");
    lab.run("serve term.toml --out killed").code(2).stderr(contains("half restored"));
    lab.run("restore good.tgz --out killed").success();
    assert_eq!(lab.read("killed/grades.csv"), lab.read("out/grades.csv"));
}

/// With the settings and the accounts alone, and a teacher.
fn of_an_earlier_release() -> Lab {
    let lab = course("");
    lab.write("out/server/serve.lock", "");
    let db = Connection::open(lab.path(DATABASE)).unwrap();
    for migration in ["db/settings.sql", "accounts/tables.sql"] {
        db.execute_batch(&std::fs::read_to_string(format!("{PROJECT}/src/server/{migration}")).unwrap())
            .unwrap();
    }
    let teacher = "INSERT INTO accounts (key, name, slug, login, ids, role)
        VALUES ('@teacher-2', 'teacher-2', 'teacher-2', 'teacher-2', '[\"teacher-2\"]', 'teacher')";
    db.execute_batch(&format!("{teacher}; PRAGMA user_version = 2")).unwrap();
    lab
}

fn version_and_tables(lab: &Lab, database: &str) -> (u32, u32) {
    let sql = "SELECT user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version";
    Connection::open(lab.path(database)).unwrap().query_row(sql, [], |row| row.try_into()).unwrap()
}

#[test]
fn an_upgrade_copies_the_database_first_and_happens_whole_or_not_at_all() {
    needs!("git");
    let (lab, copy) = (of_an_earlier_release(), "out/server/before-upgrades/version-2.sqlite");
    let before = version_and_tables(&lab, DATABASE);
    let refused = |lab: &Lab, why: &str| {
        let as_it_was = version_and_tables(lab, DATABASE);
        lab.run("token --out out teacher-2").code(2).stderr(contains(why));
        assert_eq!(version_and_tables(lab, DATABASE), as_it_was);
    };
    let running = std::fs::File::open(lab.path("out/server/serve.lock")).unwrap();
    running.lock().unwrap();
    refused(&lab, "an earlier gabarito is using");
    running.unlock().unwrap();
    lab.write("out/server/before-upgrades", "");
    refused(&lab, "cannot be copied");
    std::fs::remove_file(lab.path("out/server/before-upgrades")).unwrap();
    let change = |sql| Connection::open(lab.path(DATABASE)).unwrap().execute_batch(sql).unwrap();
    change("CREATE TABLE moves (in_the_way)");
    refused(&lab, "changed nothing");
    change("DROP TABLE moves");

    let mut served = Served::start(lab);
    served.restart();
    assert_eq!(served.lab.read("server.log").matches(copy).count(), 1);
    assert_eq!(version_and_tables(&served.lab, copy), before);
    assert_eq!(stdout(&served.lab.shell("ls out/server/before-upgrades")), "version-2.sqlite\n");
    served.as_person("teacher-2").get("/staff").text(200);
    served.kill();
    Connection::open(served.lab.path(DATABASE)).unwrap().execute_batch("PRAGMA user_version = 999").unwrap();
    refused(&served.lab, "a later gabarito");
}
