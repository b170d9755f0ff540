//! The open connections. When there are too many, the one that has asked for nothing for longest is closed, so holding
//! connections open keeps nobody out.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use tokio_util::sync::CancellationToken;

use base::parallel::lock;

#[derive(Clone)]
pub struct Connections {
    most: usize,
    table: Arc<Mutex<Table>>,
}

#[derive(Default)]
struct Table {
    last_number: u64,
    open: HashMap<u64, Open>,
}

struct Open {
    /// `None` while a request is being answered.
    idle_since: Option<Instant>,
    closing: CancellationToken,
}

/// One connection's place among them, until it is dropped.
pub struct Connection {
    all: Connections,
    number: u64,
    /// It must make room for another.
    pub closing: CancellationToken,
    /// All the others are busy, so it is only told to come back.
    pub is_one_too_many: bool,
}

/// Its connection stays open for as long as this lasts.
pub struct Busy {
    all: Connections,
    number: u64,
}

impl Table {
    fn close_longest_idle(&mut self) {
        let idle = self.open.iter().filter_map(|(number, open)| Some((open.idle_since?, *number)));
        if let Some(closed) = idle.min().and_then(|(_, number)| self.open.remove(&number)) {
            closed.closing.cancel();
        }
    }
}

impl Connections {
    pub fn new(most: usize) -> Self {
        Self { most, table: Arc::default() }
    }

    pub fn add(&self) -> Connection {
        let mut table = lock(&self.table);
        if table.open.len() >= self.most {
            table.close_longest_idle();
        }
        table.last_number += 1;
        let (number, closing) = (table.last_number, CancellationToken::new());
        let is_one_too_many = table.open.len() >= self.most;
        table.open.insert(number, Open { idle_since: Some(Instant::now()), closing: closing.clone() });
        Connection { all: self.clone(), number, closing, is_one_too_many }
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.table).open.is_empty()
    }

    fn set_idle(&self, number: u64, since: Option<Instant>) {
        lock(&self.table).open.entry(number).and_modify(|open| open.idle_since = since);
    }
}

impl Connection {
    pub fn busy(&self) -> Option<Busy> {
        (!self.is_one_too_many).then(|| {
            self.all.set_idle(self.number, None);
            Busy { all: self.all.clone(), number: self.number }
        })
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        lock(&self.all.table).open.remove(&self.number);
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.all.set_idle(self.number, Some(Instant::now()));
    }
}
