//! `network` and `[[service]]`: a run's private network, and what runs in it beside the case.

use std::num::NonZeroU16;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use regex::regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::autograder::text_of;
use super::case_settings::CaseSettings;
use super::choices::Delivery;
use super::folder::natural_order;
use super::input_files;
use super::suite::Suite;
use super::units::Time;
use base::parallel::LazyMap;
use base::{digest, files, paths, shell, text};
use sandbox::InputFile;

const POSTGRESQL: &str = "builtin:postgresql";
const POSTGRESQL_PORT: u16 = 5432;
const MOST_SERVICES: usize = 8;

/// The key that is to blame, and why.
type Objection = (&'static str, String);

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum NetworkKind {
    /// Only what the machine happens to allow. The default.
    #[default]
    None,
    /// A private network for each run, with nothing else on it.
    Loopback,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ServiceTable {
    /// A shell line, in which `{run}` starts the student's program. Or `"builtin:postgresql"`.
    run: String,
    /// The case begins when this port listens, by TCP or UDP. Only PostgreSQL needs none.
    port: Option<NonZeroU16>,
    /// Files and folders of the exercise's, for its working folder.
    #[serde(default)]
    files: Vec<String>,
    /// The case also waits until it has printed this.
    ready: Option<String>,
    /// Compare its stdout too, after the case's own.
    #[serde(default)]
    stdout: bool,
    /// How long it may take to listen. By default a student's may compute for 5 s beyond `time_limit`, and
    /// sleep up to `wall_limit`. Yours may sleep for 10 s.
    start_limit: Option<Time>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Network {
    /// In the order in which they start.
    pub services: Vec<Service>,
    /// Those that the case's `shell` line names, where that is the teacher's client.
    pub client_files: Arc<TeachersFiles>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Service {
    pub run: String,
    /// Zero if it was left out, which is refused.
    pub port: u16,
    pub ready: Option<String>,
    pub is_stdout_compared: bool,
    pub start_limit: Option<Duration>,
    pub files: Arc<TeachersFiles>,
}

/// Files of the exercise's folder.
#[derive(Debug, Default, Serialize)]
pub struct TeachersFiles {
    pub paths: Vec<String>,
    #[serde(skip)]
    pub contents: Vec<InputFile>,
    /// It stands for the contents in a trial's hash.
    pub digest: String,
}

impl TeachersFiles {
    /// The `.sql` files to load, in order. A folder stands for those right in it, but for any that another includes.
    pub fn sql_scripts(&self) -> Vec<&str> {
        let is_script = |file: &&InputFile| file.bytes.is_some() && files::extension_of(&file.name) == "sql";
        let all = self.contents.iter().filter(is_script).collect_vec();
        let mut included = Vec::new();
        for file in &all {
            let text = text_of(file).unwrap_or_default();
            for found in regex!(r"(?m)^\s*\\(?:ir?|include|include_relative)\s+(?:'([^']+)'|([^\s;]+))")
                .captures_iter(&text)
            {
                let (_, [target]) = found.extract();
                included.extend(paths::contained(target));
                included.extend(paths::contained(&paths::beside(&file.name, target)));
            }
        }
        let names = all.into_iter().map(|file| file.name.as_str());
        let names = names.sorted_by_key(|name| natural_order(name)).collect_vec();
        let mut scripts = Vec::new();
        for place in self.paths.iter().map(|path| Suite::place_of(path)) {
            // The exercise's own folder holds the reference.
            let is_in_it = |name: &str| {
                !place.is_empty() && paths::folder_of(name) == place && included.iter().all(|own| own != name)
            };
            scripts.extend(names.iter().copied().filter(|name| *name == place || is_in_it(name)));
        }
        scripts.into_iter().unique().collect()
    }
}

/// What an exercise has read, so that its cases share one copy.
#[derive(Default)]
pub(super) struct FilesRead(LazyMap<Vec<String>, Arc<TeachersFiles>>);

impl FilesRead {
    fn get(&self, folder: &Path, paths: Vec<String>) -> anyhow::Result<Arc<TeachersFiles>> {
        self.0.get(paths.clone(), || {
            let read = |path: &String| input_files::read_as(&folder.join(path), &Suite::place_of(path));
            let contents: Vec<_> = paths.iter().map(read).flatten_ok().try_collect()?;
            Ok(Arc::new(TeachersFiles { digest: digest::of_hashed(&contents), paths, contents }))
        })
    }
}

impl Service {
    fn new(table: ServiceTable) -> Self {
        let usual_port = if table.run == POSTGRESQL { POSTGRESQL_PORT } else { 0 };
        Self {
            port: table.port.map_or(usual_port, NonZeroU16::get),
            run: table.run,
            ready: table.ready.filter(|words| !words.is_empty()),
            is_stdout_compared: table.stdout,
            start_limit: table.start_limit.map(|time| time.0),
            files: Arc::new(TeachersFiles { paths: table.files, ..TeachersFiles::default() }),
        }
    }

    pub fn is_students(&self) -> bool {
        self.run.contains("{run}")
    }

    pub fn is_postgresql(&self) -> bool {
        self.run == POSTGRESQL
    }

    /// A shell line that calls the tools that it needs.
    pub fn tools_line(&self) -> &str {
        if self.is_postgresql() { "postgres" } else { &self.run }
    }

    fn objection(&self) -> Option<String> {
        let run = text::brief(&self.run, 60);
        Some(match self.run.trim() {
            "" => "a [[service]] needs a line to run; write it in `run`".into(),
            line if line.starts_with("builtin:") && !self.is_postgresql() => {
                format!("`{run}` is no service; the only built-in one is \"{POSTGRESQL}\"")
            }
            _ if self.port == 0 => format!("the service `{run}` needs `port`, the one on which it listens"),
            _ => return None,
        })
    }
}

impl Network {
    pub(super) fn new(kind: NetworkKind, tables: Vec<ServiceTable>) -> Option<Self> {
        let services: Vec<_> = tables.into_iter().map(Service::new).collect();
        (kind == NetworkKind::Loopback || !services.is_empty())
            .then(|| Self { services, client_files: Arc::default() })
    }
}

impl CaseSettings {
    pub fn services(&self) -> &[Service] {
        self.network.as_ref().map_or(&[], |network| &network.services)
    }

    /// Whether the student's program is one of its services.
    pub fn serves_program(&self) -> bool {
        self.services().iter().any(Service::is_students)
    }

    /// Whether the case itself is only a client of that program, and holds nothing of the student's.
    pub fn is_teachers_client(&self) -> bool {
        self.serves_program() && self.shell.as_ref().is_none_or(|line| !line.contains("{run}"))
    }

    /// Those of `writes` that the teacher's client names as a file of its own, to send or to fetch.
    pub(super) fn exchanged_files(&self) -> impl Iterator<Item = &String> {
        let line = self.shell.as_deref().filter(|_| self.is_teachers_client()).unwrap_or_default();
        let words = line.split(|letter: char| letter.is_whitespace() || "<>@='\";|&()".contains(letter));
        let named = words.filter_map(paths::contained).collect_vec();
        self.writes.iter().filter(move |name| named.contains(name))
    }

    /// Those of its services and of its client.
    pub fn network_files(&self) -> impl Iterator<Item = &TeachersFiles> {
        let of_client = self.network.iter().map(|network| &*network.client_files);
        self.services().iter().map(|service| &*service.files).chain(of_client)
    }

    /// Checks its services, and reads the files of `folder` that they and its client need.
    pub(super) fn load_network(&mut self, folder: &Path, read: &FilesRead) -> Result<(), Objection> {
        if let Some(objection) = self.objection_to_services() {
            return Err(objection);
        }
        let named_by = |line: &str| -> Vec<String> {
            let words =
                shell::commands(line).into_iter().flatten().filter_map(|word| paths::contained(&word));
            words.filter(|path| folder.join(path).is_file()).collect()
        };
        let client = self.shell.as_deref().filter(|_| self.is_teachers_client());
        let of_client = client.map(named_by).unwrap_or_default();
        let Some(network) = &mut self.network else { return Ok(()) };
        let load = |paths: Vec<String>| {
            let files = read.get(folder, paths.into_iter().unique().collect());
            files.map_err(|error| {
                ("service", format!("{error:#}; a service's `files` start from the exercise's folder"))
            })
        };
        for service in &mut network.services {
            let named = if service.is_students() { Vec::new() } else { named_by(&service.run) };
            service.files = load([service.files.paths.clone(), named].concat())?;
        }
        network.client_files = load(of_client)?;
        Ok(())
    }

    fn objection_to_services(&self) -> Option<Objection> {
        let services = self.services();
        let is_sent = self.serves_program() && self.shell.is_none();
        let is_code = self.serves_program() && self.delivery == Delivery::Code;
        Some(if let Some(cause) = services.iter().find_map(Service::objection) {
            ("service", cause)
        } else if services.len() > MOST_SERVICES {
            ("service", format!("the limit is {MOST_SERVICES} services; start the others from one of them"))
        } else if let Some(port) = services.iter().map(|service| service.port).duplicates().next() {
            ("service", format!("two services have the port {port}; give each its own"))
        } else if is_sent && !self.args.is_empty() {
            ("args", "the program runs as a service; put its arguments after {run} there".into())
        } else if is_code || (is_sent && self.delivery != Delivery::Stdin) {
            let cause = "the program runs as a service, so the input is sent to its port; remove `input`";
            ("input", cause.into())
        } else {
            return None;
        })
    }
}
