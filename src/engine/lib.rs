//! Grades one submission against one exercise. Data flows down the list of modules below: a course and a hand-in are
//! loaded, each program is planned, its trials are executed and judged, and the findings are scored and reported.
//! Start at [`grade`]. Nothing here knows of classmates, deadlines or a results folder.

#[macro_use]
extern crate base;

pub mod course;

pub mod handin;

pub mod submission;

pub mod program;

pub mod judge;

mod rules;

pub mod transcript;

pub mod trial;

pub mod grade;

pub mod report;
