//! The recipe of `docs/operating.md`.

use std::process::{Child, Stdio};

use assert_cmd::prelude::*;

use crate::full_disk::is_in_own_namespace;
use crate::guards::{LIST, served_at};
use crate::served::{PASSWORD, RIGHT, Served, course};
use crate::support::{GABARITO, Lab, PROJECT, edited, stdout, wait_until};

/// Nothing but loopback, no admin port, and a certificate that nothing else is made to trust.
const CADDY_APART: &str = "{\nadmin off\nlocal_certs\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1\n}\n";

pub struct Caddy(Child);

impl Caddy {
    /// It is the authority of its own certificates, and this is where it keeps that one's.
    pub const AUTHORITY: &str = "home/caddy/pki/authorities/local/root.crt";

    pub fn start(lab: &Lab, site: &str) -> Self {
        lab.write("Caddyfile", format!("{CADDY_APART}{site}"));
        let mut caddy = lab.tool("caddy");
        caddy.envs(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"].map(|name| (name, lab.path("home"))));
        Self(caddy.arg("run").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }
}

impl Drop for Caddy {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn block_of(language: &str) -> String {
    let page = std::fs::read_to_string(format!("{PROJECT}/docs/operating.md")).unwrap();
    page.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap().into()
}

#[test]
fn a_student_signs_in_uploads_and_pushes_through_caddy() {
    needs!("git", "curl", "caddy");
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let url = format!("https://localhost:{port}");
    let served = served_at(&url);
    let (lab, token) = (&served.lab, served.as_person("student-01").token.unwrap());
    let site = edited(&block_of("caddyfile"), "grades.example.edu", &format!("localhost:{port}"));
    let site = edited(&site, "127.0.0.1:8080", served.url.trim_start_matches("http://"));
    let (_caddy, root) = (Caddy::start(lab, &site), lab.absolute(Caddy::AUTHORITY));
    let curl = |arguments: &str| {
        stdout(&lab.shell(&format!("curl -4 -si --noproxy '*' --cacert {root} {arguments}")))
    };
    let expect = |status: u16, arguments: &str| {
        let answer = curl(arguments);
        assert!(answer.starts_with(&format!("HTTP/2 {status}")), "{arguments}: {answer}");
        answer
    };
    wait_until("Caddy answers", || {
        lab.path(&root).exists() && curl(&format!("{url}/healthz")).ends_with("ok\n")
    });

    let form = format!("-H 'origin: {url}' --data-urlencode 'password={PASSWORD}'");
    expect(303, &format!("{form} {}", served.invitation_of("student-01")));
    let signed_in = expect(303, &format!("{form} -d id=1001 -c cookies {url}/sign-in"));
    assert!(signed_in.contains("Secure") && signed_in.contains("strict-transport-security"), "{signed_in}");
    lab.write("double.sh", "echo 42\n");
    lab.write("large.bin", vec![0; 40 << 20]);
    let upload = format!("-b cookies -H 'origin: {url}' {url}{LIST} -F file=@");
    expect(201, &format!("{upload}double.sh"));
    // Cut off in mid-upload, curl does not always read the words that come with it.
    expect(413, &format!("{upload}large.bin"));

    let git = format!("NO_PROXY='*' GIT_SSL_CAINFO={root} git -c user.name=s -c user.email=s@example.edu");
    lab.shell(&format!("{git} clone https://1001:{token}@localhost:{port}/git/1001.git work")).success();
    lab.write("work/double/double.sh", RIGHT);
    lab.shell(&format!("cd work; git add -A; {git} commit -m work; {git} push")).success();
    served.wait_for_grades("student-01,1001,10,100,A");
}

#[test]
fn systemd_accepts_the_unit() {
    needs!("systemd-analyze");
    let lab = course("");
    lab.write("gabarito.service", edited(&block_of("ini"), "/usr/local/bin/gabarito", GABARITO));
    let verified = lab.tool("systemd-analyze").args(["verify", "./gabarito.service"]).assert().success();
    let said = String::from_utf8_lossy(&verified.get_output().stderr);
    assert!(!said.contains("gabarito.service"), "{said}");
}

/// With no systemd to start it, this does by hand what each of the unit's restrictions does.
#[test]
fn programs_are_confined_and_graded_under_the_units_restrictions() {
    needs!("git", "setpriv");
    if !is_in_own_namespace() {
        return;
    }
    let unit = block_of("ini");
    let is_restriction = |line: &&str| {
        ["Protect", "Private", "Restrict", "NoNew", "SystemCall", "Capability"]
            .iter()
            .any(|start| line.starts_with(start))
    };
    let imitated = ["NoNewPrivileges=yes", "PrivateTmp=yes", "ProtectHome=yes", "ProtectSystem=strict"];
    assert_eq!(unit.lines().filter(is_restriction).collect::<Vec<_>>(), imitated);
    let lab = course("");
    std::fs::copy(GABARITO, lab.path("gabarito")).unwrap();
    let restricted = "\
        mount --bind \"$PWD\" \"$PWD\"; cd \"$PWD\"; mount -o remount,bind,ro /; mount -t tmpfs -o ro tmpfs /home
        exec unshare --map-user=1000 --map-group=1000 setpriv --no-new-privs env PATH=/usr/bin:/bin \
        ./gabarito serve term.toml --out out --listen 127.0.0.1:0";
    let mut command = lab.tool("unshare");
    command.args(["-m", "sh", "-ec", restricted]);
    let served = Served::start_by(command, lab);
    assert_eq!(served.as_person("student-01").hand_in(RIGHT)["report"]["score"], 10.0);
}
