//! Tests of the server, through the real binary, with real git, curl and a browser.

#[macro_use]
#[path = "../cli/skipping.rs"]
mod skipping;
#[allow(dead_code)]
#[path = "../cli/browser.rs"]
mod browser;
#[allow(dead_code)]
#[path = "../cli/http.rs"]
mod http;
#[allow(dead_code)]
#[path = "../cli/support.rs"]
mod support;

mod served;

mod accounts;
mod appeals;
mod assisted;
mod backups;
mod cloned;
mod confinement;
mod course_repository;
mod full_disk;
mod grading;
mod guards;
mod handing_in;
mod hidden_cases;
mod killing;
mod limits;
mod lti;
mod mail;
mod make_submit;
mod markup;
mod merging;
mod openapi;
mod openid;
mod operating;
mod pages;
mod pages_in_a_browser;
mod peers;
mod pictures;
mod presentations;
mod privacy;
mod publishing;
mod pushing;
mod ranking;
mod repositories;
mod requests;
mod requests_in_browsers;
mod routes;
mod rules;
mod staff;
mod teams;
mod watching;
mod workers;
