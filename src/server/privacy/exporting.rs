//! One student's data as a zip of plain files. It is made of what their own pages are, so it shows no more than those.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::tables;
use crate::app::App;
use crate::folder::Folder;
use crate::git::backend::Repository;
use crate::hunts::Hunt;
use crate::marks::{Enrolled, Given, Reader};
use crate::submissions::Shown;
use crate::submissions::store::{self, Stored};
use crate::{backup, git};
use base::messages::Lang;
use engine::report::json::ReportJson;
use gradebook::erasing::texts_handed_in;
use gradebook::results::{AssignmentFolder, PageWriter};
use gradebook::review::{Reviews, Topic};
use gradebook::{Merges, Person};
use web::pages::Pages;

struct Export<'e> {
    student: &'e Enrolled,
    lang: Lang,
    zip: ZipWriter<&'e File>,
}

/// For the command, whether or not the server is running.
pub fn export(folder: Folder, student: &str, file: &Path, lang: Option<Lang>) -> Result<()> {
    let person = super::one_called(&folder, student)?;
    let app = App::for_reading(folder)?;
    let lang = lang.unwrap_or(app.current().edition.lang);
    backup::write_private(file, &app.folder.out, |draft| write(&app, person, lang, draft))
}

pub(super) fn write(app: &App, known: Person, lang: Lang, file: &File) -> Result<()> {
    let (current, moment) = (app.current(), app.clock.hold());
    let listed = current.students.get(&known.key).or(current.live.everyone.get(&known.key));
    let person = listed.cloned().unwrap_or(known);
    let student = Enrolled { app: app.clone(), current, person, now: moment.time, _moment: moment };
    let mut export = Export { student: &student, lang, zip: ZipWriter::new(file) };
    export.add("README.txt", words!(lang, "export.readme").as_bytes())?;
    export.add_account()?;
    export.add_marks()?;
    export.add_assignments()?;
    let (key, merges) = (&student.person.key, Merges::load(&app.folder.out)?);
    export.add_repository(key, "repository.bundle")?;
    for former in merges.0.iter().map(|merge| &merge.from).filter(|from| merges.current(from) == key) {
        export.add_repository(former, &format!("repository-{}.bundle", base::text::file_stem(former)))?;
    }
    Ok(export.zip.finish().map(drop)?)
}

/// It stays inside the folder into which the zip is unpacked.
fn harmless(path: &str) -> String {
    path.split(['/', '\\']).filter(|step| !matches!(*step, "" | "." | "..")).join("/")
}

impl Export<'_> {
    fn begin(&mut self, path: &str) -> Result<()> {
        Ok(self.zip.start_file(path, SimpleFileOptions::default().compression_level(Some(1)))?)
    }

    fn add(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        self.begin(path)?;
        Ok(self.zip.write_all(bytes)?)
    }

    fn add_json(&mut self, path: &str, value: &impl Serialize) -> Result<()> {
        self.add(path, &serde_json::to_vec_pretty(value)?)
    }

    fn add_account(&mut self) -> Result<()> {
        let Enrolled { app, person, .. } = self.student;
        let Person { name, ids, former, section, team, .. } = person;
        let about = json!({"name": name, "ids": ids, "former": former, "section": section, "team": team});
        self.add_json("student.json", &about)?;
        let all = app.db().snapshot(|db| tables::rows_of(db, person))?;
        all.iter().try_for_each(|(table, rows)| self.add_json(&format!("account/{table}.json"), rows))
    }

    fn add_marks(&mut self) -> Result<()> {
        let (marks, pages) = (self.student.marks(Reader::Student, self.lang)?, Pages::new(self.lang)?);
        self.add_json("marks.json", &marks.student)?;
        for own in marks.own.iter().filter(|own| !own.is_withheld) {
            let (name, feedback) = (&own.assignment, own.feedback(&self.student.person.name));
            self.add_json(&format!("assignments/{name}/mark.json"), &own.mark)?;
            self.add(
                &format!("assignments/{name}/feedback.html"),
                pages.feedback(name, &feedback)?.as_bytes(),
            )?;
        }
        Ok(())
    }

    /// Their work is theirs even in an assignment that they are no longer given.
    fn add_assignments(&mut self) -> Result<()> {
        let Enrolled { app, current, person, .. } = self.student;
        let in_term = current.edition.term.assignments.iter().map(|own| own.name.clone());
        for name in in_term.chain(app.inbox.assignments()).unique() {
            let given = self.student.given(&name).ok().filter(|given| given.name() == name);
            let team = given.as_ref().map_or(vec![person.key.clone()], |given| given.team.clone());
            let folder = AssignmentFolder::in_term(&app.folder.out, &name);
            for stored in app.db().read(|db| store::of_team(db, &name, &team))? {
                self.add_submission(stored, given.as_ref())?;
            }
            let is_served = current.edition.term.named(&name).is_none_or(|own| own.handins().is_none());
            let texts = if is_served { Vec::new() } else { texts_handed_in(&folder, &person.key)? };
            for (path, text) in texts.iter().unique_by(|(path, _)| harmless(path)) {
                self.add(&format!("assignments/{name}/handed-in/{}", harmless(path)), text.as_bytes())?;
            }
            let Some(given) = given else { continue };
            let entries =
                app.journals.read(&folder, |reviews| Ok(self.entries_in(reviews, &given, &team)))?;
            if !entries.is_empty() {
                self.add_json(&format!("assignments/{name}/journal.json"), &entries)?;
            }
        }
        Ok(())
    }

    /// What they wrote, and what was decided about them. A frozen assignment's review has no other file to be in.
    fn entries_in(&self, reviews: &Reviews, given: &Given, team: &[String]) -> Vec<Value> {
        let topics = Topic::ALL.into_iter().filter(|topic| *topic != Topic::Mark || !given.hides_results);
        let entries = topics.flat_map(|topic| {
            let key = &self.student.person.key;
            let entries = match topic {
                Topic::Declaration | Topic::Request | Topic::Appeal => reviews
                    .history(&topic.of(key))
                    .iter()
                    .filter(|entry| !reviews.is_undone(&entry.action))
                    .collect(),
                // What staff corrected may have been meant for someone else.
                _ => Vec::from_iter(reviews.ruling(key, topic).map(|(_, entry)| entry)),
            };
            entries.into_iter().map(move |entry| (topic, entry))
        });
        let described = entries.sorted_by_key(|(_, entry)| entry.time).map(|(topic, entry)| {
            let (decision, note) = entry.ruling().map(|own| (&own.decision, &own.note)).unzip();
            json!({"time": entry.time, "topic": topic.name(), "author": entry.author, "decision": decision, "note": note})
        });
        let is_frozen = given.assignment.is_frozen && !given.hides_results;
        let review = if is_frozen { reviews.finished_rulings(team, &[self.student.now]) } else { Vec::new() };
        let comments = review.into_iter().filter(|own| !own.note.is_empty());
        described
            .chain(comments.map(|own| json!({"topic": "review", "author": own.author, "note": own.note})))
            .collect()
    }

    fn add_submission(&mut self, stored: Stored, given: Option<&Given>) -> Result<()> {
        let (Enrolled { app, person, .. }, receipt) = (self.student, stored.receipt.clone());
        let folder = format!("assignments/{}/submissions/{}", receipt.assignment, receipt.id);
        let about = json!({
            "id": receipt.id,
            "received": receipt.received,
            "way": receipt.way,
            "commit": receipt.commit,
            "digest": receipt.digest,
            "sent_by_you": receipt.sender == person.key,
        });
        self.add_json(&format!("{folder}/receipt.json"), &about)?;
        for (path, _) in app.inbox.listing(&receipt)?.iter().unique_by(|(path, _)| harmless(path)) {
            let bytes = app.inbox.sent_file(&receipt, path)?.unwrap_or_default();
            self.add(&format!("{folder}/files/{}", harmless(path)), &bytes)?;
        }
        let Some(given) = given else { return Ok(()) };
        let shown = Shown::of(app, stored, given.hides_results)?;
        let Some(report) = &shown.report else { return Ok(()) };
        let hunt = Hunt::ended(app, &shown)?.map(|hunt| hunt.json(self.lang));
        let result =
            json!({"report": ReportJson::new(report, self.lang), "notes": shown.notes, "hunt": hunt});
        self.add_json(&format!("{folder}/result.json"), &result)
    }

    fn add_repository(&mut self, key: &str, name: &str) -> Result<()> {
        let repository = Repository { path: git::repository_of(&self.student.app.folder, key) };
        if ["main", "course", git::AFTER_CLOSING].iter().all(|branch| repository.tip(branch).is_none()) {
            return Ok(());
        }
        let (_held, bundle) = (repository.hold()?, tempfile::NamedTempFile::new_in(&repository.path)?);
        repository.run(&["bundle", "create", "--quiet", &bundle.path().to_string_lossy(), "--all"], b"")?;
        self.begin(name)?;
        Ok(std::io::copy(&mut File::open(bundle.path())?, &mut self.zip).map(drop)?)
    }
}
