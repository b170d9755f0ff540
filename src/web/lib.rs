//! What is seen in a browser. [`pages`] are the files of a results folder, which work offline. The [`desk`] is the
//! server behind `gabarito review`, and it renders from the same templates. Nothing here decides a mark: both show
//! what the gradebook has worked out.

#[macro_use]
extern crate base;

/// Templates by name, from files in a folder beside the caller.
#[macro_export]
macro_rules! templates {
    ($prefix:literal from $folder:literal: $($name:literal),+) => {
        [$((concat!($prefix, $name), include_str!(concat!($folder, $name)))),+]
    };
}

pub mod desk;
pub mod markdown;
pub mod pages;
