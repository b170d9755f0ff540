//! A hand-in's files in colour, with the comments on their lines.

use serde::Serialize;

use crate::desk::assignment::Assignment;
use crate::desk::mask::Mask;
use crate::pages::{CommentView, listing};
use base::text;
use gradebook::review::{PlacedComment, Subject};
use gradebook::{Row, Version};
use syntax::{Colour, coloured_lines};

const MOST_LINES: usize = 10_000;

#[derive(Serialize)]
pub struct FileView {
    path: String,
    is_prose: bool,
    lines: Vec<LineView>,
    lines_left_out: usize,
}

#[derive(Serialize)]
struct LineView {
    pieces: Vec<(Colour, String)>,
    comments: Vec<GivenComment>,
}

#[derive(Serialize)]
pub struct GivenComment {
    view: CommentView,
    id: String,
    /// As it was typed.
    text: String,
    sight: String,
    placement: Subject,
    author: String,
    is_for_a_group: bool,
}

impl GivenComment {
    pub fn of(assignment: &Assignment, comment: &PlacedComment, row: &Row, mask: &Mask) -> Self {
        let (id, mut view) = (&comment.placement.comment, CommentView::of(comment, row));
        mask.cover(&mut view.place);
        if let Some(listing) = &mut view.code {
            mask.cover(&mut listing.code);
        }
        let placed_by = assignment.reviews.standing(&comment.subject);
        Self {
            view,
            id: id.clone(),
            text: comment.text.clone(),
            sight: assignment.sight_of(&[Subject::comment(id)], ""),
            placement: comment.subject.clone(),
            author: placed_by.first().map(|entry| text::visible(&entry.author)).unwrap_or_default(),
            is_for_a_group: comment.placement.mistake.is_some(),
        }
    }
}

pub fn of(assignment: &Assignment, row: &Row, mask: &Mask) -> Vec<FileView> {
    let Some(version) = row.version else { return Vec::new() };
    let view = |(path, text): (&str, &str)| {
        let mut file = FileView::of(version, path, text, mask);
        for comment in
            row.comments.iter().filter(|comment| !comment.outdated && comment.file.as_deref() == Some(path))
        {
            if let Some(line) = comment.line.and_then(|line| file.lines.get_mut(line - 1)) {
                line.comments.push(GivenComment::of(assignment, comment, row, mask));
            }
        }
        file
    };
    version.files().into_iter().map(view).collect()
}

impl FileView {
    fn of(version: &Version, path: &str, text: &str, mask: &Mask) -> Self {
        let syntax = version.syntax_of(path);
        // A student called Max must not blot out every `max` in the code.
        let piece = |(colour, piece): (Colour, &str)| {
            let may_hold_a_name = syntax.is_none() || matches!(colour, Colour::Note | Colour::String);
            (colour, listing::escaped(&if may_hold_a_name { mask.over(piece) } else { piece.into() }))
        };
        let line = |pieces: Vec<_>| LineView {
            pieces: pieces.into_iter().map(piece).collect(),
            comments: Vec::new(),
        };
        let lines = coloured_lines(text, syntax);
        Self {
            path: text::visible(mask.over(path)),
            is_prose: gradebook::is_prose(path),
            lines_left_out: lines.len().saturating_sub(MOST_LINES),
            lines: lines.into_iter().take(MOST_LINES).map(line).collect(),
        }
    }
}
