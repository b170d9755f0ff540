use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::output;
use base::{files, text};
use builtin::SolveError;

/// Run a built-in reference as a program
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gabarito solve EXERCISE cases/EXERCISE-1/input")]
pub struct Arguments {
    #[arg(value_name = "EXERCISE", value_parser = builtin::ALL.map(|builtin| builtin.name))]
    name: String,
    /// The input [default: stdin]
    file: Option<PathBuf>,
}

/// The file's bytes, or stdin's when there is none, and how to call them.
pub fn read_input(file: Option<&Path>) -> Result<(Vec<u8>, String)> {
    match file.filter(|file| *file != Path::new("-")) {
        Some(file) => Ok((files::read(file)?, file.display().to_string())),
        None => Ok((files::read_stream(io::stdin().lock(), 0).context("cannot read stdin")?, "stdin".into())),
    }
}

impl Arguments {
    pub fn run(self) -> Result<bool> {
        let builtin = builtin::find(&self.name).context("no such reference")?;
        let mut stdout = BufWriter::with_capacity(64 << 10, io::stdout().lock());
        let (solved, name) =
            match builtin.converse.filter(|_| self.file.is_none() && io::stdin().is_terminal()) {
                Some(converse) => (converse(&mut io::stdin().lock(), &mut stdout), "stdin".into()),
                None => {
                    let (input, name) = read_input(self.file.as_deref())?;
                    ((builtin.solve)(&text::clean(&input), &mut stdout), name)
                }
            };
        match solved {
            Ok(()) => output::unless_closed(stdout.flush())?,
            Err(SolveError::Output(error)) => output::unless_closed(Err(error))?,
            Err(error) => return Err(error).context(name),
        }
        Ok(true)
    }
}
