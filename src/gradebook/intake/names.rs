//! What the name of a file or folder in a download says of its sender.

use regex::{Captures, regex};
use serde::{Deserialize, Serialize};

use base::files;
use engine::handin::archive;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Platform {
    Moodle,
    Canvas,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sender {
    /// A person's or a group's.
    pub name: String,
    /// Moodle's participant or group id, which holds for one assignment, or Canvas's user id.
    pub id: Option<String>,
    pub platform: Option<Platform>,
    /// Canvas says that a file is late, but not by how much.
    pub flagged_late: bool,
    /// How the name of a file must start for the platform to give it back to this sender.
    pub return_address: Option<String>,
}

impl Platform {
    pub fn name(self) -> &'static str {
        match self {
            Self::Moodle => "Moodle",
            Self::Canvas => "Canvas",
        }
    }
}

/// An anonymous student's file, a named student's, and what was typed into Canvas's own editor.
fn as_canvas(file_name: &str) -> Option<Captures<'_>> {
    let patterns = [
        regex!(
            r"(?s)^(?<address>(?<late>LATE_)?(?<name>anon_(?<id>[[:alnum:]]+))_(?<attachment>\d+))_(?<file>.+)$"
        ),
        regex!(
            r"(?s)^(?<address>(?<name>.+?)(?<late>_LATE|_late)?_(?<id>\d+)_(?<attachment>\d+))_(?<file>.+)$"
        ),
        regex!(r"(?s)^(?<name>.+?)(?<late>_LATE|_late)?_(?<id>\d+)_(?<file>(?:text|link)\.html)$"),
    ];
    patterns.iter().find_map(|pattern| pattern.captures(file_name))
}

/// Its number in Canvas, and whose it is.
pub fn attachment_of(file_name: &str) -> Option<(u64, String)> {
    let found = as_canvas(file_name)?;
    Some((found.name("attachment")?.as_str().parse().ok()?, found["name"].into()))
}

/// The sender, and what they called the file.
pub fn sender_of(file_name: &str, is_folder: bool, may_be_canvas: bool) -> (Sender, String) {
    let moodle =
        regex!(r"(?s)^(?<address>(?<name>.+?)(?:_(?<id>\d+))?_assignsubmission_[a-z]+)(?:_(?<file>.*))?$");
    let from_moodle = moodle.captures(file_name).map(|found| (Platform::Moodle, found));
    let from_canvas =
        || Some((Platform::Canvas, as_canvas(file_name).filter(|_| may_be_canvas && !is_folder)?));
    let Some((platform, found)) = from_moodle.or_else(from_canvas) else {
        let name = match is_folder {
            true => file_name.strip_suffix(".git").unwrap_or(file_name).into(),
            false => archive::stem(file_name).map_or_else(|| files::stem_of(file_name), String::from),
        };
        return (Sender { name, ..Sender::default() }, file_name.into());
    };
    let part = |name: &str| found.name(name).map(|part| part.as_str().to_owned());
    let is_moodles_folder = platform == Platform::Moodle && is_folder;
    let sender = Sender {
        name: found["name"].into(),
        id: part("id"),
        platform: Some(platform),
        flagged_late: part("late").is_some(),
        return_address: if is_moodles_folder { Some(file_name.into()) } else { part("address") },
    };
    let own_name = part("file").filter(|name| !matches!(name.as_str(), "" | "." | ".."));
    (sender, own_name.unwrap_or("submission".into()))
}
