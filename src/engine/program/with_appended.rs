//! A program with a file of the teacher's added to the end of the student's.

use base::fault::Result;
use base::paths;
use regex::bytes::{Captures, Regex};
use syntax::Unit;

use super::arrangement::{Arrangement, arrange};
use super::commands::Steps;
use super::library::Library;
use super::plan::Plan;
use crate::course::{Appended, ProgramSettings};

/// Where the student's text ends in the file that is built, and the teacher's begins.
#[derive(Clone, Hash)]
pub struct Seam {
    /// Without its folder.
    file: String,
    own_lines: usize,
    appended: String,
}

impl Plan {
    pub fn with_appended(&self, settings: &ProgramSettings, appended: &Appended) -> Result<Self> {
        let mut layout = Library::of(self, settings).layout;
        let Some(index) = layout.index_of(&layout.chosen) else { return Ok(self.clone()) };
        let mut own = layout.units[index].clone();
        if Unit::new(own.path(), &own.language, appended.text.as_bytes()).outline.starts {
            own.set_main_aside_for_good();
        }
        // After a blank line, so that a last backslash cannot join the two.
        let start = format!("{}\n\n", own.source.text.trim_end_matches('\n'));
        layout.units[index] =
            Unit::new(own.path(), &own.language, (start.clone() + &appended.text).as_bytes());
        let Arrangement { entry, members } = arrange(&mut layout, &self.language, settings, &mut Vec::new());
        let seam = Seam {
            file: paths::name_of(layout.units[index].path()).into(),
            own_lines: start.lines().count(),
            appended: paths::name_of(&appended.name).into(),
        };
        let steps = Steps::new(&layout, &entry, &self.language, self.steps.own.clone())?;
        Ok(Self { steps, layout, entry, members, library: None, seam: Some(seam), ..self.clone() })
    }

    /// With `status` in each exit of the student's. `None` if they have none, or if it is they who start the program.
    pub fn with_exits_marked(
        &self,
        settings: &ProgramSettings,
        appended: &Appended,
        status: i32,
    ) -> Option<Self> {
        let mut layout = Library::of(self, settings).layout;
        let own = layout.unit(&layout.chosen)?;
        if !Unit::new(own.path(), &own.language, appended.text.as_bytes()).outline.starts {
            return None;
        }
        let mut has_exits = false;
        for index in 0..layout.units.len() {
            let unit = &layout.units[index];
            if layout.is_provided(unit.path()) && unit.path() != layout.chosen {
                continue;
            }
            let text = unit.text_exiting_with(status);
            has_exits |= text != unit.source.text;
            layout.rewrite(index, &text);
        }
        has_exits.then(|| Self { library: Some(layout), ..self.clone() })
    }
}

impl Seam {
    /// With each place past the student's last line named as a line of the appended file.
    pub(super) fn own_places(&self, said: &[u8]) -> Vec<u8> {
        let place = format!(r#"\b{}(: ?|"?,? line |: line |\()([0-9]+)"#, regex::escape(&self.file));
        let place = Regex::new(&place).expect("an escaped name");
        let mut is_in_appended = false;
        let renumber = |line: &[u8]| {
            let line = place.replace_all(line, |found: &Captures| {
                let (joint, number) = (String::from_utf8_lossy(&found[1]), self.line_in_appended(&found[2]));
                is_in_appended = number.is_some();
                number.map_or(found[0].into(), |number| {
                    format!("{}{joint}{number}", self.appended).into_bytes()
                })
            });
            // The numbers beside the lines that a compiler quotes.
            let quoted = regex::bytes::regex!(r"^ *([0-9]+) \|").captures(&line).filter(|_| is_in_appended);
            let renumbered = quoted.and_then(|found| {
                let (number, width) = (self.line_in_appended(&found[1])?, found[0].len() - 2);
                Some([format!("{number:width$}").as_bytes(), &line[width..]].concat())
            });
            renumbered.unwrap_or_else(|| line.to_vec())
        };
        said.split_inclusive(|byte| *byte == b'\n').flat_map(renumber).collect()
    }

    fn line_in_appended(&self, digits: &[u8]) -> Option<usize> {
        let number: usize = str::from_utf8(digits).ok()?.parse().ok()?;
        number.checked_sub(self.own_lines).filter(|line| *line > 0)
    }
}
