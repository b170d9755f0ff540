//! Files ⇄ pixels. A format is told by the first bytes, never by a name.

use std::io::Cursor;

use super::pixels::{Colour, Picture};
use super::{bmp, netpbm};

/// That of 4,096 × 4,096. Nothing is set aside for a picture before its size is checked.
pub const MOST_PIXELS: usize = 1 << 24;

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";
const UNREAD_FORMATS: [(&[u8], &str); 5] = [
    (b"\xff\xd8\xff", "JPEG"),
    (b"GIF87a", "GIF"),
    (b"GIF89a", "GIF"),
    (b"II*\0", "TIFF"),
    (b"MM\0*", "TIFF"),
];

/// Why some bytes give no pixels.
#[derive(Debug)]
pub enum Unreadable {
    NoPicture,
    /// The name of a format that is not read.
    Format(&'static str),
    Size(usize, usize),
    Damaged(&'static str),
    /// Of a Netpbm file.
    Header,
    CutShort {
        found: usize,
        wanted: usize,
    },
    Value {
        word: Vec<u8>,
        most: usize,
        x: usize,
        y: usize,
    },
}

/// Whether `bytes` begin as a picture does. They may still be unreadable.
pub fn is_picture(bytes: &[u8]) -> bool {
    bytes.starts_with(PNG)
        || bmp::has_header(bytes)
        || netpbm::has_header(bytes)
        || UNREAD_FORMATS.iter().any(|(mark, _)| bytes.starts_with(mark))
}

pub(crate) fn require_size(width: usize, height: usize) -> Result<(), Unreadable> {
    let fits = (1..=MOST_PIXELS).contains(&width.saturating_mul(height));
    if fits { Ok(()) } else { Err(Unreadable::Size(width, height)) }
}

impl Picture {
    pub fn decode(bytes: &[u8]) -> Result<Self, Unreadable> {
        if bytes.starts_with(PNG) {
            return decode_png(bytes);
        }
        if bmp::has_header(bytes) {
            return bmp::decode(bytes);
        }
        match UNREAD_FORMATS.iter().find(|(mark, _)| bytes.starts_with(mark)) {
            Some((_, name)) => Err(Unreadable::Format(name)),
            None => netpbm::decode(bytes),
        }
    }

    /// Of 8-bit samples: grey or red, green and blue, and then perhaps opacity.
    pub(crate) fn of_samples(width: usize, height: usize, samples: &[u8]) -> Self {
        let colour = |pixel: &[u8]| -> Colour {
            match *pixel {
                [red, green, blue, opacity] => [red, green, blue, opacity],
                [red, green, blue] => [red, green, blue, u8::MAX],
                _ => [pixel[0], pixel[0], pixel[0], pixel.get(1).copied().unwrap_or(u8::MAX)],
            }
        };
        Self::new(width, height, samples.chunks_exact(samples.len() / (width * height)).map(colour))
    }

    pub fn to_png(&self) -> Vec<u8> {
        let is_opaque = self.pixels().iter().all(|colour| colour[3] == u8::MAX);
        let (kind, channels) = if is_opaque { (png::ColorType::Rgb, 3) } else { (png::ColorType::Rgba, 4) };
        let samples: Vec<_> = self.pixels().iter().flat_map(|colour| &colour[..channels]).copied().collect();
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, self.height as u32);
        encoder.set_color(kind);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&samples));
        written.expect("a picture's size is one that PNG allows, and memory takes any write");
        file
    }
}

fn decode_png(bytes: &[u8]) -> Result<Picture, Unreadable> {
    let damaged = |_: png::DecodingError| Unreadable::Damaged("PNG");
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(damaged)?.size();
    require_size(width as usize, height as usize)?;
    let mut reader = decoder.read_info().map_err(damaged)?;
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let frame = reader.next_frame(&mut samples).map_err(damaged)?;
    Ok(Picture::of_samples(frame.width as usize, frame.height as usize, &samples[..frame.buffer_size()]))
}
