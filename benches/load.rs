//! Whether right programs ever get a wrong verdict while other work loads every core.
//!
//! `RUNS` sets the number of runs in all; the default is 100,000.

mod support;

use std::process::Command;
use std::time::Instant;

use support::{seconds, under_load, write, write_course, wrong_verdicts};

const CASES: usize = 100;

const START: &str = "#include <pthread.h>\n#include <stdio.h>\n#include <sys/wait.h>\n#include <time.h>\n#include <unistd.h>\n\
    void work(long microseconds) { struct timespec t; do clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t); while (t.tv_nsec < microseconds * 1000); }\n\
    void *brief(void *_) { work(100); return 0; }\nvoid *lengthy(void *_) { work(30000); return 0; }\n\
    int main(void) { long n; pthread_t threads[8]; if (!scanf(\"%ld\", &n)) return 1;";

/// Each with its share of the runs, in thousandths. The last two use a quarter of the time limit, in
/// threads or children that are gone before the run ends.
const PROGRAMS: [(&str, usize, &str); 6] = [
    ("one thread", 600, ""),
    (
        "8 threads",
        250,
        "for (int i = 0; i < 8; i++) pthread_create(threads + i, 0, brief, 0); for (int i = 0; i < 8; i++) pthread_join(threads[i], 0);",
    ),
    ("20 children", 140, "for (int i = 0; i < 20; i++) if (!fork()) _exit(0); while (wait(0) > 0);"),
    (
        "a burst of 100 children",
        8,
        "for (int i = 0; i < 100; i++) if (!fork()) _exit(0); while (wait(0) > 0);",
    ),
    (
        "8 long threads in turn",
        1,
        "for (int i = 0; i < 8; i++) pthread_create(threads, 0, lengthy, 0), pthread_join(threads[0], 0);",
    ),
    (
        "20 long children in turn",
        1,
        "for (int i = 0; i < 20; i++) if (fork()) wait(0); else work(12000), _exit(0);",
    ),
];

fn main() {
    let runs: usize = std::env::var("RUNS").map_or(100_000, |runs| runs.parse().expect("RUNS is a number"));
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let folder = scratch.path();
    // The long programs take longer than this by the clock once they must share a core.
    write_course(&folder.join("cases"), "wall_limit = '0.5s'", CASES);
    under_load("load: right programs", || {
        for (name, share, body) in PROGRAMS {
            write(&folder.join("main.c"), format!("{START} {body} printf(\"%ld\\n\", 2 * n); }}"));
            seconds(
                Command::new("cc").args(["-O2", "-pthread", "main.c", "-o", "double"]).current_dir(folder),
                0,
            );
            measure(folder, name, (runs * share / 1000).div_ceil(CASES));
        }
    });
}

fn measure(folder: &std::path::Path, name: &str, rounds: usize) {
    let (started, mut wrong, mut refused) = (Instant::now(), 0, 0);
    for _ in 0..rounds {
        match wrong_verdicts(folder, "double") {
            Some(count) => wrong += count,
            None => refused += 1,
        }
    }
    let (runs, seconds) = (rounds * CASES, started.elapsed().as_secs_f64());
    println!(
        "  {name:26} {runs:6} runs, {wrong} wrong verdicts, {refused} gradings ended with exit 2 ({seconds:.0} s)"
    );
}
