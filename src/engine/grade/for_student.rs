//! What a student may see of a report. This is the only place that decides it.

use std::ops::Deref;

use super::result::Report;

/// A report with nothing in it that is hidden, or meant for the teacher. Whatever renders for a student takes this.
pub struct StudentReport(Report);

impl StudentReport {
    pub fn of(report: &Report) -> Self {
        let mut report = report.clone();
        report.conceal();
        Self(report)
    }

    /// The teacher asked to see it as a student would, had nothing been hidden.
    pub fn revealing(report: Report) -> Self {
        Self(report)
    }
}

impl Deref for StudentReport {
    type Target = Report;

    fn deref(&self) -> &Report {
        &self.0
    }
}
