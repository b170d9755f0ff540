//! Moments as teachers and Moodle write them: in ISO 8601, or in the words of the languages whose worksheets are read.
//! What could be read in two ways, or has a word that is not known, is refused.

use itertools::Itertools;
use jiff::civil::{self, Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use regex::regex;

use base::text;

/// A date is taken if all of these that fit it agree.
const DATE_FORMATS: [&str; 5] = ["%d %b %Y", "%b %d %Y", "%Y %m %d", "%d %m %Y", "%m %d %Y"];
/// In English, Portuguese, Spanish, French, German, Italian, Catalan and Dutch. Each may be cut short.
const MONTHS: [(&str, &str); 12] = [
    ("jan", "january janeiro enero janvier januar janner gennaio gener januari"),
    ("feb", "february fevereiro febrero fevrier februar febbraio febrer februari"),
    ("mar", "march marco marzo mars marz maerz mrz maart mrt"),
    ("apr", "april abril avril aprile"),
    ("may", "may maio mayo mai maggio maig mei"),
    ("jun", "june junho junio juin juni giugno juny"),
    ("jul", "july julho julio juillet juli luglio juliol"),
    ("aug", "august agosto aout augustus"),
    ("sep", "september setembro septiembre setiembre septembre settembre setembre"),
    ("oct", "october outubro octubre octobre oktober ottobre"),
    ("nov", "november novembro noviembre novembre"),
    ("dec", "december dezembro diciembre decembre dezember dicembre desembre"),
];
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday \
    segunda terca quarta quinta sexta sabado domingo lunes martes miercoles jueves viernes \
    lundi mardi mercredi jeudi vendredi samedi dimanche \
    montag dienstag mittwoch donnerstag freitag samstag sonnabend sonntag \
    lunedi martedi mercoledi giovedi venerdi sabato domenica \
    dilluns dimarts dimecres dijous divendres dissabte diumenge \
    maandag dinsdag woensdag donderdag vrijdag zaterdag zondag";
const FILLERS: &str = "feira de del d of le den as at a la las les um om alle ore h hs hrs uhr uur min am pm \
    st nd rd th er º";

/// With no `zone`, it must name its own.
pub fn moment(written: &str, zone: Option<&TimeZone>) -> Result<Timestamp, String> {
    read(written, zone).map(|(start, _)| start)
}

/// A deadline takes in the whole of its last unit: `23:59` ends at 23:59:59, and a date with its day.
pub fn deadline(written: &str, zone: Option<&TimeZone>) -> Result<Timestamp, String> {
    let end = match read(written, zone)? {
        (start, 0) => end_of_day(start, &own_zone(written).or(zone.cloned()).unwrap_or(TimeZone::UTC)),
        (start, 1 | 2) => start.checked_add(SignedDuration::from_secs(59)),
        (exact, _) => Ok(exact),
    };
    end.map_err(|error| error.to_string())
}

/// The zone that a moment names by itself, as in `…-03:00` or `…[America/Sao_Paulo]`.
pub fn own_zone(written: &str) -> Option<TimeZone> {
    let written = with_iso_offset(written);
    let pieces = jiff::fmt::temporal::Pieces::parse(&written).ok()?;
    pieces.to_time_zone().ok().flatten().or_else(|| pieces.to_numeric_offset().map(TimeZone::fixed))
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

/// A day on which the clocks change is not 24 hours long.
fn end_of_day(moment: Timestamp, zone: &TimeZone) -> Result<Timestamp, jiff::Error> {
    let midnight = zone.to_datetime(moment).date().tomorrow()?.to_datetime(civil::Time::MIN);
    zone.to_timestamp(midnight)?.checked_sub(SignedDuration::from_secs(1))
}

/// The moment, and how many of its hour, minute and second are written.
fn read(written: &str, zone: Option<&TimeZone>) -> Result<(Timestamp, usize), String> {
    let written = with_iso_offset(written);
    let zoned = written.parse().map(|zoned: ZonedDateTime| zoned.timestamp());
    if let Ok(exact) = zoned.or_else(|_| written.parse()) {
        return Ok((exact, units_in_iso(&written)));
    }
    let shown = text::brief(&written, 60);
    let in_iso = written.parse().ok().map(|local| (local, units_in_iso(&written)));
    let (local, units) = in_iso.or_else(|| in_words(&written)).ok_or_else(|| {
        format!("`{shown}` is not a date that can be read one way only; write it like 2026-03-31 23:59")
    })?;
    let mend = "set time_zone = \"America/Sao_Paulo\", or your own, in the policy";
    let zone = zone.ok_or_else(|| format!("`{shown}` has no time zone; {mend}"))?;
    Ok((zone.to_timestamp(local).map_err(|error| error.to_string())?, units))
}

/// ISO 8601 has no space before an offset, and writes `Z` for UTC.
fn with_iso_offset(written: &str) -> String {
    let offset = regex!(r"(:\d\d) ([+-]\d\d:?\d\d)$");
    offset.replace(&written.trim().replace(" UTC", "Z").replace(" GMT", "Z"), "$1$2").into_owned()
}

/// Each unit has two digits, with or without colons between them.
fn units_in_iso(written: &str) -> usize {
    let time =
        written.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-').strip_prefix(['T', 't', ' ']);
    time.unwrap_or_default().chars().filter(|c| *c != ':').take_while(char::is_ascii_digit).count() / 2
}

/// `Friday, 3 April 2026, 11:41 PM`, `sexta, 3 abr 2026, 23h41` or `25/12/2026 23:41`.
fn in_words(written: &str) -> Option<(DateTime, usize)> {
    // The words would not show that a number is an offset.
    if written.rsplit_once(':').is_some_and(|(_, end)| end.contains('-')) {
        return None;
    }
    let plain = text::without_accents(written).to_lowercase();
    let plain = regex!(r"([ap])\.\s?m\.?$").replace(&plain, "${1}m");
    let words: Vec<_> =
        regex!(r"\d+|\p{Alphabetic}+|\+").find_iter(&plain).map(|word| word.as_str()).collect();
    let units: Vec<_> = words.iter().copied().filter(|word| !FILLERS.split(' ').contains(word)).collect();
    let reading = |units: &[&str]| {
        let (date, time) = units.split_at_checked(3)?;
        let date = date_of(&date.iter().map(|word| in_english(word)).join(" "))?;
        Some((date.to_datetime(time_of(time, words.last()?)?), time.len()))
    };
    // `mar` is a Tuesday or a March, so both are tried.
    let is_weekday = |word: &str| word.len() >= 2 && WEEKDAYS.split(' ').any(|day| day.starts_with(word));
    let after_weekday = units.split_first().filter(|(first, _)| is_weekday(first)).map(|(_, rest)| rest);
    [&units[..]].into_iter().chain(after_weekday).filter_map(reading).all_equal_value().ok()
}

/// A month as `%b` reads it. Any other word stays, and so spoils the reading: it may be a time zone.
fn in_english(word: &str) -> &str {
    let fits =
        |(_, names): &&(&str, &str)| word.len() >= 3 && names.split(' ').any(|name| name.starts_with(word));
    MONTHS.iter().filter(fits).exactly_one().map_or(word, |(month, _)| month)
}

fn date_of(words: &str) -> Option<Date> {
    let readings = DATE_FORMATS.iter().filter_map(|format| Date::strptime(format, words).ok());
    readings.filter(|date| date.year() >= 1000).all_equal_value().ok()
}

/// `numbers` are the hour, the minute and the second, as far as they are written.
fn time_of(numbers: &[&str], last_word: &str) -> Option<civil::Time> {
    let number = |index: usize| numbers.get(index).map_or(Some(0), |number| number.parse::<i8>().ok());
    let hour = match last_word {
        "am" => number(0)? % 12,
        "pm" => number(0)? % 12 + 12,
        _ => number(0)?,
    };
    civil::Time::new(hour, number(1)?, number(2)?, 0).ok().filter(|_| numbers.len() <= 3)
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
            "04/13/2026 23:41:00",
            "2026/4/13 23:41",
            "13 de abril de 2026, 23h41min",
            "lunes, 13 de abril de 2026, 11:41 p. m.",
            "segunda-feira, 13 de abril de 2026 às 23:41",
            "lundi 13 avril 2026, 23:41",
            "Montag, 13. April 2026, 23:41",
            "Mo., 13.04.2026 um 23:41 Uhr",
            "lunedì, 13 aprile 2026, 23:41",
            "dilluns, 13 d’abril 2026, 23:41",
            "maandag, 13 april 2026, 23:41 PM",
            "April 13th, 2026 at 11:41 pm",
            "2026-04-14 02:41 UTC",
            "2026-04-13 23:41:00 -03:00",
        ] {
            let read = moment(written, Some(&zone)).unwrap();
            assert_eq!(read.to_string(), "2026-04-14T02:41:00Z", "{written}");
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
    fn a_weekday_is_never_taken_for_a_month() {
        for (written, day) in [
            ("martes, 7 de abril de 2026, 10:00", "2026-04-07"),
            ("mar. 7 avr. 2026 10:00", "2026-04-07"),
            ("mardi 3 mars 2026, 10:00", "2026-03-03"),
            ("Mar 7 2026 10:00", "2026-03-07"),
            ("mar, 14/04/2026 10:00", "2026-04-14"),
            ("Dienstag, 3. März 2026, 10:00", "2026-03-03"),
            ("mercredi 1er juillet 2026, 10:00", "2026-07-01"),
        ] {
            let read = moment(written, Some(&TimeZone::UTC)).unwrap();
            assert_eq!(read.to_string(), format!("{day}T10:00:00Z"), "{written}");
        }
    }

    #[test]
    fn nothing_is_guessed() {
        // A Finnish November, a French June or July, and a weekday with no month.
        for written in ["3 marraskuuta 2026 10:00", "3 jui 2026 10:00", "martes 7 2026 10:00"] {
            assert!(moment(written, Some(&TimeZone::UTC)).is_err(), "{written}");
        }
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
            let end = deadline(written, Some(&TimeZone::UTC)).unwrap();
            assert_eq!(end.to_string(), "2026-04-13T23:59:59Z", "{written}");
        }
    }
}
