//! Taking the picture that a program leaves on a virtual screen, which is an X server beside the run.
//!
//! Nothing here depends on being quick. The server queues its news of windows, and keeps the pixels of one that closed.

mod x11;

use std::collections::HashMap;
use std::io;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use x11::{Event, Rectangle, Server};

/// Of the program's own time, which a busy machine does not use up.
const BETWEEN_LOOKS: Duration = Duration::from_millis(200);
/// So many looks at the same picture are enough, where the program's time is up.
const LEAST_STILL_LOOKS: u32 = 4;
/// Toolkits make a few of their own.
const MOST_WINDOWS: usize = 10_000;

/// An X server that one of the run's services is.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Screen {
    pub port: u16,
}

/// The inside of a program's largest window.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shot {
    pub width: usize,
    pub height: usize,
    /// Blue, green, red and a spare byte for each pixel, row by row.
    pub pixels: Vec<u8>,
}

#[derive(Default)]
struct Windows {
    places: HashMap<u32, Rectangle>,
    open: Vec<u32>,
    /// Where those were that closed since one last opened.
    closed: Vec<Rectangle>,
}

impl Windows {
    fn note(&mut self, event: Event) {
        match event {
            Event::Placed(window, place) if self.places.len() < MOST_WINDOWS => {
                self.places.insert(window, place);
            }
            Event::Shown(window) if self.places.contains_key(&window) => {
                self.open.push(window);
                self.closed.clear();
            }
            Event::Hidden(window) => {
                self.open.retain(|open| *open != window);
                self.closed.extend(self.places.get(&window));
            }
            _ => {}
        }
    }

    /// One that is open, or failing that one of the last to close.
    fn largest(&self) -> Option<Rectangle> {
        let area = |place: &Rectangle| usize::from(place.width) * usize::from(place.height);
        let open = self.open.iter().map(|window| self.places[window]).max_by_key(area);
        open.or(self.closed.iter().copied().max_by_key(area)).filter(|place| area(place) > 0)
    }
}

pub struct Camera {
    server: Server,
    windows: Windows,
    last: Option<Shot>,
    last_look: Duration,
    still_looks: u32,
    /// The program's CPU time when its picture last changed.
    cpu_to_draw: Duration,
    has_stopped_program: bool,
}

impl Camera {
    /// Before the program starts.
    pub fn open(Screen { port }: Screen) -> io::Result<Self> {
        Ok(Self {
            server: Server::connect(port).map_err(explained)?,
            windows: Windows::default(),
            last: None,
            last_look: Duration::ZERO,
            still_looks: 0,
            cpu_to_draw: Duration::ZERO,
            has_stopped_program: false,
        })
    }

    /// Whether the program, which has had `own_time`, only keeps its window open. Then it is to be stopped.
    pub fn is_done(&mut self, own_time: Duration, cpu: Duration, is_time_up: bool) -> io::Result<bool> {
        if own_time >= self.last_look + BETWEEN_LOOKS {
            let shot = self.look()?.filter(|_| !self.windows.open.is_empty());
            self.still_looks = if shot.is_some() && shot == self.last { self.still_looks + 1 } else { 0 };
            (self.last, self.last_look) = (shot, own_time);
            if self.still_looks == 0 {
                self.cpu_to_draw = cpu;
            }
        }
        // Any sooner, it may only have paused.
        self.has_stopped_program = is_time_up && self.still_looks >= LEAST_STILL_LOOKS;
        Ok(self.has_stopped_program)
    }

    /// For a program that was stopped. What it spent on keeping its window open is not held against it.
    pub fn cpu_to_draw(&self) -> Option<Duration> {
        self.has_stopped_program.then_some(self.cpu_to_draw)
    }

    /// Once the program has ended. `None` if it showed no window.
    pub fn finish(mut self) -> io::Result<Option<Shot>> {
        if self.has_stopped_program { Ok(self.last) } else { self.look() }
    }

    fn look(&mut self) -> io::Result<Option<Shot>> {
        self.server.catch_up(&mut |event| self.windows.note(event)).map_err(explained)?;
        let Some(area) = self.windows.largest() else { return Ok(None) };
        let pixels = self.server.pixels(area, &mut |event| self.windows.note(event)).map_err(explained)?;
        Ok(Some(Shot { width: area.width.into(), height: area.height.into(), pixels }))
    }
}

fn explained(error: io::Error) -> io::Error {
    io::Error::other(format!("the virtual screen does not answer: {error}"))
}
