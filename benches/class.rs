//! A class of distinct C submissions: how busy the cores are, what a rerun costs, and how it scales.

mod support;

use std::path::Path;

use support::programs::C;
use support::{Watched, gabarito, medians, seconds, watch, write, write_course};

const CASES: usize = 10;

fn first_run(folder: &Path, students: u64) -> Watched {
    for student in 0..students {
        write(&folder.join(format!("{students}/student-{student}/double.c")), C.program(student));
    }
    watch(&mut gabarito(folder, &format!("class {students} --out out-{students} --jobs 2")), 0)
}

fn main() {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let folder = scratch.path();
    write_course(&folder.join("cases"), "sources = ['double.c']", CASES);
    let small = first_run(folder, 300);
    let [rerun] = medians(5, [&|| seconds(&mut gabarito(folder, "class 300 --out out-300 --jobs 2"), 0)]);
    println!("class: distinct C submissions, {CASES} cases each, 2 jobs");
    println!(
        "  300: {:.1} s, with both cores {:.0}% busy",
        small.seconds,
        50.0 * small.cpu_seconds / small.seconds
    );
    println!("  300, unchanged rerun: {rerun:.2} s, {:.0} times as fast", small.seconds / rerun);
    let large = first_run(folder, 3000);
    let rerun = seconds(&mut gabarito(folder, "class 3000 --out out-3000 --jobs 2"), 0);
    println!("  3,000, unchanged rerun: {rerun:.1} s");
    println!(
        "  3,000: {:.1} s, {:.1} times 300; the grader's peak is {:.0} MiB",
        large.seconds,
        large.seconds / small.seconds,
        large.peak_mib
    );
}
