//! What a confined case costs, against a bare spawn and against online-judge-tools.
//!
//! `OJ` names that tool's `oj`; by default it is looked for on the `PATH`.

mod support;

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use support::{gabarito, medians, seconds, watch, write, write_course};

const CASES: usize = 300;
const DOUBLE: &str =
    "#include <stdio.h>\nint main(void) { long n; if (scanf(\"%ld\", &n)) printf(\"%ld\\n\", 2 * n); }";
const FLOOD: &str = "#include <string.h>\n#include <unistd.h>\nchar b[65536];\n\
    int main(void) { memset(b, 'x', sizeof b); for (int i = 0; i < 65536; i += 200) b[i] = '\\n'; while (write(1, b, sizeof b) > 0); }";

fn main() {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let folder = scratch.path();
    for (name, source) in [("double", DOUBLE), ("flood", FLOOD)] {
        write(&folder.join("main.c"), source);
        seconds(Command::new("cc").args(["-O2", "main.c", "-o", name]).current_dir(folder), 0);
    }
    write_course(&folder.join("cases"), "", CASES);
    cost_of_a_case(folder);
    scaling(folder);
}

/// Starts the program on each input and waits for it, and does nothing else.
fn bare_spawn(folder: &Path) -> f64 {
    let started = Instant::now();
    for number in 1..=CASES {
        let input = File::open(folder.join(format!("cases/double-{number}/input"))).expect("an input");
        let mut program = Command::new(folder.join("double"));
        assert!(
            program
                .env_clear()
                .stdin(input)
                .stdout(Stdio::null())
                .status()
                .expect("the program starts")
                .success()
        );
    }
    started.elapsed().as_secs_f64()
}

fn cost_of_a_case(folder: &Path) {
    let grade =
        |jobs| seconds(&mut gabarito(folder, &format!("grade double --sandbox require --jobs {jobs}")), 0);
    let per_case = |seconds: f64| seconds * 1000.0 / CASES as f64;
    let [bare, one_job] = medians(21, [&|| bare_spawn(folder), &|| grade(1)]).map(per_case);
    println!("runner: {CASES} trivial cases, in ms a case");
    println!("  bare spawn and wait       {bare:.2}");
    println!("  gabarito, confined, 1 job {one_job:.2}  ({:.2} times bare spawn)", one_job / bare);
    let Ok(oj) = which::which(std::env::var_os("OJ").filter(|path| !path.is_empty()).unwrap_or("oj".into()))
    else {
        return println!(
            "  oj is left out: pip install online-judge-tools setuptools, and put it on the PATH or in OJ"
        );
    };
    for number in 1..=CASES {
        write(&folder.join(format!("test/{number}.in")), format!("{number}\n"));
        write(&folder.join(format!("test/{number}.out")), format!("{}\n", 2 * number));
    }
    // A fresh cache of its own stops oj from asking PyPI for updates, which would be timed too.
    let now = std::time::UNIX_EPOCH.elapsed().expect("a clock").as_secs();
    let known = format!("{{\"time\": {now}, \"version\": \"0.0.0\"}}");
    write(
        &folder.join("cache/online-judge-tools/pypi.json"),
        format!("{{\"online-judge-tools\": {known}, \"online-judge-api-client\": {known}}}"),
    );
    let peer = || {
        seconds(
            Command::new(&oj)
                .args(["test", "-c", "./double", "-j", "2"])
                .env("XDG_CACHE_HOME", folder.join("cache"))
                .current_dir(folder),
            0,
        )
    };
    let [two_jobs, peer] = medians(5, [&|| grade(2), &peer]).map(per_case);
    println!("  oj test, 2 jobs           {peer:.2}");
    println!("  gabarito, confined, 2 jobs {two_jobs:.2} ({:.1} times as fast as oj)", peer / two_jobs);
}

fn scaling(folder: &Path) {
    for count in [1000, 10_000] {
        write_course(&folder.join(count.to_string()), "", count);
    }
    for (program, status) in [("double", 0), ("flood", 1)] {
        let [few, many] = [1000, 10_000].map(|count| {
            watch(
                &mut gabarito(
                    folder,
                    &format!("grade {program} --cases {count} --sandbox require --jobs 2 --format json"),
                ),
                status,
            )
        });
        println!(
            "  10,000 cases of `{program}`: {:.1} s, {:.1} times 1,000 cases; the grader's peak is {:.0} MiB",
            many.seconds,
            many.seconds / few.seconds,
            many.peak_mib
        );
    }
}
