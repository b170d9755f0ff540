//! The history of the marks, shaped for its template.

use std::collections::HashMap;

use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::filters::{self, Tags};
use super::term::folder_of;
use super::{anchor, url};
use base::messages::Lang;
use gradebook::results::{FINAL, INDEX, Move, Published, Regrade};
use gradebook::term::TermBook;

/// Today's students, as the history calls them: by an id or a key, and by a name.
struct Students<'a> {
    by_id: HashMap<&'a str, Vec<usize>>,
    by_name: HashMap<&'a str, Vec<usize>>,
    tags: Vec<Tags>,
}

impl<'a> Students<'a> {
    /// Each has a key, an id and a name.
    fn new(all: impl Iterator<Item = ([&'a str; 3], Tags)>) -> Self {
        let (names, tags): (Vec<_>, Vec<_>) = all.unzip();
        let names = || names.iter().zip(0..);
        let ids = names().flat_map(|(&[key, id, _], place)| [(key, place), (id, place)]).dedup();
        let by_name = names().map(|(&[.., name], place)| (name, place)).into_group_map();
        Self { by_id: ids.into_group_map(), by_name, tags }
    }

    /// `None` for one who has left, or cannot be told from another.
    fn place_of(&self, moved: &Move) -> Option<usize> {
        let only = |places: Option<&Vec<usize>>| places?.iter().copied().exactly_one().ok();
        only(self.by_id.get(&*moved.id)).or(only(self.by_name.get(&*moved.student)))
    }

    /// `link` is the address of the mark that moved, for the student at a place.
    fn page(
        &self,
        of: &str,
        history: &[Regrade],
        lang: Lang,
        link: impl Fn(usize, &Move) -> String,
    ) -> Value {
        let line = |moved: &Move| {
            let place = self.place_of(moved);
            context! {
                link => place.map(|place| link(place, moved)),
                section => place.map(|place| &*self.tags[place].section).unwrap_or_default(),
                is_final => moved.exercise == FINAL,
                change => moved.to.zip(moved.from).map(|(to, from)| to - from),
                reason => &moved.reason,
                ..Serde(moved)
            }
        };
        let run = |own: &Regrade| context! { time => &own.time, moves => Value::from_iter(own.moves.iter().map(line)) };
        let assignments = history.iter().flat_map(|own| &own.moves).map(|moved| &*moved.exercise);
        context! {
            of,
            title => format!("{of}: {}", words!(lang, "moved.title")),
            runs => Value::from_iter(history.iter().map(run)),
            assignments => Value::from_iter(assignments.unique().sorted_by_key(|name| *name == FINAL)),
            filters => filters::choices(self.tags.iter()),
        }
    }
}

pub fn in_class(Published { gradebook, folder, .. }: &Published, history: &[Regrade], lang: Lang) -> Value {
    let rows = &gradebook.rows;
    let students = Students::new(rows.iter().map(|row| {
        ([&*row.person, row.id.as_ref().unwrap_or(&row.person), &*row.student], Tags::of_row(row))
    }));
    students.page(&folder.name, history, lang, |place, _| format!("{INDEX}{}", anchor(&rows[place].person)))
}

pub fn in_term(book: &TermBook, history: &[Regrade], lang: Lang) -> Value {
    let all =
        book.students.iter().map(|own| ([&*own.person, &*own.id, &*own.student], Tags::of_student(own)));
    let link = |place: usize, moved: &Move| {
        let student = &book.students[place];
        let folder = student.marks.iter().filter_map(folder_of).find(|folder| *folder == moved.exercise);
        let in_folder = folder.map(|folder| format!("{}/{INDEX}{}", url(folder), anchor(&student.person)));
        in_folder.unwrap_or_else(|| url(&student.page))
    };
    Students::new(all).page(&words!(lang, "term.title"), history, lang, link)
}
