//! The scripts that install a pinned grader, and an exercise's tools, on a fresh machine.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use itertools::Itertools;

use base::shell;
use base::text::shell_word;
use engine::course::{Check, Commands, Exercise, Service, Tool};
use engine::program::{X_SERVER, package_of, required_tools};

/// Where the grader comes from: a git repository at a revision, or a release archive with its SHA-256.
#[derive(Default)]
pub struct Origin {
    source: String,
    pin: String,
    pub warnings: Vec<String>,
}

impl Origin {
    pub fn new(source: Option<&str>, pin: Option<&str>) -> Result<Self> {
        let [given_source, given_pin] = [source, pin].map(|text| text.unwrap_or_default().into());
        let mut origin = Self { source: given_source, pin: given_pin, ..Self::default() };
        if let Ok(local) = Path::new(&origin.source).canonicalize() {
            origin.source = format!("file://{}", local.display());
        }
        if source.is_none() {
            origin.warnings.push(
                "no --source was given, so CI cannot install the grader; fill in `source` and `pin` in .gabarito/install.sh, \
                 or run again with --source GIT_URL --pin COMMIT"
                    .into(),
            );
        } else if origin.is_archive() {
            let is_sha256 = origin.pin.len() == 64 && origin.pin.bytes().all(|byte| byte.is_ascii_hexdigit());
            ensure!(is_sha256, "a release archive needs --pin with its SHA-256, as `sha256sum` prints it");
        } else if pin.is_none() {
            let head = origin.source.strip_prefix("file://").and_then(head_of);
            origin.pin = head.unwrap_or(concat!("v", env!("CARGO_PKG_VERSION")).into());
            origin.warnings.push(format!(
                "no --pin was given, so the grader is pinned to {}; make sure that the source has it",
                origin.pin
            ));
        }
        Ok(origin)
    }

    pub fn is_named(&self) -> bool {
        !self.source.is_empty()
    }

    pub fn is_archive(&self) -> bool {
        self.source.ends_with(".tar.gz")
    }

    pub fn script(&self) -> String {
        let settings = format!("source={}\npin={}", shell_word(&self.source), shell_word(&self.pin));
        include_str!("templates/install.sh").replace("# SETTINGS", &settings)
    }
}

fn head_of(repository: &str) -> Option<String> {
    let output = Command::new("git").args(["-C", repository, "rev-parse", "HEAD"]).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
}

/// Installs whichever of the exercises' tools are missing.
pub fn tools_script(exercises: &[Exercise], origin: &Origin) -> String {
    let mut pairs: BTreeSet<_> = exercises.iter().flat_map(|exercise| tools_of(exercise, origin)).collect();
    pairs.extend((exercises.len() > 1).then(|| "git:git".into()));
    include_str!("templates/tools.sh").replace("# SETTINGS", &format!("set -- {}", pairs.iter().join(" ")))
}

/// For a language's tool: a file that tells whether its programs can open windows, and the package that has it.
const TOOLKITS: [(&str, &str, &str); 2] = [
    ("python3", "/usr/share/doc/python3-tk", "python3-tk"),
    ("java", "/usr/lib/jvm/default-java/lib/libawt_xawt.so", "default-jre"),
];

/// Each is `command:package`, as a word of the shell.
fn tools_of(exercise: &Exercise, origin: &Origin) -> Vec<String> {
    let settings = &exercise.settings;
    let mut tools = BTreeSet::from(["curl".into()]);
    for program in &exercise.programs {
        let language_of = |tool: &Option<Tool>| {
            let name = tool.as_ref()?.program()?.to_string_lossy();
            program.languages.of_name(&name).map(|language| &**language)
        };
        // With no `sources`, students most likely write in the reference's language.
        let students = program.language.as_deref().or(language_of(&program.reference));
        tools.extend(required_tools(students, &program.commands(students)));
        tools.extend(required_tools(students, &Commands::default()));
        for judge in [&settings.checker, &settings.interactor.clone().map(Tool::Program)] {
            tools.extend(required_tools(language_of(judge), &Commands::default()));
        }
    }
    if settings.rules.iter().any(|rule| rule.check == Check::Valgrind) {
        tools.insert("valgrind".into());
    }
    let has_display = exercise.cases.iter().any(|case| case.settings.pictures.display);
    tools.extend(has_display.then(|| X_SERVER.into()));
    if !origin.is_archive() {
        tools.insert("gcc".into());
    }
    let frameworks = || exercise.suites.iter().map(|suite| &suite.framework);
    for framework in frameworks() {
        let language = framework.language_among(&exercise.languages);
        tools.extend(required_tools(language.map(|language| &**language), &Commands::default()));
    }
    let rule_lines = settings.rules.iter().flat_map(|rule| &rule.run);
    let case_lines =
        exercise.cases.iter().flat_map(|case| case.settings.shell.iter().chain(&case.settings.setup));
    let suite_lines = frameworks().flat_map(|framework| framework.build.iter().chain([&framework.run]));
    let service_lines =
        exercise.cases.iter().flat_map(|case| case.settings.services()).map(Service::tools_line);
    let lines = rule_lines.chain(case_lines).chain(suite_lines).map(String::as_str).chain(service_lines);
    let called = lines.flat_map(shell::programs);
    tools.extend(called.filter(|tool| package_of(tool, &exercise.languages).is_some()));
    let pair = |tool: &str, package: &str| shell_word(&format!("{tool}:{package}"));
    let packages = tools.iter().map(|tool| pair(tool, package_of(tool, &exercise.languages).unwrap_or(tool)));
    let of_frameworks = frameworks().flat_map(|framework| &framework.packages);
    let projects = exercise.programs.iter().filter_map(|program| program.project().ok()?).collect_vec();
    let of_frameworks = of_frameworks.chain(projects.iter().flat_map(|project| project.needs()));
    let toolkits = TOOLKITS.iter().filter(|(tool, ..)| has_display && tools.contains(*tool));
    let toolkits = toolkits.map(|(_, file, package)| pair(file, package));
    packages.chain(of_frameworks.map(|(tool, package)| pair(tool, package))).chain(toolkits).collect()
}
