//! What both forms of the tests are read into.

#[derive(Default)]
pub struct Step {
    pub line: usize,
    pub name: String,
    pub setup: String,
    /// Empty for a step of a workflow that is no test, and only prepares for those after it.
    pub run: String,
    pub input: String,
    pub output: String,
    pub comparison: String,
    pub minutes: f64,
    pub points: f64,
    /// Of a step that is no test: if it fails, no test after it runs.
    pub stops_the_job: bool,
}
