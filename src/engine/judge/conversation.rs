//! What a run at a terminal adds to a verdict: any wording of the prompts, and asking too much or too little.

use super::prompts;
use super::questions::Likeness;
use super::test::Test;
use crate::course::Prompts;
use base::fault::Result;
use base::finding::{Cause, Doubt, Finding, Verdict};
use base::text;
use sandbox::{End, Outcome};

/// `judge_screen` judges the run as any other.
pub fn judge(
    test: &Test,
    outcome: &Outcome,
    judge_screen: impl Fn(&Outcome) -> Result<Option<Finding>>,
) -> Result<Option<Finding>> {
    let settings = &test.invocation.settings;
    let is_transcript = !settings.uses_checker && !settings.comparison.mode.searches();
    let mut finding = judge_screen(outcome)?;
    let mut asked_out_of_turn = false;
    if finding.is_some() && is_transcript {
        let reword = |least| prompts::reword(&settings.comparison, test.expected_stdout(), outcome, least);
        let judge_as = |screen| judge_screen(&Outcome { stdout: screen, ..outcome.clone() });
        let reworded = reword(Likeness::Question);
        asked_out_of_turn = reworded.asked_out_of_turn;
        if settings.prompts == Prompts::Any {
            let is_reworded = reworded.screen != outcome.stdout;
            finding = judge_as(reworded.screen)?;
            if let Some(finding) = &mut finding
                && finding.verdict == Verdict::WrongOutput
            {
                if is_reworded {
                    finding.add_sentence(say!("talk.any-prompts"));
                }
                if reworded.is_unsure && judge_as(reword(Likeness::Unsure).screen)?.is_none() {
                    let doubt =
                        Doubt::too_low("unclear-prompt", say!("talk.unclear-ask"), say!("talk.unclear"));
                    finding.doubt = Some(Box::new(doubt));
                }
            }
        }
    }
    let ended_well = matches!(outcome.end, End::Exited(status) if settings.exit.accepts(status));
    if ended_well && let Some(unread) = unread_input(&test.invocation.input, outcome) {
        return Ok(Some(Finding { evidence: finding.and_then(|finding| finding.evidence), ..unread }));
    }
    let met_the_end = outcome.turns.last().is_some_and(|turn| turn.length == 0);
    if let Some(finding) = finding.as_mut().filter(|finding| finding.cause != Cause::WantsMoreInput)
        && met_the_end
        && (!ended_well || asked_out_of_turn)
    {
        finding.explain_by(Cause::WantsMoreInput);
    }
    Ok(finding)
}

pub fn unread_input(input: &[u8], outcome: &Outcome) -> Option<Finding> {
    let typed = text::lines(&outcome.given).count();
    let next = text::brief(text::without_newline(text::lines(input).nth(typed)?), 60);
    let counts = say!("talk.unread", typed = typed, all = text::lines(input).count(), next = next);
    Some(Finding::new(Cause::UnreadInput, say!("cause.unread-input").then(counts)))
}
