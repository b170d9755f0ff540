//! The commands that build and run a program. A new language gets its commands here.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail};
use regex::Regex;

use super::plan::is_header;
use super::{Handin, Kind, Machine, Plan, Toolchain, Unusable, toolchain};
use crate::course::Settings;
use crate::files::{self, MIB};
use crate::language::Language;
use crate::runner::Command;
use crate::text;

/// What `{program}` is called in the build folder.
pub const PROGRAM: &str = ".program";

fn default_commands(language: Language) -> (&'static str, &'static str) {
    match language {
        Language::C => ("gcc -O2 -g {sources} -o {program} -lm", "{program}"),
        Language::Cpp => ("g++ -O2 -g {sources} -o {program}", "{program}"),
        Language::Rust => ("rustc -O --edition 2021 --crate-name program {main} -o {program}", "{program}"),
        Language::Python => ("python3 -I -S -m py_compile {sources}", "python3 {main}"),
        Language::Racket => ("racket -l- raco make {main}", "racket {main}"),
        // A JVM sizes its heap and threads by the machine, so verdicts would depend on the machine.
        Language::Java => (
            "javac -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData -J-Xms32m -J-Xmx512m \
             -encoding UTF-8 -proc:none -d {program} {sources}",
            "java -XX:+UseSerialGC -XX:-UsePerfData -XX:ActiveProcessorCount=2 -Xms8m -Xmx{heap} -Xss{stack} \
             -Dfile.encoding=UTF-8 -cp {program} {class}",
        ),
    }
}

/// The smallest program in each language, to try a toolchain with. It prints `ok`.
pub fn trial_program(language: Language) -> (&'static str, &'static str) {
    match language {
        Language::C => ("trial.c", "#include <stdio.h>\nint main(void) { puts(\"ok\"); return 0; }\n"),
        Language::Cpp => ("trial.cpp", "#include <iostream>\nint main() { std::cout << \"ok\\n\"; }\n"),
        Language::Rust => ("trial.rs", "fn main() { println!(\"ok\"); }\n"),
        Language::Python => ("trial.py", "import math, random\nprint('ok')\n"),
        Language::Racket => ("trial.rkt", "#lang racket/base\n(displayln \"ok\")\n"),
        Language::Java => (
            "Trial.java",
            "class Trial { public static void main(String[] a) { System.out.println(\"ok\"); } }\n",
        ),
    }
}

#[derive(Clone)]
pub struct Recipe {
    pub build: Option<String>,
    pub run: String,
    pub tools: Vec<Toolchain>,
    /// Whether the run may name its files relative to the working folder.
    pub(super) links_files: bool,
    heap: u64,
    stack: u64,
}

impl Recipe {
    /// The tools that a program in `language` will need.
    pub fn tool_names(settings: &Settings, language: Option<Language>) -> Vec<String> {
        let (own, default) = (settings.commands(language), language.map(default_commands));
        let build = own.build.or(default.map(|(build, _)| build.into()));
        let run = own.run.or(default.map(|(_, run)| run.into()));
        [build, run].iter().flatten().flat_map(|template| tools_of(template)).collect()
    }

    pub fn new(machine: &Machine, handin: &Handin, plan: &Plan, settings: &Settings) -> Result<Self> {
        let own = settings.commands(plan.language());
        let mut links_files = own.run.is_some() || (handin.lone.is_some() && handin.files.len() > 1);
        let entry = &handin.files[&plan.entry].bytes;
        let (build, run) = match plan.kind {
            Kind::Source(language) => {
                let (build, run) = default_commands(language);
                (own.build.or(Some(build.into())), own.run.unwrap_or(run.into()))
            }
            Kind::Other => (own.build, own.run.unwrap_or("{program}".into())),
            Kind::Executable => (None, "{main}".into()),
            Kind::Script => {
                let mut words = toolchain::interpreter(&plan.entry, entry).unwrap_or(vec!["sh".into()]);
                words[0] = files::name_of(&words[0]);
                let is_plain =
                    |word: &String| word.chars().all(|c| c.is_alphanumeric() || "-_.+=".contains(c));
                if !words.iter().all(is_plain)
                    || !toolchain::runs_sources(&words[0]) && machine.tool(&words[0]).is_err()
                {
                    bail!(Unusable(t!("handin.unknown-interpreter", name = text::visible(words.join(" ")))));
                }
                links_files |= handin.files.len() > 1;
                (None, format!("{} {{main}}", words.join(" ")))
            }
        };
        let mut tools = Vec::new();
        if plan.language() == Some(Language::Python) {
            tools.extend(
                toolchain::shebang(entry).and_then(|words| Toolchain::python_at(Path::new(&words[0]))),
            );
        }
        let linker = (plan.language() == Some(Language::Rust)).then(|| "cc".to_owned());
        for name in build.iter().chain([&run]).flat_map(|template| tools_of(template)).chain(linker) {
            if !tools.iter().any(|tool: &Toolchain| tool.name == name) {
                tools.push(machine.tool(&name)?);
            }
        }
        // What a script calls may be missing by design, behind a test of its own.
        let scripts = handin.files.values().filter(|file| plan.kind == Kind::Script && file.is_text());
        for script in scripts.map(|file| text::clean(&file.bytes)) {
            let called: std::collections::BTreeSet<_> =
                words_of(&script).filter(|word| toolchain::is_known(word)).collect();
            tools.extend(called.into_iter().filter_map(|name| machine.tool(name).ok()));
            let paths = script.split(|c: char| c.is_whitespace() || "\"'!".contains(c));
            tools.extend(
                paths
                    .filter(|word| toolchain::is_python(word))
                    .filter_map(|word| Toolchain::python_at(word.as_ref())),
            );
        }
        let limits = settings.limits();
        let heap = limits.memory.saturating_sub(48 * MIB).max(16 * MIB);
        Ok(Self { build, run, tools, links_files, heap, stack: limits.stack.min(1024 * MIB) })
    }

    pub fn fingerprint(&self) -> String {
        let tools: Vec<_> = self.tools.iter().map(Toolchain::fingerprint).collect();
        format!("{:?} {} {tools:?} {} {}", self.build, self.run, self.heap, self.stack)
    }

    /// `template` with its placeholders filled in. A build names files relative to `folder`, which
    /// keeps the compiler's messages short; a run happens elsewhere.
    pub(super) fn command(
        &self,
        template: &str,
        plan: &Plan,
        folder: &Path,
        building: bool,
    ) -> Result<Command> {
        static PLACEHOLDER: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\{(\w+)\}").expect("a fixed pattern"));
        let path = |name: &str| match building {
            true if name.starts_with(char::is_alphanumeric) => text::shell_word(name),
            true => text::shell_word(&format!("./{name}")),
            false => text::shell_word(&folder.join(name).to_string_lossy()),
        };
        let line = PLACEHOLDER.replace_all(template, |found: &regex::Captures| match &found[1] {
            "main" => path(&compiled_name(plan, &plan.entry)),
            "sources" => compiled_sources(plan).iter().map(|name| path(name)).collect::<Vec<_>>().join(" "),
            "program" => path(PROGRAM),
            "folder" => text::shell_word(&folder.to_string_lossy()),
            "class" => text::shell_word(&java_class(plan)),
            "heap" => format!("{}k", self.heap >> 10),
            "stack" => format!("{}k", self.stack >> 10),
            _ => found[0].to_owned(),
        });
        let argv = if needs_shell(template) {
            vec!["/bin/sh".into(), "-c".into(), format!("{} \"$@\"", line.trim_end()), "sh".into()]
        } else {
            shlex::split(&line)
                .filter(|words| !words.is_empty())
                .with_context(|| format!("`{template}` is not a command"))?
        };
        let mut command = self.access().with_args(argv);
        if let Some(tool) = self.tools.iter().find(|tool| command.argv[0] == *tool.name) {
            command.argv[0] = tool.path.clone().into();
        }
        command.readable.push(folder.into());
        Ok(command)
    }

    /// An empty command that may use the tools.
    pub fn access(&self) -> Command {
        let mut command = Command::default();
        self.tools.iter().for_each(|tool| tool.lend_to(&mut command));
        command
    }
}

impl Toolchain {
    pub fn lend_to(&self, command: &mut Command) {
        let folder = files::folder_of(&self.path);
        if !crate::runner::SYSTEM_PATH.iter().any(|system| folder == Path::new(system)) {
            command.search_path.push(folder.into());
        }
        command.readable.extend(self.readable.iter().cloned());
    }
}

fn needs_shell(template: &str) -> bool {
    template.contains(['&', '|', ';', '<', '>', '*', '$', '`', '\n'])
        || template.split(' ').next().is_some_and(|word| word.contains('='))
}

fn words_of(command: &str) -> impl Iterator<Item = &str> {
    command.split(|c: char| !(c.is_alphanumeric() || "+-_./{}".contains(c))).filter(|word| !word.is_empty())
}

/// Its first word, unless that is a path or a shell's own, and every known tool that it names.
fn tools_of(template: &str) -> Vec<String> {
    let first = words_of(template).next().filter(|word| !needs_shell(template) && !word.contains(['/', '{']));
    let later = template.split(['&', '|', ';', '\n']).filter_map(|part| words_of(part).next());
    first.into_iter().chain(later.filter(|word| toolchain::is_known(word))).map(String::from).collect()
}

/// The name under which a source is compiled: javac insists on the public class's, and gcc takes
/// `.C` for C++.
pub(super) fn compiled_name(plan: &Plan, path: &str) -> String {
    static PUBLIC_TYPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^public\s+(?:(?:final|abstract)\s+)*(?:class|interface|enum|record)\s+(\w+)")
            .expect("a fixed pattern")
    });
    let Some(unit) = plan.units.iter().find(|unit| unit.source.path == path) else { return path.into() };
    match unit.source.language {
        Language::Java => match PUBLIC_TYPE
            .captures_iter(&unit.source.text)
            .find(|found| unit.defined_names().any(|name| *name == found[1]))
        {
            Some(found) => super::archive::beside(path, &format!("{}.java", &found[1])),
            None => path.into(),
        },
        Language::C | Language::Cpp if !is_header(path) => {
            Path::new(path).with_extension(files::extension_of(path)).to_string_lossy().into_owned()
        }
        _ => path.into(),
    }
}

/// Without headers, and without a `.c` that another file includes.
fn compiled_sources(plan: &Plan) -> Vec<String> {
    let imports = || plan.units.iter().flat_map(|unit| &unit.outline).flat_map(|outline| &outline.imports);
    let is_included = |path: &str| {
        matches!(plan.language(), Some(Language::C | Language::Cpp))
            && (is_header(path) || imports().any(|import| files::name_of(import) == files::name_of(path)))
    };
    let others = plan.units.iter().skip(1).map(|unit| &unit.source.path).filter(|path| !is_included(path));
    [&plan.entry].into_iter().chain(others).map(|path| compiled_name(plan, path)).collect()
}

/// The class that holds `main`, with its package.
fn java_class(plan: &Plan) -> String {
    static PACKAGE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^\s*package\s+([\w.]+)\s*;").expect("a fixed pattern"));
    let Some(entry) = plan.units.first() else { return files::stem_of(&plan.entry) };
    let definitions = || entry.outline.iter().flat_map(|outline| &outline.definitions);
    let main = definitions().find(|definition| definition.name == "main");
    let class = definitions()
        .find(|class| class.outermost && main.is_some_and(|main| class.span.contains(&main.span.start)));
    let package =
        PACKAGE.captures(&entry.source.text).map(|found| format!("{}.", &found[1])).unwrap_or_default();
    package + &class.map_or_else(|| files::stem_of(&plan.entry), |class| class.name.clone())
}
