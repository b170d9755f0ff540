//! What a tester overlooks when it compares two outputs.

use regex::regex;

use crate::keys::Keys;
use engine::course::Spaces;
use engine::report::name_in_json;

/// By default, nothing.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Leniency {
    pub spaces: Option<Spaces>,
    pub blank_lines: bool,
    pub line_breaks: bool,
    /// White space before and after the whole output.
    pub ends: bool,
    pub case: bool,
    pub order: bool,
    pub absolute_tolerance: Option<f64>,
    pub relative_tolerance: Option<f64>,
    /// It does something more, which could not be read.
    pub is_unsure: bool,
}

impl Leniency {
    pub fn of(spaces: Spaces) -> Self {
        Self { spaces: Some(spaces), ..Self::default() }
    }

    pub fn unsure() -> Self {
        Self { is_unsure: true, ..Self::of(Spaces::Trailing) }
    }

    /// All that either overlooks.
    pub fn and(self, other: Self) -> Self {
        use Spaces::{All, OuterAndAmount, Trailing};
        let spaces = match (self.spaces, other.spaces) {
            (one, None) | (None | Some(Trailing), one) | (one, Some(Trailing)) => one,
            (one, another) if one == another => one,
            (Some(All), _) | (_, Some(All)) => Some(All),
            _ => Some(OuterAndAmount),
        };
        Self {
            spaces,
            blank_lines: self.blank_lines || other.blank_lines,
            line_breaks: self.line_breaks || other.line_breaks,
            ends: self.ends || other.ends,
            case: self.case || other.case,
            order: self.order || other.order,
            absolute_tolerance: self.absolute_tolerance.or(other.absolute_tolerance),
            relative_tolerance: self.relative_tolerance.or(other.relative_tolerance),
            is_unsure: self.is_unsure || other.is_unsure,
        }
    }

    pub fn of_diff(arguments: &[String]) -> Self {
        let of_letter = |letter| match letter {
            'w' => Self::of(Spaces::All),
            'b' | 'E' => Self::of(Spaces::Amount),
            'Z' => Self::of(Spaces::Trailing),
            'B' => Self { blank_lines: true, ..Self::default() },
            'i' => Self { case: true, ..Self::default() },
            'I' => Self::unsure(),
            _ => Self::default(),
        };
        let letters = arguments.iter().map(|word| match word.split('=').next().unwrap_or_default() {
            "--ignore-all-space" => "w",
            "--ignore-space-change" | "--ignore-tab-expansion" => "b",
            "--ignore-trailing-space"
            | "--ignore-space-at-eol"
            | "--strip-trailing-cr"
            | "--ignore-cr-at-eol" => "Z",
            "--ignore-blank-lines" => "B",
            "--ignore-case" => "i",
            "--ignore-matching-lines" => "I",
            other => other.strip_prefix('-').filter(|letters| !letters.starts_with('-')).unwrap_or_default(),
        });
        letters.flat_map(str::chars).map(of_letter).fold(Self::default(), Self::and)
    }

    /// Of a command through which an output passes before it is compared.
    pub fn of_filter(tool: &str, arguments: &[String]) -> Self {
        let written = arguments.join(" ");
        match tool {
            "cat" | "tee" | "echo" | "printf" => Self::default(),
            "dos2unix" => Self::of(Spaces::Trailing),
            "sort" if !written.contains('u') || !written.contains('-') => {
                Self { order: true, ..Self::default() }
            }
            "xargs" if arguments.is_empty() => Self { line_breaks: true, ..Self::default() },
            "tr" => Self::of_tr(arguments),
            "grep" if matches!(written.split(' ').collect::<Vec<_>>()[..], ["-v", "^$", ..] | [".", ..]) => {
                Self { blank_lines: true, ..Self::default() }
            }
            "sed" => {
                let scripts = arguments.iter().filter(|word| regex!(r"^(?:s\W|/|\d|\$)").is_match(word));
                scripts
                    .flat_map(|script| script.split(';'))
                    .map(Self::of_sed)
                    .fold(Self::default(), Self::and)
            }
            _ => Self::unsure(),
        }
    }

    fn of_tr(arguments: &[String]) -> Self {
        let is_white = |set: &str| regex!(r"^(?:[ \t]|\\[tnr]|\[:(?:space|blank):\])+$").is_match(set);
        let line_breaks = arguments.iter().any(|set| set.contains(r"\n") || set.contains("space"));
        match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["-d", r"\r"] => Self::of(Spaces::Trailing),
            ["-d", set] if is_white(set) => Self { line_breaks, ..Self::of(Spaces::All) },
            ["-s", set, ..] if is_white(set) => Self { line_breaks, ..Self::of(Spaces::Amount) },
            [from, to] if is_white(from) && is_white(to) => Self { line_breaks, ..Self::of(Spaces::Amount) },
            [from, _] if ["A-Z", "a-z", "upper", "lower"].iter().any(|set| from.contains(set)) => {
                Self { case: true, ..Self::default() }
            }
            _ => Self::unsure(),
        }
    }

    fn of_sed(script: &str) -> Self {
        let script = script.trim();
        if let Some(pattern) = script.strip_prefix('/').and_then(|rest| rest.strip_suffix("/d")) {
            let blank_lines = with_gaps_marked(pattern).replace('_', "") == "^$";
            return if blank_lines { Self { blank_lines, ..Self::default() } } else { Self::unsure() };
        }
        match script.split('/').collect::<Vec<_>>()[..] {
            ["s", pattern, replacement, _] => Self::of_substitution(pattern, replacement, true),
            _ => Self::unsure(),
        }
    }

    /// Of replacing all that a regular expression matches, in each line or in the whole.
    pub fn of_substitution(pattern: &str, replacement: &str, by_lines: bool) -> Self {
        let line_breaks = !by_lines && (pattern.contains(r"\s") || pattern.contains(r"\n"));
        match (&*with_gaps_marked(pattern), replacement) {
            ("_$", "") => Self::of(Spaces::Trailing),
            ("^_" | "^_|_$", "") => Self::of(Spaces::Outer),
            ("_", "") if pattern == r"\r" => Self::of(Spaces::Trailing),
            ("_", "") => Self { line_breaks, ..Self::of(Spaces::All) },
            ("_", " ") => Self { line_breaks, ..Self::of(Spaces::Amount) },
            ("_", r"\n") => Self::of(Spaces::Trailing),
            _ => Self::unsure(),
        }
    }

    pub fn keys(&self) -> Keys {
        let reads_numbers = self.absolute_tolerance.or(self.relative_tolerance).is_some();
        let spaces = self.spaces.filter(|spaces| *spaces != Spaces::Trailing);
        let mut keys = Keys::default();
        if self.order {
            keys.set("compare", "unordered");
        } else if self.line_breaks || reads_numbers {
            keys.set("compare", "tokens");
            keys.set_if_any("absolute_tolerance", self.absolute_tolerance);
            keys.set_if_any("relative_tolerance", self.relative_tolerance);
            keys.set_if_any(
                "ignore_spaces",
                (spaces == Some(Spaces::All) && !reads_numbers).then_some("all"),
            );
        } else if self.spaces.is_some() || self.blank_lines {
            keys.set("compare", "lines");
            keys.set_if_any("ignore_spaces", spaces.map(name_in_json));
            keys.set_if_any("ignore_blank_lines", self.blank_lines.then_some(true));
        } else {
            keys.set("compare", "bytes");
        }
        keys.set_if_any("like", (self.ends && !self.line_breaks && !reads_numbers).then_some("classroom"));
        keys.set_if_any("ignore_case", self.case.then_some(true));
        keys
    }

    /// Whether [`Self::keys`] says all of it.
    pub fn is_exact(&self) -> bool {
        let more_than_order =
            self.line_breaks || self.spaces.is_some_and(|spaces| spaces != Spaces::Trailing);
        !(self.is_unsure || (self.order && more_than_order))
    }
}

/// A regular expression, with `_` for each part that matches only white space.
fn with_gaps_marked(pattern: &str) -> String {
    let gap = regex!(
        r"(?:(?:[ \t]|\\[strn]|\[(?:[ \t]|\\[strn]|\[:(?:space|blank):\])+\])(?:\\?[*+?]|\\?\{\d,\\?\})?)+"
    );
    gap.replace_all(pattern, "_").into()
}
