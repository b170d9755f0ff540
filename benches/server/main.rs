//! The server: a push against its parts, a rush before the deadline, fairness, a large course, and workers.

mod large;
mod served;
#[path = "../support/mod.rs"]
mod support;
mod workers;

use std::cell::Cell;
use std::net::TcpListener;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use served::{Served, timed};
use support::programs::C;
use support::{gabarito, medians, seconds, write};

const STUDENTS: u64 = 300;

fn git(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new("git");
    command.args(["-c", "user.name=student", "-c", "user.email=student@example.org"]);
    command.args(arguments.split(' ')).current_dir(folder).env("no_proxy", "127.0.0.1");
    command
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// The plain server is `git daemon`, which has less to do than one that speaks HTTP.
fn push() {
    let served = Served::start(30, "");
    let (folder, clone) = (served.path(), served.path().join("clone"));
    let address = served.url.replace("://", &format!("://student:{}@", served.token(1)));
    seconds(&mut git(folder, &format!("clone {address}/git/1.git clone")), 0);
    seconds(&mut git(folder, "clone --bare clone plain/1.git"), 0);
    let port = TcpListener::bind("127.0.0.1:0").and_then(|free| free.local_addr()).expect("a port").port();
    let core = Command::new("git").arg("--exec-path").output().expect("git").stdout;
    let mut daemon = Command::new(Path::new(String::from_utf8_lossy(&core).trim()).join("git-daemon"));
    daemon.args(["--listen=127.0.0.1", "--export-all", "--enable=receive-pack", &format!("--port={port}")]);
    let daemon = daemon.arg(format!("--base-path={}", folder.join("plain").display())).stderr(Stdio::null());
    let mut daemon = daemon.spawn().expect("git's own server");
    let round = Cell::new(0);
    let [ours, plain, grade] = medians(
        21,
        [
            &|| {
                round.set(round.get() + 1);
                write(&clone.join("double/double.c"), C.program(5 * round.get() + 1));
                seconds(&mut git(&clone, "add ."), 0);
                seconds(&mut git(&clone, "commit -m work"), 0);
                let (time, pushed) = timed(|| git(&clone, "push origin HEAD:main").output().expect("git"));
                assert!(
                    String::from_utf8_lossy(&pushed.stderr).contains("10 / 10"),
                    "the push shows no mark"
                );
                // The gradebook is written meanwhile, and the others are not to pay for that.
                std::thread::sleep(Duration::from_millis(400));
                time
            },
            &|| seconds(&mut git(&clone, &format!("push git://127.0.0.1:{port}/1.git HEAD:main")), 0),
            &|| seconds(&mut gabarito(folder, "grade clone/double/double.c --jobs 2"), 0),
        ],
    );
    daemon.kill().and_then(|()| daemon.wait()).expect("it stops");
    let (ratio, ms) = (ours / (plain + grade), |time: f64| 1000.0 * time);
    println!(
        "a push's mark: {:.0} ms; `grade` {:.0} ms and a plain push {:.0} ms; {ratio:.2} times their sum",
        ms(ours),
        ms(grade),
        ms(plain)
    );
}

/// Each student hands in once, at a random moment within `spread`. Returns each receipt's time, and that until all
/// are graded.
fn rush(served: &Served, tokens: &[String], spread: Duration, seed: u64) -> (Vec<f64>, f64) {
    rush_of(served, tokens, spread, seed, &|student| C.program(seed * STUDENTS + student))
}

fn rush_of(
    served: &Served,
    tokens: &[String],
    spread: Duration,
    seed: u64,
    source_of: &(dyn Fn(u64) -> String + Sync),
) -> (Vec<f64>, f64) {
    let (started, mut random) = (Instant::now(), fastrand::Rng::with_seed(seed));
    let hand_in = |student: u64, token: &str, moment: Duration| {
        std::thread::sleep(moment.saturating_sub(started.elapsed()));
        let (time, id) = timed(|| served.upload(token, &source_of(student)));
        served.wait_for(token, &id);
        time
    };
    let receipts = std::thread::scope(|scope| {
        let begin =
            |(student, token): (u64, &'_ String)| (student, token.clone(), spread.mul_f64(random.f64()));
        let students: Vec<_> = (1..).zip(tokens).map(begin).collect();
        let threads: Vec<_> = students
            .into_iter()
            .map(|(student, token, moment)| scope.spawn(move || hand_in(student, &token, moment)))
            .collect();
        threads.into_iter().map(|thread| thread.join().expect("none is refused")).collect()
    });
    (receipts, started.elapsed().as_secs_f64())
}

fn deadline() {
    let served = Served::start(STUDENTS, "");
    let tokens: Vec<_> = (1..=STUDENTS).map(|student| served.token(student)).collect();
    let alone = |student: usize| {
        let (time, id) = timed(|| served.upload(&tokens[student], &C.program(student as u64)));
        served.wait_for(&tokens[student], &id);
        std::thread::sleep(Duration::from_millis(600));
        time
    };
    let idle = median((0..21).map(alone).collect());
    let (mut receipts, _) = rush(&served, &tokens, Duration::from_secs(60), 1);
    receipts.sort_by(f64::total_cmp);
    let slow = receipts[receipts.len() * 99 / 100];
    println!(
        "{STUDENTS} students in a minute: none refused; a receipt takes {:.1} ms when idle, and the slowest 1% \
         {:.1} ms or more, {:.1} times as long",
        1000.0 * idle,
        1000.0 * slow,
        slow / idle
    );
    let (mut speeds, mut memory) = (Vec::new(), Vec::new());
    for seed in 2..5 {
        let (_, ours) = rush(&served, &tokens, Duration::from_secs(5), seed);
        std::thread::sleep(Duration::from_secs(5));
        memory.push(format!("{:.0}", served.memory_mib()));
        for student in 1..=STUDENTS {
            let path = served.path().join(format!("class-{seed}/student-{student}/double.c"));
            write(&path, C.program(seed * STUDENTS + student));
        }
        let class = format!("class class-{seed} --out out-{seed} --jobs 2");
        speeds.push(seconds(&mut gabarito(served.path(), &class), 0) / ours);
    }
    println!("{STUDENTS} students in five seconds: graded at {:.2} of `class`'s speed", median(speeds));
    println!("  the server's memory after each of three such rushes: {} MiB", memory.join(", "));
}

fn fairness() {
    let served = Served::start(30, "time_limit = '200ms'");
    let (looper, other) = (served.token(1), served.token(2));
    let endless = |copy: u64| format!("int main(void) {{ for (volatile int n = {copy};; n++); }}\n");
    let graded =
        |token: &str, source: String| timed(|| served.wait_for(token, &served.upload(token, &source))).0;
    let job = graded(&looper, endless(0));
    let alone = median((1..6).map(|round| graded(&other, C.program(5 * round + 1))).collect());
    (1..=20).for_each(|copy| drop(served.upload(&looper, &endless(copy))));
    let worst = (6..16).map(|round| graded(&other, C.program(5 * round + 1))).fold(0.0, f64::max);
    println!(
        "behind 20 endless loops of {job:.1} s each: at worst {worst:.2} s, against {alone:.2} s alone; a delay of \
         {:.2} of one job",
        (worst - alone) / job
    );
}

fn main() {
    let only = std::env::var("PART").ok();
    let parts: [(_, fn()); 7] = [
        ("push", push),
        ("rush", deadline),
        ("fairness", fairness),
        ("large", large::pages),
        ("worker", workers::against_own_queue),
        ("workers", workers::many),
        ("cost", workers::cost_to_the_server),
    ];
    for (_, measure) in parts.iter().filter(|(name, _)| only.as_deref().is_none_or(|only| only == *name)) {
        measure();
    }
}
