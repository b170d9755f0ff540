//! The few requests of the X protocol that a camera needs. A library for all of it would lengthen every first build.

use std::io::{self, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::time::Duration;

/// A server that is silent for this long was grabbed by the program, or is starved.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
const HELLO: [u8; 12] = [b'l', 0, 11, 0, 0, 0, 0, 0, 0, 0, 0, 0];

const CREATE_WINDOW: u8 = 1;
const CHANGE_WINDOW_ATTRIBUTES: u8 = 2;
const MAP_WINDOW: u8 = 8;
const WARP_POINTER: u8 = 41;
const GET_INPUT_FOCUS: u8 = 43;
const GET_IMAGE: u8 = 73;

const ERROR: u8 = 0;
const REPLY: u8 = 1;
const CREATE_NOTIFY: u8 = 16;
const UNMAP_NOTIFY: u8 = 18;
const MAP_NOTIFY: u8 = 19;
const CONFIGURE_NOTIFY: u8 = 22;

const ATTRIBUTE_EVENT_MASK: u32 = 1 << 11;
const SUBSTRUCTURE_NOTIFY: u32 = 1 << 19;
const WHOLE_PIXELS: u8 = 2;

#[derive(Clone, Copy, PartialEq)]
pub struct Rectangle {
    pub left: u16,
    pub top: u16,
    pub width: u16,
    pub height: u16,
}

/// Of a top-level window, by its number.
pub enum Event {
    /// With the part of it that is on the screen.
    Placed(u32, Rectangle),
    Shown(u32),
    Hidden(u32),
}

pub struct Server {
    stream: BufReader<TcpStream>,
    root: u32,
    size: (u16, u16),
}

fn short(bytes: &[u8], at: usize) -> u16 {
    u16::from_le_bytes([bytes[at], bytes[at + 1]])
}

fn long(bytes: &[u8], at: usize) -> u32 {
    pair(short(bytes, at), short(bytes, at + 2))
}

/// Two short fields, in one word of a request.
fn pair(first: u16, second: u16) -> u32 {
    u32::from(first) | u32::from(second) << 16
}

impl Server {
    /// From now on it reports every top-level window, and one that closes leaves its pixels on the screen.
    pub fn connect(port: u16) -> io::Result<Self> {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
        stream.set_read_timeout(Some(LONGEST_WAIT))?;
        stream.set_nodelay(true)?;
        stream.write_all(&HELLO)?;
        let mut server = Self { stream: BufReader::new(stream), root: 0, size: (0, 0) };
        let answer = server.read(8)?;
        let setup = server.read(4 * usize::from(short(&answer, 6)))?;
        if answer[0] != REPLY {
            return Err(io::Error::other(String::from_utf8_lossy(&setup).into_owned()));
        }
        // The first screen comes after the vendor's name and the pixel formats.
        let screen =
            &setup[32 + usize::from(short(&setup, 16)).next_multiple_of(4) + 8 * usize::from(setup[21])..];
        let (root, width, height) = (long(screen, 0), short(screen, 20), short(screen, 22));
        (server.root, server.size) = (root, (width, height));
        // The server paints nothing where it uncovers a window that has no background.
        let backdrop = long(&setup, 4);
        server.send(CREATE_WINDOW, 0, &[backdrop, root, pair(0, 0), pair(width, height), 0, 0, 0])?;
        server.send(MAP_WINDOW, 0, &[backdrop])?;
        // In the middle, it would light up a button.
        server.send(WARP_POINTER, 0, &[0, root, 0, 0, pair(width - 1, height - 1)])?;
        server.send(CHANGE_WINDOW_ATTRIBUTES, 0, &[root, ATTRIBUTE_EVENT_MASK, SUBSTRUCTURE_NOTIFY])?;
        server.catch_up(&mut drop).map(|()| server)
    }

    /// Tells all that has happened until now.
    pub fn catch_up(&mut self, tell: &mut dyn FnMut(Event)) -> io::Result<()> {
        self.send(GET_INPUT_FOCUS, 0, &[])?;
        self.reply(tell).map(drop)
    }

    /// Blue, green, red and a spare byte for each pixel.
    pub fn pixels(&mut self, area: Rectangle, tell: &mut dyn FnMut(Event)) -> io::Result<Vec<u8>> {
        let (corner, size) = (pair(area.left, area.top), pair(area.width, area.height));
        self.send(GET_IMAGE, WHOLE_PIXELS, &[self.root, corner, size, u32::MAX])?;
        self.reply(tell)
    }

    fn send(&mut self, code: u8, detail: u8, words: &[u32]) -> io::Result<()> {
        let head = pair(u16::from_le_bytes([code, detail]), 1 + words.len() as u16);
        let request: Vec<_> = [head].iter().chain(words).flat_map(|word| word.to_le_bytes()).collect();
        self.stream.get_mut().write_all(&request)
    }

    fn read(&mut self, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.stream.read_exact(&mut bytes).map(|()| bytes)
    }

    fn reply(&mut self, tell: &mut dyn FnMut(Event)) -> io::Result<Vec<u8>> {
        loop {
            let packet = self.read(32)?;
            let window = long(&packet, 8);
            // An event that a client made up has its highest bit set, and so matches nothing.
            match packet[0] {
                ERROR => return Err(io::Error::other(format!("X error {}", packet[1]))),
                REPLY => return self.read(4 * long(&packet, 4) as usize),
                CREATE_NOTIFY => tell(Event::Placed(window, self.inside(&packet[12..]))),
                CONFIGURE_NOTIFY => tell(Event::Placed(window, self.inside(&packet[16..]))),
                MAP_NOTIFY => tell(Event::Shown(window)),
                UNMAP_NOTIFY => tell(Event::Hidden(window)),
                _ => {}
            }
        }
    }

    /// `fields` are a window's x, y, width, height and border.
    fn inside(&self, fields: &[u8]) -> Rectangle {
        let span = |at: usize, screen: u16| {
            let start = i32::from(short(fields, at) as i16) + i32::from(short(fields, 8));
            let [start, end] = [start, start + i32::from(short(fields, at + 4))]
                .map(|edge| edge.clamp(0, screen.into()) as u16);
            (start, end - start)
        };
        let ((left, width), (top, height)) = (span(0, self.size.0), span(2, self.size.1));
        Rectangle { left, top, width, height }
    }
}
