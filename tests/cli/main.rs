//! Tests through the real binary, with real compilers and programs.

#[macro_use]
mod support;

mod advice;
mod authoring;
mod browser;
mod cases;
mod checkers;
mod class;
mod class_policy;
mod code_cases;
mod comparisons;
mod confinement;
mod conversations;
mod corpus;
mod desk;
mod fairness;
mod format_1;
mod formats;
mod frameworks;
mod functions;
mod grading;
mod http;
mod hunt;
mod imports;
mod interactors;
mod kit;
mod languages;
mod layouts;
mod limits;
mod open_desk;
mod pages;
mod platforms;
mod privacy;
mod programs;
mod references;
mod regrades;
mod repositories;
mod reviews;
mod rule_kinds;
mod rules;
mod sources;
mod starting;
mod suites;
mod term;
mod trust;
