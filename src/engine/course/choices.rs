//! The values of the keys that choose among a few things.

use std::fmt::{self, Display};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use builtin::Builtin;

/// A program of the teacher's, relative to the exercise's folder, or `builtin:NAME`.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub enum Tool {
    Builtin(&'static Builtin),
    Program(PathBuf),
}

impl Tool {
    pub fn builtin(&self) -> Option<&'static Builtin> {
        if let Self::Builtin(builtin) = self { Some(builtin) } else { None }
    }

    /// Its path, unless it is built in.
    pub fn program(&self) -> Option<&PathBuf> {
        if let Self::Program(path) = self { Some(path) } else { None }
    }
}

impl TryFrom<String> for Tool {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let Some(name) = written.strip_prefix("builtin:") else { return Ok(Self::Program(written.into())) };
        let unknown = || format!("there is no builtin:{name}; the built-in ones are {}", builtin::names());
        builtin::find(name).map(Self::Builtin).ok_or_else(unknown)
    }
}

/// The exit status that a case expects.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "toml::Value")]
pub enum Exit {
    Status(i32),
    Nonzero,
    Any,
}

impl Default for Exit {
    fn default() -> Self {
        Self::Status(0)
    }
}

impl Exit {
    pub fn accepts(self, status: i32) -> bool {
        match self {
            Self::Status(expected) => status == expected,
            Self::Nonzero => status != 0,
            Self::Any => true,
        }
    }
}

impl TryFrom<toml::Value> for Exit {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        let mend = "write a number from 0 to 255, \"nonzero\" or \"any\"";
        match (value.as_integer(), value.as_str()) {
            (Some(status @ 0..=255), _) => Ok(Self::Status(status as i32)),
            (_, Some("nonzero")) => Ok(Self::Nonzero),
            (_, Some("any")) => Ok(Self::Any),
            _ => Err(format!("{value} is no exit status; {mend}")),
        }
    }
}

impl Display for Exit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Status(status) => write!(formatter, "{status}"),
            Self::Nonzero => formatter.write_str("\"nonzero\""),
            Self::Any => formatter.write_str("\"any\""),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Kattis,
    Testlib,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Compare {
    /// Byte for byte. The default.
    #[default]
    Bytes,
    /// Apart from spaces at the ends of lines, and blank lines at the end.
    Lines,
    /// The same words in order, however they are spaced.
    Tokens,
    /// The output contains the golden, less its last newline.
    Contains,
    /// The golden is a regular expression that matches somewhere. `^` and `$` match at each line.
    Regex,
    /// The output ends with the golden's words, whatever the punctuation and capitals.
    LastWords,
    /// The same numbers in order, whatever text is around them. `3,5` is two numbers.
    Numbers,
    /// The same lines, in any order.
    Unordered,
    /// The same picture.
    Image,
}

/// Which spaces within a line do not count.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Spaces {
    /// Those at a line's end. The default.
    #[default]
    Trailing,
    /// Those at both ends.
    Outer,
    /// How many stand together, as in `diff -b`.
    Amount,
    /// Those at both ends, and how many stand together.
    OuterAndAmount,
    /// All, as in `diff -w`. It also applies to `"tokens"`.
    All,
}

impl Compare {
    pub fn reads_numbers(self) -> bool {
        matches!(self, Self::Tokens | Self::Numbers)
    }

    /// Whether the golden is something that a person wrote to be looked for, and not a whole output.
    pub fn searches(self) -> bool {
        matches!(self, Self::Contains | Self::Regex | Self::LastWords)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Delivery {
    /// On standard input. The default.
    #[default]
    Stdin,
    /// As a file named `input`, which is the last argument.
    File,
    /// Typed line by line, each time the program waits.
    Terminal,
    /// It is code that calls the student's functions.
    Code,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Prompts {
    #[default]
    Exact,
    Any,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Scoring {
    /// Each case that passes earns its points. The default.
    #[default]
    Proportional,
    /// One failure costs them all.
    AllOrNothing,
    /// By CPU time, as a multiple of the reference's.
    Speed,
    /// By the checker's measure, as a multiple of the case's target.
    Quality,
}

/// What `gabarito check` can find.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Lint {
    BrokenExercise,
    OrphanCase,
    DuplicateCase,
    OutsideDomain,
    UnusedPattern,
    BadGolden,
    StaleGolden,
    EmptyGolden,
    CrlfGolden,
    UnusedGolden,
    UnusedTest,
    HiddenCaseGivenOut,
    ReferenceFails,
    ReferenceVaries,
    NearLimit,
    Unmeasurable,
    BadGenerator,
    RightFails,
    WrongPasses,
    BadPatch,
    EmptyPasses,
    StarterPasses,
    SolutionStandsIn,
}

/// Whose reading of an output a comparison follows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Like {
    /// The default.
    #[default]
    Gabarito,
    /// `"last-words"` overlooks signs and decimal points. Under `"numbers"`, a whole number must be printed
    /// whole, others may be off by 1 in 10,000, and a golden that starts with `*` is compared with the last
    /// numbers. Typed lines are not output.
    Vpl,
    /// CRLF, and white space at both ends, are overlooked.
    Classroom,
}
