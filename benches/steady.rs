//! How far a mark by speed moves over 20 gradings on a busy machine, for programs in the middle of the slope.
//!
//! `GRADINGS` sets another number. `LOAD=0` adds no load, for a machine that is busy already.

mod support;

use std::path::Path;
use std::time::Instant;

use support::{gabarito, under_load, write, write_course};

const SETTINGS: &str = "reference = 'reference.c'\ntime_limit = '2s'
[[group]]\nname = 'speed'\ncases = ['*']\nscoring = 'speed'\nfull_at = 1.5\nzero_at = 10\n";

/// Load slows a `chain` little, `pairs` through a shared core, and a `sieve` through shared caches and memory.
const WORK: &str = "#include <stdio.h>\n#include <stdlib.h>\nvolatile unsigned long kept;
void chain(long n) { unsigned long x = 1; while (n--) x = x * 6364136223846793005 + 1, x ^= x >> 29; kept = x; }
void pairs(long n) {
    int *a = malloc(n * sizeof *a); long count = 0;
    for (long i = 0; i < n; i++) a[i] = rand();
    for (long i = 0; i < n; i++) for (long j = 0; j < i; j++) count += a[j] > a[i];
    kept = count;
}
void sieve(long n) {
    char *out = calloc(n, 1); long count = 0;
    for (long i = 2; i < n; i++) if (!out[i]) { count++; for (long j = i * i; j < n; j += i) out[j] = 1; }
    kept = count;
}";

/// Each with the reference's work, and the program's.
const CONTESTS: [(&str, &str, &str); 3] = [
    ("both compute", "pairs(14000)", "pairs(28000)"),
    ("unlike work", "chain(25000000)", "pairs(28000)"),
    ("both wait for memory", "sieve(10000000)", "sieve(25000000)"),
];

fn program(work: &str) -> String {
    format!(
        "{WORK}\nint main(void) {{ long n; if (scanf(\"%ld\", &n) == 1) {work}, printf(\"%ld\\n\", 2 * n); }}\n"
    )
}

fn main() {
    let gradings = std::env::var("GRADINGS").map_or(20, |count| count.parse().expect("GRADINGS is a number"));
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let folder = scratch.path();
    write_course(&folder.join("cases"), SETTINGS, 1);
    let measure_all = || {
        for (name, reference, own) in CONTESTS {
            write(&folder.join("cases/double/reference.c"), program(reference));
            write(&folder.join("double.c"), program(own));
            measure(folder, name, gradings);
        }
    };
    match std::env::var("LOAD").as_deref() {
        Ok("0") => measure_all(),
        _ => under_load("steady: marks by speed, out of 10", measure_all),
    }
}

fn measure(folder: &Path, name: &str, gradings: usize) {
    let (started, mut marks) = (Instant::now(), Vec::new());
    for _ in 0..gradings {
        let output = gabarito(folder, "grade double.c --format json").output().expect("the grader starts");
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).expect("a report");
        marks.extend(report["score"].as_f64().filter(|_| report["provisional"] == false));
    }
    marks.sort_by(f64::total_cmp);
    let (held, seconds) = (gradings - marks.len(), started.elapsed().as_secs_f64() / gradings as f64);
    let spread = marks.last().zip(marks.first()).map_or(f64::NAN, |(most, least)| (most - least) * 10.0);
    println!(
        "  {name:22} {spread:.0}% of full marks between the least and the most; {held} held; {seconds:.1} s each"
    );
    println!("  {:22} {marks:?}", "");
}
