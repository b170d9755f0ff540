//! A class of distinct C submissions: how busy the cores are, what a rerun costs, and how it scales.

mod support;

use std::path::Path;

use support::{Watched, gabarito, medians, seconds, watch, write, write_course};

const CASES: usize = 10;

/// Some sixty lines that differ in structure from student to student. One in five is wrong.
fn submission(student: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(student);
    let mut source = String::from("#include <stdio.h>\n");
    for function in 0..5 {
        source += &format!("long step{function}(long a, long b) {{\n");
        for _ in 0..8 {
            let (number, operator) = (rng.u8(1..), ["+", "-", "^", "|", "&", "*"][rng.usize(..6)]);
            source += &match rng.u8(..4) {
                0 => format!("    if (a > {number}) b = b {operator} a;\n"),
                1 => format!("    for (int i = 0; i < {number}; i++) a {operator}= i;\n"),
                2 => format!("    while (b > {number}) b /= 2;\n"),
                _ => format!("    a = (a {operator} b) % {number};\n"),
            };
        }
        source += "    return a + b;\n}\n";
    }
    let factor = if student.is_multiple_of(5) { 3 } else { 2 };
    source
        + &format!(
            "int main(void) {{\n    long n;\n    if (scanf(\"%ld\", &n)) printf(\"%ld\\n\", {factor} * n);\n}}\n"
        )
}

fn first_run(folder: &Path, students: u64) -> Watched {
    for student in 0..students {
        write(&folder.join(format!("{students}/student-{student}/double.c")), submission(student));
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
