//! The sockets of this process's network, as /proc lists them.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::net::{IpAddr, SocketAddr};

/// Each table, with the state in which its sockets wait for anyone.
const TABLES: [(&str, &str); 4] = [("tcp", "0A"), ("tcp6", "0A"), ("udp", "07"), ("udp6", "07")];

pub fn listening() -> Vec<SocketAddr> {
    let of_table = |(table, state): (&'static str, &'static str)| {
        sockets_in(table)
            .filter(move |socket| socket.state == state)
            .filter_map(|socket| address(&socket.local))
    };
    TABLES.into_iter().flat_map(of_table).collect()
}

/// Whether something that was sent by TCP has yet to be read.
pub fn has_bytes_in_transit() -> bool {
    ["tcp", "tcp6"].into_iter().flat_map(sockets_in).any(|socket| socket.queues != "00000000:00000000")
}

struct Socket {
    local: String,
    state: String,
    /// The bytes that it has to send, and to read.
    queues: String,
}

fn sockets_in(table: &'static str) -> impl Iterator<Item = Socket> {
    let file = File::open(format!("/proc/net/{table}")).into_iter();
    let lines = file.flat_map(|file| BufReader::new(file).lines().map_while(Result::ok));
    lines.skip(1).filter_map(|line| {
        let [_, local, _, state, queues, ..] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(Socket { local: local.into(), state: state.into(), queues: queues.into() })
    })
}

/// The host is in hexadecimal words of 32 bits, each in the machine's byte order.
fn address(field: &str) -> Option<SocketAddr> {
    let (host, port) = field.split_once(':')?;
    let word = |start| u32::from_str_radix(host.get(start..start + 8)?, 16).ok().map(u32::to_ne_bytes);
    let bytes = (0..host.len()).step_by(8).map(word).collect::<Option<Vec<_>>>()?.concat();
    let host = match <[u8; 4]>::try_from(&bytes[..]) {
        Ok(four) => IpAddr::from(four),
        Err(_) => IpAddr::from(<[u8; 16]>::try_from(bytes).ok()?).to_canonical(),
    };
    Some(SocketAddr::new(host, u16::from_str_radix(port, 16).ok()?))
}
