//! Pictures, shaped for the templates. Each is a PNG that the grader drew from pixels, and never a student's file.

use base64::prelude::{BASE64_STANDARD, Engine};
use picture::Picture;
use serde::Serialize;

use base::finding::{Evidence, Preview};
use base::messages::Lang;

const WIDEST_SMALL: usize = 100;

#[derive(Serialize)]
pub struct PictureView {
    title: String,
    /// In base64.
    png: String,
    /// A page enlarges it, with sharp pixels. Shrunk that way, a thin line would vanish.
    is_small: bool,
}

impl PictureView {
    fn new(title: String, file: &[u8]) -> Option<Self> {
        let is_small = Picture::decode(file).ok()?.width <= WIDEST_SMALL;
        Some(Self { title, png: BASE64_STANDARD.encode(file), is_small })
    }

    /// Those that a failure shows side by side.
    pub fn all_of(evidence: Option<&Evidence>, lang: Lang) -> Vec<Self> {
        let view = |own: &Preview| Self::new(own.title.words(lang), &BASE64_STANDARD.decode(&own.png).ok()?);
        evidence.iter().flat_map(|evidence| &evidence.pictures).filter_map(view).collect()
    }

    /// `None` if it cannot be read.
    pub(crate) fn of_file(title: String, bytes: &[u8]) -> Option<Self> {
        Self::new(title, &Picture::decode(bytes).ok()?.preview())
    }
}
