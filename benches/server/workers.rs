//! Workers through NATS: one against the server's own queue, many against one, and what is left for the server to do.

use std::cell::Cell;
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use crate::served::Served;
use crate::support::{gabarito, medians, proc_number};
use crate::{STUDENTS, median, rush, rush_of};

/// A debug build only shows that they work.
const IS_A_TRIAL: bool = cfg!(debug_assertions);
const CLASS: u64 = if IS_A_TRIAL { 6 } else { STUDENTS };
const ROUNDS: usize = if IS_A_TRIAL { 1 } else { 5 };
const MANY: usize = if IS_A_TRIAL { 3 } else { 32 };
/// Each waits 0.8 s in each of the ten cases, so that compiling it is a fiftieth of its time.
const WAITING: &str = "#include <stdio.h>\n#include <unistd.h>\n\
    int main(void) { long n; usleep(800000); if (scanf(\"%ld\", &n)) printf(\"%ld\\n\", 2 * n); }\n";

/// A server with `--jobs 0`, its broker and its workers.
struct Cluster {
    served: Served,
    tokens: Vec<String>,
    /// The broker is the first.
    processes: Vec<Child>,
    _store: TempDir,
}

fn tokens_of(served: &Served, students: u64) -> Vec<String> {
    (1..=students).map(|student| served.token(student)).collect()
}

fn cpu_seconds(process: u32) -> f64 {
    let ticks =
        [11, 12].map(|field| proc_number(&format!("/proc/{process}/stat"), ")", field).expect("/proc"));
    ticks.iter().sum::<f64>() / rustix::param::clock_ticks_per_second() as f64
}

impl Cluster {
    /// `None` without nats-server.
    fn start(students: u64, workers: usize, slots: usize) -> Option<Self> {
        let Ok(program) = which::which("nats-server").or_else(|_| which::which("/usr/sbin/nats-server"))
        else {
            println!("workers: skipped, since nats-server is missing");
            return None;
        };
        let quietly = |command: &mut Command| {
            command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("it starts")
        };
        let port =
            TcpListener::bind("127.0.0.1:0").and_then(|free| free.local_addr()).expect("a port").port();
        let (store, queue) =
            (tempfile::tempdir().expect("a folder"), format!("--queue nats://127.0.0.1:{port}"));
        let mut broker = Command::new(program);
        broker.args(["-js", "-a", "127.0.0.1", "-p", &port.to_string(), "-sd"]).arg(store.path());
        let mut processes = vec![quietly(&mut broker)];
        let served = Served::start_with(students, "", &format!("--jobs 0 {queue}"));
        let worker = format!("worker --jobs {slots} {queue}");
        processes.extend((0..workers).map(|_| quietly(&mut gabarito(served.path(), &worker))));
        let cluster = Self { tokens: tokens_of(&served, students), served, processes, _store: store };
        let teacher = cluster.served.token("teacher");
        let has_all = |_| {
            std::thread::sleep(Duration::from_millis(200));
            cluster.served.get(&teacher, "/staff").matches("grading 0 of").count() == workers
        };
        assert!((0..300).any(has_all), "the workers do not come");
        Some(cluster)
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        for process in self.processes.iter_mut().rev() {
            let _ = process.kill().and_then(|()| process.wait());
        }
    }
}

pub fn against_own_queue() {
    let Some(cluster) = Cluster::start(CLASS, 1, 2) else { return };
    let alone = Served::start(CLASS, "");
    let (tokens, seed) = (tokens_of(&alone, CLASS), Cell::new(0));
    let time = |served: &Served, tokens: &[String]| {
        let (_, seconds) = rush(served, tokens, Duration::from_secs(1), seed.get());
        // The gradebook is written meanwhile, and the other is not to pay for that.
        std::thread::sleep(Duration::from_secs(3));
        seconds
    };
    let own = || {
        seed.set(seed.get() + 1);
        time(&alone, &tokens)
    };
    let [own, lent] = medians(ROUNDS, [&own, &|| time(&cluster.served, &cluster.tokens)]);
    println!(
        "{CLASS} submissions: {own:.1} s in the server's own queue, {lent:.1} s with one worker; {:.2} of its speed",
        own / lent
    );
}

/// In submissions a second.
fn throughput(workers: usize) -> Option<f64> {
    let students = workers as u64 * if IS_A_TRIAL { 1 } else { 4 };
    let cluster = Cluster::start(students, workers, 1)?;
    let time = |round: u64, tokens: &[String]| {
        let source = |student| format!("{WAITING}// {round} {student}\n");
        rush_of(&cluster.served, tokens, Duration::ZERO, round, &source).1
    };
    // Each worker first fetches the course, and tries its tools.
    time(0, &cluster.tokens[..workers]);
    Some(students as f64 / time(1, &cluster.tokens))
}

pub fn many() {
    let Some((one, many)) = throughput(1).and_then(|one| Some((one, throughput(MANY)?))) else { return };
    println!(
        "jobs that only wait: {one:.2} a second with one worker, {many:.2} with {MANY}; {:.1} times as many",
        many / one
    );
}

/// From the upload to the report and the gradebook.
pub fn cost_to_the_server() {
    let Some(Cluster { served, tokens, processes, .. }) = &Cluster::start(CLASS, 1, 2) else { return };
    let used = || [served.pid(), processes[0].id()].map(cpu_seconds);
    let round = |seed: u64| {
        let before = used();
        rush(served, tokens, Duration::from_secs(5), seed);
        served.get(&served.token("teacher"), "/staff/downloads/grades.csv");
        let after = used();
        [0, 1].map(|which| 1000.0 * (after[which] - before[which]) / CLASS as f64)
    };
    let rounds: Vec<_> = (1..=ROUNDS as u64).map(round).collect();
    let [server, broker] = [0, 1].map(|which| median(rounds.iter().map(|round| round[which]).collect()));
    println!(
        "with --jobs 0, a submission takes {server:.1} ms of the server's CPU time, and {broker:.1} ms of the broker's"
    );
}
