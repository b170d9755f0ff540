//! The names in an output folder.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use crate::files;
use crate::report::html::GENERATOR;

pub const CACHE: &str = ".cache";
pub const FEEDBACK_ZIP: &str = "feedback.zip";
/// The batch, from which marks are worked out again with no program run.
pub const GRADED: &str = "graded.json";
pub const GRADES: &str = "grades.csv";
pub const HISTORY: &str = "history.csv";
pub const INDEX: &str = "index.html";
pub const RESULTS: &str = "results.json";
pub const WORKSHEET: &str = "worksheet.csv";

/// The page of a student who is no longer in the class would show an outdated mark.
pub fn remove_pages_but<'a>(current: impl Iterator<Item = &'a String>, out: &Path) -> Result<()> {
    let current: HashSet<_> = current.map(|page| out.join(page)).collect();
    for page in files::children(&out.join("feedback")).unwrap_or_default() {
        if !current.contains(&page)
            && std::fs::read_to_string(&page).is_ok_and(|html| html.contains(GENERATOR))
        {
            std::fs::remove_file(page)?;
        }
    }
    Ok(())
}
