//! Moments as teachers and Moodle write them.

use std::sync::LazyLock;

use jiff::civil::{self, DateTime};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use regex::Regex;

use base::text;

const MONTHS: [[&str; 2]; 12] = [
    ["jan", "jan"],
    ["feb", "fev"],
    ["mar", "mar"],
    ["apr", "abr"],
    ["may", "mai"],
    ["jun", "jun"],
    ["jul", "jul"],
    ["aug", "ago"],
    ["sep", "set"],
    ["oct", "out"],
    ["nov", "nov"],
    ["dec", "dez"],
];

const WEEKDAYS: &str = "mon tue wed thu fri sat sun seg ter qua qui sex sab dom";
const FILLERS: &str = "feira de as at h min am pm";

/// The zone that a moment names by itself, as in `…-03:00` or `…[America/Sao_Paulo]`.
pub fn own_zone(written: &str) -> Option<TimeZone> {
    let written = compact(written);
    let pieces = jiff::fmt::temporal::Pieces::parse(&written).ok()?;
    pieces.to_time_zone().ok().flatten().or_else(|| pieces.to_numeric_offset().map(TimeZone::fixed))
}

/// With no space before an offset, which is how ISO 8601 has it.
fn compact(written: &str) -> String {
    static OFFSET: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(:\d\d) ([+-]\d\d:?\d\d)$").expect("a fixed pattern"));
    OFFSET.replace(&written.trim().replace(" UTC", "Z").replace(" GMT", "Z"), "$1$2").into_owned()
}

/// Runs of digits and runs of letters, without accents.
fn words_of(written: &str) -> Vec<String> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\d+|\p{Alphabetic}+|\+").expect("a fixed pattern"));
    WORD.find_iter(&text::without_accents(written).to_lowercase())
        .map(|word| word.as_str().to_owned())
        .collect()
}

fn month_named(word: &str) -> Option<usize> {
    MONTHS.iter().position(|names| names.iter().any(|name| word.starts_with(name)))
}

/// A deadline takes in the whole of its last unit: `23:59` ends at 23:59:59, and a date with its day.
pub fn deadline(written: &str, zone: Option<&TimeZone>) -> Result<Timestamp, String> {
    static ZONE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(:\d\d)[-+\[].*").expect("a fixed pattern"));
    let words = words_of(&ZONE.replace(&with_separators(&compact(written)), "$1"));
    let is_unit =
        |word: &&String| word.starts_with(|c: char| c.is_ascii_digit()) || month_named(word).is_some();
    let start = moment(written, zone)?;
    let end = match words.iter().filter(is_unit).count() {
        ..=3 => end_of_day(start, &own_zone(written).or(zone.cloned()).unwrap_or(TimeZone::UTC)),
        4 | 5 => start.checked_add(SignedDuration::from_secs(59)),
        _ => Ok(start),
    };
    end.map_err(|error| error.to_string())
}

/// ISO 8601 also allows `20260413T1200`, whose units could not be counted. Its zone is dropped.
fn with_separators(written: &str) -> String {
    static PACKED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(\d{4})-?(\d\d)-?(\d\d)[Tt ](\d\d)(\d\d)(\d\d)?.*").expect("a fixed pattern")
    });
    PACKED.replace(written, "$1-$2-$3 $4:$5:$6").into_owned()
}

/// A day on which the clocks change is not 24 hours long.
fn end_of_day(moment: Timestamp, zone: &TimeZone) -> Result<Timestamp, jiff::Error> {
    let midnight = zone.to_datetime(moment).date().tomorrow()?.to_datetime(civil::Time::MIN);
    zone.to_timestamp(midnight)?.checked_sub(SignedDuration::from_secs(1))
}

/// Each day or part of one counts. They are the calendar's, so one on which the clocks change is a day too.
pub fn days_late(submitted: Timestamp, deadline: Timestamp, zone: &TimeZone) -> i64 {
    const DAY: i64 = 86_400;
    if submitted.as_second() <= deadline.as_second() {
        return 0;
    }
    let on_the_clock = |moment: Timestamp| moment.as_second() + i64::from(zone.to_offset(moment).seconds());
    ((on_the_clock(submitted) - on_the_clock(deadline) + DAY - 1) / DAY).max(1)
}

pub fn moment(written: &str, zone: Option<&TimeZone>) -> Result<Timestamp, String> {
    let written = &*compact(written);
    if let Ok(exact) =
        written.parse::<ZonedDateTime>().map(|zoned| zoned.timestamp()).or_else(|_| written.parse())
    {
        return Ok(exact);
    }
    let shown = text::brief(written, 60);
    let local = match written.parse::<DateTime>() {
        Ok(local) => local,
        Err(_) => in_words(written).ok_or_else(|| {
            format!("`{shown}` is not a date that can be read one way only; write it like 2026-03-31 23:59")
        })?,
    };
    let zone = zone.ok_or_else(|| {
        format!(
            "`{shown}` has no time zone; set time_zone = \"America/Sao_Paulo\", or your own, in the policy"
        )
    })?;
    zone.to_timestamp(local).map_err(|error| error.to_string())
}

/// `Friday, 3 April 2026, 11:41 PM`, `sexta, 3 abr 2026, 23:41`, or `25/12/2026 23:41` when only
/// one of its numbers can be the month.
fn in_words(written: &str) -> Option<DateTime> {
    let words = words_of(written);
    let numbers: Vec<i16> = words.iter().filter_map(|word| word.parse().ok()).collect();
    let named_month = words.iter().find_map(|word| month_named(word));
    // A word that is not understood may be a time zone.
    let is_understood = |word: &String| {
        word.parse::<i16>().is_ok()
            || month_named(word).is_some()
            || WEEKDAYS.split(' ').any(|day| word.starts_with(day))
            || FILLERS.split(' ').any(|filler| word == filler)
    };
    if !words.iter().all(is_understood) || written.rsplit_once(':').is_some_and(|(_, end)| end.contains('-'))
    {
        return None;
    }
    let (year, month, day, clock) = match (named_month, &numbers[..]) {
        (Some(month), [day, year, clock @ ..]) => (*year, month as i16 + 1, *day, clock),
        (None, [year @ 1000..=9999, month, day, clock @ ..]) => (*year, *month, *day, clock),
        (None, [day, month, year, clock @ ..]) if *day > 12 || day == month => (*year, *month, *day, clock),
        (None, [month, day, year, clock @ ..]) if *day > 12 => (*year, *month, *day, clock),
        _ => return None,
    };
    let part = |index: usize| i8::try_from(clock.get(index).copied().unwrap_or(0)).ok();
    let hour = match words.last().map(String::as_str) {
        Some("pm") => part(0)? % 12 + 12,
        Some("am") => part(0)? % 12,
        _ => part(0)?,
    };
    let date = civil::Date::new(year, i8::try_from(month).ok()?, i8::try_from(day).ok()?)
        .ok()
        .filter(|_| year >= 1000 && clock.len() <= 3)?;
    Some(date.to_datetime(civil::Time::new(hour, part(1)?, part(2)?, 0).ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_moment_reads_alike_in_every_spelling() {
        let zone = TimeZone::fixed(jiff::tz::offset(-3));
        for written in [
            "2026-04-13T23:41:00-03:00",
            "2026-04-14T02:41:00Z",
            "2026-04-13 23:41",
            "Monday, 13 April 2026, 11:41 PM",
            "Monday, April 13, 2026, 11:41 PM",
            "segunda-feira, 13 abr. 2026, 23:41",
            "13/04/2026 23:41",
            "13/04/2026 às 23h41",
            "April 13, 2026 11:41PM",
            "2026-04-14 02:41 UTC",
            "2026-04-13 23:41:00 -03:00",
        ] {
            assert_eq!(
                moment(written, Some(&zone)).unwrap().to_string(),
                "2026-04-14T02:41:00Z",
                "{written}"
            );
        }
    }

    #[test]
    fn a_date_lasts_to_its_end_when_the_clocks_change() {
        for (zone, date, end) in [
            ("America/New_York", "2026-11-01", "2026-11-02T04:59:59Z"),
            ("America/New_York", "2026-03-08", "2026-03-09T03:59:59Z"),
            ("America/Sao_Paulo", "2018-11-03", "2018-11-04T02:59:59Z"),
            ("America/Sao_Paulo", "2018-11-04", "2018-11-05T01:59:59Z"),
        ] {
            let zone = TimeZone::get(zone).unwrap();
            assert_eq!(deadline(date, Some(&zone)).unwrap().to_string(), end, "{date}");
        }
    }

    #[test]
    fn a_deadline_with_no_separators_keeps_its_time() {
        for (written, end) in [
            ("20260413T1200", "2026-04-13T12:00:59Z"),
            ("20260413T1200-0300", "2026-04-13T15:00:59Z"),
            ("20260413T120000Z", "2026-04-13T12:00:00Z"),
            ("20260413", "2026-04-13T23:59:59Z"),
        ] {
            assert_eq!(deadline(written, Some(&TimeZone::UTC)).unwrap().to_string(), end, "{written}");
        }
    }

    #[test]
    fn nothing_is_guessed() {
        assert!(moment("03/04/2026 10:00", Some(&TimeZone::UTC)).unwrap_err().contains("one way only"));
        assert!(moment("13 April 2026 10:00 BRT", Some(&TimeZone::UTC)).is_err());
        assert!(moment("2026-04-03 10:00", None).unwrap_err().contains("time zone"));
    }

    #[test]
    fn a_deadline_takes_in_its_last_minute_or_day() {
        for written in [
            "2026-04-13",
            "13 abr 2026",
            "2026-04-13 23h59",
            "2026-04-13 23:59",
            "2026-04-13T23:59+00:00",
            "2026-04-13T23:59:59Z",
        ] {
            assert_eq!(
                deadline(written, Some(&TimeZone::UTC)).unwrap().to_string(),
                "2026-04-13T23:59:59Z",
                "{written}"
            );
        }
    }
}
