//! A picture in memory, and its parts.

/// Red, green, blue and opacity.
pub type Colour = [u8; 4];

/// It has at least one pixel.
#[derive(Clone, PartialEq)]
pub struct Picture {
    pub width: usize,
    pub height: usize,
    /// Row by row, from the top left.
    pixels: Vec<Colour>,
}

/// A rectangle. Its edges are inside it.
#[derive(Clone, Copy, PartialEq)]
pub struct Area {
    pub left: usize,
    pub top: usize,
    pub right: usize,
    pub bottom: usize,
}

impl Area {
    /// The smallest that holds all of `points`.
    pub fn around(points: impl Iterator<Item = (usize, usize)>) -> Option<Self> {
        points.map(|(x, y)| Self { left: x, top: y, right: x, bottom: y }).reduce(Self::with)
    }

    pub(crate) fn with(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    /// Larger by `margin` on each side, as far as `picture` goes.
    pub(crate) fn grown(self, margin: usize, picture: &Picture) -> Self {
        Self {
            left: self.left.saturating_sub(margin),
            top: self.top.saturating_sub(margin),
            right: (self.right + margin).min(picture.width - 1),
            bottom: (self.bottom + margin).min(picture.height - 1),
        }
    }

    pub(crate) fn size(self) -> (usize, usize) {
        (self.right - self.left + 1, self.bottom - self.top + 1)
    }

    pub(crate) fn points(self) -> impl Iterator<Item = (usize, usize)> {
        (self.top..=self.bottom).flat_map(move |y| (self.left..=self.right).map(move |x| (x, y)))
    }
}

impl Picture {
    /// `pixels` must number `width` times `height`, and be at least one.
    pub fn new(width: usize, height: usize, pixels: impl Iterator<Item = Colour>) -> Self {
        // Programs leave anything in the colour of a pixel that cannot be seen.
        let pixels: Vec<_> = pixels.map(|colour| if colour[3] == 0 { [0; 4] } else { colour }).collect();
        assert!(!pixels.is_empty() && pixels.len() == width * height, "a picture's pixels must fill it");
        Self { width, height, pixels }
    }

    pub(crate) fn drawn_by(width: usize, height: usize, colour_at: impl Fn(usize, usize) -> Colour) -> Self {
        let whole = Area { left: 0, top: 0, right: width - 1, bottom: height - 1 };
        Self::new(width, height, whole.points().map(|(x, y)| colour_at(x, y)))
    }

    pub fn at(&self, x: usize, y: usize) -> Colour {
        self.pixels[y * self.width + x]
    }

    pub fn size(&self) -> (usize, usize) {
        (self.width, self.height)
    }

    pub(crate) fn pixels(&self) -> &[Colour] {
        &self.pixels
    }

    pub(crate) fn whole(&self) -> Area {
        Area { left: 0, top: 0, right: self.width - 1, bottom: self.height - 1 }
    }

    /// The colour of most pixels, by the Boyer-Moore vote. Where none has a majority, as in a photograph, it is any.
    pub(crate) fn background(&self) -> Colour {
        let vote = |(leader, lead): (Colour, usize), &colour: &Colour| match lead {
            0 => (colour, 1),
            _ if colour == leader => (leader, lead + 1),
            _ => (leader, lead - 1),
        };
        self.pixels.iter().fold(([0; 4], 0), vote).0
    }

    /// The places of the pixels that are not of the background.
    pub(crate) fn drawing(&self) -> impl Iterator<Item = (usize, usize)> {
        let background = self.background();
        self.whole().points().filter(move |&(x, y)| self.at(x, y) != background)
    }

    pub fn is_blank(&self) -> bool {
        self.pixels.iter().all(|colour| *colour == self.pixels[0])
    }

    /// With nothing on its background.
    pub fn erased(&self) -> Self {
        Self { pixels: vec![self.background(); self.pixels.len()], ..*self }
    }
}
