//! A server that is killed at random moments, while students upload and push.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use fastrand::Rng;
use rustix::process::Signal;

use crate::guards::LIST;
use crate::served::{HALF_RIGHT, RIGHT, Served, WRONG, course, serve};
use crate::support::{Lab, stdout};

const KILLS_IN_A_FIRST_START: usize = 20;
const KILLS_IN_A_LATER_START: usize = 30;
const KILLS_UNDER_LOAD: usize = 150;
const STUDENTS: usize = 24;
const SCRIPTS: [(&str, f64); 3] = [(WRONG, 0.0), (HALF_RIGHT, 5.0), (RIGHT, 10.0)];

struct Student {
    id: usize,
    token: String,
    /// The score that each acknowledged submission deserves, by its id or its commit.
    acknowledged: BTreeMap<String, f64>,
}

impl Student {
    /// The same until it is acknowledged, since a student who gets no receipt sends it again.
    fn next_work(&self) -> (String, f64) {
        let count = self.acknowledged.len();
        let (script, score) = SCRIPTS[(count * 7 + self.id) % (self.id % 3 + 1)];
        (format!("{script}# {} {count}\n", self.id), score)
    }

    fn upload(&mut self, served: &Served) {
        let (script, score) = self.next_work();
        let reply = served.with_token(&self.token).try_upload("double", &[("double.sh", script.as_bytes())]);
        if let Some(reply) = reply {
            self.acknowledged.insert(reply.json(201)["id"].as_str().unwrap().into(), score);
        }
    }

    fn remote(&self, served: &Served) -> String {
        served.url.replace("://", &format!("://{0}:{1}@", self.id, self.token))
            + &format!("/git/{}.git", self.id)
    }

    fn push(&mut self, served: &Served) {
        let (script, score) = self.next_work();
        served.lab.write(&format!("{}/double/double.sh", self.id), script);
        let commit = "git add -A; git -c user.name=s -c user.email=s@example.edu commit -qm work >&2 || true";
        let push =
            format!("cd {}; {commit}; git push {} main; git rev-parse HEAD", self.id, self.remote(served));
        let pushed = served.lab.shell(&push);
        let said = String::from_utf8_lossy(&pushed.get_output().stderr);
        assert!(!said.contains("rejected"), "{said}");
        if pushed.get_output().status.success() {
            self.acknowledged.insert(stdout(&pushed).trim().into(), score);
        }
    }

    /// Returns how many submissions the server has of theirs.
    fn check(&self, served: &Served) -> usize {
        let client = served.with_token(&self.token);
        let all = client.get(LIST).json(200)["submissions"].as_array().unwrap().clone();
        let mut unacknowledged = Vec::new();
        for submission in all.iter().map(|submission| client.graded(submission)) {
            let name = submission["commit"].as_str().or(submission["id"].as_str()).unwrap();
            let deserved = self.acknowledged.get(name).copied().unwrap_or_else(|| {
                unacknowledged.push(name.to_owned());
                self.next_work().1
            });
            assert_eq!(submission["report"]["score"], deserved, "{submission}");
        }
        let digests: BTreeSet<_> = all.iter().map(|submission| submission["digest"].as_str()).collect();
        assert!(digests.len() == all.len() && unacknowledged.len() <= 1, "some work was taken twice");
        assert_eq!(all.len() - unacknowledged.len(), self.acknowledged.len(), "{} lost work", self.id);
        all.len()
    }
}

fn kill_while_starting(lab: &Lab, after: Duration) {
    let mut server = serve(lab, "127.0.0.1:0").stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    std::thread::sleep(after);
    server.kill().unwrap();
    let ended = server.wait_with_output().unwrap();
    assert_eq!(ended.status.code(), None, "{}", String::from_utf8_lossy(&ended.stderr));
}

/// Returns how long it took, so that kills fall within a start on any machine.
fn restart(served: &mut Served) -> Duration {
    let began = Instant::now();
    served.restart_elsewhere();
    began.elapsed()
}

fn kill_under_load(served: &Served, students: &mut [Student], random: &mut Rng, life: Duration) {
    let (pushers, uploaders) = students.split_at_mut(3);
    let (pusher, is_alive) = (&mut pushers[random.usize(..3)], &AtomicBool::new(true));
    random.shuffle(uploaders);
    std::thread::scope(|threads| {
        threads.spawn(|| pusher.push(served));
        for half in uploaders.chunks_mut(STUDENTS / 2) {
            threads.spawn(move || {
                for student in half.iter_mut().take(3).take_while(|_| is_alive.load(Ordering::Relaxed)) {
                    student.upload(served);
                    std::thread::sleep(life.div_f64(2.1));
                }
            });
        }
        std::thread::sleep(life);
        is_alive.store(false, Ordering::Relaxed);
        served.signal(Signal::KILL);
    });
}

#[test]
fn nothing_acknowledged_is_lost_in_200_kills() {
    needs!("git");
    let (lab, mut random) = (course(""), Rng::with_seed(25));
    let ids = 1001..1001 + STUDENTS;
    lab.write(
        "roster.csv",
        ids.clone().fold("name,id\n".to_owned(), |rows, id| rows + &format!("student-{id},{id}\n")),
    );
    let began = Instant::now();
    let mut served = Served::start(lab);
    let first_start = began.elapsed();
    for _ in 0..KILLS_IN_A_FIRST_START / 2 {
        served.kill();
        std::fs::rename(served.lab.path("out"), served.lab.path(&format!("old-{}", random.u64(..)))).unwrap();
        (0..2).for_each(|_| kill_while_starting(&served.lab, first_start.mul_f64(random.f64())));
        restart(&mut served);
    }

    let enrol = |id: usize| Student {
        id,
        token: served.as_person(&id.to_string()).token.unwrap(),
        acknowledged: BTreeMap::new(),
    };
    let mut students: Vec<_> = ids.map(enrol).collect();
    for student in &students[..3] {
        served.lab.shell(&format!("git clone -q {} {}", student.remote(&served), student.id)).success();
    }
    let began = Instant::now();
    students[0].push(&served);
    let one_push = began.elapsed();
    for number in 0..KILLS_UNDER_LOAD {
        let start = restart(&mut served);
        let life = one_push.mul_f64(1.5 * random.f64());
        kill_under_load(&served, &mut students, &mut random, life);
        if number % (KILLS_UNDER_LOAD / KILLS_IN_A_LATER_START) == 0 {
            kill_while_starting(&served.lab, start.mul_f64(random.f64()));
        }
    }

    restart(&mut served);
    students[..3].iter_mut().for_each(|student| student.push(&served));
    let taken: usize = students.iter().map(|student| student.check(&served)).sum();
    assert!(taken > KILLS_UNDER_LOAD && students.iter().all(|student| !student.acknowledged.is_empty()));
    served.signal(Signal::TERM);
    assert!(served.wait().success());
    assert_eq!(std::fs::read_dir(served.lab.path("out/received/double")).unwrap().count(), 2 * taken);
    let log = served.lab.read("server.log");
    assert_eq!(log.lines().find(|line| line.contains("error") || line.contains("panicked")), None);
    let grades = served.lab.read("out/grades.csv");
    for Student { id, acknowledged, .. } in &students {
        let best = acknowledged.values().copied().fold(0.0, f64::max);
        assert!(grades.contains(&format!("student-{id},{id},{best},")), "{id} deserves {best}");
    }
    served.lab.run("term term.toml --out out --cases cases").success();
    assert_eq!(served.lab.read("out/grades.csv"), grades);
}
