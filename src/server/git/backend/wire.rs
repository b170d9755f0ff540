//! The little of git's protocol that the server speaks itself, as `gitprotocol-pack` has it.

use std::io::{self, Read};

use base::text;

/// It ends a list of packets.
pub const FLUSH: &[u8] = b"0000";
const LONGEST_PAYLOAD: usize = 65_000;
const DATA_BAND: u8 = 1;
const MESSAGE_BAND: u8 = 2;

/// `None` for a flush.
pub fn read_packet(from: &mut impl Read) -> io::Result<Option<Vec<u8>>> {
    let mut digits = [0; 4];
    from.read_exact(&mut digits)?;
    let length = usize::from_str_radix(&String::from_utf8_lossy(&digits), 16).map_err(io::Error::other)?;
    let Some(length) = length.checked_sub(digits.len()) else { return Ok(None) };
    let mut payload = vec![0; length];
    from.read_exact(&mut payload).map(|()| Some(payload))
}

fn packet(payload: &[u8]) -> Vec<u8> {
    [format!("{:04x}", payload.len() + 4).as_bytes(), payload].concat()
}

fn on_band(band: u8, bytes: &[u8]) -> Vec<u8> {
    bytes.chunks(LONGEST_PAYLOAD).flat_map(|chunk| packet(&[&[band], chunk].concat())).collect()
}

/// Line by line, with nothing that a terminal would obey.
pub fn harmless(words: &str) -> String {
    words.lines().map(|line| text::visible(line) + "\n").collect()
}

/// Git prints each line after `remote:`, as it is.
pub fn message(words: &str) -> Vec<u8> {
    on_band(MESSAGE_BAND, harmless(words).as_bytes())
}

/// The report of a push in which none of these refs moved, without its last flush.
pub fn rejection<'n>(refs: impl Iterator<Item = &'n str>, has_bands: bool) -> Vec<u8> {
    let lines = refs.map(|name| format!("ng {name} not taken\n"));
    let lines = std::iter::once("unpack ok\n".to_owned()).chain(lines);
    let report: Vec<u8> = lines.flat_map(|line| packet(line.as_bytes())).collect();
    if has_bands { on_band(DATA_BAND, &[&report, FLUSH].concat()) } else { report }
}
