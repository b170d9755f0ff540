//! What a supervisor keeps from one run to the next.

use std::fs::File;
use std::io::{BufReader, BufWriter, PipeReader};

use super::confine::Confinement;
use super::place::Place;
use super::tree::Tree;
use super::warm::WarmProcesses;

pub struct State {
    pub requests: BufReader<File>,
    pub replies: BufWriter<File>,
    pub wake_ups: PipeReader,
    pub confinement: Confinement,
    pub tree: Tree,
    pub place: Place,
    pub warm: WarmProcesses,
}
