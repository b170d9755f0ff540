//! PBM, PGM and PPM, as text and as bytes. Students write these by hand, so an error says which pixel is to blame.
//!
//! What follows the last pixel is ignored, as viewers ignore it.

use super::formats::{Unreadable, require_size};
use super::pixels::Picture;

const LONGEST_WORD_TOLD: usize = 40;

struct Words<'a>(&'a [u8]);

impl<'a> Words<'a> {
    /// Of at most `longest` bytes, after any white space and comments.
    fn take(&mut self, longest: usize) -> Option<&'a [u8]> {
        self.0 = self.0.trim_ascii_start();
        while self.0.starts_with(b"#") {
            let end = self.0.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(self.0.len());
            self.0 = self.0[end..].trim_ascii_start();
        }
        let is_of_word = |byte: &&u8| !byte.is_ascii_whitespace() && **byte != b'#';
        let (word, rest) = self.0.split_at(self.0.iter().take(longest).take_while(is_of_word).count());
        self.0 = rest;
        (!word.is_empty()).then_some(word)
    }

    fn number(&mut self) -> Result<usize, Unreadable> {
        self.take(usize::MAX).and_then(number_in).ok_or(Unreadable::Header)
    }
}

fn number_in(word: &[u8]) -> Option<usize> {
    str::from_utf8(word).ok()?.parse().ok()
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Bits,
    Grey,
    Colour,
}

struct Header {
    kind: Kind,
    is_text: bool,
    width: usize,
    height: usize,
    /// The value of a sample at its brightest.
    most: usize,
}

impl Header {
    fn read(words: &mut Words) -> Result<Self, Unreadable> {
        let (kind, is_text) = match words.take(usize::MAX) {
            Some(b"P1") => (Kind::Bits, true),
            Some(b"P2") => (Kind::Grey, true),
            Some(b"P3") => (Kind::Colour, true),
            Some(b"P4") => (Kind::Bits, false),
            Some(b"P5") => (Kind::Grey, false),
            Some(b"P6") => (Kind::Colour, false),
            _ => return Err(Unreadable::NoPicture),
        };
        let (width, height) = (words.number()?, words.number()?);
        let most = if kind == Kind::Bits { 1 } else { words.number()? };
        if !(1..=u16::MAX.into()).contains(&most) {
            return Err(Unreadable::Header);
        }
        Ok(Self { kind, is_text, width, height, most })
    }

    fn channels(&self) -> usize {
        if self.kind == Kind::Colour { 3 } else { 1 }
    }

    /// Each of `values` is a sample, or the word that stands in its place.
    fn picture_of<'a>(
        &self,
        values: impl Iterator<Item = Result<usize, &'a [u8]>>,
    ) -> Result<Picture, Unreadable> {
        let Self { width, height, most, .. } = *self;
        let (mut samples, wanted) = (Vec::new(), width * height);
        for value in values.take(wanted * self.channels()) {
            let word = match value {
                Ok(value) if value <= most => {
                    let level = ((value * 255 + most / 2) / most) as u8;
                    // A set bit is ink.
                    samples.push(if self.kind == Kind::Bits { !level } else { level });
                    continue;
                }
                Ok(value) => value.to_string().into_bytes(),
                Err(word) => word[..word.len().min(LONGEST_WORD_TOLD)].into(),
            };
            let pixel = samples.len() / self.channels();
            return Err(Unreadable::Value { word, most, x: pixel % width, y: pixel / width });
        }
        match samples.len() / self.channels() {
            found if found < wanted => Err(Unreadable::CutShort { found, wanted }),
            _ => Ok(Picture::of_samples(width, height, &samples)),
        }
    }
}

fn words_of(bytes: &[u8]) -> Words<'_> {
    Words(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
}

pub fn has_header(bytes: &[u8]) -> bool {
    Header::read(&mut words_of(bytes)).is_ok()
}

pub fn decode(bytes: &[u8]) -> Result<Picture, Unreadable> {
    let mut words = words_of(bytes);
    let header = Header::read(&mut words)?;
    require_size(header.width, header.height)?;
    if header.is_text {
        // Bits need no spaces between them.
        let longest = if header.kind == Kind::Bits { 1 } else { usize::MAX };
        return header
            .picture_of(std::iter::from_fn(|| words.take(longest)).map(|word| number_in(word).ok_or(word)));
    }
    // One byte of white space ends the header.
    let raster = words.0.get(1..).unwrap_or_default();
    if header.kind == Kind::Bits {
        let rows = raster.chunks_exact(header.width.div_ceil(8));
        let bits = rows.flat_map(|row| (0..header.width).map(move |x| (row[x / 8] >> (7 - x % 8)) & 1));
        return header.picture_of(bits.map(|bit| Ok(bit.into())));
    }
    let samples = raster.chunks_exact(if header.most > 255 { 2 } else { 1 });
    header.picture_of(
        samples.map(|sample| Ok(sample.iter().fold(0, |value, byte| value * 256 + usize::from(*byte)))),
    )
}
