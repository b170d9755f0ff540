//! Measures `gabarito similar`: what it lists in public data sets, and how its time grows.
//!
//! `IRPLAG`, `CONPLAG`, `SOCO` and `CPACK` name the sets' folders. `BINARY` names another build to measure.

#[path = "support/copies.rs"]
mod copies;

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use anyhow::{Result, ensure};
use serde::Deserialize;

use copies::{Class, DATA_SETS};

#[derive(Deserialize)]
struct Report {
    pairs: Vec<Pair>,
}

#[derive(Deserialize)]
struct Pair {
    left: String,
    right: String,
}

fn main() -> Result<()> {
    for (variable, read) in DATA_SETS {
        let Some(folder) = env::var_os(variable).filter(|path| !path.is_empty()) else {
            println!("left out a data set, as {variable} does not name its folder");
            continue;
        };
        for (is_held_out, role) in [(false, "used for tuning"), (true, "held out")] {
            for (name, classes) in read(folder.as_ref(), is_held_out)? {
                println!("{name} ({role}): {}", tally(&classes)?);
            }
        }
    }
    let (small, large) = (seconds_for_class(250)?, seconds_for_class(1_000)?);
    println!("1,000 generated submissions: {large:.2} s, {:.1} times the {small:.2} s of 250", large / small);
    Ok(())
}

fn similar(class: &Path, flags: &[&str]) -> Result<Vec<Pair>> {
    // The bundled course has starter code, which these classes were not given.
    let course = tempfile::tempdir()?;
    fs::create_dir(course.path().join("task"))?;
    fs::write(course.path().join("task/exercise.toml"), "")?;
    let binary = env::var_os("BINARY").unwrap_or(env!("CARGO_BIN_EXE_gabarito").into());
    let output = Command::new(binary)
        .arg("similar")
        .arg(class)
        .arg("--cases")
        .arg(course.path())
        .args(["--format", "json"])
        .args(flags)
        .output()?;
    ensure!(output.status.success(), "gabarito similar failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice::<Report>(&output.stdout)?.pairs)
}

fn tally(classes: &[Class]) -> Result<String> {
    let (mut found, mut copies, mut accused, mut others) = (0, 0, 0, 0);
    for class in classes {
        let listed = listed_in(class)?;
        let is_listed = |&(one, other): &(usize, usize)| listed.contains(&(one.min(other), one.max(other)));
        found += class.copies.iter().filter(|pairs| pairs.iter().any(is_listed)).count();
        accused += class.others.iter().filter(|pair| is_listed(pair)).count();
        (copies, others) = (copies + class.copies.len(), others + class.others.len());
    }
    Ok(format!(
        "lists {found} of {copies} copies and {accused} of {others} other pairs, in {} classes",
        classes.len()
    ))
}

/// With the default lowest score. A student's name is their file's index.
fn listed_in(class: &Class) -> Result<HashSet<(usize, usize)>> {
    let folder = tempfile::tempdir()?;
    for (student, file) in class.files.iter().enumerate() {
        let own = folder.path().join(format!("{student:04}"));
        fs::create_dir(&own)?;
        fs::copy(file, own.join(file.file_name().unwrap_or_default()))?;
    }
    let pairs = similar(folder.path(), &["--top", "100000"])?;
    pairs.iter().map(|pair| Ok((pair.left.parse()?, pair.right.parse()?))).collect()
}

/// The best of three runs on a class in which the last student copied the first.
fn seconds_for_class(students: u64) -> Result<f64> {
    let class = tempfile::tempdir()?;
    for student in 0..students {
        let folder = class.path().join(format!("student{student:04}"));
        fs::create_dir(&folder)?;
        fs::write(folder.join("main.c"), program(student % (students - 1), &format!("v{student}")))?;
    }
    let mut best = f64::INFINITY;
    for _ in 0..3 {
        let start = Instant::now();
        let pairs = similar(class.path(), &["--top", "20", "--min-score", "0"])?;
        best = best.min(start.elapsed().as_secs_f64());
        let last = format!("student{:04}", students - 1);
        let found = pairs.first().is_some_and(|pair| pair.left == "student0000" && pair.right == last);
        ensure!(found, "the planted copy is not the first pair");
    }
    Ok(best)
}

/// A hundred lines of C.
fn program(seed: u64, variable: &str) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut text = String::new();
    for function in 0..10 {
        text += &format!("int step{function}(int {variable}, int *cells) {{\n");
        for _ in 0..7 {
            let (number, operator) = (random.u32(1..100), ["+", "-", "*", "/", "%"][random.usize(..5)]);
            text += &match random.u32(..4) {
                0 => format!("    {variable} = {variable} {operator} {number};\n"),
                1 => format!("    if ({variable} > {number}) {variable} {operator}= cells[0];\n"),
                2 => format!("    for (int i = 0; i < {number}; i++) cells[i] {operator}= {variable};\n"),
                _ => format!("    printf(\"%d\\n\", {variable} {operator} {number});\n"),
            };
        }
        text += &format!("    return {variable};\n}}\n");
    }
    text
}
