//! The kinds of failure. Their names are those of the JSON.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::messages::Message;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Pass,
    WrongOutput,
    Crash,
    Timeout,
    MemoryLimit,
    OutputLimit,
    NotRun,
}

impl Verdict {
    pub fn label(self) -> Message {
        match self {
            Self::Pass => say!("verdict.pass"),
            Self::WrongOutput => say!("verdict.wrong-output"),
            Self::Crash => say!("verdict.crash"),
            Self::Timeout => say!("verdict.timeout"),
            Self::MemoryLimit => say!("verdict.memory-limit"),
            Self::OutputLimit => say!("verdict.output-limit"),
            Self::NotRun => say!("verdict.not-run"),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Encoding,
    LineEndings,
    TrailingSpace,
    FinalNewline,
    BlankLines,
    LetterCase,
    Accents,
    DecimalComma,
    NumberFormat,
    Spacing,
    Rounding,
    ExtraText,
    CutShort,
    NoOutput,
    WrongStream,
    WrongValue,
    WrongExitStatus,
    MissingFile,
    NotAPicture,
    PictureSize,
    BlankPicture,
    MisplacedPicture,
    WrongColours,
    WrongPixels,
    NoWindow,
    WrongReturn,
    WrongArgument,
    SharedList,
    Rejected,
    ExitStatus,
    SegmentationFault,
    ArithmeticError,
    Abort,
    IllegalInstruction,
    Signal,
    ProcessLimit,
    CpuTime,
    WallTime,
    Memory,
    OutputSize,
    DiskLimit,
    BuildFailed,
    MissingFunction,
    WrongDeclaration,
    FailedTest,
    NotCaught,
    MissingReturn,
    VoidMain,
    WantsMoreInput,
    UnreadInput,
    Deadlock,
    NotListening,
    ForkDuplicates,
    PrintsNotReturns,
    NotOffered,
    WindowsOnly,
    CurlyQuotes,
    WarningsAsErrors,
    /// One that a checker names.
    #[serde(untagged)]
    Other(String),
}

impl Cause {
    /// By its name in the JSON.
    pub fn named(name: &str) -> Self {
        serde_json::from_value(name.into()).unwrap_or_else(|_| Self::Other(name.into()))
    }

    /// Of a finding that starts with this cause. Advice may then name a deeper one, and keeps the verdict.
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::ExitStatus
            | Self::SegmentationFault
            | Self::ArithmeticError
            | Self::Abort
            | Self::IllegalInstruction
            | Self::Signal
            | Self::ProcessLimit => Verdict::Crash,
            Self::CpuTime | Self::WallTime | Self::Deadlock => Verdict::Timeout,
            Self::Memory => Verdict::MemoryLimit,
            Self::OutputSize | Self::DiskLimit => Verdict::OutputLimit,
            Self::BuildFailed | Self::MissingFunction | Self::WrongDeclaration => Verdict::NotRun,
            _ => Verdict::WrongOutput,
        }
    }

    /// Its name for people.
    pub fn label(&self) -> Message {
        match self {
            Self::Other(name) => crate::text::visible(name).into(),
            _ => Message::of_key(format!("label.{self}")).unwrap_or_default(),
        }
    }

    /// The sentence of a cause that needs nothing of the case's content, so a hidden case may show it.
    pub fn advice(&self) -> Option<Message> {
        match self {
            // The catalogue's phrases of these names are for the judge alone.
            Self::WrongValue | Self::Rejected | Self::Other(_) => None,
            _ => Message::of_key(format!("cause.{self}")),
        }
    }
}

impl Display for Cause {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}
