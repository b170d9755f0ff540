//! Text as people really save it, and text that is safe to show.

use std::borrow::Cow;
use std::fmt::Write;

use regex::bytes::regex;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Text in any encoding that is read here, as UTF-8 with LF line ends.
pub fn clean(bytes: &[u8]) -> Cow<'_, str> {
    let text = crate::encoding::decode(bytes);
    if !text.contains('\r') {
        return text;
    }
    text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n").into()
}

/// Controls, and characters that show as nothing, pass for a space, or change their neighbours.
pub fn is_invisible(character: char) -> bool {
    character.is_control()
        || (character.is_whitespace() && character != ' ')
        || matches!(character,
            '\u{ad}' | '\u{300}'..='\u{36f}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}'
            | '\u{fff9}'..='\u{fffb}' | '\u{fffe}' | '\u{ffff}' | '\u{e0000}'..='\u{e0fff}')
}

/// One line that no terminal or CI log can take for a command.
pub fn visible(bytes: impl AsRef<[u8]>) -> String {
    let mut shown = String::new();
    for chunk in bytes.as_ref().utf8_chunks() {
        for character in chunk.valid().chars() {
            let _ = match character {
                '\n' => shown.write_str("\\n"),
                '\r' => shown.write_str("\\r"),
                '\t' => shown.write_str("\\t"),
                // GitHub's runner obeys `##[command]` anywhere in a line.
                '[' if shown.ends_with("##") => shown.write_str("\\x5b"),
                _ if character.is_ascii_control() => write!(shown, "\\x{:02x}", character as u32),
                _ if is_invisible(character) => write!(shown, "\\u{{{:x}}}", character as u32),
                _ => shown.write_char(character),
            };
        }
        for byte in chunk.invalid() {
            let _ = write!(shown, "\\x{byte:02x}");
        }
    }
    shown
}

/// [`visible`], cut to `width` characters.
pub fn brief(bytes: impl AsRef<[u8]>, width: usize) -> String {
    let bytes = bytes.as_ref();
    let shown = visible(&bytes[..bytes.len().min(4 * width + 4)]);
    match shown.char_indices().nth(width) {
        Some((end, _)) => format!("{}…", &shown[..end]),
        None => shown,
    }
}

pub fn lines(bytes: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> + Clone {
    bytes.split_inclusive(|&byte| byte == b'\n')
}

pub fn without_newline(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\n").unwrap_or(line)
}

/// The first `most` lines, made [`visible`] and cut to a screen's width.
pub fn excerpt(bytes: &[u8], most: usize) -> String {
    let mut all = lines(bytes);
    let mut shown: Vec<_> = all.by_ref().take(most).map(|line| brief(without_newline(line), 130)).collect();
    if all.next().is_some() {
        shown.push("…".into());
    }
    shown.join("\n")
}

/// [`excerpt`] of the first lines and the last, since a report puts the cause at either end.
pub fn both_ends(report: &str, most: usize) -> String {
    let mut lines: Vec<_> = report.lines().collect();
    if lines.len() > most {
        lines.splice(most / 2..lines.len() - most / 2 + 1, ["…"]);
    }
    excerpt(lines.join("\n").as_bytes(), most)
}

/// Without colours, bells and cursor codes.
pub fn without_terminal_codes(sent: &[u8]) -> Cow<'_, [u8]> {
    let code = regex!(r"(?-u)\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])|\x07");
    code.replace_all(sent, b"")
}

pub fn without_accents(text: &str) -> String {
    text.nfd().filter(|&character| !is_combining_mark(character)).collect()
}

/// Lower-case words without accents, joined by dashes: for file names, and for matching names.
pub fn slug(text: &str) -> String {
    let plain = without_accents(text).to_lowercase();
    let words: Vec<_> = plain.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-")
}

/// A short [`slug`] that is never empty, for the file of a student.
pub fn file_stem(name: &str) -> String {
    let stem: String = slug(name).chars().take(50).collect();
    if stem.is_empty() { "student".into() } else { stem }
}

/// At most two decimals, and no trailing zeros.
pub fn decimal(value: f64) -> String {
    // Adding zero turns -0 into 0.
    ((value * 100.0).round() / 100.0 + 0.0).to_string()
}

pub fn format_duration(duration: std::time::Duration) -> String {
    format!("{} s", duration.as_secs_f64())
}

pub fn format_size(bytes: u64) -> String {
    let (scale, unit) =
        [(1 << 20, "MiB"), (1 << 10, "KiB")].into_iter().find(|unit| bytes >= unit.0).unwrap_or((1, "B"));
    format!("{} {unit}", decimal(bytes as f64 / scale as f64))
}

/// The first few names, made [`visible`], with commas between them.
pub fn listed(names: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    const MOST: usize = 12;
    let mut shown: Vec<_> = names.into_iter().take(MOST + 1).map(|name| brief(name, 60)).collect();
    if let Some(one_too_many) = shown.get_mut(MOST) {
        *one_too_many = "…".into();
    }
    shown.join(", ")
}

/// `word` as one word of a shell command.
pub fn shell_word(word: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || "_-./:=@+,".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// "; did you mean `x`?" when one of `known` is near `word`, else nothing.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let rated = known.into_iter().map(|candidate| (strsim::jaro_winkler(word, candidate), candidate));
    let nearest = rated.filter(|(likeness, _)| *likeness > 0.75).max_by(|a, b| a.0.total_cmp(&b.0));
    nearest.map_or_else(String::new, |(_, nearest)| format!("; did you mean `{nearest}`?"))
}

/// Whether two names differ by no more than a slip of the fingers, such as two letters swapped.
pub fn is_slip_of(one: &str, other: &str) -> bool {
    let (one, other) = (slug(one), slug(other));
    let has_same_digits = one.matches(char::is_numeric).eq(other.matches(char::is_numeric));
    one.len() > 2 && has_same_digits && strsim::osa_distance(&one, &other) <= 1 + usize::from(one.len() > 8)
}

/// How the user called the grader, for commands that they can paste.
pub fn own_command() -> String {
    let name = std::env::args_os().next().unwrap_or_else(|| "gabarito".into());
    shell_word(&name.to_string_lossy())
}
