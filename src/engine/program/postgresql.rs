//! `builtin:postgresql`. A cluster is made once from the teacher's files, and each case starts a server on a copy.

use std::sync::Arc;

use tempfile::TempDir;

use super::machine::Machine;
use crate::course::Service;
use base::fault::{Blame, Fault, Result};
use base::{files, text};
use sandbox::{Command, Job, Limits, Readiness};

/// It listens a moment before it takes anyone.
pub const READY: &str = "ready to accept connections";
const MAKE_CLUSTER: &str = include_str!("postgresql.sh");
const START_COPY: &str = r#"mkdir -m 700 data && cp -R "$0/." data && exec postgres -D data -p "$1""#;

pub struct Database {
    folder: TempDir,
    /// The one that the teacher's files left open.
    name: String,
    /// An empty command that finds PostgreSQL's own tools first. Debian's `psql` would look for settings in /etc.
    pub tools: Command,
}

impl Database {
    pub fn of(machine: &Machine, service: &Service) -> Result<Arc<Self>> {
        machine.databases.get(service.files.digest.clone(), || Self::make(machine, service).map(Arc::new))
    }

    fn make(machine: &Machine, service: &Service) -> Result<Self> {
        let (server, mut tools) = (machine.tool("postgres")?, Command::default());
        tools.search_path.push(files::folder_of(&server.path.canonicalize().blame_machine()?).into());
        server.lend_to(&mut tools);
        let folder = machine.runner.temporary_folder().blame_machine()?;
        let given: Vec<_> = service.files.contents.iter().collect();
        let scripts = service.files.sql_scripts().into_iter();
        let command = tools.clone().with_args(["/bin/sh", "-c", MAKE_CLUSTER, "sh"]);
        let command = command.with_args(scripts.map(|path| format!("--file={path}")));
        // Only a service can pass for a user other than root. This one ends without ever being ready.
        let patience = service.start_limit.unwrap_or_default().max(Limits::TOOL.cpu);
        let never = Readiness { port: 0, says: None, most_cpu: patience, most_idle: patience };
        let maker = [Job {
            files: &given,
            folder: Some(folder.path()),
            readiness: Some(&never),
            ..Job::new(&command, Limits::TOOL)
        }];
        let made = machine.run(&Job { services: &maker, ..Job::new(&tools, Limits::TOOL) })?;
        if let Some(failed) = made.services.iter().find(|own| !own.succeeded()) {
            return Err(Fault::course(format!(
                "PostgreSQL's database could not be made, so no one is blamed; mend the service's `files`, or what this says: {}",
                failed.complaint()
            )));
        }
        let name = files::read(&folder.path().join(".database")).blame_machine()?;
        Ok(Self { name: text::clean(&name).trim_end().into(), folder, tools })
    }

    pub fn command(&self, port: u16) -> Command {
        let (mut command, cluster) = (self.tools.clone(), self.folder.path().join(".cluster"));
        command.readable.push(cluster.clone());
        command.with_args(["/bin/sh", "-c", START_COPY]).with_args([cluster]).with_args([port.to_string()])
    }

    /// With these, a client needs no settings of its own.
    pub fn variables(&self, port: u16) -> [(String, String); 5] {
        [
            ("PGHOST", "127.0.0.1".into()),
            ("PGPORT", port.to_string()),
            ("PGUSER", "postgres".into()),
            ("PGDATABASE", self.name.clone()),
            ("DATABASE_URL", format!("postgresql://postgres@127.0.0.1:{port}/{}", self.name)),
        ]
        .map(|(name, value)| (name.into(), value))
    }
}
