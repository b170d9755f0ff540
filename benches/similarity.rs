//! Measures `gabarito similar`: how well it ranks the copies in IR-Plag, and how its time grows.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use walkdir::WalkDir;

const ORIGINAL: &str = "original";

#[derive(Deserialize)]
struct Report {
    pairs: Vec<Pair>,
}

#[derive(Deserialize)]
struct Pair {
    left: String,
    right: String,
    score: f64,
}

/// Scores against the original of a task.
#[derive(Default)]
struct Scores {
    copies: Vec<f64>,
    independent: Vec<f64>,
}

fn main() -> Result<()> {
    match env::var_os("IRPLAG").filter(|path| !path.is_empty()) {
        Some(path) => {
            report_accuracy(path.as_ref(), 1..=3, "used for tuning")?;
            report_accuracy(path.as_ref(), 4..=7, "held out")?;
        }
        None => println!("IR-Plag: left out, as IRPLAG does not name the IR-Plag-Dataset folder"),
    }
    let (small, large) = (seconds_for_class(250)?, seconds_for_class(1_000)?);
    println!("1,000 generated submissions: {large:.2} s, {:.1} times the {small:.2} s of 250", large / small);
    Ok(())
}

fn similar(class: &Path, top: usize) -> Result<Vec<Pair>> {
    let output = Command::new(env!("CARGO_BIN_EXE_gabarito"))
        .arg("similar")
        .arg(class)
        .args(["--format", "json", "--top", &top.to_string(), "--min-score", "0"])
        .output()?;
    ensure!(output.status.success(), "gabarito similar failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice::<Report>(&output.stdout)?.pairs)
}

fn report_accuracy(data_set: &Path, tasks: RangeInclusive<u32>, role: &str) -> Result<()> {
    let mut pooled = Scores::default();
    let mut by_task = Vec::new();
    for task in tasks.clone() {
        let folder = data_set.join(format!("case-{task:02}"));
        let scores = score_task(&folder).with_context(|| format!("scoring {}", folder.display()))?;
        by_task.push(format!("{:.3}", scores.auc()));
        pooled.copies.extend(scores.copies);
        pooled.independent.extend(scores.independent);
    }
    println!(
        "IR-Plag {:02}-{:02} ({role}): pooled AUC {:.3} over {} copies and {} independent files; by task {}",
        tasks.start(),
        tasks.end(),
        pooled.auc(),
        pooled.copies.len(),
        pooled.independent.len(),
        by_task.join(", "),
    );
    Ok(())
}

/// Runs all the files of a task as one class, each as one student.
fn score_task(task: &Path) -> Result<Scores> {
    let class = tempfile::tempdir()?;
    let originals = enrol(&task.join(ORIGINAL), class.path(), ORIGINAL)?;
    let copies = enrol(&task.join("plagiarized"), class.path(), "copy")?;
    let independent = enrol(&task.join("non-plagiarized"), class.path(), "independent")?;
    ensure!(originals.len() == 1, "expected one original, found {}", originals.len());

    let students = 1 + copies.len() + independent.len();
    let mut score_of = HashMap::new();
    for Pair { left, right, score } in similar(class.path(), students * students)? {
        if left == originals[0] {
            score_of.insert(right, score);
        } else if right == originals[0] {
            score_of.insert(left, score);
        }
    }
    // A pair that shares nothing is not listed.
    let score = |student: &String| score_of.get(student).copied().unwrap_or(0.0);
    Ok(Scores {
        copies: copies.iter().map(score).collect(),
        independent: independent.iter().map(score).collect(),
    })
}

/// Gives each Java file under `folder` a student's folder in `class`, and returns the students' names.
fn enrol(folder: &Path, class: &Path, prefix: &str) -> Result<Vec<String>> {
    let mut students = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.path().extension().is_some_and(|extension| extension == "java") {
            let student = format!("{prefix}{}", students.len());
            fs::create_dir(class.join(&student))?;
            fs::copy(entry.path(), class.join(&student).join(entry.file_name()))?;
            students.push(student);
        }
    }
    Ok(students)
}

impl Scores {
    /// The chance that a copy outscores an independent file, a tie counting as half.
    fn auc(&self) -> f64 {
        let duels =
            self.copies.iter().flat_map(|copy| self.independent.iter().map(move |other| copy - other));
        let wins: f64 = duels.map(|lead| if lead == 0.0 { 0.5 } else { f64::from(lead > 0.0) }).sum();
        wins / (self.copies.len() * self.independent.len()) as f64
    }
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
        let pairs = similar(class.path(), 20)?;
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
