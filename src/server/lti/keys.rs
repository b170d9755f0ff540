//! The keys by which platforms know this server.
//!
//! The next key is published from one rotation to the following, so a platform that keeps a copy of the set already
//! has it when it begins to sign. The former key stays published until all that it signed has expired.

use anyhow::{Context, Result, anyhow};
use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::{KeyPair, KeySize};
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::{SignedDuration, Timestamp};
use jsonwebtoken::jwk::{Jwk, JwkSet, PublicKeyUse};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use rusqlite::Connection;
use serde_json::Value;

use crate::db::{Db, Queries, Time};
use crate::secret;

const SIGNED_FOR: SignedDuration = SignedDuration::from_mins(5);
const FORMER_KEPT_FOR: SignedDuration = SignedDuration::from_mins(15);
/// A platform whose clock is behind ours refuses what was signed in its future.
const BACKDATED_BY: SignedDuration = SignedDuration::from_secs(30);

struct Key {
    id: String,
    pem: String,
    made: Timestamp,
}

impl Key {
    fn generate() -> Result<Self> {
        let der = KeyPair::generate(KeySize::Rsa2048).and_then(|pair| pair.as_der());
        let der = BASE64_STANDARD.encode(der.map_err(|_| anyhow!("cannot make an RSA key"))?.as_ref());
        let pem = format!("-----BEGIN PRIVATE KEY-----\n{der}\n-----END PRIVATE KEY-----\n");
        Ok(Self { id: secret::new_id()?, pem, made: Timestamp::now() })
    }

    fn private(&self) -> Result<EncodingKey> {
        Ok(EncodingKey::from_rsa_pem(self.pem.as_bytes())?)
    }

    fn public(&self) -> Result<Jwk> {
        let mut public = Jwk::from_encoding_key(&self.private()?, Algorithm::RS256)?;
        public.common.key_id = Some(self.id.clone());
        public.common.public_key_use = Some(PublicKeyUse::Signature);
        Ok(public)
    }

    fn save(&self, db: &Connection) -> Result<()> {
        let sql = "INSERT INTO lti_keys (id, pem, made) VALUES (?, ?, ?)";
        db.run(sql, (&self.id, &self.pem, Time(self.made))).map(drop)
    }
}

/// The next, the one that signs, and then the former ones.
fn stored(db: &Connection) -> Result<Vec<Key>> {
    db.all("SELECT id, pem, made FROM lti_keys ORDER BY number DESC", [], |row| {
        let (id, pem, Time(made)) = row.try_into()?;
        Ok(Key { id, pem, made })
    })
}

/// The first two are made when they are first needed.
fn all(db: &Db) -> Result<Vec<Key>> {
    let keys = db.read(stored)?;
    if !keys.is_empty() {
        return Ok(keys);
    }
    let first = [Key::generate()?, Key::generate()?];
    db.write(|db| {
        if stored(db)?.is_empty() {
            first.iter().try_for_each(|key| key.save(db))?;
        }
        stored(db)
    })
}

/// A key stopped signing when the second after it was made.
fn in_use(keys: &[Key]) -> impl Iterator<Item = &Key> {
    let is_recent = |three: &&[Key]| three[0].made + FORMER_KEPT_FOR > Timestamp::now();
    keys.iter().take(2).chain(keys.windows(3).filter(is_recent).map(|three| &three[2]))
}

pub fn published(db: &Db) -> Result<JwkSet> {
    Ok(JwkSet { keys: in_use(&all(db)?).map(Key::public).collect::<Result<_>>()? })
}

/// The id of the key that signs, and since when. `None` while there is none.
pub fn signing(db: &Connection) -> Result<Option<(String, Timestamp)>> {
    let keys = stored(db)?;
    Ok(keys.first().zip(keys.get(1)).map(|(next, signing)| (signing.id.clone(), next.made)))
}

/// Returns whether it did: not if another key than `seen` signs by now.
pub fn rotate(db: &Db, seen: &str) -> Result<bool> {
    let next = Key::generate()?;
    db.write(|db| {
        if signing(db)?.is_none_or(|(id, _)| id != seen) {
            return Ok(false);
        }
        next.save(db)?;
        let keys = stored(db)?;
        for old in keys.iter().skip(in_use(&keys).count()) {
            db.run("DELETE FROM lti_keys WHERE id = ?", [&old.id])?;
        }
        Ok(true)
    })
}

/// It adds the times to the `claims`.
pub fn sign(db: &Db, mut claims: Value) -> Result<String> {
    let (keys, now) = (all(db)?, Timestamp::now());
    let key = keys.get(1).context("the key that signs is gone")?;
    claims["iat"] = (now - BACKDATED_BY).as_second().into();
    claims["exp"] = (now + SIGNED_FOR).as_second().into();
    let mut header = Header::new(Algorithm::RS256);
    header.kid = Some(key.id.clone());
    Ok(jsonwebtoken::encode(&header, &claims, &key.private()?)?)
}
