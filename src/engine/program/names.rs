//! What the names of a student's files and folders say of them.

use base::{files, paths, text};
use regex::regex;

/// The student has put such a file aside.
const WORDS_FOR_OLD: &str = "old older oldest backup backups bak bkp draft drafts previous unused trash wrong broken \
    antigo antiga antigos antigas velho velha velhos anterior anteriores rascunho rascunhos lixo errado errada";
const WORDS_FOR_LATEST: &str = "final new latest last fixed correct corrected working updated ok done \
    novo nova ultimo ultima corrigido corrigida certo certa correto definitivo pronto entrega";
/// With the endings that `sum.py.py` and a recovered `sum.txt.py` keep in their stems.
const WORDS_FOR_VERSION: &str = "v ver version versao copy copia of de rev try attempt tentativa really mesmo \
    txt docx py c cpp java";

fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

fn is_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
}

/// `MyLab02_v3` is `my`, `lab`, `2`, `v` and `3`.
fn words(name: &str) -> Vec<String> {
    let go_together = |a: &char, b: &char| {
        let are_letters = a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase());
        are_letters || (a.is_ascii_digit() && b.is_ascii_digit())
    };
    let plain =
        |word: String| word.parse::<u64>().map_or_else(|_| word.to_lowercase(), |number| number.to_string());
    let characters: Vec<_> = text::without_accents(name).chars().collect();
    characters
        .chunk_by(go_together)
        .filter(|word| word[0].is_alphanumeric())
        .map(String::from_iter)
        .map(plain)
        .collect()
}

/// The names by which an exercise knows a program, without their endings.
pub struct Names(Vec<Vec<String>>);

impl Names {
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self(names.into_iter().map(words).filter(|words| !words.is_empty()).collect())
    }

    /// For each of them that `name` holds, its other words.
    fn remainders(&self, name: &str) -> Vec<Vec<String>> {
        let own = words(name);
        let remainder = |known: &Vec<String>| {
            let mut spans =
                (0..own.len()).flat_map(|start| (start + 1..=own.len()).map(move |end| start..end));
            let span = spans.find(|span| own[span.clone()].concat() == known.concat())?;
            Some([&own[..span.start], &own[span.end..]].concat())
        };
        self.0.iter().filter_map(remainder).collect()
    }

    /// As `ana-sum` holds `sum`.
    pub fn are_in(&self, name: &str) -> bool {
        !self.remainders(name).is_empty()
    }

    /// As `Sum`, `sum (1)` and `sum_final_v3` are versions of `sum`.
    pub fn have_version(&self, name: &str) -> bool {
        let lists = [WORDS_FOR_OLD, WORDS_FOR_LATEST, WORDS_FOR_VERSION];
        let tells_version = |word: &String| is_number(word) || lists.iter().any(|list| is_among(word, list));
        self.remainders(name).iter().any(|rest| rest.iter().all(tells_version))
    }

    /// As `lab1` is a sibling of `lab2`.
    pub fn have_sibling(&self, name: &str) -> bool {
        let own = words(name);
        let is_sibling = |known: &Vec<String>| {
            let fits =
                |(known, own): (&String, &String)| known == own || (is_number(known) && is_number(own));
            own.len() >= known.len() && known.iter().zip(&own).all(fits)
        };
        self.0.iter().any(is_sibling) && !self.are_in(name)
    }

    /// Whether the path says that its file was put aside, by a word that is no part of these names.
    pub fn is_old(&self, path: &str) -> bool {
        let is_ours = |word: &String| self.0.iter().flatten().any(|known| known == word);
        words(path).iter().any(|word| is_among(word, WORDS_FOR_OLD) && !is_ours(word))
    }
}

/// Greater for what looks like a later version.
pub fn recency(path: &str) -> (bool, Vec<u64>) {
    let words = words(path);
    let numbers = words.iter().filter_map(|word| word.parse().ok()).collect();
    (words.iter().any(|word| is_among(word, WORDS_FOR_LATEST)), numbers)
}

/// The path before a browser or a file manager renamed it: `util (1).h` was `util.h`.
pub fn before_copying(path: &str) -> String {
    let mark = regex!(r"(?i)(?: ?\([0-9]+\)| - (?:copy|cópia|copia)| copy)+$");
    let name = format!("{}.{}", mark.replace(&files::stem_of(path), ""), files::extension_of(path));
    paths::beside(path, &name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_siblings_and_strangers_are_told_apart() {
        let names = Names::new(["linked_list", "lab2"]);
        for version in ["LinkedList", "linkedlist (1)", "Cópia de linked_list", "LAB02_final_v3"] {
            assert!(names.have_version(version), "{version}");
        }
        assert!(names.are_in("test_linked_list") && !names.have_version("test_linked_list"));
        assert!(
            names.have_sibling("lab20")
                && names.have_sibling("Lab 1 - final")
                && !names.have_sibling("lab2_1")
        );
        assert!(names.is_old("OldVersions/lab2.c") && !names.is_old("folder/gold.c"));
        assert!(!Names::new(["backup"]).is_old("backup.sh"));
        assert!(recency("sum_v10.c") > recency("sum_v9.c") && recency("sum_final.c") > recency("sum_v10.c"));
    }
}
