//! What a push asks for, and how large it is. Git sees none of it before that is known.

use std::fs::File;
use std::io::{self, BufRead, Read, Seek, Write};

use anyhow::Result;
use axum::body::Body;
use axum::http::header::CONTENT_ENCODING;
use axum::http::request::Parts;
use flate2::bufread::ZlibDecoder;
use flate2::read::GzDecoder;
use futures_util::StreamExt;

use super::{LARGEST_REQUEST, Repository, wire};
use crate::http::Refusal;
use crate::limits::{LARGEST_PUSH, LARGEST_UNPACKED_PUSH, LONGEST_GIT, MOST_PUSHED_OBJECTS};

const LONGEST_REF: usize = 1024;
/// The kinds of a pack's objects that are changes to another one.
const DELTA_BY_OFFSET: u8 = 6;
const DELTA_BY_ID: u8 = 7;

pub struct Saved {
    /// At its start, and no longer compressed.
    pub file: File,
    /// Only the start of it was kept.
    pub is_too_large: bool,
}

pub struct Update {
    /// In full, as `refs/heads/main`.
    pub name: String,
    /// `None` for a new ref.
    pub old: Option<String>,
    /// `None` to delete it.
    pub new: Option<String>,
}

#[derive(Default)]
pub struct Asked {
    pub updates: Vec<Update>,
    /// The client prints messages.
    pub has_bands: bool,
}

pub async fn save(repository: &Repository, head: &Parts, body: Body, most: u64) -> Result<Saved, Refusal> {
    let cut_short = || Refusal::bad_request(say!("taking.cut-short"));
    let (mut file, mut chunks, mut size) = (repository.scratch_file()?, body.into_data_stream(), 0);
    let end = tokio::time::Instant::now() + LONGEST_GIT;
    while size <= LARGEST_REQUEST
        && let Some(chunk) = tokio::time::timeout_at(end, chunks.next()).await.map_err(|_| cut_short())?
    {
        let chunk = chunk.map_err(|_| cut_short())?;
        if size <= most {
            file.write_all(&chunk).map_err(anyhow::Error::from)?;
        }
        size += chunk.len() as u64;
    }
    file.rewind().map_err(anyhow::Error::from)?;
    if head.headers.get(CONTENT_ENCODING).is_some_and(|name| name == "gzip" || name == "x-gzip") {
        let mut plain = repository.scratch_file()?;
        let copied = io::copy(&mut GzDecoder::new(file).take(most + 1), &mut plain);
        size = size.max(copied.and_then(|size| plain.rewind().map(|()| size)).map_err(|_| cut_short())?);
        file = plain;
    }
    Ok(Saved { file, is_too_large: size > most })
}

impl Update {
    pub fn branch(&self) -> Option<&str> {
        self.name.strip_prefix("refs/heads/")
    }

    fn of(line: &str) -> Option<Self> {
        let mut words = line.trim_end_matches('\n').splitn(3, ' ');
        let is_id = |word: &&str| word.len() == 40 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        let unless_zero = |id: &str| id.bytes().any(|digit| digit != b'0').then(|| id.to_ascii_lowercase());
        let (old, new) = (words.next().filter(is_id)?, words.next().filter(is_id)?);
        let name = words.next().filter(|name| name.len() <= LONGEST_REF)?;
        Some(Self { name: name.into(), old: unless_zero(old), new: unless_zero(new) })
    }
}

impl Asked {
    /// It leaves `body` at the start of the pack.
    pub fn read(body: &mut impl Read) -> io::Result<Self> {
        let mut asked = Self::default();
        while let Some(packet) = wire::read_packet(body)? {
            let packet = String::from_utf8_lossy(&packet);
            let (line, abilities) = packet.split_once('\0').unwrap_or((&packet, ""));
            asked.has_bands |= abilities.split_whitespace().any(|ability| ability == "side-band-64k");
            if !line.starts_with("shallow ") {
                let update = Update::of(line).filter(|_| asked.updates.len() < MOST_PUSHED_OBJECTS);
                asked.updates.push(update.ok_or(io::ErrorKind::InvalidData)?);
            }
        }
        Ok(asked)
    }
}

fn next_byte(from: &mut impl Read) -> io::Result<u8> {
    let mut byte = [0];
    from.read_exact(&mut byte).map(|()| byte[0])
}

/// Seven bits a byte, the lowest first. A byte's top bit says that another follows.
fn read_number(from: &mut impl Read) -> io::Result<u64> {
    let mut number = 0;
    for shift in (0..56).step_by(7) {
        let byte = next_byte(from)?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(number);
        }
    }
    Err(io::ErrorKind::InvalidData.into())
}

/// Whether the pack is within the limits as unpacked. Each object states its size, so a huge one is never inflated.
pub fn pack_fits(pack: &mut impl BufRead) -> io::Result<bool> {
    if pack.fill_buf()?.is_empty() {
        return Ok(true);
    }
    let mut header = [0; 12];
    pack.read_exact(&mut header)?;
    let (count, mut total) = (u32::from_be_bytes([header[8], header[9], header[10], header[11]]), 0);
    if count as usize > MOST_PUSHED_OBJECTS {
        return Ok(false);
    }
    for _ in 0..count {
        let first = next_byte(pack)?;
        let kind = (first >> 4) & 7;
        let stored = u64::from(first & 15) | if first < 0x80 { 0 } else { read_number(pack)? << 4 };
        match kind {
            DELTA_BY_OFFSET => drop(read_number(pack)?),
            DELTA_BY_ID => pack.read_exact(&mut [0; 20])?,
            _ => {}
        }
        let (mut contents, mut size) = (ZlibDecoder::new(&mut *pack).take(stored + 1), stored);
        if kind >= DELTA_BY_OFFSET {
            let _size_of_base = read_number(&mut contents)?;
            size = size.max(read_number(&mut contents)?);
        }
        total += size;
        if size > LARGEST_PUSH || total > LARGEST_UNPACKED_PUSH {
            return Ok(false);
        }
        io::copy(&mut contents, &mut io::sink())?;
        if contents.limit() != 1 {
            return Err(io::ErrorKind::InvalidData.into());
        }
    }
    Ok(true)
}
