//! Figures for Prometheus. No label takes a value from a request, so none can name a student.

use std::time::Duration;

use anyhow::Result;
use axum::extract::{MatchedPath, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use prometheus::core::Collector;
use prometheus::{Gauge, Histogram, HistogramOpts, IntCounter, IntCounterVec, Opts, Registry, TextEncoder};

use crate::app::App;
use crate::db::{Queries, Time};
use crate::http::{Access, Refusal, Route};
use crate::{backup, room};

const GRADING_SECONDS: [f64; 10] = [0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 300.0];

/// What is counted since the start. The rest is looked up when it is asked for.
pub struct Metrics {
    pub taken: IntCounter,
    refused: IntCounterVec,
    pub faults: IntCounter,
    gradings: Histogram,
    requests: IntCounterVec,
}

pub fn routes() -> Vec<Route> {
    vec![Route::get("/metrics", Access::Staff, show)]
}

impl Metrics {
    pub fn new() -> Result<Self> {
        let by = |name, help, labels: &[&str]| IntCounterVec::new(Opts::new(name, help), labels);
        let gradings = HistogramOpts::new("grading_seconds", "How long each grading took.");
        Ok(Self {
            taken: IntCounter::new("submissions_taken_total", "Submissions that got a receipt.")?,
            refused: by("submissions_refused_total", "Work that was not taken.", &["status"])?,
            faults: IntCounter::new("grading_faults_total", "Gradings that a fault stopped.")?,
            gradings: Histogram::with_opts(gradings.buckets(GRADING_SECONDS.into()))?,
            requests: by("http_requests_total", "Requests answered.", &["method", "route", "status"])?,
        })
    }

    pub fn refused(&self, refusal: &Refusal) {
        self.refused.with_label_values(&[refusal.status.as_str()]).inc();
    }

    pub fn graded(&self, took: Duration) {
        self.gradings.observe(took.as_secs_f64());
    }

    pub fn answered(&self, method: &Method, route: Option<&MatchedPath>, status: StatusCode) {
        let method = ["GET", "HEAD", "POST"].into_iter().find(|known| *known == method.as_str());
        let labels = [method.unwrap_or("other"), route.map_or("other", MatchedPath::as_str), status.as_str()];
        self.requests.with_label_values(&labels).inc();
    }

    fn all(&self) -> [Box<dyn Collector>; 5] {
        [
            Box::new(self.taken.clone()),
            Box::new(self.refused.clone()),
            Box::new(self.faults.clone()),
            Box::new(self.gradings.clone()),
            Box::new(self.requests.clone()),
        ]
    }
}

/// How many submissions have no result, how many have one of an earlier course, and when the oldest with none came.
fn waiting(app: &App) -> Result<(u32, u32, Option<Time>)> {
    let sql = "SELECT count(*) - count(course), count(course), min(received) FILTER (WHERE course IS NULL)
        FROM json_each((SELECT digests FROM editions ORDER BY number DESC LIMIT 1)) AS graded
        JOIN submissions ON assignment = graded.key AND course IS NOT graded.value";
    Ok(app.db().read(|db| db.one(sql, [], |row| row.try_into()))?.unwrap_or_default())
}

/// Each with its name and its help.
fn gauges(app: &App) -> Result<[(&'static str, &'static str, f64); 7]> {
    let age = |time: Timestamp| Timestamp::now().duration_since(time).as_secs_f64().max(0.0);
    let (new, regrades, oldest) = waiting(app)?;
    let (wait, written) = (oldest.map_or(0.0, |Time(time)| age(time)), app.current().summary.time);
    let is_failing = app.books.trouble().is_some();
    let backed_up = backup::last(&app.folder).map_or(0, Timestamp::as_second);
    Ok([
        ("queue_submissions", "Submissions that await their first result.", new.into()),
        ("queue_regrades", "Submissions that await a regrade.", regrades.into()),
        ("queue_oldest_wait_seconds", "The longest wait for a first result that goes on.", wait),
        ("gradebook_age_seconds", "Since the gradebook was written, as it is after a change.", age(written)),
        ("gradebook_failing", "1 while the gradebook cannot be written.", is_failing.into()),
        ("disk_free_bytes", "On the disk of the results folder.", room::free_in(&app.folder.out) as f64),
        ("last_backup_timestamp_seconds", "When the last whole backup began, or 0.", backed_up as f64),
    ])
}

fn text(app: &App) -> Result<String> {
    let registry = Registry::new_custom(Some("gabarito".into()), None)?;
    app.metrics.all().into_iter().try_for_each(|metric| registry.register(metric))?;
    for (name, help, value) in gauges(app)? {
        let gauge = Gauge::new(name, help)?;
        gauge.set(value);
        registry.register(Box::new(gauge))?;
    }
    Ok(TextEncoder::new().encode_to_string(&registry.gather())?)
}

async fn show(State(app): State<App>) -> Result<Response, Refusal> {
    Ok(([(CONTENT_TYPE, prometheus::TEXT_FORMAT)], text(&app)?).into_response())
}
