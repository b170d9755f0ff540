//! Whether two Python values, as the harness shows them, are equal.

use regex::bytes::{Captures, regex};

/// `2` is `2.0` and `-0.0` is `0`, anywhere outside a string. `True` is no number.
pub fn are_equal(expected: &[u8], actual: &[u8]) -> bool {
    expected == actual || with_plain_numbers(expected) == with_plain_numbers(actual)
}

fn with_plain_numbers(shown: &[u8]) -> Vec<u8> {
    let string_or_float =
        regex!(r#"(?-u)'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|(-?\b\d+(?:\.\d+(?:e[-+]\d+)?|e[-+]\d+))\b"#);
    let plain = |found: &Captures| {
        let float =
            found.get(1).and_then(|number| str::from_utf8(number.as_bytes()).ok()?.parse::<f64>().ok());
        match float.filter(|value| value.fract() == 0.0) {
            Some(whole) => format!("{:.0}", whole + 0.0).into_bytes(),
            None => found[0].to_vec(),
        }
    };
    string_or_float.replace_all(shown, plain).into_owned()
}
