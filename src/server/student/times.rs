//! Times as a student reads them, in the course's time zone.

use jiff::Timestamp;

use base::messages::Lang;
use gradebook::Policy;

/// To the minute.
pub fn moment(time: Timestamp, rules: &Policy, lang: Lang) -> String {
    written(time, rules, lang, "%H:%M")
}

/// To the second.
pub fn exact(time: Timestamp, rules: &Policy, lang: Lang) -> String {
    written(time, rules, lang, "%H:%M:%S")
}

fn written(time: Timestamp, rules: &Policy, lang: Lang, clock: &str) -> String {
    let local = time.to_zoned_datetime(rules.zone());
    let nth = |names: String, index: i8| names.split(' ').nth(index as usize).unwrap_or_default().to_owned();
    let zone = local.strftime("%Z").to_string();
    words!(
        lang,
        "time.moment",
        weekday = nth(words!(lang, "time.weekdays"), local.weekday().to_monday_zero_offset()),
        day = i32::from(local.day()),
        month = nth(words!(lang, "time.months"), local.month() - 1),
        year = i32::from(local.year()),
        clock = local.strftime(clock).to_string(),
        zone = if zone.starts_with(['+', '-']) { format!("UTC{}", zone.replace('-', "−")) } else { zone }
    )
}

/// Rounded down, so that nobody thinks that they have longer. `None` once it has passed.
pub fn left(until: Timestamp, now: Timestamp, lang: Lang) -> Option<String> {
    let left = until.duration_since(now);
    (!left.is_negative()).then(|| match (left.as_hours(), left.as_mins()) {
        (hours @ 48.., _) => words!(lang, "time.days-left", count = hours / 24),
        (hours @ 2.., _) => words!(lang, "time.hours-left", count = hours),
        (_, minutes @ 2..) => words!(lang, "time.minutes-left", count = minutes),
        _ => words!(lang, "time.moments-left"),
    })
}

pub fn likely_wait(seconds: u64, lang: Lang) -> String {
    match seconds {
        ..=5 => words!(lang, "time.few-seconds"),
        6..=90 => words!(lang, "time.about-seconds", count = seconds.next_multiple_of(5)),
        _ => words!(lang, "time.about-minutes", count = seconds.div_ceil(60)),
    }
}
