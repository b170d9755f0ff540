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
            Self::Encoding => say!("label.encoding"),
            Self::LineEndings => say!("label.line-endings"),
            Self::TrailingSpace => say!("label.trailing-space"),
            Self::FinalNewline => say!("label.final-newline"),
            Self::BlankLines => say!("label.blank-lines"),
            Self::LetterCase => say!("label.letter-case"),
            Self::Accents => say!("label.accents"),
            Self::DecimalComma => say!("label.decimal-comma"),
            Self::NumberFormat => say!("label.number-format"),
            Self::Spacing => say!("label.spacing"),
            Self::Rounding => say!("label.rounding"),
            Self::ExtraText => say!("label.extra-text"),
            Self::CutShort => say!("label.cut-short"),
            Self::NoOutput => say!("label.no-output"),
            Self::WrongStream => say!("label.wrong-stream"),
            Self::WrongValue => say!("label.wrong-value"),
            Self::WrongExitStatus => say!("label.wrong-exit-status"),
            Self::MissingFile => say!("label.missing-file"),
            Self::WrongReturn => say!("label.wrong-return"),
            Self::WrongArgument => say!("label.wrong-argument"),
            Self::SharedList => say!("label.shared-list"),
            Self::Rejected => say!("label.rejected"),
            Self::ExitStatus => say!("label.exit-status"),
            Self::SegmentationFault => say!("label.segmentation-fault"),
            Self::ArithmeticError => say!("label.arithmetic-error"),
            Self::Abort => say!("label.abort"),
            Self::IllegalInstruction => say!("label.illegal-instruction"),
            Self::Signal => say!("label.signal"),
            Self::ProcessLimit => say!("label.process-limit"),
            Self::CpuTime => say!("label.cpu-time"),
            Self::WallTime => say!("label.wall-time"),
            Self::Memory => say!("label.memory"),
            Self::OutputSize => say!("label.output-size"),
            Self::DiskLimit => say!("label.disk-limit"),
            Self::BuildFailed => say!("label.build-failed"),
            Self::MissingFunction => say!("label.missing-function"),
            Self::WrongDeclaration => say!("label.wrong-declaration"),
            Self::FailedTest => say!("label.failed-test"),
            Self::NotCaught => say!("label.not-caught"),
            Self::MissingReturn => say!("label.missing-return"),
            Self::VoidMain => say!("label.void-main"),
            Self::WantsMoreInput => say!("label.wants-more-input"),
            Self::UnreadInput => say!("label.unread-input"),
            Self::Deadlock => say!("label.deadlock"),
            Self::ForkDuplicates => say!("label.fork-duplicates"),
            Self::PrintsNotReturns => say!("label.prints-not-returns"),
            Self::NotOffered => say!("label.not-offered"),
            Self::WindowsOnly => say!("label.windows-only"),
            Self::CurlyQuotes => say!("label.curly-quotes"),
            Self::WarningsAsErrors => say!("label.warnings-as-errors"),
            Self::Other(name) => crate::text::visible(name).into(),
        }
    }

    /// The sentence of a cause that needs nothing of the case's content, so a hidden case may show it.
    pub fn advice(&self) -> Option<Message> {
        Some(match self {
            Self::Encoding => say!("cause.encoding"),
            Self::LineEndings => say!("cause.line-endings"),
            Self::TrailingSpace => say!("cause.trailing-space"),
            Self::FinalNewline => say!("cause.final-newline"),
            Self::BlankLines => say!("cause.blank-lines"),
            Self::LetterCase => say!("cause.letter-case"),
            Self::Accents => say!("cause.accents"),
            Self::DecimalComma => say!("cause.decimal-comma"),
            Self::NumberFormat => say!("cause.number-format"),
            Self::Spacing => say!("cause.spacing"),
            Self::Rounding => say!("cause.rounding"),
            Self::ExtraText => say!("cause.extra-text"),
            Self::CutShort => say!("cause.cut-short"),
            Self::NoOutput => say!("cause.no-output"),
            Self::WrongStream => say!("cause.wrong-stream"),
            Self::WrongExitStatus => say!("cause.wrong-exit-status"),
            Self::MissingFile => say!("cause.missing-file"),
            Self::MissingReturn => say!("cause.missing-return"),
            Self::VoidMain => say!("cause.void-main"),
            Self::WantsMoreInput => say!("cause.wants-more-input"),
            Self::UnreadInput => say!("cause.unread-input"),
            Self::Deadlock => say!("cause.deadlock"),
            Self::FailedTest => say!("cause.failed-test"),
            Self::NotCaught => say!("cause.not-caught"),
            Self::ForkDuplicates => say!("cause.fork-duplicates"),
            Self::PrintsNotReturns => say!("cause.prints-not-returns"),
            Self::NotOffered => say!("cause.not-offered"),
            Self::CurlyQuotes => say!("cause.curly-quotes"),
            _ => return None,
        })
    }
}

impl Display for Cause {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}
