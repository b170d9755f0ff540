//! Finding a commented line again in a later hand-in.

use serde::{Deserialize, Serialize};

use base::paths;

const CONTEXT: usize = 2;
/// Of a line, only so many characters are kept and compared.
const WIDTH: usize = 200;
/// A line with fewer letters, such as `}` or `i++;`, is known only by its neighbours.
const DISTINCTIVE_LETTERS: usize = 6;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Anchor {
    pub file: String,
    /// From 1.
    pub line: usize,
    pub text: String,
    /// The nearest lines that are not blank, the nearest first.
    before: Vec<String>,
    after: Vec<String>,
    /// No other line of the file read the same.
    unique: bool,
}

fn kept(line: &str) -> String {
    line.trim().chars().take(WIDTH).collect()
}

/// Spaces do not tell two lines apart.
fn is_same(one: &str, other: &str) -> bool {
    one.chars().filter(|c| !c.is_whitespace()).eq(other.chars().filter(|c| !c.is_whitespace()))
}

fn nearest<'a>(lines: impl Iterator<Item = &'a String>) -> Vec<String> {
    lines.filter(|line| !line.is_empty()).take(CONTEXT).cloned().collect()
}

impl Anchor {
    /// `None` if the file has no such line.
    pub fn new(file: &str, text: &str, line: usize) -> Option<Self> {
        let (lines, index): (Vec<_>, _) = (text.lines().map(kept).collect(), line.checked_sub(1)?);
        let own = lines.get(index)?;
        Some(Self {
            file: file.into(),
            line,
            text: own.clone(),
            before: nearest(lines[..index].iter().rev()),
            after: nearest(lines[index + 1..].iter()),
            unique: lines.iter().filter(|other| is_same(other, own)).count() == 1,
        })
    }

    /// Its file and line among `files`, which are paths with their texts. `None` unless that is sure.
    pub fn follow<'a>(&self, files: &[(&'a str, &str)]) -> Option<(&'a str, usize)> {
        let same_path = |path: &str| path == self.file;
        let same_name = |path: &str| paths::name_of(path) == paths::name_of(&self.file);
        let tests: [&dyn Fn(&str) -> bool; 3] = [&same_path, &same_name, &|_| true];
        let fits = tests.into_iter().find(|fits| files.iter().any(|(path, _)| fits(path)))?;
        let mut candidates = Vec::new();
        for &(path, text) in files.iter().filter(|(path, _)| fits(path)) {
            let lines: Vec<_> = text.lines().map(kept).collect();
            let alike = (0..lines.len()).filter(|&index| is_same(&lines[index], &self.text));
            candidates.extend(alike.map(|index| (self.neighbours_kept(&lines, index), path, index + 1)));
        }
        let (all_neighbours, is_alone) = (self.before.len() + self.after.len(), candidates.len() == 1);
        let is_unmoved = |found: &&(usize, &str, usize)| **found == (all_neighbours, &*self.file, self.line);
        if let Some(&(_, path, line)) = candidates.iter().find(is_unmoved) {
            return Some((path, line));
        }
        let most = candidates.iter().map(|(neighbours, ..)| *neighbours).max()?;
        candidates.retain(|(neighbours, ..)| *neighbours == most);
        let is_distinctive = self.text.chars().filter(|c| c.is_alphanumeric()).count() >= DISTINCTIVE_LETTERS;
        let is_sure = (self.unique && is_alone && is_distinctive) || 2 * most > all_neighbours;
        match candidates[..] {
            [(_, path, line)] if is_sure => Some((path, line)),
            _ => None,
        }
    }

    fn neighbours_kept(&self, lines: &[String], index: usize) -> usize {
        let (before, after) = (nearest(lines[..index].iter().rev()), nearest(lines[index + 1..].iter()));
        let pairs = self.before.iter().zip(&before).chain(self.after.iter().zip(&after));
        pairs.filter(|(then, now)| is_same(then, now)).count()
    }
}

#[cfg(test)]
mod tests {
    use super::Anchor;

    const PROGRAM: &str =
        "int f() {\n  a();\n  free(list);\n}\n\nint g() {\n  b();\n  free(list);\n  total = 0;\n}\n";

    fn line_in(changed: &str, line: usize) -> Option<usize> {
        Anchor::new("a.c", PROGRAM, line).unwrap().follow(&[("src/a.c", changed)]).map(|(_, line)| line)
    }

    #[test]
    fn each_line_follows_a_shift_and_a_new_indentation() {
        let shifted = format!("// new\n\n{}", PROGRAM.replace("  ", "\t"));
        for line in 1..=10 {
            assert_eq!(line_in(&shifted, line), Some(line + 2));
        }
    }

    #[test]
    fn a_line_that_is_gone_does_not_pass_its_comment_to_a_twin() {
        assert_eq!(line_in(&PROGRAM.replacen("  free(list);\n", "", 1), 3), None);
        assert_eq!(line_in(&PROGRAM.replace("total = 0", "total = 1"), 9), None);
        assert_eq!(line_in("x\ntotal=0;\ny", 9), Some(2));
    }
}
