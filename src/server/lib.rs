//! Where a course hands in. One server is one term, and its folder is a results folder like `term`'s.
//!
//! A request passes one guard in [`http`], and goes to a handler that may block. Work is taken in [`submissions`],
//! graded in [`grading`] under the published [`course`], and marked by the gradebook, for one student in `marks.rs` and
//! for the class in `class.rs`. Start at `start.rs`, and then at the table in `http/routes.rs`.

#[macro_use]
extern crate base;
#[macro_use]
extern crate web;

pub mod accounts;
mod app;
pub mod backup;
mod books;
mod class;
mod clock;
pub mod course;
mod db;
mod folder;
mod git;
mod grading;
pub mod http;
mod hunts;
mod journals;
mod limits;
mod log;
mod lti;
mod mail;
mod marks;
mod metrics;
mod openid;
mod pages;
pub mod privacy;
mod ranking;
mod requests;
mod room;
mod secret;
pub mod settings;
mod staff;
mod start;
mod student;
mod submissions;
mod teams;
pub mod workers;

pub use folder::Folder;
pub use start::{Options, Server};
