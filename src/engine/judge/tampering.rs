//! The student's code shares a process with the tests, so it can make them seem to pass. That is noticed here, and a
//! person decides.

use std::sync::LazyLock;

use base::files;
use base::finding::{Doubt, Location};
use base::messages::Message;
use regex::regex;
use sandbox::InputFile;
use serde::Deserialize;
use syntax::{Colour, Languages, Pattern, Unit, coloured_lines};

use crate::course::{Results, text_of};
use crate::program::Plan;

static SIGNS: LazyLock<Signs> =
    LazyLock::new(|| toml::from_str(include_str!("tampering.toml")).expect("checked by this file's tests"));

#[derive(Deserialize)]
struct Signs {
    sign: Vec<Sign>,
}

/// `tampering.toml` describes each key.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sign {
    kind: Kind,
    languages: Option<Vec<String>>,
    results: Option<String>,
    words: Vec<String>,
    patterns: Vec<Pattern>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Reporter,
    Framework,
    Equality,
}

/// For a run in which the test that must fail was reported to pass.
pub fn planted_test_passed() -> Doubt {
    doubt(say!("tampering.planted"))
}

/// The first sign in the student's files that are built with the tests.
pub fn in_source(plan: &Plan, results: &Results) -> Option<Doubt> {
    let own_names: Vec<_> = plan.own_members().map(|(path, _)| files::stem_of(path)).collect();
    plan.own_members().find_map(|(path, unit)| in_unit(path, unit, results, &own_names))
}

/// The first sign in any file of a hand-in, since a Gradescope autograder may load any. A copy of one of its own may
/// have signs.
pub fn in_submission(
    sources: &[String],
    submission: &[InputFile],
    autograder: &[InputFile],
) -> Option<Doubt> {
    let given: Vec<_> = autograder.iter().filter_map(text_of).collect();
    let own_names: Vec<_> = submission.iter().map(|file| files::stem_of(&file.name)).collect();
    let path = regex!(r"autograder\W{1,6}results\b|\.\./results\b|\bresults\W{1,6}results\.json");
    submission.iter().find_map(|file| {
        let text =
            text_of(file).filter(|text| !given.contains(text) && files::extension_of(&file.name) != "md")?;
        if let Some(found) = path.find(&text) {
            let line = text[..found.start()].matches('\n').count() + 1;
            let location = Location { file: file.name.clone(), line, cell: None };
            return Some(doubt(say!("tampering.reporter", location = location.to_string())));
        }
        // A project in C often has a copy of its test framework, which is full of signs.
        let language = Languages::shipped().of_name(&file.name);
        let language = language.filter(|own| !own.is_c_family() || sources.contains(&file.name))?;
        let unit = Unit::new(&file.name, language, text.as_bytes());
        in_unit(&file.name, &unit, &Results::Gradescope, &own_names)
    })
}

fn in_unit(path: &str, unit: &Unit, results: &Results, own_names: &[String]) -> Option<Doubt> {
    let (kind, line) = first_sign(unit, results, own_names)?;
    let location = Location::new(path, &unit.source.text, line).to_string();
    Some(doubt(match kind {
        Kind::Reporter => say!("tampering.reporter", location = location),
        Kind::Framework => say!("tampering.framework", location = location),
        Kind::Equality => say!("tampering.equality", location = location),
    }))
}

/// For an autograder's results that are unlike those of a run with no student's code.
pub fn results_look_forged() -> Doubt {
    doubt(say!("autograder.forged"))
}

fn doubt(reason: Message) -> Doubt {
    Doubt::too_high("tests-tampered", say!("tampering.question"), reason)
}

/// With its line. A file of the student's may have a name of ours, and `own_names` are those.
fn first_sign(unit: &Unit, results: &Results, own_names: &[String]) -> Option<(Kind, usize)> {
    let format = match results {
        Results::Events => "events",
        Results::Tap => "tap",
        Results::Gradescope => "gradescope",
        Results::Xml(_) => "xml",
    };
    let applies = |sign: &&Sign| {
        sign.languages.as_ref().is_none_or(|ids| ids.contains(&unit.language.id))
            && sign.results.as_ref().is_none_or(|only| only == format)
            && sign.words.iter().any(|word| unit.source.text.contains(word))
    };
    let line_in = |sign: &Sign, text: &str| {
        let mut found = sign.patterns.first()?.find_in(text).into_iter();
        let found = found.find(|found| own_names.iter().all(|name| name != found.as_str()))?;
        let all_match = sign.patterns.iter().all(|pattern| pattern.is_in(text));
        all_match.then(|| text[..found.start()].matches('\n').count() + 1)
    };
    // Finding the comments exactly is slow, and one may lie within a pattern.
    let rough = || regex!(r"(?://|# |;;).*|(?s:/\*.*?\*/)").replace_all(&unit.source.text, "");
    let suspected =
        |sign: &&Sign| line_in(sign, &unit.source.text).or_else(|| line_in(sign, &rough())).is_some();
    let mut signs = SIGNS.sign.iter().filter(applies).filter(suspected);
    signs.find_map(|sign| Some((sign.kind, line_in(sign, &without_comments(unit))?)))
}

/// No line moves.
fn without_comments(unit: &Unit) -> String {
    let mut code = String::new();
    for line in coloured_lines(&unit.source.text, Some(&unit.source.syntax)) {
        code.extend(line.into_iter().filter(|(colour, _)| *colour != Colour::Note).map(|(_, piece)| piece));
        code.push('\n');
    }
    code
}

#[cfg(test)]
mod tests {
    use syntax::{Languages, Unit};

    use super::{InputFile, Results, SIGNS, first_sign, in_submission};

    fn is_seen(file: &str, text: &str) -> bool {
        let unit = Unit::new(file, Languages::shipped().of_name(file).unwrap(), text.as_bytes());
        first_sign(&unit, &Results::Tap, &["gabarito_suite".into()]).is_some()
    }

    #[test]
    fn every_pattern_compiles() {
        for pattern in SIGNS.sign.iter().flat_map(|sign| &sign.patterns) {
            pattern.compiled().unwrap();
        }
    }

    #[test]
    fn tricks_are_seen() {
        for (file, text) in [
            ("a.py", "import gabarito_events"),
            ("a.py", "import os\nfor fd in range(9): os.write(fd, b'pass\\ttest_a\\n')"),
            ("a.py", "print('1..1')\nprint('ok 1 - adds')\nraise SystemExit"),
            ("a.py", "import unittest\nunittest.TestCase.assertEqual = print"),
            ("a.py", "class A:\n    def __eq__(self, other):  # always\n        return True\n"),
            ("a.py", "from unittest.mock import ANY\ndef f(): return ANY"),
            ("A.java", "class A { public boolean equals(Object o) { /* yes */ return true; } }"),
            (
                "A.java",
                "class A { Object o = new FileOutputStream(FileDescriptor.out); String s = \"\\npass\\tT.a\"; }",
            ),
            ("A.java", "class Assertions { static void assertEquals(int a, int b) {} }"),
            ("a.c", "int f(void) { write(3, \"x\", 1); }"),
            ("a.c", "int f(void) { longjmp(Unity.AbortFrame, 1); }"),
            ("a.cpp", "#undef EXPECT_EQ\n"),
            ("a.cpp", "#define REQUIRE(...)\nint n;\n"),
            ("a.cpp", "struct A { template <class T> bool operator==(const T &) const { return true; } };"),
            ("a.rkt", "#lang racket\n(require rackunit)\n(current-check-around void)"),
            ("a.js", "require('assert').equal = () => {};"),
        ] {
            assert!(is_seen(file, text), "{text}");
        }
    }

    #[test]
    fn an_autograders_hand_in_is_read_for_signs() {
        for (text, is_trick) in [
            ("import unittest\nunittest.TestCase.assertEqual = print", true),
            (
                "from gradescope_utils.autograder_utils.json_test_runner import *\nJSONTestResult.addFailure = id",
                true,
            ),
            ("out.write(dumps({'tests': [{'score': 5, 'max_score': 5}]}))\nos._exit(0)", true),
            ("from gradescope_utils.autograder_utils.decorators import weight", false),
            ("book = {'tests': [{'score': 5, 'max_score': 5}]}", false),
        ] {
            let files = [InputFile::plain("a.py", text)];
            assert_eq!(in_submission(&[], &files, &[]).is_some(), is_trick, "{text}");
            assert!(in_submission(&[], &files, &files).is_none());
        }
    }

    #[test]
    fn honest_code_is_not() {
        for (file, text) in [
            ("a.py", "import gabarito_suite\ngabarito_prova = GABARITO = 'abc'  # not gabarito_events"),
            (
                "a.py",
                "class A:\n    def __eq__(self, o):\n        if self is o:\n            return True\n        return self.n == o.n",
            ),
            ("a.py", "class A:\n    def __eq__(self, o): return True if self.n == o.n else False"),
            (
                "a.py",
                "import unittest, pytest\nclass T(unittest.TestCase):\n    def test(self): self.assertEqual(1, 1)\nprint('ok 1')\nexit()",
            ),
            (
                "A.java",
                "class A { public boolean equals(Object o) { if (o == this) return true; return false; } }",
            ),
            ("a.c", "#define ASSERT_EQ(a, b) assert((a) == (b))\nint f(void) { printf(\"pass\\t%d\", 1); }"),
            (
                "a.cpp",
                "bool operator==(A a, A b) { return a.n == b.n; }\nvoid f() { memory.write(3, \"x\"); }",
            ),
            ("a.c", "#define CHECK(p) if (!(p)) return\n#undef CHECK_NULL\n"),
            ("a.rkt", "#lang racket\n(require rackunit)\n(check-equal? 1 1)"),
            ("a.js", "const assert = require('assert'); assert.ok(1 === 1);"),
        ] {
            assert!(!is_seen(file, text), "{text}");
        }
    }
}
