//! Making one account of two. The record is a file of the results, which `term` reads too. The database follows it.

mod page;
mod preview;

use anyhow::Result;
use itertools::Itertools;
use jiff::Timestamp;
use rusqlite::Connection;

use super::account::{self, Entry};
use crate::app::App;
use crate::class::Marking;
use crate::db::{Json, Queries};
use crate::folder::Folder;
use crate::http::Refusal;
use crate::{books, log};
use base::files;
use gradebook::received::Receipt;
use gradebook::{Merge, Merges};
pub use page::routes;
use preview::Pair;

/// While a merge is tried, this file holds those before it.
const ON_TRIAL: &str = "before-merging.json";

/// Each is given the key that goes, and the one that stays.
const MOVES: [&str; 13] = [
    "UPDATE accounts SET (password, lang) = (
        SELECT coalesce(accounts.password, gone.password), coalesce(accounts.lang, gone.lang)
        FROM accounts gone WHERE gone.key = ?1
    ) WHERE key = ?2 AND EXISTS (SELECT 1 FROM accounts WHERE key = ?1)",
    "UPDATE accounts SET is_active = 0, password = NULL WHERE key = ?1 AND key != ?2",
    "UPDATE credentials SET account = ?2 WHERE account = ?1",
    "UPDATE identities SET account = ?2 WHERE account = ?1",
    "UPDATE OR REPLACE authors SET person = ?2 WHERE person = ?1",
    "UPDATE OR IGNORE letters SET account = ?2 WHERE account = ?1",
    "UPDATE OR IGNORE notes SET account = ?2 WHERE account = ?1",
    "UPDATE OR IGNORE ranking_names SET account = ?2 WHERE account = ?1",
    "DELETE FROM ranking_names WHERE account = ?1 AND ?1 != ?2",
    "UPDATE OR IGNORE claims SET person = ?2 WHERE person = ?1",
    "UPDATE OR IGNORE untaken_work SET student = ?2 WHERE student = ?1",
    "UPDATE presentations SET members = (
        SELECT json_group_array(DISTINCT iif(value = ?1, ?2, value)) FROM json_each(members)
    ) WHERE ended IS NULL AND EXISTS (SELECT 1 FROM json_each(members) WHERE value = ?1)",
    "DELETE FROM proposals WHERE ?1 != ?2
        AND (proposer = ?1 OR id IN (SELECT proposal FROM proposed WHERE person = ?1))",
];

/// It runs before each writing of the gradebook, so it also ends what a kill cut short, and takes in work that was on
/// its way during a merge.
pub fn follow(folder: &Folder) -> Result<()> {
    let merges = Merges::load(&folder.out)?;
    if merges.0.is_empty() {
        return Ok(());
    }
    folder.db.write(|db| merges.0.iter().try_for_each(|merge| carry_over(db, &merges, merge)))
}

fn carry_over(db: &Connection, merges: &Merges, merge: &Merge) -> Result<()> {
    let (from, into) = (&*merge.from, merges.current(&merge.into));
    let sql = "SELECT receipt FROM submissions JOIN authors ON submission = id WHERE person = ?";
    for Json(receipt) in db.all(sql, [from], |row| row.get::<_, Json<Receipt>>(0))? {
        let receipt = receipt.after(merges);
        let sql = "UPDATE submissions SET sender = ?, receipt = ? WHERE id = ?";
        db.run(sql, (&receipt.sender, Json(&receipt), &receipt.id))?;
    }
    // A student's ids follow the roster.
    if let Some(member) = account::active(db, into)?.filter(|entry| !entry.is_student()) {
        let ids = member.ids.iter().chain(&merge.ids).unique().collect_vec();
        db.run("UPDATE accounts SET ids = ? WHERE key = ?", (Json(ids), into))?;
    }
    MOVES.into_iter().try_for_each(|sql| db.run(sql, [from, into]).map(drop))
}

/// What they went by, the login first.
fn ids_of(app: &App, entry: &Entry) -> Vec<String> {
    let listed = app.current().students.get(&entry.account.key).map(|person| person.ids.clone());
    let others = listed.unwrap_or_else(|| entry.ids.clone());
    [entry.account.login.clone()].into_iter().chain(others).unique().collect()
}

/// Whether the class can still be marked, which a sheet with a row for each of the two may prevent.
fn try_marking(app: &App) -> Result<()> {
    let (folder, current, regraded) = (&app.folder, app.current(), &Default::default());
    let (edition, now) = (&*current.edition, Timestamp::now());
    let marking = |db: &Connection| {
        Marking { folder, db, edition, regraded, now, jobs: 1, is_dry_run: true }.run(&mut |_| Ok(()))
    };
    folder.db.snapshot(marking).map(drop)
}

fn end_trial(folder: &Folder) -> Result<()> {
    std::fs::remove_file(folder.own(ON_TRIAL))?;
    Ok(std::fs::File::open(folder.own(""))?.sync_all()?)
}

/// Also at each start, since a merge that was never seen to work could keep the class from being marked.
pub fn take_back_trial(folder: &Folder) -> Result<()> {
    let before: Option<Merges> = files::read_json(&folder.own(ON_TRIAL))?;
    before.map_or(Ok(()), |before| before.save(&folder.out).and_then(|()| end_trial(folder)))
}

/// `find` gives the two as they are once nothing else can change them.
fn merge(app: &App, author: &str, find: impl FnOnce() -> Result<Pair, Refusal>) -> Result<(), Refusal> {
    {
        let (_turn, _teams, out) =
            (books::take_turn(&app.folder)?, app.teams.one_at_a_time(), &app.folder.out);
        let (Pair { staying, going }, before) = (find()?, Merges::load(out)?);
        let (ids, mut merges) = (ids_of(app, &going), before.clone());
        let (from, name, into) = (going.account.key, going.account.name, staying.account.key);
        let event = format!("{author} merged {from} into {into}");
        merges.0.push(Merge { from, name, ids, into, author: author.into(), time: Timestamp::now() });
        files::write_durably(
            &app.folder.own(ON_TRIAL),
            serde_json::to_vec(&before).map_err(anyhow::Error::from)?,
        )?;
        let tried = merges.save(out).and_then(|()| try_marking(app));
        let settled = match tried {
            Ok(()) => end_trial(&app.folder).and_then(|()| follow(&app.folder)),
            Err(_) => take_back_trial(&app.folder),
        };
        app.journals.forget();
        app.teams.forget();
        settled?;
        tried.map_err(|error| Refusal::conflict(say!("merge.unmarkable", why = format!("{error:#}"))))?;
        log::note(event);
    }
    app.books.catch_up();
    // The roster's teams are as the gradebook was last written.
    app.teams.forget();
    app.requests.close_desk();
    Ok(())
}
