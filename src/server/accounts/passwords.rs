//! Which passwords are taken, and hashing them. One thread hashes, with argon2id in 19 MiB, so a crowd costs neither
//! more memory nor more than one core.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use anyhow::{Result, anyhow};
use argon2::Argon2;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use itertools::Itertools;
use regex::regex;
use unicode_normalization::UnicodeNormalization;

use super::Account;
use super::guesses::{Guesses, Source};
use crate::http::{Client, Refusal};
use base::parallel::lock;
use base::text;

/// In characters.
pub const SHORTEST: usize = 10;
const LONGEST: usize = 200;
const LONGEST_WAIT: Duration = Duration::from_secs(30);
const KEYBOARD_RUNS: &str = "01234567890123456789 9876543210987654321 abcdefghijklmnopqrstuvwxyz \
    qwertyuiopasdfghjklzxcvbnm 1q2w3e4r5t6y7u8i9o0p q1w2e3r4t5y6u7i8o9p0 1qaz2wsx3edc4rfv";

type Job = Box<dyn FnOnce() + Send>;

pub struct Passwords {
    jobs: mpsc::Sender<Job>,
    /// Each source stands in one of these. So it has one job at a time, and cannot outrun the count of its guesses.
    lines: [tokio::sync::Mutex<()>; 64],
    hasher: RandomState,
    guesses: Mutex<Guesses>,
}

/// One source's turn to have passwords hashed.
pub struct Turn<'p> {
    passwords: &'p Passwords,
    source: Source,
    _place: tokio::sync::MutexGuard<'p, ()>,
}

/// Keyboards differ in how they send an accented letter.
fn in_one_form(password: &str) -> String {
    password.nfkc().collect()
}

pub fn require_private(client: Client) -> Result<(), Refusal> {
    if client.is_private { Ok(()) } else { Err(Refusal::forbidden(say!("password.not-private"))) }
}

pub fn require_strong(password: &str, owner: &Account) -> Result<(), Refusal> {
    let length = password.chars().count();
    let message = match () {
        () if length < SHORTEST => say!("password.short", least = SHORTEST),
        () if length > LONGEST => say!("password.long", most = LONGEST),
        () if is_guessable(password, owner) => say!("password.guessable"),
        () => return Ok(()),
    };
    Err(Refusal::bad_request(message))
}

/// What a classmate would try first: little is left of it without the owner's name, their id and the usual words.
fn is_guessable(password: &str, owner: &Account) -> bool {
    let own = text::slug(&format!("{} {}", owner.name, owner.login));
    let lower_case = text::without_accents(password).to_lowercase();
    let rest = regex!("password|senha|gabarito").replace_all(&lower_case, "").into_owned();
    let rest = own.split('-').filter(|word| word.len() > 2).fold(rest, |rest, word| rest.replace(word, ""));
    rest.chars().filter(|own| !own.is_whitespace()).unique().count() < 5
        || KEYBOARD_RUNS.contains(rest.trim())
}

impl Default for Passwords {
    fn default() -> Self {
        let (jobs, waiting) = mpsc::channel::<Job>();
        std::thread::spawn(move || waiting.into_iter().for_each(|job| job()));
        let lines = std::array::from_fn(|_| Default::default());
        Self { jobs, lines, hasher: RandomState::new(), guesses: Mutex::default() }
    }
}

impl Passwords {
    pub async fn turn(&self, source: Source) -> Result<Turn<'_>, Refusal> {
        let line = &self.lines[self.hasher.hash_one(&source) as usize % self.lines.len()];
        let place = tokio::time::timeout(LONGEST_WAIT, line.lock()).await;
        let _place = place.map_err(|_| Refusal::too_soon(say!("password.busy"), LONGEST_WAIT))?;
        Ok(Turn { passwords: self, source, _place })
    }
}

impl Turn<'_> {
    fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let (done, answer) = mpsc::channel();
        let sent = self.passwords.jobs.send(Box::new(move || drop(done.send(work()))));
        sent.ok().and_then(|()| answer.recv().ok()).ok_or_else(|| anyhow!("the thread that hashes has ended"))
    }

    pub fn hash(&self, password: &str) -> Result<String> {
        let password = in_one_form(password);
        let hash = move || Argon2::default().hash_password(password.as_bytes()).map(|hash| hash.to_string());
        self.run(hash)?.map_err(|error| anyhow!("cannot hash a password: {error}"))
    }

    /// Whether `typed` is the password of `id`. It takes as long where no hash is `stored`.
    pub fn is_right(&self, id: &str, typed: &str, stored: Option<&str>) -> Result<bool, Refusal> {
        self.require_try(id)?;
        let typed = String::from_iter(typed.chars().take(LONGEST + 1));
        let is_right = match stored.map(String::from) {
            Some(stored) => self.run(move || {
                Argon2::default().verify_password(in_one_form(&typed).as_bytes(), stored.as_str()).is_ok()
            })?,
            None => self.hash(&typed).map(|_| false)?,
        };
        if is_right {
            lock(&self.passwords.guesses).note_right(&self.source, id);
            return Ok(true);
        }
        lock(&self.passwords.guesses).note_wrong(&self.source, id);
        self.require_try(id).map(|()| false)
    }

    fn require_try(&self, id: &str) -> Result<(), Refusal> {
        let Some(wait) = lock(&self.passwords.guesses).wait(&self.source, id) else { return Ok(()) };
        Err(Refusal::too_soon(say!("password.too-many", minutes = wait.as_secs() / 60 + 1), wait))
    }
}
