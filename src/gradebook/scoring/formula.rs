//! The teacher's expression for the final mark.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use minijinja::value::{Object, Rest, ValueKind};
use minijinja::{Environment, Value};
use regex::{Captures, regex};

use base::parallel::lock;
use base::text;

const LONGEST: usize = 1000;
const FUNCTIONS: [&str; 2] = ["min", "max"];

pub struct Formula {
    pub text: String,
    /// Those that it names, as [`variable`] spells them.
    pub variables: BTreeSet<String>,
    environment: Environment<'static>,
}

/// From 0 to 100 by [`variable`], or `None` where there is no mark.
pub type Marks = BTreeMap<String, Option<f64>>;

pub struct Evaluation {
    /// `None` if it needs a mark that there is not.
    pub value: Option<f64>,
    /// A branch that is not taken reads nothing, so an exam that only some must sit holds up no one else.
    pub read: BTreeSet<String>,
}

#[derive(Debug)]
struct Reading {
    marks: Marks,
    read: Mutex<BTreeSet<String>>,
}

impl Object for Reading {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let (name, mark) = self.marks.get_key_value(key.as_str()?)?;
        lock(&self.read).insert(name.clone());
        // Any number lets the rest be read. The result is thrown away.
        Some(mark.unwrap_or(100.0).into())
    }
}

/// What a formula calls a category or an assignment: `lab-1` is `lab_1`.
pub fn variable(name: &str) -> String {
    let spelt = text::without_accents(name).replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if spelt.starts_with(|c: char| c.is_ascii_digit()) { format!("_{spelt}") } else { spelt }
}

impl Formula {
    /// `known` are the variables that it may use. The error is the cause and the mend.
    pub fn parse(written: &str, known: &[String]) -> Result<Self, String> {
        if written.len() > LONGEST {
            return Err(format!("it is longer than the limit of {LONGEST} characters"));
        }
        let (text, mut environment) = (text::without_accents(written.trim()), Environment::empty());
        environment.add_function("min", |all: Rest<f64>| all.iter().copied().fold(f64::INFINITY, f64::min));
        environment
            .add_function("max", |all: Rest<f64>| all.iter().copied().fold(f64::NEG_INFINITY, f64::max));
        let mend = "use numbers, names, + - * /, min(a, b), max(a, b) and `a if x >= 50 else b`";
        let expression =
            environment.compile_expression(&text).map_err(|error| format!("{}; {mend}", cause_of(&error)))?;
        let named = expression.undeclared_variables(false).into_iter();
        let variables: BTreeSet<_> = named.filter(|name| !FUNCTIONS.contains(&&**name)).collect();
        if let Some(name) = variables.iter().find(|name| !known.contains(name)) {
            return Err(format!("`{name}` is no category or assignment; the names are {}", known.join(", ")));
        }
        let formula = Self { text, variables, environment };
        formula.evaluate(known.iter().map(|name| (name.clone(), Some(100.0))).collect())?;
        Ok(formula)
    }

    pub fn evaluate(&self, marks: Marks) -> Result<Evaluation, String> {
        let reading = Arc::new(Reading { marks, read: Mutex::default() });
        let expression = self.environment.compile_expression(&self.text).map_err(|error| cause_of(&error))?;
        let result = expression.eval(Value::from_dyn_object(reading.clone()));
        let (marks, read) = (&reading.marks, std::mem::take(&mut *lock(&reading.read)));
        if read.iter().any(|name| marks[name].is_none()) {
            return Ok(Evaluation { value: None, read });
        }
        let number = result.map_err(|error| cause_of(&error))?;
        let number = Some(number).filter(|value| value.kind() == ValueKind::Number);
        let cause = match number.and_then(|value| f64::try_from(value).ok()) {
            Some(value) if (-1e-9..=100.0 + 1e-9).contains(&value) => {
                return Ok(Evaluation { value: Some(value.clamp(0.0, 100.0)), read });
            }
            Some(value) if value.is_finite() => {
                format!(
                    "{}, and a final mark goes from 0 to 100; scale it, or bound it with min and max",
                    text::decimal(value)
                )
            }
            Some(_) => "a division by zero; guard it, as in `a / b if b > 0 else 0`".into(),
            None => "no number; give each `if` an `else`, and write decimals with a point".into(),
        };
        Err(format!("`{}` gives {cause}", self.with_numbers(marks)))
    }

    /// With each mark that there is in the place of its name.
    pub fn with_numbers(&self, marks: &Marks) -> String {
        let number =
            |name: &Captures| marks.get(&name[0]).copied().flatten().map_or(name[0].into(), text::decimal);
        regex!(r"\b[A-Za-z_]\w*").replace_all(&self.text, number).into_owned()
    }
}

fn cause_of(error: &minijinja::Error) -> String {
    error.detail().map_or_else(|| error.kind().to_string(), String::from)
}
