//! The final marks of random terms agree with a second implementation, which tries every choice of marks to drop.

use std::fmt::Write;

use fastrand::Rng;

use crate::support::*;

const STUDENTS: usize = 12;
const CATEGORIES: [&str; 2] = ["labs", "exams"];
const FORMULA: &str = "(2 * labs + exams) / 3 if min(labs, exams) >= 50 else min(labs, exams)";

struct Assignment {
    category: usize,
    points: f64,
    /// In the even students' section, and in the odd ones'.
    weights: [f64; 2],
    /// `None` for an empty cell.
    marks: Vec<Option<f64>>,
}

struct Term {
    assignments: Vec<Assignment>,
    weights: [f64; 2],
    dropped: [usize; 2],
    has_formula: bool,
}

fn random_term(rng: &mut Rng) -> Term {
    let assignment = |index: usize| {
        let points = [4.0, 10.0, 30.0][rng.usize(..3)];
        let weights = [0; 2].map(|_| f64::from(rng.u8(..5)) / 2.0);
        let mark = |_| (rng.u8(..8) > 0).then(|| f64::from(rng.u32(..=2 * points as u32)) / 2.0);
        Assignment { category: index % 2, points, weights, marks: (0..STUDENTS).map(mark).collect() }
    };
    Term {
        assignments: (0..7).map(assignment).collect(),
        weights: [0; 2].map(|_| f64::from(rng.u8(1..5))),
        dropped: [0; 2].map(|_| rng.usize(..3)),
        has_formula: rng.bool(),
    }
}

fn write(term: &Term, lab: &Lab) {
    let mut file = "roster = 'roster.csv'\nscale = { A = 85, B = 70, C = 50, F = 0 }\n".to_owned();
    file += &if term.has_formula { format!("final = '{FORMULA}'\n") } else { String::new() };
    for (index, name) in CATEGORIES.iter().enumerate() {
        let (weight, dropped) = (term.weights[index], term.dropped[index]);
        writeln!(file, "[category.{name}]\nweight = {weight}\ndrop_lowest = {dropped}").unwrap();
    }
    for (index, Assignment { category, points, weights: [even, odd], marks }) in
        term.assignments.iter().enumerate()
    {
        let category = CATEGORIES[*category];
        writeln!(file, "[[assignment]]\nname = 'a{index}'\ncategory = '{category}'\npoints = {points}")
            .unwrap();
        writeln!(file, "marks = 'a{index}.csv'\nweight = {even}\nsection.odd.weight = {odd}").unwrap();
        let row = |(student, mark): (usize, &Option<f64>)| {
            format!("s{student:02},{}\n", mark.map(|mark| mark.to_string()).unwrap_or_default())
        };
        lab.write(
            &format!("a{index}.csv"),
            format!("name,score\n{}", String::from_iter(marks.iter().enumerate().map(row))),
        );
    }
    let row = |student: usize| format!("s{student:02},{}\n", ["even", "odd"][student % 2]);
    lab.write("roster.csv", format!("name,section\n{}", String::from_iter((0..STUDENTS).map(row))));
    lab.write("term.toml", file);
}

fn to_cents(mark: f64) -> f64 {
    (mark * 100.0 + 1e-7).round() / 100.0
}

fn mean(parts: &[(f64, f64)]) -> Option<f64> {
    let weights: f64 = parts.iter().map(|(weight, _)| weight).sum();
    (weights > 0.0).then(|| parts.iter().map(|(weight, mark)| weight * mark).sum::<f64>() / weights)
}

/// Its mark, and whether one is yet to be entered.
fn category_of(term: &Term, category: usize, student: usize) -> (Option<f64>, bool) {
    let own =
        term.assignments.iter().filter(|own| own.category == category && own.weights[student % 2] > 0.0);
    let part = |own: &Assignment| Some((own.weights[student % 2], 100.0 * own.marks[student]? / own.points));
    let parts: Vec<_> = own.clone().filter_map(part).collect();
    let kept = parts.len().saturating_sub(term.dropped[category]).max(1);
    let choices = (0..1u32 << parts.len()).filter(|choice| choice.count_ones() as usize == kept);
    let mean_of = |choice: u32| {
        mean(&Vec::from_iter((0..parts.len()).filter(|at| choice >> at & 1 == 1).map(|at| parts[at])))
    };
    (choices.filter_map(mean_of).reduce(f64::max).map(to_cents), parts.len() < own.count())
}

fn final_of(term: &Term, marks: [Option<f64>; 2]) -> Option<f64> {
    if !term.has_formula {
        let parts: Vec<_> = (0..2).filter_map(|index| Some((term.weights[index], marks[index]?))).collect();
        return mean(&parts).map(to_cents);
    }
    let (labs, exams) = (marks[0]?, marks[1]?);
    Some(to_cents(if labs < 50.0 || exams < 50.0 { labs.min(exams) } else { (labs + labs + exams) / 3.0 }))
}

#[test]
fn categories_finals_and_grades_agree_with_plain_arithmetic() {
    for seed in 0..8 {
        let (term, lab) = (random_term(&mut Rng::with_seed(seed)), Lab::new());
        write(&term, &lab);
        let results = lab.json("term term.toml --out out --sandbox auto", 0);
        for student in 0..STUDENTS {
            let (found, place) = (&results["students"][student], format!("seed {seed}, student {student}"));
            let [(labs, lacks_lab), (exams, lacks_exam)] =
                [0, 1].map(|index| category_of(&term, index, student));
            let expected = final_of(&term, [labs, exams]);
            let numbers =
                [&found["categories"][0]["score"], &found["categories"][1]["score"], &found["final"]];
            assert_eq!(numbers.map(|number| number.as_f64()), [labs, exams, expected], "{place}");
            let grade = |mark: f64| {
                ["F", "C", "B", "A"][[50.0, 70.0, 85.0].iter().filter(|from| mark >= **from).count()]
            };
            assert_eq!(found["grade"].as_str(), expected.map(grade), "{place}");
            let is_held = lacks_lab || lacks_exam || (term.has_formula && expected.is_none());
            assert_eq!(found["provisional"], is_held, "{place}");
        }
    }
}
