//! Public data sets as classes, with their authors' labels. Half of each set's tasks were held out from tuning.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

/// Pairs are of indexes into `files`.
#[derive(Default)]
pub struct Class {
    pub files: Vec<PathBuf>,
    /// For each copy, the pairs that would show it.
    pub copies: Vec<Vec<(usize, usize)>>,
    /// Pairs that are not labelled as copies.
    pub others: Vec<(usize, usize)>,
}

type Experiments = Vec<(&'static str, Vec<Class>)>;
/// Takes the set's folder, and whether the held-out tasks are wanted.
type Reader = fn(&Path, bool) -> Result<Experiments>;

pub const DATA_SETS: [(&str, Reader); 4] =
    [("IRPLAG", ir_plag), ("CONPLAG", con_plag), ("SOCO", soco), ("CPACK", c_pack)];

fn files_under(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().collect::<Result<Vec<_>, _>>()?;
    let paths = entries.into_iter().map(walkdir::DirEntry::into_path);
    Ok(paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect())
}

impl Class {
    fn of_strangers(files: &[PathBuf]) -> Self {
        let others = (0..files.len()).flat_map(|right| (0..right).map(move |left| (left, right))).collect();
        Self { files: files.into(), copies: Vec::new(), others }
    }

    /// Each of `copies` is of the first file, and is shown by a pair with that or with another copy.
    fn with_copies(files: &[PathBuf], copies: &[PathBuf]) -> Self {
        let added = files.len()..files.len() + copies.len();
        let pairs_of = |copy| added.clone().chain([0]).map(|other| (other, copy)).collect();
        Self {
            files: [files, copies].concat(),
            copies: added.clone().map(pairs_of).collect(),
            ..Self::of_strangers(files)
        }
    }
}

/// `IR-Plag-Dataset`: each task has an original, disguised copies of it, and independent solutions.
fn ir_plag(folder: &Path, is_held_out: bool) -> Result<Experiments> {
    let [mut honest, mut one, mut small, mut ring] = [const { Vec::new() }; 4];
    for task in if is_held_out { 4..=7 } else { 1..=3 } {
        let files = |kind| files_under(&folder.join(format!("case-{task:02}/{kind}")), "java");
        let (own, copies) = ([files("original")?, files("non-plagiarized")?].concat(), files("plagiarized")?);
        honest.push(Class::of_strangers(&own));
        ring.push(Class::with_copies(&own, &copies));
        for (turn, copy) in copies.chunks(1).enumerate() {
            one.push(Class { others: Vec::new(), ..Class::with_copies(&own, copy) });
            let three = own[1..].iter().cycle().skip(turn).step_by(4).take(3);
            small.push(Class::with_copies(&Vec::from_iter(own[..1].iter().chain(three).cloned()), copy));
        }
    }
    Ok(vec![
        ("IR-Plag, no copy", honest),
        ("IR-Plag, one copy", one),
        ("IR-Plag, one copy in a class of five", small),
        ("IR-Plag, all copies as a ring", ring),
    ])
}

/// ConPlag's `versions`: labelled pairs of contest programs. Each problem is a class.
fn con_plag(folder: &Path, is_held_out: bool) -> Result<Experiments> {
    let mut classes = BTreeMap::<u32, Class>::new();
    for row in csv::Reader::from_path(folder.join("labels.csv"))?.into_deserialize() {
        let (left, right, problem, label): (String, String, u32, u8) = row?;
        let class = classes.entry(problem).or_default();
        let mut enrol = |name: &str| {
            let file = format!("{name}.java");
            class.files.iter().position(|known| known.ends_with(&file)).unwrap_or_else(|| {
                class.files.push(folder.join(format!("version_1/{left}_{right}/{file}")));
                class.files.len() - 1
            })
        };
        let pair = (enrol(&left), enrol(&right));
        if label == 1 { class.copies.push(vec![pair]) } else { class.others.push(pair) }
    }
    classes.retain(|problem, _| problem.is_multiple_of(2) == is_held_out);
    Ok(vec![("ConPlag", classes.into_values().collect())])
}

/// SOCO 2014's training set, which lists the pairs that reuse code. Each language is a class.
fn soco(folder: &Path, is_held_out: bool) -> Result<Experiments> {
    let language = if is_held_out { "java" } else { "c" };
    let mut class = Class::of_strangers(&files_under(&folder.join(language), language)?);
    let labels = fs::read_to_string(folder.join(format!("SOCO14-{language}.qrel")))?;
    let index = |name| class.files.iter().position(|file| file.ends_with(name)).context("a file is missing");
    for (one, other) in labels.lines().filter_map(|line| line.trim().split_once(' ')) {
        let (one, other) = (index(one)?, index(other)?);
        class.copies.push(vec![(one, other)]);
        class.others.retain(|&pair| pair != (one.min(other), one.max(other)));
    }
    Ok(vec![("SOCO", vec![class])])
}

/// C-Pack-IPAs' `correct_submissions`: real classes, in which nobody has labelled copies. One is planted, as a student's
/// own file handed in twice.
fn c_pack(folder: &Path, is_held_out: bool) -> Result<Experiments> {
    let mut latest = BTreeMap::<PathBuf, BTreeMap<String, PathBuf>>::new();
    for file in files_under(folder, "c")? {
        let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let [exercise, student, _] = name.split('-').collect::<Vec<_>>()[..] else { continue };
        let is_even = exercise.ends_with(['0', '2', '4', '6', '8']);
        if student.starts_with("stu") && is_even == is_held_out {
            latest.entry(file.with_file_name("")).or_default().insert(student.into(), file);
        }
    }
    let classes = latest.into_values().map(|class| Vec::from_iter(class.into_values()));
    let classes: Vec<_> = classes.filter(|files| files.len() >= 5).collect();
    let planted =
        |files: &Vec<PathBuf>| Class { others: Vec::new(), ..Class::with_copies(files, &files[..1]) };
    Ok(vec![
        ("C-Pack-IPAs, unlabelled", classes.iter().map(|files| Class::of_strangers(files)).collect()),
        ("C-Pack-IPAs, one file twice", classes.iter().map(planted).collect()),
    ])
}
