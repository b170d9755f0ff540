//! The files of a multipart request, from a page or from the API.

use axum::extract::Multipart;
use axum::extract::multipart::MultipartError;
use axum::http::StatusCode;

use crate::http::Refusal;
use crate::limits::MOST_FILES;
use base::text;
use gradebook::received::{FileKind, SentFile};

const LONGEST_PATH: usize = 1024;

fn refusal_of(error: MultipartError) -> Refusal {
    match error.status() {
        StatusCode::PAYLOAD_TOO_LARGE => Refusal::too_large(),
        _ => Refusal::bad_request(say!("taking.cut-short")),
    }
}

/// A browser sends a folder's files with their paths. None of those may lead anywhere.
fn path_of(written: &str) -> String {
    let is_plain = |part: &&str| !matches!(*part, "" | "." | "..") && !part.ends_with(':');
    written.replace(char::is_control, "").split(['/', '\\']).filter(is_plain).collect::<Vec<_>>().join("/")
}

pub async fn files_in(upload: Multipart) -> Result<Vec<SentFile>, Refusal> {
    read(upload).await.map_err(Refusal::of_work)
}

async fn read(mut upload: Multipart) -> Result<Vec<SentFile>, Refusal> {
    let (mut files, mut parts) = (Vec::<SentFile>::new(), 0);
    while let Some(field) = upload.next_field().await.map_err(refusal_of)? {
        if field.name() != Some("file") {
            continue;
        }
        let path = path_of(field.file_name().unwrap_or_default());
        if path.split('/').any(|part| part == "node_modules") {
            continue;
        }
        parts += 1;
        if parts > MOST_FILES {
            return Err(Refusal::too_large());
        }
        let is_executable = field.content_type() == Some("application/x-executable");
        let kind = if is_executable { FileKind::Executable } else { FileKind::Plain };
        let bytes = Vec::from(field.bytes().await.map_err(refusal_of)?);
        let name = text::brief(&path, 80);
        match files.iter().find(|other| other.path == path) {
            // A form's chooser that was left empty.
            _ if path.is_empty() && bytes.is_empty() => {}
            _ if path.is_empty() || path.len() > LONGEST_PATH => {
                return Err(Refusal::bad_request(say!("taking.no-name", limit = LONGEST_PATH)));
            }
            Some(other) if other.bytes == bytes => {}
            Some(_) => return Err(Refusal::bad_request(say!("taking.same-name", name = name))),
            None => files.push(SentFile { path, kind, bytes }),
        }
    }
    files.sort_by(|one, other| one.path.cmp(&other.path));
    Ok(files)
}
