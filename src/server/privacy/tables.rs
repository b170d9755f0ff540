//! A person's rows, in any table. A table says whose each row is by its columns:
//!
//! - one that refers to `accounts`, or has a name in [`OWNERS`], holds the key of the row's owner;
//! - `subject` holds a platform's name for them, at the `issuer` of that row or of one that it refers to;
//! - one in [`ADDRESSES`] holds their mail address, and `id`, beside `subject` and `name`, their id;
//! - `members` holds keys, as JSON;
//! - a row that refers to one of theirs with `ON DELETE CASCADE` goes with it.
//!
//! A test fails for a table that has none of these, until it is listed there as being about nobody.

use anyhow::Result;
use itertools::Itertools;
use rusqlite::Connection;
use rusqlite::types::ValueRef;
use serde_json::{Map, Value};

use crate::db::Queries;
use crate::folder::Folder;
use gradebook::Person;
use gradebook::erasing::Names;

const OWNERS: [&str; 5] = ["account", "person", "proposer", "sender", "student"];
const ADDRESSES: [&str; 3] = ["email", "address", "recipient"];
const MEMBERS: &str = "members";
/// They may name someone in passing, in a row that is another's.
const PROSE: [&str; 8] = ["author", "moved", "reason", "text", "title", "trouble", "typed", "why"];
/// A column whose name holds one of these is in no export.
const SECRETS: [&str; 6] = ["password", "digest", "secret", "token", "pem", "body"];
/// They tell of hidden cases and of reviews that are not finished. An export has what the student may see of them.
const NOT_EXPORTED: [&str; 3] = ["submissions", "authors", "moves"];
/// As nanoseconds, no other integer is this large.
const EARLIEST_TIME: i64 = 1 << 59;

struct Table {
    name: String,
    columns: Vec<String>,
    references: Vec<Reference>,
}

struct Reference {
    column: String,
    table: String,
    /// The column there.
    to: String,
    cascades: bool,
}

struct Schema(Vec<Table>);

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// Those in which nothing says that a row is somebody's.
pub fn impersonal_tables(folder: &Folder) -> Result<Vec<String>> {
    let schema = folder.db.read(Schema::read)?;
    Ok(schema.0.iter().filter(|table| !schema.is_personal(table)).map(|table| table.name.clone()).collect())
}

impl Table {
    fn has(&self, column: &str) -> bool {
        self.columns.iter().any(|own| own == column)
    }

    fn owners(&self) -> impl Iterator<Item = &String> {
        self.columns.iter().filter(|column| {
            let is_account =
                self.references.iter().any(|own| own.column == **column && own.table == "accounts");
            // Beside a key, `student` is a name.
            let is_owner = OWNERS.contains(&column.as_str()) && !(*column == "student" && self.has("person"));
            is_account || is_owner || (self.name == "accounts" && *column == "key")
        })
    }
}

impl Schema {
    fn read(db: &Connection) -> Result<Self> {
        let sql =
            "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name";
        let table = |name: String| -> Result<Table> {
            let columns = db.all("SELECT name FROM pragma_table_info(?)", [&name], |row| row.get(0))?;
            let sql = r#"SELECT "from", "table", on_delete = 'CASCADE',
                coalesce("to", (SELECT name FROM pragma_table_info("table") WHERE pk = seq + 1))
                FROM pragma_foreign_key_list(?)"#;
            let references = db.all(sql, [&name], |row| {
                let (column, table, cascades, to) = row.try_into()?;
                Ok(Reference { column, table, to, cascades })
            })?;
            Ok(Table { name, columns, references })
        };
        Ok(Self(db.all(sql, [], |row| row.get(0))?.into_iter().map(table).try_collect()?))
    }

    fn parents<'s>(&'s self, table: &'s Table) -> impl Iterator<Item = (&'s Reference, &'s Table)> {
        let others = table.references.iter().filter(|own| own.table != table.name);
        others.filter_map(|own| Some((own, self.0.iter().find(|parent| parent.name == own.table)?)))
    }

    fn is_personal(&self, table: &Table) -> bool {
        self.ownership(table).is_some()
            || table.has(MEMBERS)
            || self.parents(table).any(|(reference, parent)| reference.cascades && self.is_personal(parent))
    }

    /// SQL for the issuer of a row.
    fn issuer(&self, table: &Table) -> Option<String> {
        let name = quoted(&table.name);
        if table.has("issuer") {
            return Some(format!("{name}.issuer"));
        }
        self.parents(table).find_map(|(reference, parent)| {
            let [there, to, column] = [&parent.name, &reference.to, &reference.column].map(|own| quoted(own));
            Some(format!(
                "(SELECT {} FROM {there} WHERE {there}.{to} = {name}.{column})",
                self.issuer(parent)?
            ))
        })
    }

    /// SQL for whether a row is that of the person in `?1`, which is as [`Self::describe`] gives it.
    fn ownership(&self, table: &Table) -> Option<String> {
        let among = |value: String, list| format!("{value} IN (SELECT value FROM json_each(?1, '$.{list}'))");
        let by_key = table.owners().map(|column| format!("{} = ?1 ->> 'key'", quoted(column)));
        let addresses = ADDRESSES.iter().filter(|column| table.has(column));
        let by_address = addresses.map(|column| among(format!("lower({column})"), "ids"));
        let issuer = self.issuer(table).filter(|_| table.has("subject"));
        let by_subject = issuer.map(|issuer| among(format!("{issuer} || ' ' || subject"), "subjects"));
        let by_id = ["subject", "name", "id"]
            .iter()
            .all(|own| table.has(own))
            .then(|| among("lower(id)".into(), "ids"));
        Some(by_key.chain(by_address).chain(by_subject).chain(by_id).join(" OR "))
            .filter(|sql| !sql.is_empty())
    }

    /// With each name that a platform has for them.
    fn describe(&self, db: &Connection, person: &Person) -> Result<String> {
        let ids = person.ids.iter().map(|id| id.to_lowercase()).collect_vec();
        let mut described = serde_json::json!({"key": person.key, "ids": ids, "subjects": []});
        let mut subjects: Vec<String> = Vec::new();
        for table in self.0.iter().filter(|table| table.has("subject")) {
            let Some((issuer, is_theirs)) = self.issuer(table).zip(self.ownership(table)) else { continue };
            let sql =
                format!("SELECT {issuer} || ' ' || subject FROM {} WHERE {is_theirs}", quoted(&table.name));
            let mut found = db.prepare(&sql)?;
            let found = found.query_map([described.to_string()], |row| row.get::<_, Option<String>>(0))?;
            subjects.extend(found.flatten_ok().try_collect::<_, Vec<_>, _>()?);
        }
        described["subjects"] = subjects.into();
        Ok(described.to_string())
    }
}

const IS_MEMBER: &str = "EXISTS (SELECT 1 FROM json_each(members) WHERE value = ?1 ->> 'key')";

fn as_json(value: ValueRef) -> Value {
    match value {
        ValueRef::Integer(time) if time > EARLIEST_TIME => {
            jiff::Timestamp::from_nanosecond(time.into()).map_or(time.into(), |time| time.to_string().into())
        }
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(text @ [b'[' | b'{' | b'"', ..]) if let Ok(json) = serde_json::from_slice(text) => {
            json
        }
        ValueRef::Text(text) => String::from_utf8_lossy(text).into(),
        ValueRef::Null | ValueRef::Blob(_) => Value::Null,
    }
}

/// By the name of each table that has any. A row that is another's too comes without what names that one.
pub fn rows_of(db: &Connection, person: &Person) -> Result<Vec<(String, Vec<Value>)>> {
    let (schema, mut all) = (Schema::read(db)?, Vec::new());
    let described = schema.describe(db, person)?;
    for table in schema.0.iter().filter(|table| !NOT_EXPORTED.contains(&&*table.name)) {
        let tests = schema.ownership(table).into_iter().chain(table.has(MEMBERS).then(|| IS_MEMBER.into()));
        let Some(is_theirs) = tests.reduce(|one, other| format!("{one} OR {other}")) else { continue };
        let mut query = db.prepare(&format!("SELECT * FROM {} WHERE {is_theirs}", quoted(&table.name)))?;
        let rows = query.query_map([&described], |row| {
            let columns = table.columns.iter().filter(|own| !SECRETS.iter().any(|word| own.contains(word)));
            let cells = columns.map(|column| Ok((column.clone(), as_json(row.get_ref(&**column)?))));
            cells.collect::<rusqlite::Result<Map<_, _>>>()
        })?;
        let own_part = |mut row: Map<String, Value>| {
            let is_anothers = |column: &&String| row.get(*column).is_some_and(|key| *key != *person.key);
            let others = table.owners().filter(is_anothers).collect_vec();
            row.retain(|column, _| !others.contains(&column) && (others.is_empty() || column != "typed"));
            Value::Object(row)
        };
        let rows: Vec<_> = rows.map_ok(own_part).try_collect()?;
        all.extend((!rows.is_empty()).then(|| (table.name.clone(), rows)));
    }
    Ok(all)
}

/// The caller has already passed their team's submissions on.
pub fn erase(db: &Connection, person: &Person, names: &Names) -> Result<()> {
    let schema = Schema::read(db)?;
    let described = schema.describe(db, person)?;
    db.pragma_update(None, "defer_foreign_keys", true)?;
    for table in &schema.0 {
        let name = quoted(&table.name);
        if let Some(is_theirs) = schema.ownership(table) {
            db.execute(&format!("DELETE FROM {name} WHERE {is_theirs}"), [&described])?;
        }
        if table.has(MEMBERS) {
            let alone = format!("DELETE FROM {name} WHERE {IS_MEMBER} AND json_array_length(members) = 1");
            let others = "SELECT json_group_array(value) FROM json_each(members) WHERE value != ?1 ->> 'key'";
            db.execute(&alone, [&described])?;
            db.execute(&format!("UPDATE {name} SET members = ({others}) WHERE {IS_MEMBER}"), [&described])?;
        }
        PROSE.iter().filter(|own| table.has(own)).try_for_each(|column| mask(db, &name, column, names))?;
    }
    Ok(())
}

fn mask(db: &Connection, table: &str, column: &str, names: &Names) -> Result<()> {
    let mut query =
        db.prepare(&format!("SELECT DISTINCT {column} FROM {table} WHERE typeof({column}) = 'text'"))?;
    let texts: Vec<String> = query.query_map([], |row| row.get(0))?.try_collect()?;
    for text in texts {
        let masked = match serde_json::from_str::<Value>(&text) {
            Ok(before @ Value::Array(_)) => {
                let mut after = before.clone();
                names.remove_from(column, &mut after);
                if after == before { text.clone() } else { after.to_string() }
            }
            _ => names.masked(&text),
        };
        if masked != text {
            db.execute(&format!("UPDATE {table} SET {column} = ? WHERE {column} = ?"), [masked, text])?;
        }
    }
    Ok(())
}
