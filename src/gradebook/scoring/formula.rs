//! The teacher's expression for the final mark.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use itertools::Itertools;
use minijinja::value::{Object, Rest, ValueKind};
use minijinja::{Environment, ErrorKind, Value};
use regex::{Captures, regex};

use base::parallel::lock;
use base::text;

const LONGEST: usize = 1000;
const FUNCTIONS: [&str; 3] = ["min", "max", "round"];
const SYNTAX: &str =
    "use numbers, names, + - * /, min(a, b), max(a, b), round(a), `a if x >= 50 else b` and `a|default(b)`";
const GUARD: &str = "guard a division, as in `a / b if b > 0 else 0`";
/// Far above the error of binary fractions, and far below a difference between two marks.
const SLACK: f64 = 1e-7;

pub struct Formula {
    pub text: String,
    /// Those that it names, as [`variable`] spells them.
    pub variables: BTreeSet<String>,
    /// Those that it asks about with `default` or `is defined`, which a student may lack for good.
    pub optional: BTreeSet<String>,
    /// What is evaluated.
    expression: String,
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
        mark.map(Value::from)
    }
}

/// What a formula calls a category or an assignment: `lab-1` is `lab_1`.
pub fn variable(name: &str) -> String {
    let spelt = text::without_accents(name).replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if spelt.starts_with(|c: char| c.is_ascii_digit()) { format!("_{spelt}") } else { spelt }
}

/// `0.7 * 56 + 0.3 * 36` falls just short of 50 in binary, and must not fail a student. So each comparison gets some
/// slack on its left side. It shrinks from one to the next, since the middle of `a <= b <= c` is a side of both.
fn with_slack(text: &str) -> String {
    let mut count = 0.0;
    let slackened = |comparison: &Captures| {
        count += 1.0;
        let sign = if [">=", "<"].contains(&&comparison[0]) { '+' } else { '-' };
        format!(" {sign} {:.15} {}", SLACK / count, &comparison[0])
    };
    regex!("[<>]=?").replace_all(text, slackened).replace("//", "* 1.000000000001 //")
}

/// Refuses what would be evaluated, and not as its teacher means it.
fn require_clear(written: &str) -> Result<(), String> {
    let decimal_comma = regex!(r"(?:^|[^\w.])(\d+,\d+)\s*\*|[*+-]\s*(0,\d+)").captures(written);
    if let Some(found) = decimal_comma.and_then(|found| found.get(1).or(found.get(2))) {
        let mend = "write decimals with a point, and a space after a comma";
        return Err(format!("`{}` may be one number or two; {mend}", found.as_str()));
    }
    if regex!(r"\)\s*(?:\|\s*default|is\s)").is_match(written) {
        return Err("`default` and `is defined` ask about one name; write `a|default(b|default(0))`".into());
    }
    if regex!(r"%|[-+*/]\s*[\w.]+[\s)]*[=!]=|[=!]=[\s(]*[\w.]+\s*[-+*/]").is_match(written) {
        return Err("a sum with decimals is seldom exact; use >= or <, and not ==, != or %".into());
    }
    Ok(())
}

/// A half goes up.
fn round(value: f64, decimals: Option<i32>) -> f64 {
    let unit = 10f64.powi(decimals.unwrap_or(0));
    (value * unit + SLACK).round() / unit
}

fn environment() -> Environment<'static> {
    let mut environment = Environment::empty();
    environment.add_function("min", |all: Rest<f64>| all.iter().copied().fold(f64::INFINITY, f64::min));
    environment.add_function("max", |all: Rest<f64>| all.iter().copied().fold(f64::NEG_INFINITY, f64::max));
    environment.add_function("round", round);
    environment.add_filter("round", round);
    environment
        .add_filter("default", |mark: Value, other: Value| if mark.is_undefined() { other } else { mark });
    environment.add_test("defined", |mark: Value| !mark.is_undefined());
    environment
}

impl Formula {
    /// `known` are the variables that it may use. The error is the cause and the mend.
    pub fn parse(written: &str, known: &[String]) -> Result<Self, String> {
        if written.len() > LONGEST {
            return Err(format!("it is longer than the limit of {LONGEST} characters"));
        }
        require_clear(written)?;
        let (text, environment) = (text::without_accents(written.trim()), environment());
        let expression = with_slack(&text);
        let compiled = environment.compile_expression(&expression).map_err(|error| cause_of(&error))?;
        let named = compiled.undeclared_variables(false).into_iter();
        let variables: BTreeSet<_> = named.filter(|name| !FUNCTIONS.contains(&&**name)).collect();
        if let Some(name) = variables.iter().find(|name| !known.contains(name)) {
            return Err(format!("`{name}` is no category or assignment; the names are {}", known.join(", ")));
        }
        let asked_about =
            regex!(r"(\w+)\s*(?:\|\s*default\b|is\s+(?:not\s+)?defined\b)").captures_iter(&text);
        let optional = asked_about.map(|found| found[1].to_owned()).collect();
        let formula = Self { text, variables, optional, expression, environment };
        formula.evaluate(known.iter().map(|name| (name.clone(), Some(100.0))).collect())?;
        Ok(formula)
    }

    pub fn evaluate(&self, marks: Marks) -> Result<Evaluation, String> {
        let reading = Arc::new(Reading { marks, read: Mutex::default() });
        let expression =
            self.environment.compile_expression(&self.expression).map_err(|error| cause_of(&error))?;
        let result = expression.eval(Value::from_dyn_object(reading.clone()));
        let (marks, read) = (&reading.marks, std::mem::take(&mut *lock(&reading.read)));
        let is_number = result.as_ref().is_ok_and(|value| value.kind() == ValueKind::Number);
        // No arithmetic takes a mark that is lacking, so a number can only have passed it over.
        if !is_number && read.iter().any(|name| marks[name].is_none()) {
            return Ok(Evaluation { value: None, read });
        }
        let sum = self.with_numbers(marks);
        let result = result.map_err(|error| format!("`{sum}`: {}", cause_of(&error)))?;
        let cause = match f64::try_from(result).ok().filter(|_| is_number) {
            Some(value) if (-SLACK..=100.0 + SLACK).contains(&value) => {
                return Ok(Evaluation { value: Some(value.clamp(0.0, 100.0)), read });
            }
            Some(value) if value.is_finite() => {
                format!(
                    "{}, and a final mark goes from 0 to 100; scale it, or bound it with min and max",
                    text::decimal(value)
                )
            }
            Some(_) => format!("no finite number; {GUARD}"),
            None => "no number; give each `if` an `else`".into(),
        };
        Err(format!("`{sum}` gives {cause}"))
    }

    /// The marks that were read, less the lacking ones that could not move the result: `a|default(b)` reads both.
    pub fn needed(&self, marks: &Marks, evaluation: &Evaluation) -> BTreeSet<String> {
        let value_at = |name: &String, own: Option<f64>, others: Option<f64>| {
            let fill = |(key, mark): (&String, &Option<f64>)| {
                (key.clone(), mark.or(if key == name { own } else { others }))
            };
            self.evaluate(marks.iter().map(fill).collect()).ok().map(|filled| filled.value)
        };
        // Two lacking marks may move it together, though neither does alone.
        let fills = [None, Some(0.0), Some(100.0)];
        let moves_it = |name: &String| {
            fills.iter().any(|&others| !fills.iter().map(|&own| value_at(name, own, others)).all_equal())
        };
        let is_needed = |name: &&String| marks[*name].is_some() || moves_it(name);
        evaluation.read.iter().filter(is_needed).cloned().collect()
    }

    /// With each mark that there is in the place of its name.
    pub fn with_numbers(&self, marks: &Marks) -> String {
        let number =
            |name: &Captures| marks.get(&name[0]).copied().flatten().map_or(name[0].into(), text::decimal);
        regex!(r"\b[A-Za-z_]\w*").replace_all(&self.text, number).into_owned()
    }
}

/// With its mend.
fn cause_of(error: &minijinja::Error) -> String {
    let cause = error.detail().map_or_else(|| error.kind().to_string(), String::from);
    format!("{cause}; {}", if error.kind() == ErrorKind::InvalidOperation { GUARD } else { SYNTAX })
}
