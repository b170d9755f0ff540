//! The names in Canvas's download: `NAME_USER_ATTACHMENT_FILE`, where a group's name may end in a number and the
//! student's own file may start with one. Only the download as a whole tells which numbers are the ids.

use std::collections::HashMap;

use itertools::Itertools;
use regex::{Captures, regex};

pub struct CanvasName {
    pub name: String,
    pub user: String,
    /// Canvas numbers them, and no two share a number. Text that was typed into its editor has none.
    pub attachment: Option<u64>,
    pub is_late: bool,
    /// All that comes before the student's own name for the file.
    pub address: Option<String>,
    pub file: String,
}

impl From<Captures<'_>> for CanvasName {
    fn from(found: Captures) -> Self {
        let part = |name: &str| found.name(name).map(|part| part.as_str().to_owned());
        Self {
            name: found["name"].into(),
            user: found["id"].into(),
            attachment: part("attachment").and_then(|number| number.parse().ok()),
            is_late: part("late").is_some(),
            address: part("address"),
            file: found["file"].into(),
        }
    }
}

/// With the first two numbers as the ids: an anonymous student's file, a named student's, or typed text.
fn plainly(file_name: &str) -> Option<CanvasName> {
    let patterns = [
        regex!(
            r"(?s)^(?<address>(?<late>LATE_)?(?<name>anon_(?<id>[[:alnum:]]+))_(?<attachment>\d+))_(?<file>.+)$"
        ),
        // A short number and a long one before `text.html` are a group's and its user's.
        regex!(r"(?s)^(?<name>.*\D_\d\d?)_(?<id>\d{4,})_(?<file>(?:text|link)\.html)$"),
        regex!(
            r"(?s)^(?<address>(?<name>.+?)(?<late>_LATE|_late)?_(?<id>\d+)_(?<attachment>\d+))_(?<file>.+)$"
        ),
        regex!(r"(?s)^(?<name>.+?)(?<late>_LATE|_late)?_(?<id>\d+)_(?<file>(?:text|link)\.html)$"),
    ];
    patterns.iter().find_map(|pattern| pattern.captures(file_name)).map(CanvasName::from)
}

/// The other reading, where three numbers follow one another: the first belongs to the name.
fn shifted(plain: &CanvasName) -> Option<CanvasName> {
    let (number, file) = plain.file.split_once('_').filter(|(_, file)| !file.is_empty())?;
    let is_possible = !plain.is_late && !plain.name.starts_with("anon_");
    Some(CanvasName {
        name: format!("{}_{}", plain.name, plain.user),
        user: plain.attachment?.to_string(),
        attachment: Some(number.parse().ok().filter(|_| is_possible)?),
        is_late: false,
        address: Some(format!("{}_{number}", plain.address.as_ref()?)),
        file: file.into(),
    })
}

/// What the names of one download say of how to read each.
struct Evidence {
    /// Of the names that have one reading only, in order.
    attachments: Vec<u64>,
    /// Read plainly, how many files bear each attachment's number, and how many users each name.
    bearers: HashMap<u64, usize>,
    namesakes: HashMap<String, usize>,
}

impl Evidence {
    fn of<'a>(plain: impl Iterator<Item = &'a CanvasName> + Clone) -> Self {
        let sure = plain.clone().filter(|name| shifted(name).is_none());
        let senders = plain.clone().map(|name| (&name.name, &name.user)).unique();
        Self {
            attachments: sure.filter_map(|name| name.attachment).sorted_unstable().collect(),
            bearers: plain.filter_map(|name| name.attachment).counts(),
            namesakes: senders.counts_by(|(name, _)| name.clone()),
        }
    }

    fn choose(&self, plain: CanvasName) -> CanvasName {
        let Some(shifted) = shifted(&plain) else { return plain };
        let (first, second) = (plain.attachment.unwrap_or_default(), shifted.attachment.unwrap_or_default());
        let is_shifted = match self.distance(first).zip(self.distance(second)) {
            _ if self.bearers[&first] > 1 => true,
            Some((plain, shifted)) => shifted < plain,
            // Groups are numbered from one, and Canvas's ids are long.
            None => {
                let is_one_of_a_series = self.namesakes[&plain.name] > 1 && plain.user.len() <= 3;
                is_one_of_a_series || (plain.user.len() <= 2 && first >= 1000 && second > first)
            }
        };
        if is_shifted { shifted } else { plain }
    }

    /// The files of one assignment were sent within days, so their numbers are close.
    fn distance(&self, number: u64) -> Option<f64> {
        let at = self.attachments.partition_point(|&known| known < number);
        let nearest = self.attachments.iter().skip(at.saturating_sub(1)).take(2);
        nearest.map(|&known| ((known as f64 + 1.0) / (number as f64 + 1.0)).ln().abs()).reduce(f64::min)
    }
}

/// By file name. It is empty where the names only look like Canvas's, as `lab_1_2026_ana.c` and `lab_1_2026_bia.c` do.
pub fn read<'a>(file_names: impl Iterator<Item = &'a str>) -> HashMap<String, CanvasName> {
    let plain: Vec<_> = file_names.filter_map(|name| Some((name.to_owned(), plainly(name)?))).collect();
    let evidence = Evidence::of(plain.iter().map(|(_, name)| name));
    let is_all_one_prefix = plain.len() > 1 && evidence.bearers.values().any(|&count| count == plain.len());
    let names: HashMap<_, _> = plain.into_iter().map(|(file, name)| (file, evidence.choose(name))).collect();
    let is_canvas = !is_all_one_prefix && names.values().filter_map(|name| name.attachment).all_unique();
    if is_canvas { names } else { HashMap::new() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn senders(names: &[&str]) -> Vec<String> {
        let read = read(names.iter().copied());
        let known = names.iter().filter_map(|name| read.get(*name));
        known.map(|own| format!("{} {} {}", own.name, own.user, own.file)).collect()
    }

    #[test]
    fn a_number_goes_to_the_group_or_to_the_file_as_the_download_suggests() {
        let mixed = ["team_1_7001_52010_a.c", "lima_7002_52011_2026_a.c", "reis_7003_52012_a.c"];
        assert_eq!(senders(&mixed), ["team_1 7001 a.c", "lima 7002 2026_a.c", "reis 7003 a.c"]);
        let groups = ["g_1_31_610_a.c", "g_2_35_611_a.c", "g_3_LATE_38_612_a.c", "g_4_7004_text.html"];
        assert_eq!(senders(&groups), ["g_1 31 a.c", "g_2 35 a.c", "g_3 38 a.c", "g_4 7004 text.html"]);
        let numbered_files = ["lima_7002_52011_204511_a.c", "reis_7003_52012_204987_a.c"];
        assert_eq!(senders(&numbered_files), ["lima 7002 204511_a.c", "reis 7003 204987_a.c"]);
    }

    #[test]
    fn a_prefix_that_the_class_shares_is_not_canvass() {
        assert!(senders(&["lab_1_2026_ana.c", "lab_1_2026_bia.c"]).is_empty());
        assert!(senders(&["lab_1_2026_101_ana.c", "lab_1_2026_102_bia.c"]).is_empty());
    }
}
