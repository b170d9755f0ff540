//! Taking a person out of the receipts, the records and the evidence of one assignment.

use std::collections::HashSet;

use anyhow::Result;
use itertools::Itertools;

use super::{ERASED, Names, Part, remove};
use crate::intake::Sender;
use crate::received::{Inbox, TEAMS, sender_of};
use crate::results::records::{self, Index};
use crate::results::{AssignmentFolder, GRADED, RECORDS};
use crate::{GradedHandin, Record, evidence};
use base::{files, text};

/// Whatever a member sent counts for their whole team, so it is now the heirs' own.
pub fn erase_receipts(inbox: &Inbox, assignment: &str, part: &Part, names: &Names) -> Result<()> {
    for id in inbox.ids(assignment)? {
        let mut receipt = inbox.receipt(assignment, &id)?;
        if !receipt.authors.contains(&names.key) {
            continue;
        }
        let others = receipt.authors.iter().chain(&part.heirs).filter(|key| **key != names.key);
        receipt.authors = others.cloned().sorted().dedup().collect();
        if receipt.sender == names.key {
            receipt.sender = ERASED.into();
        }
        match receipt.authors.is_empty() {
            true => inbox.files_of(&receipt).iter().try_for_each(|path| remove(path))?,
            false => inbox.save_receipt(&receipt)?,
        }
    }
    let mut teams = inbox.teams(assignment)?;
    // A team of two accounts that were merged is in the file, and not among these.
    if inbox.has(assignment, TEAMS) {
        teams.iter_mut().for_each(|team| team.retain(|key| *key != names.key));
        teams.retain(|team| team.len() > 1);
        inbox.save_teams(assignment, &teams)?;
    }
    Ok(())
}

/// Puts a hand-in in its heirs' name. Returns whether it is still anyone's.
pub fn pass_on<R>(handin: &mut GradedHandin<R>, part: &Part, names: &Names) -> bool {
    handin.team.retain(|member| !names.is_called(member));
    match &mut handin.received {
        Some(received) if received.authors.contains(&names.key) => {
            received.authors.retain(|key| *key != names.key);
            handin.sender = sender_of(&received.authors);
            handin.name.clone_from(&handin.sender.name);
            !received.authors.is_empty()
        }
        None if part.handins.contains(&handin.name) => {
            let Some(heir) = part.heirs.first() else { return false };
            let (name, flagged_late) = (names.name_of(heir), handin.sender.flagged_late);
            handin.sender = Sender { name: name.clone(), flagged_late, ..Sender::default() };
            handin.name = name;
            true
        }
        _ => true,
    }
}

/// A record's name tells whose it is, so one that stays is saved again under another.
pub fn erase_records(folder: &AssignmentFolder, part: &Part, names: &Names) -> Result<()> {
    let (path, mut in_use) = (folder.path.join(GRADED), HashSet::new());
    if let Ok(mut index) = Index::from_json(&std::fs::read(&path).unwrap_or_default()) {
        let (mut kept, mut outdated) = (Vec::new(), Vec::new());
        for mut handin in index.handins {
            let sender = handin.sender.clone();
            let stays = pass_on(&mut handin, part, names);
            if !stays || handin.sender.name != sender.name {
                let heir = stays.then(|| handin.sender.clone());
                for (old, record) in records::all_of(&folder.path, &sender) {
                    let new = heir
                        .as_ref()
                        .map(|heir| records::save(&folder.path, heir, &record))
                        .transpose()?
                        .flatten();
                    let named = handin.records_mut().filter(|name| **name == Some(files::name_of(&old)));
                    named.for_each(|name| name.clone_from(&new));
                    outdated.push((old, stays));
                }
            }
            kept.extend(stays.then_some(handin));
        }
        index.handins = kept;
        // Once the index no longer has a hand-in, nothing tells which records were its own.
        outdated.iter().filter(|(_, stays)| !stays).try_for_each(|(old, _)| remove(old))?;
        files::update(&path, serde_json::to_vec(&index)?)?;
        outdated.iter().try_for_each(|(old, _)| remove(old))?;
        in_use.extend(index.records().flatten().cloned());
    }
    erase_other_records(folder, names, &in_use)?;
    match evidence::Store::within(&folder.path).folder().exists() && folder.path.join(RECORDS).exists() {
        true => evidence::remove_unnamed(&folder.path),
        false => Ok(()),
    }
}

/// Those of teams that have since broken up, and of submissions that the index does not have yet.
fn erase_other_records(folder: &AssignmentFolder, names: &Names, in_use: &HashSet<String>) -> Result<()> {
    let (inbox, key) = (Inbox::of(&folder.root), format!("-{}-", text::file_stem(&names.key)));
    for path in files::children(&folder.path.join(RECORDS)).unwrap_or_default() {
        let name = files::name_of(&path);
        let sender = name.split('.').next().unwrap_or_default();
        if in_use.contains(&name) || !(format!("-{sender}-").contains(&key) || names.is_called(sender)) {
            continue;
        }
        let Some(record) = files::read_json::<Record>(&path)? else { continue };
        let stays_as = match &record.receipt {
            Some(id) if inbox.has(&folder.name, id) => {
                records::save(&folder.path, &sender_of(&inbox.receipt(&folder.name, id)?.authors), &record)?
            }
            None if !names.is_called(sender) => continue,
            _ => None,
        };
        if stays_as != Some(name) {
            remove(&path)?;
        }
    }
    Ok(())
}
