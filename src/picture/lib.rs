//! Bytes → pixels → how two pictures differ. It knows nothing of courses, and has no words for students. Start at
//! [`Picture::decode`], and then [`Tolerance::accepts`].

mod bmp;
mod formats;
mod matching;
mod netpbm;
mod pixels;
mod preview;
mod slips;

pub use formats::{MOST_PIXELS, Unreadable, is_picture};
pub use matching::Tolerance;
pub use pixels::{Area, Colour, Picture};
pub use preview::side_by_side;
pub use slips::{Slip, find_slip};
