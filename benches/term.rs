//! A term of C assignments: what a rerun and a changed policy cost, and how it scales.

mod support;

use std::path::Path;

use support::{Watched, gabarito, medians, seconds, submission, watch, write, write_course};

const CASES: usize = 10;
const ASSIGNMENTS: u64 = 12;

fn write_term(folder: &Path, students: u64, rules: &str) {
    let assignment = |number| {
        format!(
            "[[assignment]]\nexercise = 'double'\nname = 'lab{number}'\nhandins = '{students}/*/lab{number}'\ndeadline = '2020-{number:02}-10'\n"
        )
    };
    let assignments: String = (1..=ASSIGNMENTS).map(assignment).collect();
    write(&folder.join(format!("{students}.toml")), format!("time_zone = 'UTC'\n{rules}\n{assignments}"));
}

fn arguments(students: u64) -> String {
    format!("term {students}.toml --out out-{students} --jobs 2")
}

fn first_run(folder: &Path, students: u64) -> Watched {
    for (student, number) in (0..students).flat_map(|student| (1..=ASSIGNMENTS).map(move |n| (student, n))) {
        let path = folder.join(format!("{students}/student-{student}/lab{number}/double.c"));
        write(&path, submission(student * ASSIGNMENTS + number));
    }
    write_term(folder, students, "");
    watch(&mut gabarito(folder, &arguments(students)), 0)
}

/// Every build and run adds to a cache.
fn cached_bytes(out: &Path) -> u64 {
    let files = walkdir::WalkDir::new(out).into_iter().flatten();
    let cached = files.filter(|file| file.path().parent().is_some_and(|folder| folder.ends_with(".cache")));
    cached.flat_map(|file| file.metadata()).map(|file| file.len()).sum()
}

fn main() {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let folder = scratch.path();
    write_course(&folder.join("cases"), "sources = ['double.c']", CASES);
    println!("term: {ASSIGNMENTS} assignments of distinct C submissions, {CASES} cases each, 2 jobs");
    let (small, usual) = (first_run(folder, 30), first_run(folder, 300));
    println!("  30: {:.1} s", small.seconds);
    let tell = |students: &str, run: &Watched, tenth: &Watched| {
        let (times, peak) = (run.seconds / tenth.seconds, run.peak_mib);
        println!(
            "  {students}: {:.0} s, {times:.1} times a tenth of them; the grader's peak is {peak:.0} MiB",
            run.seconds
        );
    };
    tell("300", &usual, &small);
    let [rerun] = medians(5, [&|| seconds(&mut gabarito(folder, &arguments(300)), 0)]);
    println!("  300, unchanged rerun: {rerun:.2} s, {:.0} times as fast", usual.seconds / rerun);
    let before = cached_bytes(&folder.join("out-300"));
    write_term(folder, 300, "drop_lowest = 2\nlate_penalty = '10%'\nexcused = ['student-7']");
    let changed = seconds(&mut gabarito(folder, &arguments(300)), 0);
    let added = cached_bytes(&folder.join("out-300")) - before;
    println!("  300, changed policy: {changed:.2} s, and {added} bytes of new results in the cache");
    match std::env::var_os("LARGE") {
        Some(_) => tell("3,000", &first_run(folder, 3000), &usual),
        None => println!("  3,000: left out; LARGE=1 adds it"),
    }
}
