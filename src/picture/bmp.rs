//! BMP without compression, as programs write it by hand. The small crates for it misread padded rows of under 24 bits.

use super::formats::{Unreadable, require_size};
use super::pixels::{Colour, Picture};

/// The part of the header that comes before the one whose length varies.
const FILE_HEADER: usize = 14;
const INFO_HEADERS: [u32; 5] = [40, 52, 56, 108, 124];
const PLAIN: u32 = 0;
const WITH_MASKS: u32 = 3;

/// Least significant byte first.
fn number(bytes: &[u8]) -> u32 {
    bytes.iter().rfold(0, |value, byte| value << 8 | u32::from(*byte))
}

/// Its mark is only two letters, so the header's length must fit too.
pub fn has_header(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BM") && bytes.get(14..18).is_some_and(|length| INFO_HEADERS.contains(&number(length)))
}

/// The bits of `value` that `mask` has, out of 255.
fn level(value: u32, mask: u32) -> Option<u8> {
    (mask != 0).then(|| ((u64::from(value & mask) * 255 + u64::from(mask / 2)) / u64::from(mask)) as u8)
}

pub fn decode(bytes: &[u8]) -> Result<Picture, Unreadable> {
    let field =
        |at: usize, length: usize| bytes.get(at..at + length).map(number).ok_or(Unreadable::Damaged("BMP"));
    let (start, header, bits) = (field(10, 4)? as usize, field(14, 4)? as usize, field(28, 2)? as usize);
    let signed_height = field(22, 4)? as i32;
    let (width, height) = (field(18, 4)? as usize, signed_height.unsigned_abs() as usize);
    require_size(width, height)?;
    // Without masks a fourth byte is only padding.
    let [red, green, blue, opacity] = match (field(30, 4)?, bits) {
        (PLAIN, 16) => [0x7c00, 0x03e0, 0x001f, 0],
        (PLAIN, 1 | 2 | 4 | 8 | 24 | 32) => [0xff_0000, 0xff00, 0xff, 0],
        (WITH_MASKS, 16 | 32) => {
            [field(54, 4)?, field(58, 4)?, field(62, 4)?, if header >= 56 { field(66, 4)? } else { 0 }]
        }
        (PLAIN | WITH_MASKS, _) => return Err(Unreadable::Damaged("BMP")),
        _ => return Err(Unreadable::Format("BMP (RLE)")),
    };
    let (raster, stride) = (bytes.get(start..).unwrap_or_default(), (width * bits).div_ceil(32) * 4);
    let rows = (raster.len() + stride - (width * bits).div_ceil(8)) / stride;
    if rows < height {
        return Err(Unreadable::CutShort { found: rows * width, wanted: width * height });
    }
    let palette = bytes.get(FILE_HEADER + header..start).unwrap_or_default().as_chunks::<4>().0;
    let colour_at = |x: usize, y: usize| -> Colour {
        // The bottom row comes first, unless the height is negative.
        let pixel = &raster[stride * if signed_height < 0 { y } else { height - 1 - y } + x * bits / 8..];
        let value = match bits {
            ..=8 => {
                let index = usize::from(pixel[0]) >> (8 - bits - x * bits % 8) & ((1 << bits) - 1);
                palette.get(index).map_or(0, |entry| number(entry))
            }
            _ => number(&pixel[..bits / 8]),
        };
        let [red, green, blue] = [red, green, blue].map(|mask| level(value, mask).unwrap_or(0));
        [red, green, blue, level(value, opacity).unwrap_or(u8::MAX)]
    };
    Ok(Picture::drawn_by(width, height, colour_at))
}
