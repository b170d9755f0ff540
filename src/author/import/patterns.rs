//! Other tools' regular expressions, rewritten to match the same texts here.

use std::iter::Peekable;
use std::str::Chars;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// POSIX extended, as glibc reads it. By lines, `.` and `[^…]` stop at a newline, and `^` and `$` are a line's ends.
    Posix {
        by_lines: bool,
    },
    JavaScript,
    /// PCRE with the flags `m` and `s`.
    Php,
    /// With the flag `m`.
    Python,
}

/// An error says why the pattern has no equal here.
pub fn rewrite(pattern: &str, dialect: Dialect, ignores_case: bool) -> Result<String, String> {
    let flags = match dialect {
        Dialect::Posix { by_lines: false } => "s-m",
        Dialect::Posix { by_lines: true } | Dialect::Python => "",
        Dialect::JavaScript => "-m",
        Dialect::Php => "s",
    };
    let matters = |flag: &char| pattern.contains(if *flag == 's' { &['.'][..] } else { &['^', '$'] });
    let flags: String =
        ignores_case.then_some('i').into_iter().chain(flags.chars().filter(matters)).collect();
    let mut rewritten = if flags.is_empty() { String::new() } else { format!("(?{flags})") };
    let (mut rest, is_posix) = (pattern.chars().peekable(), matches!(dialect, Dialect::Posix { .. }));
    while let Some(next) = rest.next() {
        match next {
            '\\' => rewritten += &escaped(rest.next().ok_or("it ends in a backslash")?, dialect)?,
            '[' => rewritten += &class(&mut rest, dialect)?,
            '{' => rewritten += &repetition(&mut rest, is_posix || dialect == Dialect::Python),
            // POSIX has no lazy repetition: there, `a+?` is `(a+)?`.
            '+' if is_posix && rest.next_if_eq(&'?').is_some() => rewritten.push('*'),
            '\n' => rewritten += r"\n",
            other => rewritten.push(other),
        }
    }
    let Err(error) = regex::bytes::Regex::new(&rewritten) else { return Ok(rewritten) };
    Err(error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").into())
}

fn escaped(letter: char, dialect: Dialect) -> Result<String, String> {
    let is_posix = matches!(dialect, Dialect::Posix { .. });
    Ok(match letter {
        '1'..='9' => return Err("backreferences are not supported".into()),
        'A' if dialect == Dialect::Python => r"\A".into(),
        'Z' if dialect == Dialect::Python => r"\z".into(),
        '`' if is_posix => r"\A".into(),
        '\'' if is_posix => r"\z".into(),
        '<' | '>' if is_posix => format!(r"\{letter}"),
        'w' if dialect == Dialect::JavaScript => "[[:word:]]".into(),
        'w' | 'W' | 's' | 'S' | 'b' | 'B' => format!(r"\{letter}"),
        'd' | 'D' | 'n' | 'r' | 't' | 'f' | 'v' | 'x' | 'u' if !is_posix => format!(r"\{letter}"),
        _ if dialect == Dialect::Php && letter.is_ascii_alphabetic() => format!(r"\{letter}"),
        _ => regex::escape(&letter.to_string()),
    })
}

/// After its `[`. In POSIX, a backslash there is a plain character.
fn class(rest: &mut Peekable<Chars>, dialect: Dialect) -> Result<String, String> {
    let (is_negated, mut members) = (rest.next_if_eq(&'^').is_some(), String::new());
    loop {
        let ends_in_a_set = members.ends_with(r"\d") || members.ends_with(":]]");
        match rest.next().ok_or("a [ is never closed")? {
            ']' if !members.is_empty() || dialect == Dialect::JavaScript => break,
            '[' if rest.peek() == Some(&':') && dialect != Dialect::JavaScript => {
                members +=
                    &format!("[{}]", rest.by_ref().take_while(|&next| next != ']').collect::<String>());
            }
            '\\' if !matches!(dialect, Dialect::Posix { .. }) => {
                members += &escaped(rest.next().unwrap_or('\\'), dialect)?
            }
            '-' if members.is_empty() || rest.peek() == Some(&']') || ends_in_a_set => members += r"\-",
            special @ ('\\' | '[' | ']' | '&' | '~') => members += &format!(r"\{special}"),
            '\n' => members += r"\n",
            other => members.push(other),
        }
    }
    Ok(match (is_negated, dialect) {
        (true, _) if members.is_empty() => "(?s:.)".into(),
        (true, Dialect::Posix { by_lines: true }) => format!(r"[^\n{members}]"),
        (true, _) => format!("[^{members}]"),
        (false, _) => format!("[{members}]"),
    })
}

/// After its `{`. One that starts no count is a plain character.
fn repetition(rest: &mut Peekable<Chars>, may_lack_least: bool) -> String {
    let count: String = rest.clone().take_while(|next| next.is_ascii_digit() || *next == ',').collect();
    match rest.clone().nth(count.len()) {
        Some('}') if count.starts_with(',') && may_lack_least => "{0".into(),
        Some('}') if count.starts_with(|first: char| first.is_ascii_digit()) => "{".into(),
        _ => r"\{".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::{Dialect, rewrite};

    #[test]
    fn each_dialect_keeps_its_meaning() {
        let (whole, by_lines) = (Dialect::Posix { by_lines: false }, Dialect::Posix { by_lines: true });
        for (dialect, pattern, text, matches) in [
            (whole, "^a.b$", "a\nb", true),
            (whole, "^b", "a\nb", false),
            (by_lines, "^b", "a\nb", true),
            (by_lines, "a[^x]b", "a\nb", false),
            (whole, r"\d", "d", true),
            (whole, r"^[\d]+$", r"\d", true),
            (whole, "^[]a[:digit:]]{,2}$", "]7", true),
            (Dialect::JavaScript, r"^{\d+}\/[^]$", "{12}/\n", true),
            (Dialect::JavaScript, "a$", "a\nb", false),
            (Dialect::Python, r"^a{,2}\n\Z", "x\naa\n", true),
            (Dialect::Python, "a.b", "a\nb", false),
            (Dialect::Php, "^a.b$", "x\na\nb\ny", true),
        ] {
            let rewritten = rewrite(pattern, dialect, false).unwrap();
            let regex = regex::RegexBuilder::new(&rewritten).multi_line(true).build().unwrap();
            assert_eq!(regex.is_match(text), matches, "{pattern} as {rewritten}");
        }
        assert!(rewrite("a(?=b)", Dialect::JavaScript, false).unwrap_err().contains("look-around"));
    }
}
