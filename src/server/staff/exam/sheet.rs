//! Marks that are pasted from a spreadsheet, or uploaded. An empty cell changes nothing.

use axum::extract::{Multipart, Path, State};
use axum::http::StatusCode;
use axum::response::Response;
use itertools::Itertools;

use super::{Exam, Preview};
use crate::app::App;
use crate::http::{Refusal, Visit};
use crate::limits::{LARGEST_SHEET, MOST_SHEET_ROWS};
use crate::staff::rulings::score_in;
use crate::staff::sight::Sight;
use base::messages::Message;
use base::{encoding, text};
use gradebook::review::Reviews;
use gradebook::{Person, TypedLine, typed_lines};

fn too_large() -> Refusal {
    let message =
        say!("staff.sheet-too-large", size = text::format_size(LARGEST_SHEET), rows = MOST_SHEET_ROWS);
    Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message)
}

/// The chosen file, or else what was pasted.
async fn sheet_in(mut form: Multipart) -> Result<Vec<u8>, Refusal> {
    let refusal = |error: axum::extract::multipart::MultipartError| match error.status() {
        StatusCode::PAYLOAD_TOO_LARGE => too_large(),
        _ => Refusal::bad_request(say!("taking.cut-short")),
    };
    let (mut pasted, mut file) = (Vec::new(), Vec::new());
    while let Some(field) = form.next_field().await.map_err(refusal)? {
        let place = if field.name() == Some("file") { &mut file } else { &mut pasted };
        *place = field.bytes().await.map_err(refusal)?.into();
    }
    let sheet = if file.is_empty() { pasted } else { file };
    if sheet.len() as u64 > LARGEST_SHEET { Err(too_large()) } else { Ok(sheet) }
}

fn is_number(id: &str) -> bool {
    id.bytes().all(|byte| byte.is_ascii_digit())
}

impl Exam<'_> {
    /// A sheet whose rows have slipped gives a name another's id, so the two must agree.
    fn student_in(&self, TypedLine { name, ids, .. }: &TypedLine) -> Result<&Person, Message> {
        let find = |alias: &str| self.live.find(alias).filter(|person| self.student(&person.key).is_some());
        let by_ids = ids.iter().filter_map(|id| find(id)).unique_by(|person| &person.key).collect_vec();
        let has_unknown_number =
            |person: &Person| !person.ids.is_empty() && ids.iter().any(|id| is_number(id));
        match (name.as_deref().and_then(find), &by_ids[..]) {
            (None, []) => Err(say!("staff.stranger")),
            (Some(named), []) if !has_unknown_number(named) => Ok(named),
            (Some(named), [bearer]) if named.key == bearer.key => Ok(named),
            (None, [bearer]) if name.as_ref().is_none_or(|name| bearer.could_be_called(name)) => Ok(bearer),
            _ => Err(say!("staff.other-id")),
        }
    }

    fn preview_of(&self, lines: &[TypedLine], reviews: &Reviews) -> Preview {
        let filled = lines.iter().filter_map(|line| Some((line, line.mark.as_ref()?, self.student_in(line))));
        let filled = filled.collect_vec();
        let marks = filled
            .iter()
            .filter_map(|(_, mark, person)| Some((&person.as_ref().ok()?.key, score_in(mark).ok())));
        let (mut marks, mut preview) = (marks.into_group_map(), Preview::default());
        preview.empty = lines.len() - filled.len();
        for (line, mark, person) in &filled {
            let outcome = person.clone().and_then(|person| {
                let score = score_in(mark)?;
                match (&line.overflow, marks.get(&person.key)) {
                    (Some(rest), _) => Err(say!("staff.split-number", whole = mark, rest = rest)),
                    (_, Some(all)) if !all.iter().all_equal() => Err(say!("staff.twice")),
                    // An earlier line said the same.
                    (_, None) => Ok(None),
                    (_, Some(_)) => {
                        marks.remove(&person.key);
                        self.change(self.case(person, reviews), Some(score), None)
                    }
                }
            });
            preview.add(Some(line.line), &line.name.iter().chain(line.ids.first()).join(", "), outcome);
        }
        preview
    }
}

pub async fn preview(
    State(app): State<App>,
    visit: Visit,
    Path(name): Path<String>,
    form: Multipart,
) -> Result<Response, Refusal> {
    let sight = Sight::new(&app, &visit.account);
    let exam = Exam::open(&app, &visit, &sight, &name)?;
    let saved = sheet_in(form).await?;
    let sheet = Some(encoding::decode(&saved).into_owned())
        .map(|text| if text.contains('\0') { String::new() } else { text });
    let (label, column) =
        (words!(visit.lang, "staff.the-sheet"), sight.current.edition.term.column_of(&name));
    match typed_lines(&label, &saved, column) {
        Ok(lines) if lines.len() > MOST_SHEET_ROWS => Err(too_large()),
        Ok(lines) => {
            let preview =
                app.journals.read(&exam.live.folder, |reviews| Ok(exam.preview_of(&lines, reviews)))?;
            exam.show(&Preview { sheet, ..preview }, StatusCode::OK)
        }
        Err(cause) => {
            let error = Some(say!("staff.unreadable-sheet", name = column, cause = format!("{cause:#}")));
            exam.show(&Preview { sheet, error, ..Preview::default() }, StatusCode::BAD_REQUEST)
        }
    }
}
