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
            /// When the work is due, as in `"2026-03-31 23:59"`. It lasts to the end of that minute, or of
            /// that day.
            #[schemars(with = "Option<serde_json::Value>")]
            pub deadline: Option<toml::Value>,
            /// Such as `"America/Sao_Paulo"`. A deadline that ends with an offset needs none.
            pub time_zone: Option<String>,
            /// What each calendar day late, or part of one, costs: points, or a share of the full mark such
            /// as `"10%"`.
            pub late_penalty: Option<Deduction>,
            /// The most that lateness can cost, in points or as a share.
            pub late_cap: Option<Deduction>,
            /// The most students in a team, 2 by default. On the server, students form teams only if it is
            /// set.
            pub team_size: Option<usize>,
            /// The list of students.
            pub roster: Option<PathBuf>,
            /// The marks file, or an exam's sheet.
            pub marks: Option<PathBuf>,
            /// Moodle's grading worksheet or Canvas's gradebook, to fill in.
            pub worksheet: Option<PathBuf>,
            /// The assignment's title in Canvas's gradebook.
            pub column: Option<String>,
            /// Students who get no mark, and lose nothing by it.
            pub excused: Vec<String>,
            /// Rows and hand-ins that are no student's, such as a test account.
            pub leave_out: Vec<String>,
            /// Students' own deadlines, which count only if they are later.
            #[schemars(with = "BTreeMap<String, serde_json::Value>")]
            pub extensions: BTreeMap<String, toml::Value>,
            /// When a person reads the work for its `review` rules. By default that is always, and each mark
            /// waits for it.
            pub review: Option<ReviewMode>,
            /// Each member presents the work to a person.
            pub presentation: Option<bool>,
            /// Each author declares that the work is theirs: true, or the words.
            #[schemars(with = "Option<serde_json::Value>")]
            pub declaration: Option<toml::Value>,
            /// On the server: before this, students learn nothing of the assignment.
            #[schemars(with = "Option<serde_json::Value>")]
            pub opens: Option<toml::Value>,
            /// On the server: after this, no work is taken. An extension moves it as far as the deadline.
            /// With no `deadline`, it is that too.
            #[schemars(with = "Option<serde_json::Value>")]
            pub closes: Option<toml::Value>,
            /// On the server: how many submissions a team has in all, or in a minute, hour, day or week, as
            /// in `"6/hour"`.
            #[schemars(with = "Option<serde_json::Value>")]
            pub attempts: Option<toml::Value>,
            /// On the server: which submission counts. The default is the best, after its own late penalty.
            pub counts: Option<Counting>,
            /// On the server: when students see hidden cases' results and their mark. By default that is at
            /// once.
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
    /// How many of each student's marks do not count. With categories or a formula, set it in a category.
    pub drop_lowest: usize,
    /// Late days that each student may use without penalty.
    pub slip_days: u16,
    /// The final mark's formula. The default is the weighted mean.
    #[serde(rename = "final")]
    pub formula: Option<String>,
    /// The lowest final mark of each grade, as in `{ A = 85, B = 70, F = 0 }`. One must be 0.
    pub scale: BTreeMap<String, f64>,
    /// Marks stay as they are, and nothing runs.
    pub frozen: Option<bool>,
    /// Settings for a category of assignments.
    pub category: BTreeMap<String, CategoryKeys>,
    /// A table for each assignment.
    pub assignment: Vec<AssignmentKeys>,
});

with_policy_keys!(AssignmentKeys {
    /// The exercise to grade. Without one, the marks are typed.
    pub exercise: Option<String>,
    /// The name of its column and its folder, if not the exercise's.
    pub name: Option<String>,
    /// A folder, a download, or a path in which `*` stands for the student. Without one, the server takes them.
    pub handins: Option<PathBuf>,
    /// Its weight in its category, or else in the final mark. The default is 1.
    pub weight: Option<Amount>,
    /// The category that it counts towards.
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
    /// Its weight in the final mark, where that has no formula. The default is 1.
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
