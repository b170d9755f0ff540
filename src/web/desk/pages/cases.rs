//! Every case of a hand-in, and all that one of them gave and got.

use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::{OpenWork, diff};
use crate::desk::address::{Address, Show, token_of};
use crate::pages::{PictureView, listing};
use base::finding::{Finding, Output};
use base::messages::Message;
use base::text;
use engine::grade::CaseResult;
use engine::report::explain::explain;
use gradebook::evidence::{Absent, CaseEvidence, Content, Form, Posed};

/// More would stall a browser.
const MOST_BYTES_SHOWN: usize = 4 << 20;

fn token(case: &CaseResult) -> String {
    token_of([case.title()])
}

pub fn link(work: &OpenWork, case: &CaseResult) -> String {
    work.link(Show::Case, &token(case))
}

fn cases_of<'d>(work: &OpenWork<'d>) -> &'d [CaseResult] {
    work.row.report.map_or(&[], |report| &report.cases)
}

fn heading(work: &OpenWork, index: usize, case: &CaseResult) -> Value {
    let (verdict, tone) = match case.earns_all() {
        false if work.row.ruled.waived_cases.contains(&index) => (say!("page.waived"), "waived"),
        _ => (case.label(), if case.passed() { "pass" } else { "fail" }),
    };
    context! { title => case.title(), verdict => verdict.words(work.lang), tone, is_hidden => case.hidden }
}

/// Those that failed come first.
pub fn list(work: &OpenWork, here: &Address) -> Value {
    let line = |(index, case): (usize, &CaseResult)| {
        let token = token(case);
        let is_current = here.show == Some(Show::Case) && here.part == token;
        context! { link => work.link(Show::Case, &token), token, is_current, ..heading(work, index, case) }
    };
    cases_of(work).iter().enumerate().sorted_by_key(|(_, case)| case.passed()).map(line).collect()
}

pub fn one(work: &OpenWork, wanted: &str) -> Option<Value> {
    let (index, case) = cases_of(work).iter().find_position(|case| token(case) == wanted)?;
    let evidence = work.evidence().cases().and_then(|all| all.into_iter().nth(index).ok_or(Absent::NotKept));
    let failure = evidence.as_ref().ok().and_then(|own| own.failure.as_ref()).or(case.evidence());
    let told = |finding: &Finding| Finding { evidence: failure.cloned().map(Box::new), ..finding.clone() };
    let mut report = case.finding.as_ref().map(|own| explain(&told(own), work.lang)).unwrap_or_default();
    report.iter_mut().for_each(|line| work.mask.cover(&mut line.text));
    let whole = evidence.as_ref().ok().map(|evidence| Panels { work, evidence });
    Some(context! {
        kind => "case",
        key => wanted,
        description => case.description.as_ref().map(text::visible),
        message => work.mask.over(&case.message().words(work.lang)),
        location => failure.and_then(|own| own.location.as_ref()).map(|own| work.mask.over(&own.to_string())),
        teacher_note => failure.and_then(|own| own.teacher_note.as_ref()).map(|note| work.mask.over(note)),
        report => Serde(report),
        pictures => Serde(PictureView::all_of(failure, work.lang)),
        absent => evidence.as_ref().err().map(|absent| absent.message().words(work.lang)),
        has_run => evidence.as_ref().is_ok_and(|own| own.run.is_some()),
        allows_others => evidence.as_ref().is_ok_and(|own| own.posed.allows_others),
        diffs => whole.as_ref().filter(|_| !case.passed()).map(Panels::diffs).unwrap_or_default(),
        given => whole.as_ref().map(Panels::given).unwrap_or_default(),
        outputs => whole.as_ref().map(Panels::outputs).unwrap_or_default(),
        rest => whole.as_ref().map(Panels::rest).unwrap_or_default(),
        ..heading(work, index, case)
    })
}

struct Panels<'p> {
    work: &'p OpenWork<'p>,
    evidence: &'p CaseEvidence,
}

impl Panels<'_> {
    fn read(&self, content: &Content) -> Result<Vec<u8>, Absent> {
        self.work.evidence().with_gaps_told(content, self.work.lang)
    }

    /// A PPM or the like that is written as text is shown so, unless the case compares pictures.
    fn is_picture(&self, bytes: &[u8]) -> bool {
        picture::is_picture(bytes) && (self.evidence.posed.has_pictures || !base::encoding::is_text(bytes))
    }

    fn of_bytes(&self, title: Message, bytes: &[u8]) -> Value {
        let picture =
            self.is_picture(bytes).then(|| PictureView::of_file(title.words(self.work.lang), bytes));
        if let Some(picture) = picture.flatten() {
            return context! { title => title.words(self.work.lang), picture => Serde(picture) };
        }
        let line = |line| match str::from_utf8(text::without_newline(line)) {
            Ok(line) => listing::escaped(line),
            Err(_) => text::visible(text::without_newline(line)),
        };
        let shown = text::lines(&bytes[..bytes.len().min(MOST_BYTES_SHOWN)]).map(line).join("\n");
        context! {
            title => title.words(self.work.lang),
            text => self.work.mask.over(&shown),
            lines => text::lines(bytes).count(),
            left_out => bytes.len().saturating_sub(MOST_BYTES_SHOWN),
        }
    }

    fn panel(&self, title: Message, content: &Content) -> Value {
        let bytes = self.read(content).unwrap_or_else(|absent| absent.message().words(self.work.lang).into());
        self.of_bytes(title, &bytes)
    }

    fn given(&self) -> Vec<Value> {
        let posed = &self.evidence.posed;
        let command = command_of(posed).map(|line| self.of_bytes(say!("report.command"), line.as_bytes()));
        let has_input = !matches!(posed.form, Form::Suite | Form::StudentsTests);
        let input = has_input.then(|| self.panel(say!("report.input"), &posed.input));
        let file = |(name, content): &(String, Content)| {
            self.panel(say!("panel.given-file", name = text::visible(name)), content)
        };
        command.into_iter().chain(input).chain(posed.files.iter().map(file)).collect()
    }

    fn actual(&self, output: &Output) -> Option<&Content> {
        self.evidence.run.as_ref()?.output(output)
    }

    /// Each that is expected, beside what the program gave.
    fn outputs(&self) -> Vec<Value> {
        let pair = |(output, expected): &(Output, Content)| {
            context! {
                expected => self.panel(say!("desk.expected", output = output.label()), expected),
                actual => self.actual(output).map(|own| self.panel(say!("desk.actual", output = output.label()), own)),
            }
        };
        self.evidence.posed.expected.iter().map(pair).collect()
    }

    fn diffs(&self) -> Vec<Value> {
        let of_output = |(output, expected): &(Output, Content)| {
            let (expected, actual) = (self.read(expected).ok()?, self.read(self.actual(output)?).ok()?);
            let diff = (expected != actual && !self.is_picture(&expected))
                .then(|| diff::of(self.work, &expected, &actual))?;
            Some(context! { title => output.label().words(self.work.lang), diff })
        };
        self.evidence.posed.expected.iter().filter_map(of_output).collect()
    }

    /// What the run gave that nothing was expected of.
    fn rest(&self) -> Vec<Value> {
        let Some(run) = &self.evidence.run else { return Vec::new() };
        let is_expected = |output: &Output| self.evidence.posed.expected.iter().any(|(own, _)| own == output);
        let written = run.written.iter().map(|(name, _)| Output::File(name.clone()));
        let outputs =
            [Output::Stdout, Output::Stderr].into_iter().chain(written).filter(|own| !is_expected(own));
        let others = [(say!("panel.framework"), &run.framework), (say!("panel.exchange"), &run.exchange)];
        let all = others.into_iter().chain(outputs.filter_map(|own| Some((own.label(), run.output(&own)?))));
        all.filter(|(_, content)| content.size > 0)
            .map(|(title, content)| self.panel(title, content))
            .collect()
    }
}

/// `None` where there is no more to the run than its input.
fn command_of(Posed { arguments, variables, setup, shell, .. }: &Posed) -> Option<String> {
    let variables = variables.iter().map(|(name, value)| format!("{name}={}", text::shell_word(value)));
    let program = shell.clone().unwrap_or("{run}".into());
    let line =
        variables.chain([program]).chain(arguments.iter().map(|word| text::shell_word(word))).join(" ");
    Some(setup.iter().chain([&line]).join("\n")).filter(|lines| lines != "{run}")
}
