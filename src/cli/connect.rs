//! The client of a case that has a server and no `shell` line. It runs confined, in the case's own network.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpStream};

use anyhow::{Context, Result};

/// Send stdin to a port of localhost, and print the answer
#[derive(clap::Args)]
pub struct Arguments {
    port: u16,
}

impl Arguments {
    pub fn run(self) -> Result<bool> {
        let connected = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port));
        let mut socket =
            connected.with_context(|| format!("cannot connect to 127.0.0.1:{} by TCP", self.port))?;
        let mut sending = socket.try_clone()?;
        // A server may hang up before it has read everything. What it answered still counts.
        std::thread::spawn(move || {
            io::copy(&mut io::stdin(), &mut sending).and_then(|_| sending.shutdown(Shutdown::Write))
        });
        let (mut stdout, mut chunk) = (io::stdout(), [0; 8192]);
        while let Ok(length @ 1..) = socket.read(&mut chunk) {
            stdout.write_all(&chunk[..length]).and_then(|()| stdout.flush())?;
        }
        Ok(true)
    }
}
