//! What the name of a file or folder in a download says of its sender.

use regex::{Captures, regex};
use serde::{Deserialize, Serialize};

use super::canvas_names::CanvasName;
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

/// Moodle writes a group's name as HTML, and then drops the `&` that no file name may have.
fn without_entities(name: &str) -> String {
    let character = |found: &Captures| match &found[1] {
        "amp" => "&",
        "lt" => "<",
        "gt" => ">",
        "quot" => "\"",
        _ => "'",
    };
    regex!(r"(amp|lt|gt|quot|#0?39);").replace_all(name, character).into()
}

/// The sender, and what they called the file.
pub fn sender_of(file_name: &str, is_folder: bool, in_canvas: Option<&CanvasName>) -> (Sender, String) {
    let own_name = |name: Option<&str>| {
        name.filter(|name| !matches!(*name, "" | "." | "..")).unwrap_or("submission").into()
    };
    let moodle =
        regex!(r"(?s)^(?<address>(?<name>.+?)(?:_(?<id>\d+))?_assignsubmission_[a-z]+)(?:_(?<file>.*))?$");
    if let Some(found) = moodle.captures(file_name) {
        let sender = Sender {
            name: without_entities(&found["name"]),
            id: found.name("id").map(|id| id.as_str().into()),
            platform: Some(Platform::Moodle),
            flagged_late: false,
            return_address: Some(if is_folder { file_name } else { &found["address"] }.into()),
        };
        return (sender, own_name(found.name("file").map(|file| file.as_str())));
    }
    if let Some(found) = in_canvas {
        let sender = Sender {
            name: found.name.clone(),
            id: Some(found.user.clone()),
            platform: Some(Platform::Canvas),
            flagged_late: found.is_late,
            return_address: found.address.clone(),
        };
        return (sender, own_name(Some(&found.file)));
    }
    let name = match is_folder {
        true => file_name.strip_suffix(".git").unwrap_or(file_name).into(),
        false => archive::stem(file_name).map_or_else(|| files::stem_of(file_name), String::from),
    };
    (Sender { name, ..Sender::default() }, file_name.into())
}
