//! Bytes ⇄ snapshot file.
//!
//! insta ignores CRLF and white space at the ends of a snapshot, so every line is framed:
//! `|text|` is that text and LF, and `"text"` is exact bytes with escapes. A PNG is one of insta's binary
//! snapshots: a header alone, with the picture in a file beside it.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use crate::text;

const SOURCE: &str = "source: tests/goldens.rs";
const BINARY: &str = "snapshot_kind: binary";

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct Damaged {
    line: usize,
    cause: &'static str,
}

/// The whole snapshot file, as insta writes it.
pub fn encode(bytes: &[u8]) -> String {
    format!("{}{}\n", header(""), frame(bytes))
}

fn header(fields: &str) -> String {
    format!("---\n{SOURCE}\n{fields}---\n")
}

/// The files that store `bytes` as the snapshot at `path`, in the order in which to write them. `cargo insta review`
/// shows the `description`.
pub fn files(path: &Path, bytes: &[u8], description: Option<&str>) -> Vec<(PathBuf, Vec<u8>)> {
    let description = description.map(|text| format!("description: {}\n", serde_json::Value::from(text)));
    let description = description.unwrap_or_default();
    if !is_png(bytes) {
        return vec![(path.into(), format!("{}{}\n", header(&description), frame(bytes)).into())];
    }
    let header = header(&format!("{description}extension: png\n{BINARY}\n"));
    vec![(picture_file(path), bytes.into()), (path.into(), header.into())]
}

/// Replaces the snapshot at `path`, and its picture.
pub fn write(path: &Path, bytes: &[u8], description: Option<&str>) -> anyhow::Result<()> {
    for (place, contents) in files(path, bytes, description) {
        crate::files::write(&place, contents)?;
    }
    if !is_png(bytes) {
        let _ = std::fs::remove_file(picture_file(path));
    }
    Ok(())
}

pub fn is_png(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x89PNG\r\n\x1a\n")
}

/// Where the snapshot at `path` has its picture, if it is of one.
pub fn picture_file(path: &Path) -> PathBuf {
    path.with_added_extension("png")
}

/// Whether a snapshot file is only a header, for a picture.
pub fn is_of_picture(file: &[u8]) -> bool {
    let mut header = text::lines(file).skip(1).map(<[u8]>::trim_ascii_end).take_while(|line| *line != b"---");
    header.any(|line| line == BINARY.as_bytes())
}

/// The text that insta compares.
pub fn frame(bytes: &[u8]) -> String {
    if bytes.is_empty() {
        return "\"\"".into();
    }
    text::lines(bytes).map(frame_line).collect::<Vec<_>>().join("\n")
}

fn frame_line(line: &[u8]) -> String {
    if let Some(Ok(plain)) = line.strip_suffix(b"\n").map(str::from_utf8)
        && !plain.chars().any(text::is_invisible)
    {
        return format!("|{plain}|");
    }
    let mut quoted = String::from('"');
    let hex =
        |quoted: &mut String, bytes: &[u8]| bytes.iter().try_for_each(|byte| write!(quoted, "\\x{byte:02x}"));
    for chunk in line.utf8_chunks() {
        for character in chunk.valid().chars() {
            let _ = match character {
                '\n' | '\r' | '\t' | '\\' | '"' => write!(quoted, "{}", character.escape_default()),
                _ if text::is_invisible(character) => hex(&mut quoted, character.to_string().as_bytes()),
                _ => quoted.write_char(character),
            };
        }
        let _ = hex(&mut quoted, chunk.invalid());
    }
    quoted + "\""
}

/// The framed lines of a snapshot file, each with its number.
pub fn body(file: &[u8]) -> Result<Vec<(usize, &str)>, Damaged> {
    let file = str::from_utf8(file).map_err(|error| Damaged {
        line: 1 + file[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count(),
        cause: "the file is not saved as UTF-8",
    })?;
    let numbered = (1..).zip(file.trim_start_matches('\u{feff}').lines().map(str::trim_end));
    let mut lines = numbered.filter(|(_, line)| !line.is_empty());
    if lines.next().is_none_or(|(_, line)| line != "---") {
        return Err(Damaged { line: 1, cause: "the snapshot header (---) is missing" });
    }
    let Some((end, _)) = lines.find(|(_, line)| *line == "---") else {
        return Err(Damaged { line: 1, cause: "the snapshot header is not closed by ---" });
    };
    let body: Vec<_> = lines.collect();
    if body.is_empty() {
        return Err(Damaged { line: end, cause: "nothing follows the header (empty output is \"\")" });
    }
    Ok(body)
}

pub fn decode(file: &[u8]) -> Result<Vec<u8>, Damaged> {
    let mut bytes = Vec::with_capacity(file.len());
    for (number, line) in body(file)? {
        let inside = |mark| line.strip_prefix(mark).and_then(|rest| rest.strip_suffix(mark));
        if let Some(plain) = inside('|') {
            bytes.extend_from_slice(plain.as_bytes());
            bytes.push(b'\n');
        } else {
            inside('"')
                .ok_or("the line is framed neither as |text| nor as \"text\"")
                .and_then(|quoted| unescape(quoted, &mut bytes))
                .map_err(|cause| Damaged { line: number, cause })?;
        }
    }
    Ok(bytes)
}

fn unescape(quoted: &str, bytes: &mut Vec<u8>) -> Result<(), &'static str> {
    let mut rest = quoted.bytes();
    while let Some(byte) = rest.next() {
        bytes.push(match byte {
            b'"' => return Err("a quote inside \"text\" must be written \\\""),
            b'\\' => match rest.next() {
                Some(b'n') => b'\n',
                Some(b'r') => b'\r',
                Some(b't') => b'\t',
                Some(same @ (b'\\' | b'"')) => same,
                Some(b'x') => {
                    let mut digit = || char::from(rest.next()?).to_digit(16);
                    let (high, low) = digit().zip(digit()).ok_or("\\x needs two hexadecimal digits")?;
                    (high * 16 + low) as u8
                }
                _ => return Err("unknown escape; the escapes are \\n \\r \\t \\\\ \\\" \\xNN"),
            },
            _ => byte,
        });
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const HEADER: &str = "---\nsource: tests/goldens.rs\n---\n";

    fn awkward_bytes() -> impl Strategy<Value = Vec<u8>> {
        let pieces = ["\n", "\r\n", " ", "|", "\"", "\\", "---", "\t", "é", "\u{feff}", "\u{2028}", "\\x41"];
        let piece = prop_oneof![
            3 => prop::sample::select(pieces.to_vec()).prop_map(|piece| piece.as_bytes().to_vec()),
            1 => any::<u8>().prop_map(|byte| vec![byte]),
        ];
        prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn any_bytes_survive_the_round_trip_even_through_autocrlf(bytes in awkward_bytes()) {
            let file = encode(&bytes);
            prop_assert_eq!(&decode(file.as_bytes()).unwrap(), &bytes);
            prop_assert_eq!(&decode(format!("\u{feff}{}", file.replace('\n', "\r\n")).as_bytes()).unwrap(), &bytes);
        }

        #[test]
        fn a_frame_has_nothing_that_insta_would_trim(bytes in awkward_bytes()) {
            let framed = frame(&bytes);
            prop_assert_eq!(framed.trim(), &framed);
            prop_assert!(!framed.contains('\r'));
        }
    }

    #[test]
    fn the_stored_format_is_fixed() {
        let bytes = b"a line \n\ndos\r\n\xff no final newline";
        let file = format!("{HEADER}|a line |\n||\n\"dos\\r\\n\"\n\"\\xff no final newline\"\n");
        assert_eq!(encode(bytes), file);
        assert_eq!(decode(format!("{HEADER}\"plain\\n\"\n").as_bytes()).unwrap(), b"plain\n");
    }

    #[test]
    fn damage_is_reported_with_its_line() {
        for (body, line) in
            [("", 3), ("|a|\n|cut", 5), ("|", 4), ("\"\\q\"", 4), ("\"\\x4\"", 4), ("<<<<<<< HEAD", 4)]
        {
            assert_eq!(decode(format!("{HEADER}{body}").as_bytes()).unwrap_err().line, line, "{body}");
        }
    }
}
