//! Times `gabarito solve same` as whole processes, side by side with sgbust.
//!
//! `SAME_BOARDS` names a folder of solvable boards to time besides the seeded ones, and `SGBUST` the
//! binary of <https://github.com/chausner/sgbust>.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

const GABARITO: &str = env!("CARGO_BIN_EXE_gabarito");
const RANDOM_BOARDS: u64 = 20;
const RANDOM_SIDE: usize = 15;
const RANDOM_COLOURS: u8 = 5;
/// Past this beam, sgbust takes minutes and gigabytes.
const PEER_WIDEST_BEAM: u32 = 250_000;
const PEER_MAX_COLOUR: u8 = 7;

struct Attempt {
    time: Duration,
    cleared: bool,
}

fn main() {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let peer = env::var_os("SGBUST").filter(|path| !path.is_empty()).map(PathBuf::from);
    if peer.is_none() {
        println!("same: SGBUST is unset, so the comparison with sgbust is left out");
    }
    let seeded: Vec<_> = (0..RANDOM_BOARDS).map(|seed| write_random_board(seed, scratch.path())).collect();
    let title = format!("seeded {RANDOM_SIDE}×{RANDOM_SIDE} boards of {RANDOM_COLOURS} colours");
    compare(&title, &seeded, peer.as_deref(), scratch.path());
    match env::var_os("SAME_BOARDS").filter(|path| !path.is_empty()) {
        Some(folder) => {
            compare("boards in SAME_BOARDS", &files_in(folder.as_ref()), peer.as_deref(), scratch.path());
        }
        None => println!("\nsame: SAME_BOARDS is unset, so only the seeded boards were timed"),
    }
}

fn write_random_board(seed: u64, folder: &Path) -> PathBuf {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut text = String::new();
    for _ in 0..RANDOM_SIDE {
        let row: Vec<_> = (0..RANDOM_SIDE).map(|_| rng.u8(1..=RANDOM_COLOURS).to_string()).collect();
        text += &(row.join(" ") + "\n");
    }
    let path = folder.join(format!("seed-{seed}"));
    fs::write(&path, text).expect("a writable scratch folder");
    path
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let mut files: Vec<_> =
        entries.flatten().map(|entry| entry.path()).filter(|path| path.is_file()).collect();
    assert!(!files.is_empty(), "{} holds no boards", folder.display());
    files.sort();
    files
}

fn compare(title: &str, boards: &[PathBuf], peer: Option<&Path>, scratch: &Path) {
    println!("\nsame: {} {title}", boards.len());
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for board in boards {
        let attempt = run_gabarito(board, scratch);
        print!("  {:<10} gabarito {}", board.file_name().unwrap_or_default().display(), describe(&attempt));
        ours.push(attempt);
        if let Some(peer) = peer {
            let attempt = run_peer(peer, board, scratch);
            print!("  sgbust {}", describe(&attempt));
            theirs.push(attempt);
        }
        println!();
    }
    let our_total = summarise("gabarito", &ours);
    if peer.is_some() {
        let ratio = summarise("sgbust", &theirs).div_duration_f64(our_total);
        println!("  sgbust takes {ratio:.1} times as long in total");
    }
}

fn describe(attempt: &Attempt) -> String {
    format!("{:>9.1} ms{}", milliseconds(attempt.time), if attempt.cleared { "" } else { " (not cleared)" })
}

/// Prints one solver's figures, and returns its total time.
fn summarise(solver: &str, attempts: &[Attempt]) -> Duration {
    let mut times: Vec<_> = attempts.iter().map(|attempt| attempt.time).collect();
    times.sort();
    let total = times.iter().sum();
    println!(
        "  {solver}: cleared {} of {}, total {:.1} ms, median {:.1} ms",
        attempts.iter().filter(|attempt| attempt.cleared).count(),
        attempts.len(),
        milliseconds(total),
        milliseconds((times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2),
    );
    total
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

fn timed(command: &mut Command) -> (Output, Duration) {
    let start = Instant::now();
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    (output, start.elapsed())
}

fn run_gabarito(board: &Path, scratch: &Path) -> Attempt {
    let (output, time) = timed(Command::new(GABARITO).args(["solve", "same"]).arg(board));
    if output.status.code() == Some(2) {
        eprint!("{}", String::from_utf8_lossy(&output.stderr));
        return Attempt { time, cleared: false };
    }
    assert!(output.status.success(), "gabarito failed on {}: {output:?}", board.display());
    let answer = scratch.join("answer");
    fs::write(&answer, &output.stdout).expect("a writable scratch folder");
    let answer = File::open(answer).expect("the answer just written");
    let replay = Command::new(GABARITO).arg("replay").arg(board).stdin(answer).stdout(Stdio::null()).status();
    assert!(replay.is_ok_and(|status| status.success()), "the answer to {} is wrong", board.display());
    Attempt { time, cleared: output.stdout.trim_ascii() != b"sem-solucao" }
}

/// sgbust takes a fixed beam, so this triples it from 4 until the board is cleared, and adds up the runs.
fn run_peer(peer: &Path, board: &Path, scratch: &Path) -> Attempt {
    let grid = scratch.join("grid.bgf");
    fs::write(&grid, peer_grid(board)).expect("a writable scratch folder");
    let mut attempt = Attempt { time: Duration::ZERO, cleared: false };
    let mut beam = 4;
    while !attempt.cleared && beam <= PEER_WIDEST_BEAM {
        let mut command = Command::new(peer);
        command.arg("solve").arg(&grid).args(["--scoring", "num-blocks-not-in-groups", "--clearing-only"]);
        let (output, time) = timed(command.args(["--max-beam-size", &beam.to_string()]));
        assert!(output.status.success(), "sgbust failed on {}: {output:?}", board.display());
        attempt.time += time;
        attempt.cleared = String::from_utf8_lossy(&output.stdout).contains(", blocks: 0,");
        beam *= 3;
    }
    attempt
}

/// sgbust's file format: a magic word, width, height, smallest group, then a byte a cell, top row first.
fn peer_grid(board: &Path) -> Vec<u8> {
    let text = fs::read_to_string(board).unwrap_or_else(|error| panic!("{}: {error}", board.display()));
    let height = text.lines().filter(|line| !line.trim().is_empty()).count();
    let colour = |word: &str| word.parse().ok().filter(|&colour| colour <= PEER_MAX_COLOUR);
    let cells: Option<Vec<u8>> = text.split_whitespace().map(colour).collect();
    let cells =
        cells.unwrap_or_else(|| panic!("{}: sgbust takes colours up to {PEER_MAX_COLOUR}", board.display()));
    [b"BGF2".as_slice(), &[(cells.len() / height) as u8, height as u8, 2], &cells].concat()
}
