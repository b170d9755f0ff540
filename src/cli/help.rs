//! Each command's help lists the shared flags that it uses. It refuses the others.

use clap::error::ErrorKind;
use clap::{Arg, ArgMatches, Command};

/// The long names of the shared flags that a command uses.
fn used_by(command: &str) -> &'static [&'static str] {
    match command {
        "grade" | "pack" | "bless" | "check" | "strengthen" | "class" => {
            &["cases", "exercise", "case", "jobs", "format", "lang", "sandbox"]
        }
        "hunt" => &["cases", "exercise", "jobs", "format", "lang", "sandbox"],
        "term" => &["cases", "jobs", "format", "lang", "sandbox"],
        "serve" => &["cases", "jobs", "lang"],
        "worker" => &["jobs"],
        "publish" => &["cases", "jobs", "format", "lang"],
        "similar" => &["cases", "exercise", "jobs", "format", "lang"],
        "kit" => &["cases", "exercise", "jobs", "lang", "sandbox"],
        "doctor" => &["cases", "exercise", "jobs", "format", "sandbox"],
        "merge" | "settle" => &["jobs", "format", "lang"],
        "import" => &["cases", "exercise", "format"],
        "record" => &["cases", "exercise", "sandbox"],
        "submit" => &["exercise", "format", "lang"],
        "replay" => &["format", "lang"],
        "review" => &["jobs", "lang"],
        "init" => &["cases"],
        "export" => &["lang"],
        _ => &[],
    }
}

/// The flag as `command` takes it, where that differs from the rest.
fn worded_for(command: &str, flag: Arg) -> Arg {
    match (command, flag.get_long().unwrap_or_default()) {
        ("grade", "format") => flag.help("The report's format [default: text; github under Actions]"),
        (_, "format") => flag.hide_possible_values(true),
        ("class" | "term", "sandbox") => flag.help(format!("{SANDBOX_MODES} [default: require]")),
        ("strengthen", "sandbox") => {
            flag.help(format!("{SANDBOX_MODES} [default: auto; require with --class]"))
        }
        ("init" | "import", "cases") => flag.help("The course to add to [default: ./cases]"),
        ("import", "exercise") => flag.help("The new exercise's name [default: from the source]"),
        ("kit", "exercise") => flag.help("The exercises, with commas between them [default: all]"),
        ("bless" | "check" | "strengthen" | "doctor", "exercise") => flag.help("Only this exercise"),
        ("record", "exercise") => {
            flag.help("The exercise [default: the one that the case's name starts with]")
        }
        ("serve", "jobs") => flag.help(
            "How many programs run at once; 0 leaves students' to the workers [default: one for each core]",
        ),
        ("submit", "exercise") => flag.help("The assignment [default: the one whose folder this is]"),
        ("similar", "exercise") => flag.help("The exercise, whose starter and provided files are left out"),
        ("review", "lang") => flag.help("The language of the desk [default: the results' own]"),
        _ => flag,
    }
}

pub const SANDBOX_MODES: &str =
    "auto uses what the kernel has, require refuses less than all, off keeps only the limits";

pub fn with_own_flags(root: Command) -> Command {
    let shared: Vec<_> = root.get_arguments().filter(|flag| flag.is_global_set()).cloned().collect();
    root.mut_args(|flag| flag.hide(true)).mut_subcommands(|command| {
        let name = command.get_name().to_owned();
        let own_copy = |flag: &Arg| {
            let is_used = flag.get_long().is_some_and(|long| used_by(&name).contains(&long));
            worded_for(&name, flag.clone()).hide(!is_used)
        };
        command.args(shared.iter().map(own_copy))
    })
}

/// A flag that did nothing would mislead, as `hunt --case` would. `--lang` is also the language of any error.
pub fn refuse_unused(root: &mut Command, given: &ArgMatches) -> Result<(), clap::Error> {
    let name = given.subcommand_name().unwrap_or_default();
    let shared = root.get_arguments().filter(|flag| flag.is_global_set());
    let is_given = |flag: &&Arg| given.contains_id(flag.get_id().as_str());
    let is_unused = |long: &&str| *long != "lang" && !used_by(name).contains(long);
    let Some(unused) = shared.filter(is_given).filter_map(Arg::get_long).find(is_unused) else {
        return Ok(());
    };
    let cause = format!("`{name}` does not use --{unused}; leave it out");
    Err(root.error(ErrorKind::UnknownArgument, cause))
}
