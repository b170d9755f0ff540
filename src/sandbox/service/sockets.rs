//! The sockets that listen in this process's network, as /proc lists them.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::net::{IpAddr, SocketAddr};

/// Each table, with the state in which its sockets wait for anyone.
const TABLES: [(&str, &str); 4] = [("tcp", "0A"), ("tcp6", "0A"), ("udp", "07"), ("udp6", "07")];

pub fn listening() -> Vec<SocketAddr> {
    let of_table = |(table, state): (&str, &'static str)| {
        let file = File::open(format!("/proc/net/{table}")).into_iter();
        let lines = file.flat_map(|file| BufReader::new(file).lines().map_while(Result::ok));
        lines.filter_map(move |line| {
            let fields: Vec<_> = line.split_whitespace().collect();
            address(fields.get(1).filter(|_| fields.get(3) == Some(&state))?)
        })
    };
    TABLES.into_iter().flat_map(of_table).collect()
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
