//! What `strengthen` found, for a teacher at a terminal.

use itertools::Itertools;

use super::holes::{Dispute, Holes, Proposal, Purpose, Survivor};
use base::text;
use engine::course::{Course, Exercise, cases_flag};
use engine::report::explain::quoted;
use engine::report::text::{BAD, BOLD, DIM, GOOD, UNSURE, paint, paint_lines};

const LINES_SHOWN: usize = 40;
const CATCHES_SHOWN: usize = 6;
const BEYOND_CASES: &str =
    "It goes beyond what the cases show, so it counts against nobody. Does the statement allow it?";

impl Holes {
    /// `saves` is whether `--save` was given.
    pub fn text(&self, course: &Course, exercise: &Exercise, saves: bool) -> String {
        let mut page: String = self.disputes.iter().map(describe_dispute).collect();
        page += &(describe_mutants(self) + &describe_class(self));
        page.extend((1..).zip(&self.proposals).map(|(number, proposal)| describe_proposal(number, proposal)));
        page += &format!("\nNew inputs tried: {}. Cases proposed: {}.\n", self.tried, self.proposals.len());
        if !self.complete {
            page += "Some of the work used up its share of the time; a longer --time may find more.\n";
        }
        if self.proposals.iter().any(|proposal| proposal.saved.is_some()) {
            let (gabarito, name, course) =
                (text::own_command(), text::shell_word(&exercise.name), cases_flag(&course.root));
            page += &format!(
                "Their goldens are pending, and nothing is graded until you decide. Delete the folder of each that you do not want,\n\
                 then accept the rest with `{gabarito} bless --accept --exercise {name}{course}`, or `make review`.\n"
            );
        } else if !self.proposals.is_empty() && !saves {
            page +=
                "Nothing was changed. --save adds them as cases with pending goldens, for you to review.\n";
        }
        page
    }
}

fn describe_mutants(Holes { mutants, .. }: &Holes) -> String {
    let Some(original) = mutants.of.as_ref().map(text::visible) else { return String::new() };
    let heading = format!("The cases catch {} of {} mutants of {original}.", mutants.caught, mutants.made);
    let mut page = format!("\n{}\n", paint(BOLD, heading));
    if mutants.untried > 0 {
        page += &format!("There was no time for {} more.\n", mutants.untried);
    }
    page += &survivors(&mutants.survivors, true, "These pass, and a proposal below catches them:");
    let uncaught = "These pass, and no new input caught them. A slip may change nothing:";
    page + &survivors(&mutants.survivors, false, uncaught)
}

fn describe_class(Holes { class, proposals, .. }: &Holes) -> String {
    let Some(class) = class else { return String::new() };
    let wrong = proposals.iter().flat_map(|proposal| &proposal.students).map(text::visible);
    let wrong = wrong.sorted().dedup().collect_vec();
    let examined = match class.examined < class.handins {
        true => format!(", of which there was time for {}", class.examined),
        false => String::new(),
    };
    let heading = format!("Hand-ins: {}{examined}; {} pass every case.", class.handins, class.witnesses);
    let verdict = match wrong.is_empty() {
        true => "No new input shows any of those to be wrong.".into(),
        false => format!(
            "Very likely wrong all the same, if the statement allows the inputs below: {}",
            paint(BAD, wrong.join(", "))
        ),
    };
    let is_open = |proposal: &Proposal| proposal.beyond_cases && proposal.agreed < proposal.programs;
    let open = (1..).zip(proposals).filter(|(_, own)| is_open(own)).map(|(number, _)| number).join(", ");
    let question = match open.is_empty() {
        true => String::new(),
        false => format!(
            "Some answer differently on inputs that the statement may rule out. Does it allow these proposals: {open}?\n"
        ),
    };
    format!("\n{}\n{verdict}\n{question}", paint(BOLD, heading))
}

fn survivors(all: &[Survivor], are_caught: bool, heading: &str) -> String {
    let those: Vec<_> = all.iter().filter(|survivor| survivor.caught_by_proposal == are_caught).collect();
    let place = |survivor: &Survivor| format!("{}:{}", text::visible(&survivor.file), survivor.line);
    let width = those.iter().map(|survivor| place(survivor).chars().count()).max().unwrap_or(0);
    let line = |survivor: &&Survivor| {
        format!("  {}  {}\n", paint(DIM, format!("{:width$}", place(survivor))), coloured(&survivor.diff))
    };
    those.first().map(|_| format!("{heading}\n")).into_iter().chain(those.iter().map(line)).collect()
}

fn coloured(diff: &str) -> String {
    let parts = diff
        .split_once("-]{+")
        .and_then(|(start, end)| Some((start.rsplit_once("[-")?, end.split_once("+}")?)));
    parts.map_or(diff.into(), |((before, old), (new, after))| {
        format!("{before}{}{}{after}", paint(BAD, format!("[-{old}-]")), paint(GOOD, format!("{{+{new}+}}")))
    })
}

fn panel(title: &str, bytes: &[u8]) -> String {
    let lines = paint_lines(&quoted(&text::excerpt(bytes, LINES_SHOWN)));
    format!("  {}\n{lines}", paint(DIM, format!("{title}:")))
}

fn describe_proposal(number: usize, proposal: &Proposal) -> String {
    let name = proposal.saved.as_ref().map(|name| format!(", saved as {name}")).unwrap_or_default();
    let purpose = match proposal.purpose {
        Purpose::Catch => String::new(),
        Purpose::Variety => ", since the cases are few".into(),
        Purpose::Size => {
            format!(
                ", since no case comes as near the limits ({})",
                text::format_size(proposal.input.len() as u64)
            )
        }
    };
    let mut page = format!("\n{}\n", paint(BOLD, format!("Proposal {number}{purpose}{name}")));
    if let Some(case) = &proposal.like {
        page += &format!("  It is run as the case {} is.\n", text::visible(case));
    }
    page += &(panel("input", &proposal.input) + &panel("expected", &proposal.expected));
    let standing = match (proposal.validated, proposal.beyond_cases) {
        (true, _) => "Your generator or validator allows it.".into(),
        (_, true) => paint(UNSURE, BEYOND_CASES),
        _ => "It stays inside what the cases show.".into(),
    };
    let Proposal { agreed, programs, catches, .. } = proposal;
    page += &format!("  Programs that agree: {agreed} of {programs}, the reference included. {standing}\n");
    if catches.is_empty() {
        return page;
    }
    let shown = CATCHES_SHOWN.max(proposal.students.len());
    page += &format!("  {}\n", paint(DIM, format!("catches {}:", catches.len())));
    page.extend(catches.iter().take(shown).map(|name| format!("       │ {}\n", text::visible(name))));
    page.extend((catches.len() > shown).then_some("       │ …\n"));
    page
}

fn describe_dispute(dispute: &Dispute) -> String {
    let names = text::listed(&dispute.against);
    let heading = match dispute.by_class {
        _ if dispute.beyond_cases => {
            format!(
                "{} hand-ins agree against the reference, on an input that may be ruled out",
                dispute.opponents
            )
        }
        true => format!(
            "The reference may be wrong: {} hand-ins agree against it ({names}), unless the statement forbids this input",
            dispute.against.len()
        ),
        false => format!("The reference or {names} is wrong: they differ on an allowed input"),
    };
    let mut page = format!("\n{}\n{}", paint(BAD.bold(), heading), panel("input", &dispute.input));
    page += &(panel("the reference answers", &dispute.expected) + &panel("they answer", &dispute.actual));
    page.extend(dispute.beyond_cases.then(|| format!("  {}\n", paint(UNSURE, BEYOND_CASES))));
    page
}
