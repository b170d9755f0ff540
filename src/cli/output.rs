//! Reports go to stdout; progress, warnings and errors to stderr.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use base::fault::{Fault, Unusable};
use base::messages::Lang;
use base::text;
use engine::grade::Event;
use engine::report::text::{BAD, UNSURE, paint};

/// A reader that has seen enough, such as `head`, is no failure and changes no exit status.
pub fn unless_closed(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write to stdout"),
    }
}

/// Colour is stripped for pipes and under `NO_COLOR`.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = anstream::stdout().lock();
    unless_closed(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
}

/// A message may quote a student's file name or output, so its later lines get a gutter.
fn tell(label: String, message: &str) {
    let lines: Vec<_> = message.trim_end().lines().map(text::visible).collect();
    let _ = writeln!(anstream::stderr(), "{label} {}", lines.join("\n  │ "));
}

pub fn note(message: &str) {
    let _ = writeln!(anstream::stderr(), "{}", text::visible(message));
}

/// What awaits the teacher's answer. Its text is already safe to show.
pub fn ask(questions: &str) {
    let _ = write!(anstream::stderr(), "{questions}");
}

pub fn warn(message: &str) {
    warn_in(Lang::En, message);
}

/// For a `message` that is in `lang`.
pub fn warn_in(lang: Lang, message: &str) {
    tell(paint(UNSURE.bold(), words!(lang, "cli.warning")), message);
}

/// One of the reasons why the job is refused.
#[cfg(feature = "server")]
pub fn problem(message: &str) {
    tell(paint(BAD.bold(), words!(Lang::En, "cli.error")), message);
}

pub fn warn_all(messages: impl IntoIterator<Item = impl AsRef<str>>) {
    messages.into_iter().for_each(|message| warn(message.as_ref()));
}

/// What is wrong with a hand-in is told in `lang`.
pub fn error(error: &anyhow::Error, lang: Lang) {
    let in_words = |cause: &(dyn std::error::Error + 'static)| match cause.downcast_ref() {
        Some(Fault::Student(Unusable(message))) => message.words(lang),
        _ => cause.to_string(),
    };
    let causes: Vec<_> = error.chain().map(in_words).collect();
    tell(paint(BAD.bold(), words!(lang, "cli.error")), &causes.join(": "));
    let _ = writeln!(anstream::stderr(), "{}", words!(lang, "cli.gave-up"));
}

/// Drawn only on a terminal, and gone when dropped.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn bar() -> Self {
        Self::new("{spinner} {wide_bar} {pos}/{len} · ~{eta} ".into())
    }

    pub fn counter(of: &str) -> Self {
        Self::new(format!("{{spinner}} {{pos}} {of} · {{elapsed}}"))
    }

    /// For work in stages, each of which is announced by [`Self::begin`].
    pub fn stages() -> Self {
        Self::new("{spinner} {msg} {pos} done · {elapsed}".into())
    }

    pub fn begin(&self, stage: &str) {
        self.0.set_message(format!("{stage}:"));
        self.0.set_position(0);
    }

    fn new(template: String) -> Self {
        let style = ProgressStyle::with_template(&template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        Self(bar)
    }

    pub fn on(&self, event: Event) {
        match event {
            Event::Planned(count) => self.0.inc_length(count as u64),
            Event::Finished => self.0.inc(1),
        }
    }

    /// Runs `work` with this as its listener.
    pub fn during<T>(self, work: impl FnOnce(engine::grade::Listener) -> T) -> T {
        let result = work(&|event| self.on(event));
        self.0.finish_and_clear();
        result
    }
}
