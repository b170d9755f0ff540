//! A program that was written with a newer Go than this machine's.

use base::finding::Doubt;
use base::{paths, text};
use regex::regex;

use super::layout::Layout;
use super::plan::Plan;

/// Before 1.21, Go refuses the `go 1.22.1` and the `toolchain` that later ones write, and reads no source.
pub fn ease_modules(layout: &mut Layout) {
    let newer = regex!(r"(?m)^(go[ \t]+1\.\d+)(?:\.|rc)\d+|^toolchain[ \t].*");
    for (_, file) in layout.files.iter_mut().filter(|(path, _)| paths::name_of(path) == "go.mod") {
        let module = text::clean(&file.bytes).to_string();
        // What it requires may need that very version.
        if newer.is_match(&module) && !regex!(r"(?m)^require\b").is_match(&module) {
            file.bytes = newer.replace_all(&module, "$1").as_bytes().into();
        }
    }
}

/// Only for an error that a newer Go may not give. Any other is a mistake whatever go.mod says.
pub fn doubt_of(plan: &Plan, said: &str) -> Option<Doubt> {
    if plan.language.id != "go" {
        return None;
    }
    let is_newer = regex!(
        r"(?x) package\ (?:slices|maps|cmp|iter|unique|weak|log/slog|math/rand/v2)\ is\ not\ in\ (?:GOROOT|std)
        | cannot\ range\ over\ .*\((?:untyped\ int|.*type\ (?:u?int\d*\)|func\())
        | invalid\ go\ version\ '1\.\d+\.\d+' | unknown\ directive:\ toolchain | go\.mod\ requires\ go\ >="
    );
    // A variable of such a name may just not be declared.
    let lacks_builtin = ["min", "max", "clear"].iter().any(|name| {
        said.contains(&format!("undefined: {name}\n"))
            && plan.units.iter().any(|unit| unit.source.text.contains(&format!("{name}(")))
    });
    (lacks_builtin || lacks_standard_member(plan, said) || is_newer.is_match(said))
        .then(|| Doubt::too_low("newer-go", say!("machine.newer-go-ask"), say!("machine.newer-go")))
}

/// An exported name that a standard package, or one of its types, does not have here. A typo looks the same.
fn lacks_standard_member(plan: &Plan, said: &str) -> bool {
    let undefined = regex!(r"undefined: (\w+)\.[A-Z]|\(type \*?(\w+)\.\S+ has no field or method [A-Z]\w*\)");
    let packages = undefined.captures_iter(said).filter_map(|found| found.get(1).or(found.get(2)));
    let packages: Vec<&str> = packages.map(|name| name.as_str()).collect();
    let mut modules: Vec<String> = Vec::new();
    for (_, file) in plan.layout.files.iter().filter(|(path, _)| paths::name_of(path) == "go.mod") {
        let module = text::clean(&file.bytes);
        let name = regex!(r#"(?m)^module\s+"?([^\s"/]+)"#).captures(&module);
        modules.extend(name.map(|found| found[1].to_owned()));
    }
    // A standard path starts with no domain, and with no module of the program's.
    let import = regex!(r#"(?m)(?:^|\bimport[ \t]*\(?|;)[ \t]*(\w+[ \t]+)?"((\w+)(?:/\w+)*)""#);
    plan.units.iter().flat_map(|unit| import.captures_iter(&unit.source.text)).any(|found| {
        let alias = found.get(1).map_or("", |alias| alias.as_str().trim_end());
        let is_named = packages.contains(&alias) || packages.contains(&paths::name_of(&found[2]));
        is_named && !modules.iter().any(|module| module == &found[3])
    })
}
