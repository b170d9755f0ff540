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

mod confinement;
mod full_disk;
mod guards;
mod handing_in;
mod hidden_cases;
mod killing;
mod limits;
mod openapi;
mod operating;
mod pages;
mod pages_in_a_browser;
mod routes;
mod rules;
