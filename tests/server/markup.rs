//! What students write stays text, on every page that links lead to, in every header and in the log.

use std::collections::BTreeSet;

use regex::regex;

use crate::served::{Client, Reply, Served, course};

const MARKUP: &str = "\"'><x-planted onclick=planted()>";

/// Opens each page that can be reached from `start`. With `writes`, it also sends each form that takes some text.
struct Crawl<'c> {
    client: &'c Client,
    writes: bool,
    seen: BTreeSet<String>,
    /// Those that show the markup, as text.
    showing: BTreeSet<String>,
}

fn unescaped(attribute: &str) -> String {
    attribute.replace("&#x2f;", "/").replace("&amp;", "&")
}

fn assert_harmless(address: &str, reply: &Reply) {
    let header = |name| reply.headers.get(name).map_or("", |value| value.to_str().unwrap());
    assert!(reply.status < 500, "{address}: {}", reply.status);
    assert!(header("x-content-type-options") == "nosniff" && header("x-planted").is_empty(), "{address}");
    let policy = header("content-security-policy");
    assert!(policy.contains("default-src 'none'") || policy.contains("sandbox"), "{address}: {policy}");
    let is_shown = !header("content-disposition").starts_with("attachment");
    if is_shown && ["html", "xml"].iter().any(|kind| header("content-type").contains(kind)) {
        let live = regex!(r#"<x-planted|(?:href|src)="(?:javascript:|https?:..planted)"#).find(&reply.body);
        assert!(live.is_none(), "{address}: {live:?}");
    }
}

impl Crawl<'_> {
    fn from(client: &Client, start: &str, writes: bool) -> BTreeSet<String> {
        let mut crawl = Crawl { client, writes, seen: BTreeSet::new(), showing: BTreeSet::new() };
        crawl.open(start);
        crawl.showing
    }

    fn open(&mut self, address: &str) {
        if !self.seen.insert(address.into()) {
            return;
        }
        let page = self.client.get(address);
        assert_harmless(address, &page);
        if page.body.contains("&lt;x-planted") {
            self.showing.insert(address.into());
        }
        if self.writes {
            self.send_forms(&page.body);
        }
        for link in
            regex!(r#"<(?:a|img|iframe) [^>]*?(?:href|src)="((?:/|&#x2f;)[^"]*)"#).captures_iter(&page.body)
        {
            self.open(unescaped(&link[1]).split('#').next().unwrap());
        }
    }

    fn send_forms(&self, page: &str) {
        for form in regex!(r#"(?s)<form [^>]*action="([^"]+)"(.*?)</form>"#).captures_iter(page) {
            let mut fields = Vec::new();
            for tag in regex!(r#"<(?:input|textarea) [^>]*name="([^"]+)"[^>]*>"#).captures_iter(&form[2]) {
                let is_fixed = regex!(r#"type="(?:hidden|checkbox|radio)""#).is_match(&tag[0]);
                let value = regex!(r#"value="([^"]*)""#)
                    .captures(&tag[0])
                    .map_or("on".into(), |value| unescaped(&value[1]));
                fields.push((
                    tag[1].to_owned(),
                    if is_fixed { value } else { format!("{MARKUP}\nforged line") },
                ));
            }
            if fields.iter().any(|(_, value)| value.contains(MARKUP)) {
                let fields: Vec<_> = fields.iter().map(|(name, value)| (&**name, &**value)).collect();
                assert_harmless(&form[1], &self.client.post(&unescaped(&form[1]), &fields));
            }
        }
    }
}

#[test]
fn students_markup_stays_text_everywhere() {
    needs!("git");
    let lab = course("review = \"on-request\"\npresentation = true\ndeclaration = true");
    lab.write("roster.csv", format!("name,id\n\"student-01 {}\",1001\n", MARKUP.replace('"', "\"\"")));
    let served = Served::start(lab);
    let (student, teacher) = (served.as_person("1001"), served.as_person("teacher"));
    let script = format!("cat <<'END' | tee /dev/stderr\n{MARKUP}\n\x1b[2J\nEND\nexit 1\n");
    let markdown =
        format!("{MARKUP}\n\n[link](javascript:planted()) ![picture](https://planted.example/a.png)\n");
    let picture = "<svg xmlns=\"http://www.w3.org/2000/svg\"><x-planted/><script>planted()</script></svg>";
    let odd_names = [format!("{MARKUP}.txt"), "a\r\nx-planted: 1\x1b[2J.txt".into()];
    let files = [
        ("double.sh", &*script),
        ("README.md", &markdown),
        ("page.html", MARKUP),
        ("picture.svg", picture),
        ("not-a-picture.png", picture),
        (&odd_names[0], MARKUP),
        (&odd_names[1], MARKUP),
    ];
    let zip = crate::support::zipped(&files.map(|(name, text)| (name, text.as_bytes())));
    let receipt = student.upload("double", &[("<x-planted>.zip", &zip)]).json(201);
    let page = format!("/submissions/{}", student.graded(&receipt)["id"].as_str().unwrap());
    for refused in [
        "/%3Cx-planted%3E",
        "/assignments/%3Cx-planted%3E%0Aforged",
        "/submissions/1?repeated=%3Cx-planted%3E",
    ] {
        assert_harmless(refused, &student.try_send("GET", refused, &[("accept", "text/html")], ()).unwrap());
    }

    Crawl::from(&student, "/", true);
    assert!(Crawl::from(&student, "/", false).contains(&page));
    assert!(Crawl::from(&teacher, "/staff", false).contains(&page));
    let log = served.lab.read("server.log");
    assert!(!log.contains('\x1b') && log.lines().all(|line| regex!(r"^\d{4}-").is_match(line)), "{log}");
}
