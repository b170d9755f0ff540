//! The open doubts, for a terminal.

use itertools::Itertools;

use base::messages::Lang;
use base::text;
use engine::report::text::{BOLD, UNSURE, paint};
use gradebook::{HeldStudent, QuestionView};

/// Each question has a line for up to `most_reasons` of the things that were seen.
pub fn render(questions: &[QuestionView], most_reasons: usize, lang: Lang) -> String {
    if questions.is_empty() {
        return String::new();
    }
    let mut lines = vec![paint(UNSURE.bold(), words!(lang, "doubt.heading", count = questions.len()))];
    for view in questions {
        let QuestionView { assignment, cause, question, students, folder } = view;
        let title =
            words!(lang, "doubt.title", cause = cause, assignment = assignment, count = students.len());
        lines.extend([String::new(), format!("  {}", paint(BOLD, title)), format!("  → {question}")]);
        let reasons: Vec<_> = students.iter().map(|held| &held.reason).unique().collect();
        for reason in reasons.iter().take(most_reasons) {
            let name =
                |held: &HeldStudent| format!("{} ({})", held.student, lang.number(held.score.unwrap_or(0.0)));
            let alike = students.iter().filter(|held| held.reason == **reason).map(name);
            let names =
                if most_reasons == usize::MAX { alike.collect_vec().join(", ") } else { text::listed(alike) };
            lines.push(format!("    │ {names}: {reason}"));
        }
        lines.extend((reasons.len() > most_reasons).then(|| "    │ …".into()));
        let settle = format!("{} {}", text::own_command(), text::visible(view.settle_in(folder)));
        lines.push(format!("    {} {settle}", words!(lang, "doubt.let-stand")));
    }
    lines.extend([String::new(), words!(lang, "doubt.other-ways"), String::new()]);
    lines.join("\n")
}
