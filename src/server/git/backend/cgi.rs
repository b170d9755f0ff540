//! Calling `git http-backend`, as a web server calls a CGI program.

use std::fs::File;
use std::io::Read;
use std::process::Command;

use anyhow::{Context, Result};
use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::http::{Method, response};
use axum::response::Response;
use futures_util::StreamExt;
use tokio_util::io::ReaderStream;

use super::process::Running;
use super::{Repository, Service};

pub struct Call<'c> {
    pub repository: &'c Repository,
    pub service: Service,
    pub head: &'c Parts,
}

impl Call<'_> {
    /// Of the request's own text, git is told only the version of the protocol and the type of the body.
    pub fn command(&self, settings: &[String], body: File) -> Command {
        let (mut git, service) = (self.repository.git(), self.service.name());
        git.args(settings.iter().flat_map(|setting| ["-c", setting])).arg("http-backend").stdin(body);
        git.env("GIT_PROJECT_ROOT", &self.repository.path).env("GIT_HTTP_EXPORT_ALL", "1");
        match self.head.method {
            Method::POST => git.env("REQUEST_METHOD", "POST").env("PATH_INFO", format!("/{service}")),
            _ => git.env("REQUEST_METHOD", "GET").env("PATH_INFO", "/info/refs"),
        };
        git.env("QUERY_STRING", format!("service={service}"));
        for (header, variable) in [("git-protocol", "GIT_PROTOCOL"), ("content-type", "CONTENT_TYPE")] {
            git.envs(self.head.headers.get(header).and_then(|value| Some((variable, value.to_str().ok()?))));
        }
        git
    }

    /// `slots` are held until the answer has been sent.
    pub fn pass_through(&self, body: File, slots: impl Send + 'static) -> Result<Response> {
        let mut git = Running::start(self.command(&[], body))?;
        let mut stdout = git.child.stdout.take().context("git has no output")?;
        let response = read_head(&mut stdout)?;
        let held = (git, slots);
        let chunks = ReaderStream::with_capacity(tokio::process::ChildStdout::from_std(stdout)?, 1 << 16);
        let chunks = chunks.inspect(move |_| {
            let _until_the_end = &held;
        });
        Ok(response.body(Body::from_stream(chunks))?)
    }
}

/// Byte by byte, so that none of the body is taken with it.
pub fn read_head(output: &mut impl Read) -> Result<response::Builder> {
    let (mut head, mut byte) = (Vec::new(), [0]);
    while !head.ends_with(b"\r\n\r\n") {
        output.read_exact(&mut byte).context("git http-backend gave no answer")?;
        head.push(byte[0]);
    }
    let mut response = Response::builder();
    for (name, value) in String::from_utf8_lossy(&head).lines().filter_map(|line| line.split_once(": ")) {
        response = match name {
            "Status" => response.status(value.split(' ').next().unwrap_or_default()),
            "Content-Type" => response.header(CONTENT_TYPE, value),
            _ => response,
        };
    }
    Ok(response)
}
