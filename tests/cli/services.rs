//! A private network, and services in it: the student's server, the teacher's, and PostgreSQL.

use std::net::TcpListener;

use predicates::str::contains;

use crate::support::*;

const STUDENTS: &str = "[[service]]\nrun = '{run} 80'\nport = 80\n";
const TEACHERS: &str = "[[service]]\nrun = 'python3 peer.py 80'\nport = 80\n";

/// It takes one client, with no SO_REUSEADDR, and is the first to close.
const SERVER: &str = "import os, socket, sys, time
server = socket.socket()
server.bind(('localhost', int(sys.argv[1])))
server.listen()
client, _ = server.accept()
number = int(client.recv(99))
client.sendall(b'%d\\n' % (2 * number))
client.close()
";
const CLIENT: &str = "import os, socket
server = socket.create_connection(('localhost', 80))
server.sendall(input().encode())
print(server.recv(99).decode(), end='')
";

macro_rules! needs_network {
    ($lab:expr) => {
        needs!("python3");
        if !runs_are_apart($lab) {
            return;
        }
    };
}

#[test]
fn servers_side_by_side_take_one_client_each_on_one_port_for_any_user() {
    for lab in Lab::for_each_user(STUDENTS) {
        needs_network!(&lab);
        (2..7).for_each(|n| lab.case(&format!("double-{n}"), format!("{n}\n"), &format!("{}\n", 2 * n)));
        lab.write("server.py", SERVER);
        lab.run("grade server.py --jobs 3").success();
        assert_eq!((lab.survivors().len(), lab.leftovers()), (0, 0));
    }
}

#[test]
fn the_habits_of_right_servers_cost_nothing() {
    let lab = Lab::double(&format!("time_limit = '300ms'\n{STUDENTS}"));
    needs_network!(&lab);
    for (from, to) in [
        ("'localhost'", "'0.0.0.0'"),
        ("'localhost'", "socket.gethostbyname(socket.gethostname())"),
        ("socket.socket()\nserver.bind(('localhost'", "socket.socket(socket.AF_INET6)\nserver.bind(('::'"),
        ("server = ", "while time.process_time() < 0.5: pass\nserver = "),
        ("server = ", "if os.fork(): sys.exit()\nserver = "),
        ("client.close()", "client.close()\ninput()"),
        ("server = ", "import select\nassert not select.select([0], [], [], 0)[0]\nserver = "),
    ] {
        if !to.contains("AF_INET6") || std::path::Path::new("/proc/net/if_inet6").exists() {
            lab.write("server.py", edited(SERVER, from, to));
            lab.run("grade server.py").success();
        }
    }
}

#[test]
fn a_wrong_server_is_told_what_it_did_with_what_it_printed() {
    let lab = Lab::double(&format!("time_limit = '200ms'\nwall_limit = '500ms'\n{STUDENTS}"));
    needs_network!(&lab);
    for (from, to, cause, words) in [
        ("server.listen()", "input()", "not-listening", "did not listen on port 80"),
        ("int(sys.argv[1])", "8081", "not-listening", "listens on port 8081"),
        ("int(sys.argv[1])", "80 << 8", "not-listening", "htons"),
        ("server.listen()", "sys.exit()", "not-listening", "ended before anyone could connect"),
        ("server.listen()", "1 / 0", "exit-status", "stopped before anyone could connect"),
        ("2 * number", "number / 0", "exit-status", "stopped during the test"),
        ("client.close()", "while True: pass", "cpu-time", "stopped during the test"),
        ("client.close()", "input()", "wall-time", "still waiting for the server"),
        ("'localhost'", "'127.0.0.2'", "rejected", "only at the address 127.0.0.2"),
    ] {
        lab.write("server.py", format!("print('starting', 'up')\n{}", edited(SERVER, from, to)));
        let case = lab.failure("server.py");
        assert_eq!(case["cause"], cause, "{case:#}");
        assert_has(&case["message"], words);
        let shown = case.to_string();
        assert!(
            shown.contains("starting up") && shown.contains("ZeroDivision") == to.contains("/ 0"),
            "{case:#}"
        );
    }
}

#[test]
fn a_server_has_no_way_to_its_client_or_to_the_machines_ports() {
    let lab = Lab::double(&format!("shell = 'python3 client.py'\n{STUDENTS}"));
    needs_network!(&lab);
    let outside = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = outside.local_addr().unwrap().port();
    let looks = format!(
        "import glob
assert socket.socket().connect_ex(('127.0.0.1', {port})) != 0
assert not any('client.py' in open(path).read() for path in glob.glob('/proc/[0-9]*/cmdline'))
assert not any(os.path.exists(name) for name in ['client.py', 'secret'])
assert not glob.glob('../*/secret')
number = "
    );
    lab.write_all(&[("cases/double/client.py", CLIENT), ("cases/double-1/files/secret", "21")]);
    lab.write("work/server.py", edited(SERVER, "number = ", &looks));
    // Nor do its files reach the client.
    lab.write("work/python3", "");
    lab.write(
        "cases/double-1/case.toml",
        "shell = 'test ! -e python3 && test -e secret && python3 client.py'",
    );
    lab.run("grade work").success();
    outside.set_nonblocking(true).unwrap();
    assert!(outside.accept().is_err());
}

#[test]
fn an_uploaded_file_is_looked_for_at_the_server() {
    let settings = "reference = 'ours.py'\nwrites = ['kept']\nshell = 'python3 client.py < kept'";
    let lab = Lab::double(&format!("{settings}\n{STUDENTS}"));
    needs_network!(&lab);
    let keeper = edited(
        SERVER,
        "client.sendall",
        "with open('kept', 'w') as file: print(number, file=file)\nclient.sendall",
    );
    lab.write_all(&[("cases/double/client.py", CLIENT), ("cases/double-1/files/kept", "21\n")]);
    lab.write("cases/double/ours.py", &keeper);
    lab.run("bless --accept").success();
    lab.write("server.py", &keeper);
    lab.run("grade server.py").success();
    lab.write("server.py", SERVER);
    assert_eq!(lab.failure("server.py")["cause"], "missing-file");
    lab.shell("mv cases/double-1/files/kept cases/double").success();
    assert_eq!(lab.failure("server.py")["cause"], "missing-file");
    lab.write("cases/double/given/kept", "21\n");
    lab.write("cases/double/exercise.toml", format!("provided = 'given'\n{settings}\n{STUDENTS}"));
    lab.run("grade server.py").code(2).stderr(contains("`kept` never sent"));
}

#[test]
fn a_teachers_service_is_blamed_only_for_what_it_does_alone() {
    let lab = Lab::double(TEACHERS);
    needs_network!(&lab);
    lab.write_all(&[
        ("cases/double/peer.py", SERVER),
        ("client.py", &format!("{CLIENT}assert not os.path.exists('peer.py')")),
    ]);
    lab.write("rude.py", edited(CLIENT, "input()", "'words'"));
    lab.run("grade client.py").success();
    let report = lab.json("grade rude.py", 1);
    assert_eq!(column(&report["doubts"], "cause"), ["service-ended"]);

    lab.write("cases/double/exercise.toml", format!("{TEACHERS}start_limit = '400ms'"));
    for (from, to, words) in [
        ("int(sys.argv[1])", "8081", "listens on port 8081, and not on 80"),
        ("server.listen()", "sys.exit('no settings')", "no settings"),
        ("server.listen()", "server.listen(); time.sleep(0.2); sys.exit(3)", "ended by itself"),
    ] {
        lab.write("cases/double/peer.py", edited(SERVER, from, to));
        lab.run("grade client.py").code(2).stderr(contains(words));
    }
}

#[test]
fn a_services_output_can_be_the_answer_and_its_files_are_in_the_cache_key_and_the_kit() {
    let lab = Lab::double(&format!("sources = ['client.py']\n{TEACHERS}stdout = true\nready = 'open'"));
    needs_network!(&lab);
    let peer = edited(SERVER, "client.sendall(b'%d\\n' % (2 * number))", "print(2 * number)");
    let peer = edited(&peer, "server.listen()", "server.listen(); print('open', file=sys.stderr)");
    lab.write_all(&[("cases/double/peer.py", &peer), ("class/ana/client.py", CLIENT)]);
    lab.run("kit --exercise double --out kit").success();
    lab.run("grade class/ana --cases kit/cases").success();
    let score = || {
        lab.command("class class --exercise double --out out").output().unwrap();
        serde_json::from_str::<serde_json::Value>(&lab.read("out/results.json")).unwrap()["students"][0]["score"].clone()
    };
    assert_eq!(score(), 10.0);
    lab.write("cases/double/peer.py", edited(&peer, "2 * number", "3 * number"));
    assert_eq!(score(), 0.0);
}

#[test]
fn a_service_prints_all_that_it_was_sent_before_it_is_ended() {
    let lab = Lab::double(&format!("{TEACHERS}stdout = true"));
    needs_network!(&lab);
    let lines = "a line of some length\n".repeat(20_000);
    lab.case("double-1", &lines, &lines);
    let peer =
        edited(SERVER, "number = ", "while more := client.recv(999): os.write(1, more)\ninput()\nnumber = ");
    lab.write("cases/double/peer.py", peer);
    lab.write(
        "client.py",
        "import socket, sys\nsocket.create_connection(('localhost', 80)).sendall(sys.stdin.buffer.read())",
    );
    lab.run("grade client.py").success();
}

#[test]
fn a_suite_probes_a_server_in_another_language() {
    needs!("pytest", "perl");
    let lab = Lab::new();
    needs_network!(&lab);
    let suite = "[[suite]]\nname = 'wire'\nframework = 'pytest'\nfiles = ['test_wire.py']";
    let tests = "import socket
def ask(number):
    with socket.create_connection(('localhost', 80)) as server:
        server.sendall(b'%d\\n' % number)
        return server.recv(99)
def test_zero(): assert ask(0) == b'0'
def test_one(): assert ask(1) == b'2'
";
    let server = "use IO::Socket::INET;
my $server = IO::Socket::INET->new(LocalAddr => '127.0.0.1', LocalPort => $ARGV[0], Listen => 5);
while (my $client = $server->accept) { my $number = <$client>; print $client 2 * $number; }
";
    lab.write(
        "cases/double/exercise.toml",
        format!("sources = ['server.pl']\nreference = 'ours.pl'\n{STUDENTS}{suite}"),
    );
    lab.write_all(&[("cases/double/test_wire.py", tests), ("cases/double/ours.pl", server)]);
    lab.run("bless --accept").success();
    lab.write("server.pl", edited(server, "2 * $number", "2 * $number * $number / $number"));
    let report = lab.json("grade server.pl", 1);
    assert_eq!(report["score"], 5.0);
    let crashed = named(&report["cases"], "wire/test_zero").to_string();
    assert!(crashed.contains("stopped during the test") && crashed.contains("division by zero"), "{crashed}");
    lab.write("server.pl", edited(server, "2 * $number;", "2 * $number; exit;"));
    let report = lab.json("grade server.pl", 1);
    assert_eq!(report["score"], 5.0);
    assert_eq!(column(&report["doubts"], "cause"), ["server-quit"]);
    // Failing the first test earns it no fresh server for the second.
    lab.write("server.pl", edited(server, "2 * $number;", "2; exit 1;"));
    let report = lab.json("grade server.pl", 1);
    assert_eq!(report["score"], 0.0);
    assert_eq!(column(&report["doubts"], "cause"), ["server-quit"]);
    lab.write("server.pl", "print 'hello';");
    assert_eq!(column(&lab.json("grade server.pl", 1)["cases"], "cause"), ["not-listening"; 2]);
}

#[test]
fn each_case_has_a_fresh_postgresql_for_any_user() {
    needs!("sqlite3");
    let is_there = which::which("postgres").is_ok() || std::path::Path::new("/usr/lib/postgresql").exists();
    let settings =
        "sources = ['q.sql']\n[[service]]\nrun = 'builtin:postgresql'\nfiles = ['schema.sql', 'db']";
    let schema = "\u{feff}CREATE DATABASE shop;\r\n\\c shop\r\n";
    for (index, lab) in Lab::for_each_user(settings).into_iter().enumerate() {
        if !has("postgres", is_there) || !runs_are_apart(&lab) {
            return;
        }
        lab.write_all(&[
            ("cases/double/schema.sql", schema),
            ("cases/double/db/2.sql", "CREATE TABLE numbers (n int);"),
            ("cases/double/db/10.sql", "\\ir rows.sql\r\n"),
            ("cases/double/db/rows.sql", "INSERT INTO numbers VALUES (1);"),
            ("q.sql", "SELECT 2 * sum(n)::int FROM numbers; DROP TABLE numbers"),
        ]);
        lab.case("double-1", "INSERT INTO numbers VALUES (20);", "42\n");
        lab.case("double-2", "", "2\n");
        lab.case("double-3", "", "2\nshop|f\n");
        let line =
            "{run} && psql -At -c 'SELECT current_database(), usesuper FROM pg_user WHERE usename = user'";
        lab.write("cases/double-3/case.toml", format!("shell = \"{line}\""));
        lab.run("grade q.sql --jobs 1").success();
        if index == 0 {
            // From here on, only one case has the service.
            lab.write("cases/double/exercise.toml", "sources = ['q.sql']");
            lab.write("cases/double-1/case.toml", edited(settings, "sources = ['q.sql']", ""));
            lab.write("q.sql", "SELECT m FROM numbers;");
            lab.run("grade q.sql --case 1").code(1).stdout(contains("column \"m\" does not exist"));
            lab.write("cases/double/schema.sql", "CREATE TABEL numbers (n int);");
            lab.run("grade q.sql").code(2).stderr(contains("schema.sql:1: ERROR"));
        }
    }
}

#[test]
fn with_no_namespaces_no_one_is_marked() {
    for settings in ["network = 'loopback'", STUDENTS] {
        let mut lab = Lab::double(settings);
        lab.script("double.sh", DOUBLE_SH);
        lab.run("grade double.sh --sandbox off").code(2).stderr(contains("needs a private network"));
        lab.set("GABARITO_NAMESPACES", 1);
        lab.run("grade double.sh").code(2).stderr(contains("needs a private network"));
    }
}

#[test]
fn a_service_that_cannot_work_is_refused_at_its_line() {
    for (settings, words) in [
        ("[[service]]\nrun = 'x'", "needs `port`"),
        ("[[service]]\nrun = 'x'\nport = 70000", "line 3"),
        ("[[service]]\nrun = 'builtin:mysql'\nport = 1", "builtin:postgresql"),
        ("[[service]]\nrun = 'x'\nport = 1\nfiles = ['gone']", "gone"),
        (&format!("{STUDENTS}{TEACHERS}"), "two services have the port 80"),
        (&format!("args = ['x']\n{STUDENTS}"), "after {run}"),
        ("network = 'internet'", "loopback"),
    ] {
        Lab::double(settings).run("check").code(1).stdout(contains(words));
    }
}
