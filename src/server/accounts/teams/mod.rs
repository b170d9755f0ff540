//! Teams that students form.

use anyhow::Result;
use minijinja::{Value, context};

use crate::marks::{Enrolled, Given};

/// For `accounts/team.html`, as `team`.
pub fn part(student: &Enrolled, given: &Given) -> Result<Value> {
    let name_of = |key: &String| student.current.students.get(key).map_or(key, |own| &own.name).clone();
    let members = Value::from_iter(given.team.iter().map(name_of));
    Ok(if given.team.len() > 1 {
        context! { members }
    } else {
        Value::from(())
    })
}
