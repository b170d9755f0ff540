//! The keys of a policy file and of a term's file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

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
    pub assignment: Vec<AssignmentKeys>,
});

with_policy_keys!(AssignmentKeys {
    pub exercise: String,
    /// Of its column and its folder, if not the exercise's.
    pub name: Option<String>,
    /// A folder, a download, or a path in which `*` stands for the student.
    pub handins: PathBuf,
    pub weight: Option<Amount>,
});

lends_policy_keys!(TermKeys, AssignmentKeys);

/// Each with its file's name.
pub fn schemas() -> [(&'static str, serde_json::Value); 2] {
    let (policy, term) = ("policy.toml", "term.toml");
    [(policy, schema::of::<PolicyKeys>(policy)), (term, schema::of::<TermKeys>(term))]
}
