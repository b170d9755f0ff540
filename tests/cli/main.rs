//! Tests through the real binary, with real compilers and programs.

#[macro_use]
mod support;

mod authoring;
mod cases;
mod checkers;
mod class;
mod class_policy;
mod comparisons;
mod confinement;
mod format_1;
mod formats;
mod functions;
mod grading;
mod hunt;
mod kit;
mod languages;
mod layouts;
mod limits;
mod pages;
mod programs;
mod references;
mod rules;
mod sources;
