//! A term of C assignments: what a rerun and a changed policy cost, and how it scales.

mod support;

use std::path::Path;
use std::process::{Command, Stdio};

use support::programs::C;
use support::{Watched, gabarito, medians, seconds, watch, write, write_course};

const CASES: usize = 10;
const ASSIGNMENTS: u64 = 12;

struct Term<'a> {
    folder: &'a Path,
    students: u64,
}

impl Term<'_> {
    fn write(&self, rules: &str) {
        let students = self.students;
        let assignment = |number| {
            format!(
                "[[assignment]]\nexercise = 'double'\nname = 'lab{number}'\nhandins = '{students}/*/lab{number}'\ndeadline = '2020-{number:02}-10'\n"
            )
        };
        let assignments: String = (1..=ASSIGNMENTS).map(assignment).collect();
        write(
            &self.folder.join(format!("{students}.toml")),
            format!("time_zone = 'UTC'\n{rules}\n{assignments}"),
        );
    }

    fn command(&self) -> Command {
        let mut command =
            gabarito(self.folder, &format!("term {0}.toml --out out-{0} --jobs 2", self.students));
        command.stderr(Stdio::null());
        command
    }

    fn first_run(&self, file: &str, source_of: fn(u64) -> String) -> Watched {
        write_course(&self.folder.join("cases"), &format!("sources = ['{file}']"), CASES);
        for (student, number) in
            (0..self.students).flat_map(|student| (1..=ASSIGNMENTS).map(move |n| (student, n)))
        {
            let path = self.folder.join(format!("{}/student-{student}/lab{number}/{file}", self.students));
            write(&path, source_of(student * ASSIGNMENTS + number));
        }
        self.write("");
        watch(&mut self.command(), 0)
    }
}

/// As long as a C submission. It needs no compiler, whose time would hide how the grader's own grows.
fn script(student: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(student);
    let mut step = |_| {
        let (number, operator) = (rng.u8(1..), ["+", "-", "^", "|", "&", "*"][rng.usize(..6)]);
        match rng.u8(..3) {
            0 => format!("    if [ $a -gt {number} ]; then b=$((b {operator} a)); fi\n"),
            1 => format!("    while [ $b -gt {number} ]; do b=$((b / 2)); done\n"),
            _ => format!("    a=$(((a {operator} b) % {number}))\n"),
        }
    };
    let factor = if student.is_multiple_of(5) { 3 } else { 2 };
    format!("steps() {{\n{}}}\nread n\necho $(({factor} * n))\n", (0..56).map(&mut step).collect::<String>())
}

/// Every build and run adds to a cache.
fn cached_bytes(out: &Path) -> u64 {
    let files = walkdir::WalkDir::new(out).into_iter().flatten();
    let cached = files.filter(|file| file.path().parent().is_some_and(|folder| folder.ends_with(".cache")));
    cached.flat_map(|file| file.metadata()).map(|file| file.len()).sum()
}

fn main() {
    let [in_c, in_shell] = [(); 2].map(|()| tempfile::tempdir().expect("a scratch folder"));
    println!("term: {ASSIGNMENTS} assignments of distinct submissions, {CASES} cases each, 2 jobs");
    let term = Term { folder: in_c.path(), students: 300 };
    let first = term.first_run("double.c", |student| C.program(student));
    println!("  300 in C: {:.0} s; the grader's peak is {:.0} MiB", first.seconds, first.peak_mib);
    let [rerun] = medians(5, [&|| seconds(&mut term.command(), 0)]);
    println!("  unchanged rerun: {rerun:.2} s, {:.0} times as fast", first.seconds / rerun);
    let before = cached_bytes(&in_c.path().join("out-300"));
    term.write("drop_lowest = 2\nlate_penalty = '10%'\nexcused = ['student-7']");
    let changed = seconds(&mut term.command(), 0);
    let added = cached_bytes(&in_c.path().join("out-300")) - before;
    println!("  changed policy: {changed:.2} s, and {added} bytes of new results in the cache");
    let [small, large] =
        [300, 3000].map(|students| Term { folder: in_shell.path(), students }.first_run("double.sh", script));
    println!(
        "  in shell, 300: {:.0} s; 3,000: {:.0} s, {:.1} times as long, and the grader's peak is {:.0} MiB",
        small.seconds,
        large.seconds,
        large.seconds / small.seconds,
        large.peak_mib
    );
}
