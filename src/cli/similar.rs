use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::{Shared, output};
use base::fault::{Fault, Unusable};
use base::finding::Location;
use base::messages::Lang;
use base::{files, parallel};
use engine::grade::SCHEMA;
use engine::handin::{self, Scope};
use engine::program::{Author, Planner, Readings};
use engine::report;
use engine::report::text::{BOLD, DIM, paint};
use gradebook::results::NamedPair;
use gradebook::{GradedHandin, Intake, Policy, PolicyFiles};
use sandbox::SandboxMode;
use syntax::similarity::{self, Passage, RankOptions, Span};
use web::pages::Pages;

/// Rank pairs of submissions by shared code: evidence for a person, never a mark
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito similar moodle.zip --exercise lab1 --html pairs.html")]
pub struct Arguments {
    /// Anything that `class` takes
    path: PathBuf,
    /// Code that everyone was given [default: the starter files of --exercise, or of every exercise]
    #[arg(long, value_name = "PATH")]
    starter: Option<PathBuf>,
    /// CSV of the students; teammates are not paired
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// The most pairs to list
    #[arg(long, default_value_t = 50, value_name = "N")]
    top: usize,
    /// The lowest score to list, from 0 to 1
    #[arg(long, default_value_t = similarity::DEFAULT_MIN_SCORE, value_name = "X")]
    min_score: f64,
    /// Also write a page with the passages side by side
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self, shared: &Shared) -> Result<bool> {
        let as_json = shared.wants_json()?;
        anyhow::ensure!((0.0..=1.0).contains(&self.min_score), "--min-score must be from 0 to 1");
        // No program is run here, so there is nothing to confine.
        let machine = shared.machine(SandboxMode::Off)?;
        let course = shared.course(&machine)?;
        let exercises = course.exercises(shared.exercise.as_deref())?;
        let exercise = shared.exercise.as_ref().and(exercises.first());
        // Without --exercise, the course's own languages are still those of any of its exercises.
        let scope = exercise.map_or(Scope::whole(&exercises[0].languages), Scope::of);
        let starter = match &self.starter {
            Some(path) => handin::read(path, Scope::whole(scope.languages))?.sources(scope.languages),
            None => exercises.iter().map(gradebook::given_code).collect::<Result<Vec<_>>>()?.concat(),
        };
        let not_students: Vec<_> = self.starter.iter().chain([&course.root]).map(PathBuf::as_path).collect();
        let mut intake = Intake::read(&machine, &course.languages, &self.path, &not_students)?;
        intake.fit_to(exercise)?;
        let planners = exercises.iter().map(Planner::new).collect::<Result<Vec<_>, _>>()?;
        let given: Vec<_> = planners.iter().map(|planner| &planner.given).collect();
        let handins = parallel::try_map(&intake.entries, machine.jobs, |entry| -> Result<_> {
            let handin =
                entry.read(scope).inspect_err(|fault| warn_of_unread(&entry.name, fault, shared.lang())).ok();
            let readings = match (exercise, &handin) {
                (Some(_), Some(handin)) => planners[0].readings(handin, Author::Student)?,
                _ => Vec::new(),
            };
            // Only a run could tell which of several versions is the program, so all of them are compared.
            let is_certain = !readings.iter().any(Readings::has_rivals);
            let plans = readings
                .iter()
                .filter(|_| is_certain)
                .map(Readings::likeliest)
                .collect::<Result<Vec<_>, _>>()?;
            Ok(GradedHandin::ungraded(entry, handin.as_ref(), &plans, scope.languages, &given))
        })?;
        let policy_files = PolicyFiles { roster: self.roster, ..PolicyFiles::default() };
        let policy = Policy::load(&policy_files, "", machine.runner.temporary_folder()?.path())?;
        let options = RankOptions { top: self.top, min_score: self.min_score, jobs: machine.jobs };
        let alike = gradebook::alike_among(&handins, &policy, &starter, &options);
        if let Some(path) = &self.html {
            let authors = gradebook::authors_among(&handins, &policy);
            files::write(path, Pages::new(shared.lang())?.similar(&alike, &handins, &authors)?)?;
        }
        let named: Vec<_> = alike.pairs.iter().map(|pair| NamedPair::of(pair, &handins, None)).collect();
        let (count, total) = (handins.len(), alike.total);
        output::print(&if as_json {
            report::json(&json!({"schema": SCHEMA, "submissions": count, "total": total, "pairs": named}))?
        } else {
            let pairs: String = named
                .iter()
                .zip(&alike.pairs)
                .map(|(own, pair)| describe(own, &handins[pair.left], &handins[pair.right]))
                .collect();
            let shown = named.len();
            let listed =
                if total > shown { format!(", of which --top lists {shown}") } else { String::new() };
            let (least, caveat) = (self.min_score, words!(shared.lang(), "page.similar-caveat"));
            format!("{pairs}Pairs from {least} up, among {count} submissions: {total}{listed}. {caveat}\n")
        })?;
        Ok(true)
    }
}

fn warn_of_unread(name: &str, fault: &Fault, lang: Lang) {
    match fault {
        Fault::Student(Unusable(why)) => {
            output::warn_in(lang, &format!("left out {name}: {}", why.words(lang)))
        }
        _ => output::warn(&format!("left out {name}: {fault}")),
    }
}

fn describe(pair: &NamedPair, left: &GradedHandin, right: &GradedHandin) -> String {
    let place = |span: &Span, handin: &GradedHandin| {
        let source = handin.latest.sources.iter().find(|source| source.path == span.file);
        let at = |line| Location::new(&span.file, source.map_or("", |source| &source.text), line);
        match at(span.last_line).cell {
            Some(last) => format!("{}-cell {}:{}", at(span.first_line), last.number, last.line),
            None => format!("{}-{}", at(span.first_line), span.last_line),
        }
    };
    let line = |passage: &Passage| {
        format!("     │ {}  ↔  {}\n", place(&passage.left, left), place(&passage.right, right))
    };
    let passages = paint(DIM, pair.passages.iter().take(5).map(line).collect::<String>());
    format!("{}  {}  ↔  {}\n{passages}", paint(BOLD, format!("{:.2}", pair.score)), pair.left, pair.right)
}
