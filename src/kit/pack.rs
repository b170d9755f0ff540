//! The zip that a student hands in.

use anyhow::Result;

use super::Bundle;
use crate::course::Settings;
use crate::files;
use crate::submission::{Handin, Kind, Plan, TEAM_FILE};

/// The program's sources, the files that the exercise names, and the team. No build product.
pub fn pack(handin: &Handin, settings: &Settings, team: &[String]) -> Result<Bundle> {
    let plan = Plan::choose(handin, settings)?;
    plan.require_named_sources(handin, settings)?;
    // With the exercise's own commands, any text file may be part of the build.
    let commands = settings.commands(None);
    let takes_all_text = plan.kind == Kind::Script || commands.build.is_some() || commands.run.is_some();
    let mut zip = Bundle::default();
    for (name, file) in &handin.files {
        let is_required = *name == plan.entry
            || settings.sources.contains(name)
            || plan.units.iter().any(|unit| unit.source.path == *name);
        if is_required || (takes_all_text && file.is_text()) {
            zip.files.insert(name.into(), (file.bytes.clone(), file.executable));
        }
    }
    for absent in settings
        .sources
        .iter()
        .skip(1)
        .filter(|name| !zip.files.keys().any(|path| files::name_of(path) == **name))
    {
        zip.warnings.push(t!("pack.absent", name = absent));
    }
    if team.is_empty() {
        zip.warnings.push(t!("pack.no-team", file = TEAM_FILE));
    } else {
        zip.add(TEAM_FILE, team.join("\n") + "\n");
    }
    Ok(zip)
}
