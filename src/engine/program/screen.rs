//! What a person would see of the bytes that a program sent to its terminal.

use bstr::ByteSlice;

use super::built::Program;
use base::text;
use sandbox::Outcome;

/// Turns stdout into the screen. The last words of a run that failed stand for its stderr.
pub fn show(program: &Program, outcome: &mut Outcome) {
    let (sent, mut screen, mut done) = (std::mem::take(&mut outcome.stdout), Vec::new(), 0);
    for turn in &mut outcome.turns {
        screen.extend(program.own_words(plain(&sent[done..turn.printed])));
        done = std::mem::replace(&mut turn.printed, screen.len());
    }
    let last_words = program.own_words(plain(&sent[done..]));
    if !outcome.succeeded() {
        let typed = outcome.turns.last().map_or(0, |turn| turn.length);
        outcome.stderr = last_words.get(typed..).unwrap_or_default().into();
    }
    outcome.stdout = [screen, last_words].concat();
}

/// Only what the program itself printed, without CRs, as VPL has it.
pub fn without_echo(program: &Program, outcome: &mut Outcome) {
    let (sent, mut typed, mut done) = (std::mem::take(&mut outcome.stdout), text::lines(&outcome.given), 0);
    let own = |bytes: &[u8]| program.own_words(bytes.replace("\r", ""));
    for turn in &mut outcome.turns {
        let start = turn.printed.max(done);
        outcome.stdout.extend(own(&sent[done..start]));
        done = start + typed.next().filter(|line| sent[start..].starts_with(line)).map_or(0, <[u8]>::len);
        turn.printed = outcome.stdout.len();
    }
    outcome.stdout.extend(own(&sent[done..]));
}

/// Without colours, bells and cursor codes, and with what was written over gone.
fn plain(sent: &[u8]) -> Vec<u8> {
    text::lines(&text::without_terminal_codes(sent)).flat_map(written_over).collect()
}

fn written_over(line: &[u8]) -> Vec<u8> {
    if !line.contains(&b'\r') && !line.contains(&b'\x08') {
        return line.into();
    }
    let (content, mut cells, mut column) = (text::without_newline(line), Vec::new(), 0_usize);
    for (start, end, character) in content.char_indices() {
        match character {
            '\r' => column = 0,
            '\x08' => column = column.saturating_sub(1),
            _ => {
                cells.resize(cells.len().max(column + 1), &content[..0]);
                cells[column] = &content[start..end];
                column += 1;
            }
        }
    }
    [&cells.concat(), &line[content.len()..]].concat()
}
