//! Skipping a test, by name, for want of a tool.

use std::io::Write;

/// Ends the test, by name, if a tool is missing.
macro_rules! needs {
    ($($tool:expr),+) => {
        if $(!$crate::skipping::has($tool, which::which($tool).is_ok()))||+ {
            return;
        }
    };
}

/// Under `GABARITO_NO_SKIP`, as in CI, what would be skipped fails.
pub fn has(what: &str, is_there: bool) -> bool {
    if !is_there {
        assert!(
            std::env::var_os("GABARITO_NO_SKIP").is_none(),
            "{what} is missing, and no test may be skipped"
        );
        // Straight to the stream, since the test harness hides what a passing test prints.
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        std::io::stderr().write_all(format!("SKIPPED {test}: {what} is missing\n").as_bytes()).unwrap();
    }
    is_there
}
