//! How this machine reaches its registries: settings, proxies and certificates. Only `prepare` is given them.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use itertools::Itertools;
use regex::regex;
use walkdir::WalkDir;

use crate::course::Project;
use base::{files, text};
use sandbox::Runner;

/// The starts of names, in any letter case.
const VARIABLES: [&str; 7] =
    ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_", "CURL_CA_BUNDLE", "GIT_SSL_"];
/// What looks up a host, and checks its certificate.
const NETWORK_FILES: [&str; 10] = [
    "/etc/resolv.conf",
    "/etc/host.conf",
    "/etc/gai.conf",
    "/etc/gitconfig",
    "/etc/ssl/certs",
    "/etc/ssl/cert.pem",
    "/etc/ca-certificates",
    "/etc/pki/tls/certs",
    "/etc/pki/ca-trust",
    "/etc/pki/java",
];

pub struct RegistrySettings {
    pub variables: Vec<(String, String)>,
    files: Vec<SettingsFile>,
    /// The tokens and passwords in those.
    secrets: Vec<String>,
}

struct SettingsFile {
    path: PathBuf,
    /// Its path from the home folder, if it is there.
    at_home: Option<&'static str>,
    text: String,
}

impl RegistrySettings {
    pub fn of(project: &Project) -> Self {
        let of_managers = project.managers.iter().flat_map(|manager| &manager.variables);
        let starts = of_managers.map(String::as_str).chain(VARIABLES).collect_vec();
        let all = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let is_wanted = |name: &str| starts.iter().any(|start| name.to_uppercase().starts_with(start));
        let variables = all.filter(|(name, _)| is_wanted(name)).collect();
        let home = std::env::home_dir().unwrap_or_default();
        let read = |written: &'static String| {
            let at_home = written.strip_prefix("~/");
            let path = home.join(at_home.unwrap_or(written));
            Some(SettingsFile { text: files::read_text(&path).ok()?, path, at_home })
        };
        let files = project.managers.iter().flat_map(|&manager| &manager.settings).filter_map(read).collect();
        let settings = Self { variables, files, secrets: Vec::new() };
        Self { secrets: settings.texts().flat_map(|text| secrets_in(&text)).unique().collect(), ..settings }
    }

    fn texts(&self) -> impl Iterator<Item = String> {
        let variables = self.variables.iter().map(|(name, value)| format!("{name}={value}"));
        variables.chain(self.files.iter().map(|file| file.text.clone()))
    }

    /// Some lie among the system's files, which every program may read.
    pub fn hide_from(&self, runner: &Runner) {
        let with_secrets = self.files.iter().filter(|file| !secrets_in(&file.text).is_empty());
        with_secrets.for_each(|file| runner.hide(&file.path));
    }

    /// Those that are not copied by [`Self::copy_to`].
    pub fn of_system(&self) -> Vec<PathBuf> {
        self.files.iter().filter(|file| file.at_home.is_none()).map(|file| file.path.clone()).collect()
    }

    pub fn copy_to(&self, home: &Path) -> anyhow::Result<()> {
        let mut own = self.files.iter().filter_map(|file| Some((file.at_home?, &file.text)));
        own.try_for_each(|(path, text)| files::write(&home.join(path), text))
    }

    /// With what the settings and `line` name in full, such as a certificate or a mirror on this disk.
    pub fn readable(&self, line: &str) -> Vec<PathBuf> {
        let paths_in = |text: String| {
            let found = regex!(r#"(?:file:/{0,2}|[=\s"'>])(/[\w.][^\s"'<>,;&|)]*)"#).captures_iter(&text);
            found.map(|found| PathBuf::from(&found[1])).collect_vec()
        };
        let home = std::env::home_dir().unwrap_or_default();
        let named = self.texts().chain([format!(" {line}")]).flat_map(paths_in);
        let named = named.filter(|path| path.exists() && path.iter().count() > 2 && !home.starts_with(path));
        named.chain(self.of_system()).chain(NETWORK_FILES.map(PathBuf::from)).collect()
    }

    pub fn without_secrets(&self, said: &[u8]) -> Vec<u8> {
        self.secrets.iter().fold(said.into(), |said: Vec<u8>, secret| said.replace(secret, "***"))
    }

    /// The first file under `folder` that holds one.
    pub fn find_secret_in(&self, folder: &Path) -> Option<PathBuf> {
        if self.secrets.is_empty() {
            return None;
        }
        let has_one = |bytes: Vec<u8>| self.secrets.iter().any(|secret| bytes.contains_str(secret));
        let all = WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        all.map(walkdir::DirEntry::into_path).find(|path| files::read(path).is_ok_and(has_one))
    }
}

/// One that is short is left out, since any package may hold the same letters by chance.
fn secrets_in(settings: &str) -> Vec<String> {
    let secret = regex!(
        r#"(?xi) ://([^\s/:@]+:[^\s/@]+)@ | ://([^\s/:@]{16,})@
        | (?:token|password|_auth)[\ \t]*[=>\ ][\ \t]*["']?([^\s"'<$]{10,})"#
    );
    let settings = text::clean(settings.as_bytes());
    let settings = regex!(r"(?ms)<!--.*?-->|^[ \t]*[#;][^\n]*").replace_all(&settings, "");
    let found = secret.captures_iter(&settings).filter_map(|found| found.iter().skip(1).flatten().next());
    found.map(|found| found.as_str().to_owned()).collect()
}
