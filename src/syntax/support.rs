//! Small programs that ship with the grader. A line that names `{support}/NAME` gets that one, and what it needs.

macro_rules! shipped {
    ($($name:literal $(needs $($needed:literal),+)?;)+) => {
        &[$(($name, include_str!(concat!("support/", $name)), &[$($($needed),+)?])),+]
    };
}

const SHIPPED: &[(&str, &str, &[&str])] = shipped! {
    "GabaritoJUnit.java" needs "META-INF/services/org.junit.jupiter.api.extension.Extension";
    "META-INF/services/org.junit.jupiter.api.extension.Extension";
    "gabarito_code.py" needs "gabarito_student.py";
    "gabarito_events.h";
    "gabarito_events.py";
    "gabarito_gtest.cc" needs "gabarito_events.h";
    "gabarito_pytest.py" needs "gabarito_events.py";
    "gabarito_student.py";
    "gabarito_unittest.py" needs "gabarito_events.py";
    "gabarito_unity.c" needs "gabarito_events.h";
    "rackunit/text-ui.rkt";
    "run-code.rkt";
    "run-tests.rkt" needs "rackunit/text-ui.rkt";
};

/// The name and text of each file that `lines` need. They may name one without its ending, as a module or a class.
pub fn support_for(lines: &str) -> Vec<(&'static str, &'static str)> {
    let is_called = |name: &str| {
        lines.contains("{support}") && name.rsplit_once('.').is_some_and(|(stem, _)| lines.contains(stem))
    };
    let called = || SHIPPED.iter().filter(|(name, ..)| is_called(name));
    let is_needed = |name: &&str| called().any(|(own, _, needed)| own == name || needed.contains(name));
    SHIPPED.iter().filter(|(name, ..)| is_needed(name)).map(|(name, text, _)| (*name, *text)).collect()
}
