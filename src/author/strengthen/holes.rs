//! What a run found. It serialises as the command's JSON.

use serde::{Serialize, Serializer};

#[derive(Default, Serialize)]
pub struct Holes {
    /// The time cut nothing short, so the same seed gives the same again.
    pub complete: bool,
    /// The new inputs that were allowed, and run.
    pub tried: usize,
    pub mutants: Mutants,
    pub class: Option<ClassTally>,
    pub proposals: Vec<Proposal>,
    pub disputes: Vec<Dispute>,
    pub warnings: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct Mutants {
    /// The program that they are of.
    pub of: Option<String>,
    /// Those that build.
    pub made: usize,
    /// By the cases as they are.
    pub caught: usize,
    /// Those that there was no time for.
    pub untried: usize,
    pub survivors: Vec<Survivor>,
}

#[derive(Serialize)]
pub struct Survivor {
    pub name: String,
    pub file: String,
    pub line: usize,
    /// The line, with `[-old-]{+new+}` where it changes.
    pub diff: String,
    /// One of the proposals catches it.
    pub caught_by_proposal: bool,
}

#[derive(Default, Serialize)]
pub struct ClassTally {
    pub handins: usize,
    /// Those that there was time to grade.
    pub examined: usize,
    /// Those that pass every case.
    pub witnesses: usize,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    /// It catches programs that pass every case.
    Catch,
    /// The cases are few.
    Variety,
    /// No case is near the limits.
    Size,
}

#[derive(Serialize)]
pub struct Proposal {
    pub purpose: Purpose,
    #[serde(serialize_with = "as_text")]
    pub input: Vec<u8>,
    #[serde(serialize_with = "as_text")]
    pub expected: Vec<u8>,
    pub catches: Vec<String>,
    /// Those of them that are hand-ins. There are none if the input is beyond the cases.
    pub students: Vec<String>,
    /// Of the programs that are no mutants and not known to be wrong, the reference included.
    pub agreed: usize,
    pub programs: usize,
    /// The generator made it, or the validator allows it.
    pub validated: bool,
    pub beyond_cases: bool,
    /// The case whose arguments and files it is run with.
    pub like: Option<String>,
    /// The name of the case that `--save` made of it.
    pub saved: Option<String>,
}

/// An input on which the reference is contradicted.
#[derive(Serialize)]
pub struct Dispute {
    #[serde(serialize_with = "as_text")]
    pub input: Vec<u8>,
    #[serde(serialize_with = "as_text")]
    pub expected: Vec<u8>,
    /// What they answer.
    #[serde(serialize_with = "as_text")]
    pub actual: Vec<u8>,
    pub opponents: usize,
    /// Their names, unless the input is beyond the cases: most of the class, or else one right example.
    pub against: Vec<String>,
    pub by_class: bool,
    pub beyond_cases: bool,
}

impl Proposal {
    /// It stays in the golden, which students may get, so it names nobody.
    pub(super) fn description(&self) -> String {
        let (agreed, programs, catches) = (self.agreed, self.programs, self.catches.len());
        let question =
            if self.beyond_cases { " It goes beyond the cases: does the statement allow it?" } else { "" };
        format!(
            "Proposed by strengthen. Programs that agree: {agreed} of {programs}. It catches: {catches}.{question}"
        )
    }
}

fn as_text<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&String::from_utf8_lossy(bytes))
}
