//! An assignment's rules, as they hold for one student now, in plain sentences.

use jiff::{SignedDuration, Timestamp};

use super::progress::cell_of;
use super::times;
use crate::marks::{Enrolled, Given, Marks};
use crate::submissions::store::Stored;
use crate::submissions::{next_attempt, used_attempts};
use base::messages::{Lang, Message};
use gradebook::Counting;

pub struct Rules<'a> {
    pub student: &'a Enrolled,
    pub given: &'a Given<'a>,
    pub marks: &'a Marks,
    pub sent: &'a [Stored],
    pub lang: Lang,
}

impl Rules<'_> {
    /// Each under its heading.
    pub fn in_words(&self) -> Vec<(String, String)> {
        let is_here = self.given.is_served() && !self.given.assignment.is_frozen;
        let all = [
            (say!("rules.deadline"), Some(self.deadline())),
            (say!("rules.lateness"), self.lateness()),
            (say!("term.slip-days"), self.slip_days()),
            (say!("rules.closing"), self.closing().filter(|_| is_here)),
            (say!("rules.attempts"), is_here.then(|| self.attempts())),
            (say!("rules.counting"), is_here.then(|| self.counting())),
            (say!("rules.hidden"), self.hidden_cases().filter(|_| is_here)),
        ];
        let in_words = |(heading, rule): (Message, Option<Message>)| {
            Some((heading.words(self.lang), rule?.words(self.lang)))
        };
        all.into_iter().filter_map(in_words).collect()
    }

    /// `Timestamp::MAX` is never.
    pub fn next_attempt(&self) -> Option<Timestamp> {
        next_attempt(self.sent, self.given.rules.serving.attempts?, self.student.now)
    }

    /// Why nothing can be handed in for now, if it is for lack of an attempt.
    pub fn lack_of_attempts(&self) -> Option<Message> {
        Some(match self.next_attempt()? {
            never if never == Timestamp::MAX => {
                say!("taking.no-attempts", most = self.given.rules.serving.attempts?.most)
            }
            next => {
                let time = times::exact(next + SignedDuration::from_secs(1), self.given.rules, self.lang);
                say!("taking.wait", time = time)
            }
        })
    }

    fn moment(&self, time: Timestamp) -> String {
        times::moment(time, self.given.rules, self.lang)
    }

    fn deadline(&self) -> Message {
        match (self.given.window.deadline, self.given.rules.deadline) {
            (Some(own), Some(usual)) if self.given.window.is_extended => {
                say!("rules.extended", time = self.moment(own), usual = self.moment(usual))
            }
            (Some(own), _) => say!("rules.due", time = self.moment(own)),
            (None, _) => say!("rules.no-deadline"),
        }
    }

    /// `None` where no work can be late.
    fn cost_of_a_day(&self) -> Option<f64> {
        let Given { window, rules, assignment, .. } = self.given;
        let can_be_late = window.deadline.is_some() && window.closes != window.deadline;
        let most = self.max_score().filter(|_| can_be_late && assignment.is_graded())?;
        let is_capped_at_nothing = rules.late_cap.is_some_and(|cap| cap.out_of(most) == 0.0);
        Some(rules.late_penalty.filter(|_| !is_capped_at_nothing).map_or(0.0, |cost| cost.out_of(most)))
    }

    fn max_score(&self) -> Option<f64> {
        self.given.exercise.map(|exercise| exercise.settings.points())
    }

    fn lateness(&self) -> Option<Message> {
        let (points, most) = (self.cost_of_a_day()?, self.max_score()?);
        if points == 0.0 {
            return Some(say!("rules.late-is-free"));
        }
        let cap = self.given.rules.late_cap.map(|cap| say!("rules.late-cap", points = cap.out_of(most)));
        Some(cap.into_iter().fold(say!("rules.late-costs", points = points, most = most), Message::then))
    }

    fn slip_days(&self) -> Option<Message> {
        let (all, cell) = (self.marks.rules.slip_days, cell_of(self.student, self.given, self.marks)?);
        let are_taken_here = all > 0 && cell.weight > 0.0 && self.cost_of_a_day()? > 0.0;
        let left = (all - self.marks.student.slip_days).max(0);
        are_taken_here.then(|| say!("rules.slip-days", left = left, all = all))
    }

    fn closing(&self) -> Option<Message> {
        let window = &self.given.window;
        Some(match window.closes? {
            closes if window.is_closed(self.student.now) => say!("rules.closed", time = self.moment(closes)),
            closes if Some(closes) == window.deadline => say!("rules.closes-when-due"),
            closes => say!("rules.closes", time = self.moment(closes)),
        })
    }

    fn attempts(&self) -> Message {
        let Some(attempts) = self.given.rules.serving.attempts else { return say!("rules.any-attempts") };
        let (used, most) = (used_attempts(self.sent, attempts, self.student.now).len(), attempts.most);
        let left = most.saturating_sub(used);
        let period = |within: SignedDuration| match within.as_hours() {
            0 => say!("rules.minute"),
            1 => say!("rules.hour"),
            24 => say!("rules.day"),
            _ => say!("rules.week"),
        };
        let count = match attempts.within {
            Some(within) => {
                say!("rules.attempts-in-period", left = left, most = most, period = period(within))
            }
            None => say!("rules.attempts-in-all", left = left, most = most),
        };
        let wait = self.lack_of_attempts().filter(|_| attempts.within.is_some());
        wait.into_iter().chain([say!("rules.free-attempts")]).fold(count, Message::then)
    }

    fn counting(&self) -> Message {
        match self.given.rules.serving.counts {
            Counting::Best => say!("rules.best-counts"),
            Counting::Last => say!("rules.last-counts"),
        }
    }

    fn hidden_cases(&self) -> Option<Message> {
        self.given.exercise?.cases.iter().find(|case| case.hidden)?;
        Some(match (self.given.hides_results, self.given.rules.serving.hunt) {
            (true, _) => say!("rules.hidden-until-due"),
            (false, true) => say!("rules.hidden-at-once").then(say!("rules.hunt")),
            (false, false) => say!("rules.hidden-at-once"),
        })
    }
}
