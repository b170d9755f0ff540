//! The database. Other commands use it while the server runs.

mod columns;
mod upgrading;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OptionalExtension, Params, Row, TransactionBehavior};

use base::parallel::lock;
pub use columns::{Json, Time};

/// Each is applied once, in order, and the database counts them. Never edit one that was released.
const MIGRATIONS: &[&str] = &[
    include_str!("settings.sql"),
    include_str!("../accounts/tables.sql"),
    include_str!("../course/tables.sql"),
    include_str!("../submissions/tables.sql"),
    include_str!("../hunts/tables.sql"),
    include_str!("../git/tables.sql"),
    include_str!("../staff/tables.sql"),
    include_str!("../requests/tables.sql"),
    include_str!("../accounts/identities.sql"),
    include_str!("../lti/tables.sql"),
    include_str!("../mail/tables.sql"),
    include_str!("../ranking/tables.sql"),
];
const IDLE_READERS: usize = 8;

pub struct Db {
    path: PathBuf,
    writer: Mutex<Connection>,
    readers: Mutex<Vec<Connection>>,
}

fn connect(path: &Path) -> Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(30))?;
    connection.set_prepared_statement_cache_capacity(64);
    connection
        .execute_batch("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")?;
    Ok(connection)
}

impl Db {
    /// It may need an [`Self::upgrade`].
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            let db = Self { path: path.into(), writer: connect(path)?.into(), readers: Mutex::default() };
            db.version().map(|_| db)
        };
        open().with_context(|| format!("cannot open {}", path.display()))
    }

    /// How many migrations it has had.
    pub fn version(&self) -> Result<usize> {
        let version: u32 = lock(&self.writer).pragma_query_value(None, "user_version", |row| row.get(0))?;
        ensure!(version as usize <= Self::VERSION, "a later gabarito has used it; run that one");
        Ok(version as usize)
    }

    /// As it is at one moment. No writer waits for it.
    pub fn copy_to(&self, path: &Path) -> Result<()> {
        let name = path.as_os_str().as_encoded_bytes();
        self.read(|db| Ok(db.execute("VACUUM INTO CAST(? AS TEXT)", [name]).map(drop)?))
    }

    /// Leaves nothing of what was deleted in its files.
    pub fn compact(&self) -> Result<()> {
        let writer = lock(&self.writer);
        writer.execute_batch("VACUUM")?;
        let is_busy: bool = writer.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
        ensure!(!is_busy, "another program is reading {}; close it", self.path.display());
        Ok(())
    }

    /// It waits for no writer.
    pub fn read<T>(&self, look: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let idle = lock(&self.readers).pop();
        let reader = idle.map_or_else(|| connect(&self.path), Ok)?;
        let found = look(&reader);
        let mut readers = lock(&self.readers);
        if readers.len() < IDLE_READERS {
            readers.push(reader);
        }
        found
    }

    /// [`Self::read`], of the database as it is at one moment.
    pub fn snapshot<T>(&self, look: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.read(|db| look(&*db.unchecked_transaction()?))
    }

    /// Fails if that change would, and changes nothing.
    pub fn try_out(&self, change: impl FnOnce(&Connection) -> Result<()>) -> Result<()> {
        change(&*lock(&self.writer).transaction_with_behavior(TransactionBehavior::Immediate)?)
    }

    /// One transaction, which is on the disk when this returns.
    pub fn write<T>(&self, change: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.transact("FULL", change)
    }

    /// [`Self::write`], for what the next start would make again if a power cut took it.
    pub fn write_quickly<T>(&self, change: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.transact("NORMAL", change)
    }

    fn transact<T>(&self, synchronous: &str, change: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let mut writer = lock(&self.writer);
        writer.pragma_update(None, "synchronous", synchronous)?;
        let transaction = writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let changed = change(&transaction)?;
        Ok(transaction.commit().map(|()| changed)?)
    }

    pub fn setting(&self, name: &str) -> Result<Option<String>> {
        self.read(|db| db.one("SELECT value FROM settings WHERE name = ?", [name], |row| row.get(0)))
    }

    pub fn set(&self, name: &str, value: &str) -> Result<()> {
        self.write(|db| db.run("REPLACE INTO settings VALUES (?, ?)", [name, value]).map(drop))
    }
}

/// Statements that are prepared once. Their text is fixed, so nothing that a user wrote can become SQL.
pub trait Queries {
    fn all<T>(
        &self,
        sql: &'static str,
        values: impl Params,
        read: impl FnMut(&Row) -> Read<T>,
    ) -> Result<Vec<T>>;

    fn one<T>(
        &self,
        sql: &'static str,
        values: impl Params,
        read: impl FnOnce(&Row) -> Read<T>,
    ) -> Result<Option<T>>;

    /// Returns how many rows it changed.
    fn run(&self, sql: &'static str, values: impl Params) -> Result<usize>;
}

pub type Read<T> = rusqlite::Result<T>;

impl Queries for Connection {
    fn all<T>(
        &self,
        sql: &'static str,
        values: impl Params,
        read: impl FnMut(&Row) -> Read<T>,
    ) -> Result<Vec<T>> {
        Ok(self.prepare_cached(sql)?.query_map(values, read)?.collect::<Read<_>>()?)
    }

    fn one<T>(
        &self,
        sql: &'static str,
        values: impl Params,
        read: impl FnOnce(&Row) -> Read<T>,
    ) -> Result<Option<T>> {
        Ok(self.prepare_cached(sql)?.query_row(values, read).optional()?)
    }

    fn run(&self, sql: &'static str, values: impl Params) -> Result<usize> {
        Ok(self.prepare_cached(sql)?.execute(values)?)
    }
}
