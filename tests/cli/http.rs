//! Just enough of an HTTP client to say exactly what is sent, to a server that a test or a benchmark started.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

pub struct Reply {
    pub status: u16,
    /// In lower case.
    pub headers: String,
    pub body: String,
}

/// `head` is the request's first line and its headers, each ended by a newline.
pub fn exchange(port: u16, head: &str, body: &str) -> Reply {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).expect("a server that listens");
    stream.write_all(format!("{}\r\n{body}", head.replace('\n', "\r\n")).as_bytes()).expect("a request");
    let (mut reader, mut headers) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut headers).expect("a reply") > 2 {}
    let headers = headers.to_lowercase();
    let length = headers.lines().find_map(|line| line.strip_prefix("content-length:")?.trim().parse().ok());
    let mut body = String::new();
    reader.take(length.unwrap_or(0)).read_to_string(&mut body).expect("a body");
    Reply { status: headers[9..12].parse().expect("a status"), headers, body }
}

/// As a page of that same server would send it.
pub fn send(port: u16, method: &str, path: &str, body: &str) -> Reply {
    let origin =
        if path.ends_with("/act") { format!("Origin: http://127.0.0.1:{port}\n") } else { String::new() };
    let head =
        format!("{method} {path} HTTP/1.1\nHost: 127.0.0.1:{port}\n{origin}Content-Length: {}\n", body.len());
    exchange(port, &head, body)
}

/// The port and the path of `http://127.0.0.1:PORT/PATH`.
pub fn port_and_path(address: &str) -> (u16, String) {
    let (port, path) = address
        .trim()
        .strip_prefix("http://127.0.0.1:")
        .and_then(|rest| rest.split_once('/'))
        .expect("an address");
    (port.parse().expect("a port"), format!("/{path}"))
}

/// The value of a page's first hidden field of that name.
pub fn field<'a>(page: &'a str, name: &str) -> &'a str {
    let (_, rest) = page
        .split_once(&format!("name=\"{name}\" value=\""))
        .unwrap_or_else(|| panic!("no {name} in {page}"));
    rest.split('"').next().unwrap_or_default()
}
