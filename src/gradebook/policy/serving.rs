//! The rules of an assignment that is handed in to the server.

use anyhow::Result;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Source;
use crate::clock;
use engine::course::toml_file::as_text;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Serving {
    pub opens: Option<Timestamp>,
    pub closes: Option<Timestamp>,
    pub attempts: Option<Attempts>,
    pub counts: Counting,
    pub hidden_results: HiddenResults,
    pub hunt: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ranking: bool,
    /// The term sets `team_size`, so students may form teams of that size.
    pub has_teams: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Attempts {
    pub most: usize,
    /// `None` for a number in all.
    pub within: Option<SignedDuration>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Counting {
    #[default]
    Best,
    Last,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum HiddenResults {
    #[default]
    AtOnce,
    AfterDeadline,
}

/// The times of one team, with its extension.
#[derive(Clone, Copy, Serialize)]
pub struct Window {
    pub opens: Option<Timestamp>,
    pub deadline: Option<Timestamp>,
    pub closes: Option<Timestamp>,
    pub is_extended: bool,
}

impl Attempts {
    fn read(written: &str) -> Option<Self> {
        let (most, unit) = written.split_once('/').unwrap_or((written, ""));
        let minutes = match unit.trim() {
            "" if !written.contains('/') => None,
            "minute" => Some(1),
            "hour" => Some(60),
            "day" => Some(24 * 60),
            "week" => Some(7 * 24 * 60),
            _ => return None,
        };
        let most = most.trim().parse().ok().filter(|most| *most > 0)?;
        Some(Self { most, within: minutes.map(SignedDuration::from_mins) })
    }
}

impl Serving {
    pub(super) fn read(source: &Source, zone: Option<&TimeZone>) -> Result<Self> {
        let opens = source.nearest(|keys| &keys.opens).map(|value| clock::moment(&as_text(value), zone));
        let closes = source.nearest(|keys| &keys.closes).map(|value| clock::deadline(&as_text(value), zone));
        let attempts = source.nearest(|keys| &keys.attempts).map(|value| {
            let mend = "write a number in all, or one for each minute, hour, day or week, such as \"6/hour\"";
            Attempts::read(&as_text(value)).ok_or_else(|| source.error(&["attempts"], mend))
        });
        Ok(Self {
            opens: opens.transpose().map_err(|cause| source.error(&["opens"], cause))?,
            closes: closes.transpose().map_err(|cause| source.error(&["closes"], cause))?,
            attempts: attempts.transpose()?,
            counts: source.nearest(|keys| &keys.counts).copied().unwrap_or_default(),
            hidden_results: source.nearest(|keys| &keys.hidden_results).copied().unwrap_or_default(),
            hunt: source.nearest(|keys| &keys.hunt) == Some(&true),
            ranking: source.nearest(|keys| &keys.ranking) == Some(&true),
            has_teams: source.nearest(|keys| &keys.team_size).is_some_and(|size| *size > 1),
        })
    }

    /// Work that is on time must be taken.
    pub(super) fn require_order(&self, deadline: Option<Timestamp>, source: &Source) -> Result<()> {
        if self.closes.zip(deadline).is_some_and(|(closes, deadline)| closes < deadline) {
            return Err(
                source.error(&["closes"], "it comes before the `deadline`; make it the same or later")
            );
        }
        if self.opens.zip(deadline).is_some_and(|(opens, deadline)| deadline < opens) {
            return Err(source.error(&["opens"], "it comes after the `deadline`; make it earlier"));
        }
        Ok(())
    }

    pub fn has_opened(&self, now: Timestamp) -> bool {
        self.opens.is_none_or(|opens| opens <= now)
    }
}

impl Window {
    /// An extension puts off the closing by as much as the deadline.
    pub fn of(serving: &Serving, deadline: Option<Timestamp>, extension: Option<Timestamp>) -> Self {
        let gain = extension.zip(deadline).map(|(until, deadline)| until.duration_since(deadline));
        let gain = gain.filter(SignedDuration::is_positive);
        let put_off = |time: Timestamp| time.checked_add(gain.unwrap_or_default()).unwrap_or(Timestamp::MAX);
        let (deadline, closes) = (deadline.map(put_off), serving.closes.map(put_off));
        Self { opens: serving.opens, deadline, closes, is_extended: gain.is_some() }
    }

    pub fn is_closed(&self, now: Timestamp) -> bool {
        self.closes.is_some_and(|closes| closes < now)
    }

    pub fn is_before_deadline(&self, now: Timestamp) -> bool {
        self.deadline.is_some_and(|deadline| now <= deadline)
    }
}
