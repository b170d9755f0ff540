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

/// Only for an error that a newer Go may not give. A typo is a mistake whatever go.mod says.
pub fn doubt_of(plan: &Plan, said: &str) -> Option<Doubt> {
    if plan.language.id != "go" {
        return None;
    }
    let is_newer = regex!(
        r"(?x) package\ (?:slices|maps|cmp|iter|unique|weak|log/slog|math/rand/v2)\ is\ not\ in\ (?:GOROOT|std)
        | cannot\ range\ over\ .*\((?:untyped\ int|.*type\ (?:u?int\d*\)|func\())
        | undefined:\ (?:errors\.Join|time\.(?:DateOnly|DateTime|TimeOnly)|(?:strings|bytes)\.Cut(?:Pre|Suf)fix)\b
        | undefined:\ (?:sync\.Once(?:Func|Values?)|strings\.(?:ContainsFunc|Lines|\w+Seq))\b
        | invalid\ go\ version\ '1\.\d+\.\d+' | unknown\ directive:\ toolchain | go\.mod\ requires\ go\ >="
    );
    // A variable of such a name may just not be declared.
    let lacks_builtin = ["min", "max", "clear"].iter().any(|name| {
        said.contains(&format!("undefined: {name}\n"))
            && plan.units.iter().any(|unit| unit.source.text.contains(&format!("{name}(")))
    });
    (lacks_builtin || is_newer.is_match(said))
        .then(|| Doubt::too_low("newer-go", say!("machine.newer-go-ask"), say!("machine.newer-go")))
}
