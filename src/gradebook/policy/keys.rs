//! The keys of a policy file and of a term's file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::serving::{Counting, HiddenResults};
use engine::course::{Amount, Deduction, schema};

/// A table with the keys of a policy, and some of its own. `#[serde(flatten)]` would cost errors their lines.
macro_rules! with_policy_keys {
    ($name:ident { $($own:tt)* }) => {
        #[derive(Default, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields, default)]
        pub struct $name {
            /// A date, or a date and a time.
            #[schemars(with = "Option<serde_json::Value>")]
            pub deadline: Option<toml::Value>,
            /// Such as "America/Sao_Paulo".
            pub time_zone: Option<String>,
            /// For each day late: points, or a percentage.
            pub late_penalty: Option<Deduction>,
            /// The most that lateness can cost.
            pub late_cap: Option<Deduction>,
            pub team_size: Option<usize>,
            pub roster: Option<PathBuf>,
            pub marks: Option<PathBuf>,
            /// Moodle's grading worksheet or Canvas's gradebook, to fill in.
            pub worksheet: Option<PathBuf>,
            /// The assignment's title in Canvas's gradebook.
            pub column: Option<String>,
            /// Students who need not do the work.
            pub excused: Vec<String>,
            /// Rows and hand-ins that are no student's.
            pub leave_out: Vec<String>,
            /// Each student's own deadline.
            #[schemars(with = "BTreeMap<String, serde_json::Value>")]
            pub extensions: BTreeMap<String, toml::Value>,
            /// When a person reads the work for its `review` rules.
            pub review: Option<ReviewMode>,
            /// Each member presents the work to a person.
            pub presentation: Option<bool>,
            /// Each author declares that the work is theirs: true, or the words.
            #[schemars(with = "Option<serde_json::Value>")]
            pub declaration: Option<toml::Value>,
            /// On the server: before this, students learn nothing of it.
            #[schemars(with = "Option<serde_json::Value>")]
            pub opens: Option<toml::Value>,
            /// On the server: after this, no work is taken. Extensions move it.
            #[schemars(with = "Option<serde_json::Value>")]
            pub closes: Option<toml::Value>,
            /// On the server: how many submissions in all, or such as "6/hour".
            #[schemars(with = "Option<serde_json::Value>")]
            pub attempts: Option<toml::Value>,
            /// On the server: which submission counts.
            pub counts: Option<Counting>,
            /// On the server: when students see the results of hidden cases.
            pub hidden_results: Option<HiddenResults>,
            /// On the server: someone who fails only hidden cases gets a fresh small input that they fail.
            pub hunt: Option<bool>,
            /// On the server: students see a ranking of those who choose a name for it.
            pub ranking: Option<bool>,
            $($own)*
        }
    };
}

macro_rules! lends_policy_keys {
    ($($name:ident),+) => {$(
        impl $name {
            pub fn policy(&self) -> PolicyKeys {
                PolicyKeys {
                    deadline: self.deadline.clone(),
                    time_zone: self.time_zone.clone(),
                    late_penalty: self.late_penalty,
                    late_cap: self.late_cap,
                    team_size: self.team_size,
                    roster: self.roster.clone(),
                    marks: self.marks.clone(),
                    worksheet: self.worksheet.clone(),
                    column: self.column.clone(),
                    excused: self.excused.clone(),
                    leave_out: self.leave_out.clone(),
                    extensions: self.extensions.clone(),
                    review: self.review,
                    presentation: self.presentation,
                    declaration: self.declaration.clone(),
                    opens: self.opens.clone(),
                    closes: self.closes.clone(),
                    attempts: self.attempts.clone(),
                    counts: self.counts,
                    hidden_results: self.hidden_results,
                    hunt: self.hunt,
                    ranking: self.ranking,
                }
            }
        }
    )+};
}

with_policy_keys!(PolicyKeys {});

with_policy_keys!(TermKeys {
    /// How many of each student's marks do not count.
    pub drop_lowest: usize,
    /// Late days that each student may use free.
    pub slip_days: u16,
    /// An expression over the categories and assignments, each from 0 to 100.
    #[serde(rename = "final")]
    pub formula: Option<String>,
    /// The lowest final mark of each grade.
    pub scale: BTreeMap<String, f64>,
    /// Marks stay as they are, and nothing runs.
    pub frozen: Option<bool>,
    pub category: BTreeMap<String, CategoryKeys>,
    pub assignment: Vec<AssignmentKeys>,
});

with_policy_keys!(AssignmentKeys {
    /// Without one, the marks are typed.
    pub exercise: Option<String>,
    /// Of its column and its folder, if not the exercise's.
    pub name: Option<String>,
    /// A folder, a download, or a path in which `*` stands for the student. Without one, the server takes them.
    pub handins: Option<PathBuf>,
    pub weight: Option<Amount>,
    pub category: Option<String>,
    /// The full mark, where marks are typed.
    pub points: Option<Amount>,
    /// Marks stay as they are, and nothing runs.
    pub frozen: Option<bool>,
    /// Any of these keys, for one section of the roster.
    #[schemars(with = "BTreeMap<String, serde_json::Value>")]
    pub section: BTreeMap<String, AssignmentKeys>,
});

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct CategoryKeys {
    /// In the final mark, where that has no formula.
    pub weight: Option<Amount>,
    /// How many of each student's marks in it do not count.
    pub drop_lowest: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ReviewMode {
    #[default]
    Always,
    OnRequest,
}

impl AssignmentKeys {
    /// Whether a section with these keys needs files of its own, and so a folder.
    pub fn is_apart(&self) -> bool {
        let paths = [&self.handins, &self.roster, &self.marks, &self.worksheet];
        paths.iter().any(|path| path.is_some())
            || [&self.exercise, &self.name, &self.column].iter().any(|name| name.is_some())
            || self.points.is_some()
            || self.frozen.is_some()
            || self.team_size.is_some()
    }

    pub fn is_served(&self) -> bool {
        self.exercise.is_some() && self.handins.is_none()
    }

    pub fn sections_apart(&self) -> impl Iterator<Item = (&String, &Self)> {
        self.section.iter().filter(|(_, keys)| keys.is_apart())
    }
}

lends_policy_keys!(TermKeys, AssignmentKeys);

/// Each with its file's name.
pub fn schemas() -> [(&'static str, serde_json::Value); 2] {
    let (policy, term) = ("policy.toml", "term.toml");
    [(policy, schema::of::<PolicyKeys>(policy)), (term, schema::of::<TermKeys>(term))]
}
