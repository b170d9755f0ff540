//! The record of what was put into an output folder's worksheets.

use std::path::Path;

use anyhow::Result;

use super::folder::{GRADES, WORKSHEET};
use crate::worksheet::{self, Wanted, Written};

pub fn written_in(out: &Path) -> Result<Written> {
    let from_format_1 = || {
        let filled = worksheet::read(&out.join(WORKSHEET), None, Wanted::IfThere("")).ok()?;
        Written::from_format_1(&filled, &out.join(GRADES)).ok()
    };
    Ok(Written::load(out)?.or_else(from_format_1).unwrap_or_default())
}
