//! What is seen in a browser. [`pages`] are the files of a results folder, which work offline. The [`desk`] is the
//! server behind `gabarito review`, and it renders from the same templates. Nothing here decides a mark: both show
//! what the gradebook has worked out.

#[macro_use]
extern crate base;

pub mod desk;
pub mod pages;
