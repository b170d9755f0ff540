//! Comments with their authors and points, and earlier ones to use again.

use std::cmp::Reverse;

use anyhow::Result;
use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::{OpenWork, rubric};
use crate::desk::Answer;
use crate::desk::address::token_of;
use crate::desk::viewing::Viewing;
use crate::pages::{CommentView, Pages, listing, signed};
use base::messages::Lang;
use base::text;
use gradebook::PlacedComment;
use gradebook::review::{Comment, SubjectPath};

const SUGGESTIONS: usize = 6;

fn wording(Comment { text, cost, rule }: &Comment, lang: Lang) -> Value {
    context! {
        // As it was typed.
        text,
        shown => text.lines().map(listing::escaped).join("\n"),
        points => cost.map(|cost| signed(-cost, lang)),
        cost => cost.map(|cost| rubric::as_typed(cost, lang)).unwrap_or_default(),
        rule => rule.as_deref().unwrap_or_default(),
    }
}

/// What is the same wherever the comment is placed, and the authors of one placement.
pub fn shared_part(viewing: &Viewing, id: &str, placement: &SubjectPath) -> Option<Value> {
    let assignment = viewing.assignment;
    let (placed, edit) = assignment.reviews.authors_of(placement)?;
    Some(context! {
        id,
        seen => assignment.seen_of(&[SubjectPath::comment(id)]),
        author => text::visible(&placed.author),
        time => assignment.stored.policy.show(placed.time),
        editor => edit.map(|entry| text::visible(&entry.author)),
        ..wording(assignment.reviews.comment(id)?, viewing.reviewer.lang)
    })
}

pub fn one(work: &OpenWork, comment: &PlacedComment) -> Option<Value> {
    let mut view = CommentView::of(comment, &[], work.lang);
    let spot = comment.file.as_deref().zip(comment.line).filter(|_| !comment.outdated);
    if let Some((path, line)) = spot {
        let source = super::files::kept_text(work.record, path).unwrap_or_default();
        view.place = crate::pages::place_in_words(work.lang, &text::visible(path), source, line);
    }
    work.mask.cover(&mut view.place);
    view.code.iter_mut().for_each(|listing| work.mask.cover(&mut listing.code));
    let is_idle = |rule: &String| rubric::why_idle(work, rule).is_some();
    Some(context! {
        key => token_of([&comment.subject.0]),
        view => Serde(view),
        link => spot.map(|(path, line)| work.link_to_line(path, line)),
        placement => &comment.subject.0,
        is_for_a_group => comment.placement.mistake.is_some(),
        counts => !comment.outdated && !comment.rule.as_ref().is_some_and(is_idle),
        ..shared_part(work.viewing, &comment.placement.comment, &comment.subject)?
    })
}

pub fn all(work: &OpenWork) -> Value {
    work.row.comments.iter().filter_map(|comment| one(work, comment)).collect()
}

/// Earlier comments that hold every word typed so far, the most used first.
pub fn suggestions(viewing: &Viewing, templates: &Pages, typed: &str) -> Result<Answer> {
    let (reviews, typed) = (&viewing.assignment.reviews, text::slug(typed));
    let in_sight = reviews.subjects().filter(|own| own.kind() == "placement" && viewing.may_change(own));
    let uses = in_sight.filter_map(|subject| Some(&reviews.placement(subject)?.comment)).counts();
    let comments = uses.into_iter().filter_map(|(id, uses)| Some((uses, reviews.comment(id)?)));
    let fits = |text: &str| typed.split('-').all(|word| text.contains(word));
    let found = comments.filter(|(_, comment)| fits(&text::slug(&comment.text)));
    let best = found.sorted_by_key(|(uses, comment)| (Reverse(*uses), &comment.text)).take(SUGGESTIONS);
    let comments = Value::from_iter(best.map(|(_, comment)| wording(comment, viewing.reviewer.lang)));
    templates.render("desk/suggestions.html", context! { comments }).map(Answer::page)
}
