//! Timing whole processes.

#![allow(dead_code, reason = "each benchmark uses a part of this")]

pub mod programs;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

pub const GABARITO: &str = env!("CARGO_BIN_EXE_gabarito");

pub fn write(path: &Path, contents: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().expect("a folder")).expect("a writable folder");
    fs::write(path, contents).expect("a writable file");
}

/// The exercise `double` in `course`, with cases 1 to `count`.
pub fn write_course(course: &Path, settings: &str, count: usize) {
    write(&course.join("double/exercise.toml"), settings);
    for number in 1..=count {
        write(&course.join(format!("double-{number}/input")), format!("{number}\n"));
        write(
            &course.join(format!("double-{number}/expected.snap")),
            format!("---\n---\n|{}|\n", 2 * number),
        );
    }
}

pub fn gabarito(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(GABARITO);
    command.args(arguments.split(' ')).current_dir(folder);
    command
}

/// The wall time of a command that must end with `status`.
pub fn seconds(command: &mut Command, status: i32) -> f64 {
    let started = Instant::now();
    let ended = command.stdout(Stdio::null()).stderr(Stdio::null()).status().expect("the command starts");
    assert_eq!(ended.code(), Some(status), "{command:?}");
    started.elapsed().as_secs_f64()
}

/// The median of each contender, over rounds in which they take turns, so that drift hits all alike.
pub fn medians<const N: usize>(rounds: usize, contenders: [&dyn Fn() -> f64; N]) -> [f64; N] {
    let results: Vec<_> = (0..rounds).map(|_| contenders.map(|contender| contender())).collect();
    std::array::from_fn(|contender| {
        let mut times: Vec<_> = results.iter().map(|round| round[contender]).collect();
        times.sort_by(f64::total_cmp);
        times[rounds / 2]
    })
}

pub struct Watched {
    pub seconds: f64,
    /// Of the grader's own process.
    pub peak_mib: f64,
    /// Of the grader and all that it started.
    pub cpu_seconds: f64,
}

/// The number at `index` among the words after `label` in a /proc file.
pub fn proc_number(path: &str, label: &str, index: usize) -> Option<f64> {
    fs::read_to_string(path).ok()?.rsplit_once(label)?.1.split_whitespace().nth(index)?.parse().ok()
}

/// Reads /proc, so it needs Linux.
pub fn watch(command: &mut Command, status: i32) -> Watched {
    let children_cpu = || {
        [13, 14].map(|field| proc_number("/proc/self/stat", ")", field).expect("/proc")).iter().sum::<f64>()
    };
    let (started, cpu_before) = (Instant::now(), children_cpu());
    let mut child = command.stdout(Stdio::null()).spawn().expect("the command starts");
    let mut peak_kib = 0.0;
    let ended = loop {
        peak_kib = proc_number(&format!("/proc/{}/status", child.id()), "VmHWM:", 0).unwrap_or(peak_kib);
        match child.try_wait().expect("the child can be waited for") {
            Some(ended) => break ended,
            None => std::thread::sleep(Duration::from_millis(5)),
        }
    };
    assert_eq!(ended.code(), Some(status), "{command:?}");
    let cpu_seconds = (children_cpu() - cpu_before) / rustix::param::clock_ticks_per_second() as f64;
    Watched { seconds: started.elapsed().as_secs_f64(), peak_mib: peak_kib / 1024.0, cpu_seconds }
}

/// Runs `measure` while other threads keep every core busy.
pub fn under_load(title: &str, measure: impl FnOnce() + Send) {
    const THREADS_FOR_EACH_CORE: usize = 2;
    let (is_done, cores) =
        (AtomicBool::new(false), std::thread::available_parallelism().map_or(1, usize::from));
    println!("{title}, beside {} busy threads on {cores} cores", THREADS_FOR_EACH_CORE * cores);
    std::thread::scope(|scope| {
        for _ in 0..THREADS_FOR_EACH_CORE * cores {
            scope.spawn(|| {
                while !is_done.load(Ordering::Relaxed) {
                    std::hint::black_box(());
                }
            });
        }
        let outcome = scope.spawn(measure).join();
        is_done.store(true, Ordering::Relaxed);
        outcome.expect("the measuring ends well");
    });
}

/// How many cases a right program fails. `None` for exit 2.
pub fn wrong_verdicts(folder: &Path, program: &str) -> Option<usize> {
    let output = gabarito(folder, &format!("grade {program} --sandbox require --format json")).output();
    let report: serde_json::Value =
        serde_json::from_slice(&output.expect("the grader starts").stdout).ok()?;
    Some(report["cases"].as_array()?.iter().filter(|case| case["verdict"] != "pass").count())
}
