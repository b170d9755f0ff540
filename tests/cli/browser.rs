//! Chromium, driven by real clicks and keys through chromedriver.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::http;
use crate::support::{Lab, wait_until};

pub const ENTER: &str = "\u{e007}";
pub const ESCAPE: &str = "\u{e00c}";
pub const TAB: &str = "\u{e004}";
pub const HOME: &str = "\u{e011}";
pub const END: &str = "\u{e010}";
pub const RIGHT: &str = "\u{e014}";
pub const DOWN: &str = "\u{e015}";

pub struct Browser {
    driver: Child,
    port: u16,
    session: String,
}

impl Browser {
    pub fn new(lab: &Lab) -> Self {
        let mut driver = lab.tool("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port = lines
            .filter_map(|line| line.split_once("successfully on port ")?.1.trim_end_matches('.').parse().ok())
            .next();
        let mut browser = Self { driver, port: port.unwrap(), session: String::new() };
        // With each site in a process of its own, chromedriver can lose a frame that moves between two sites.
        let flags = "headless disable-gpu disable-quic no-first-run disable-background-networking \
            disable-component-update disable-sync disable-site-isolation-trials window-size=1440,900";
        let sandbox = rustix::process::geteuid().is_root().then_some("no-sandbox");
        let flags: Vec<_> = flags.split(' ').chain(sandbox).map(|flag| format!("--{flag}")).collect();
        let options = json!({"binary": which::which("chromium").unwrap(), "args": flags});
        let wanted = json!({"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "SEVERE"}});
        let session = browser.call("", json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.session = format!("/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    fn send(&self, command: &str, arguments: &Value) -> http::Reply {
        http::send(self.port, "POST", &format!("/session{}{command}", self.session), &arguments.to_string())
    }

    #[track_caller]
    fn call(&self, command: &str, arguments: Value) -> Value {
        let reply = self.send(command, &arguments);
        assert_eq!(reply.status, 200, "{command} {arguments}: {}", reply.body);
        serde_json::from_str::<Value>(&reply.body).unwrap()["value"].take()
    }

    /// For looking, never for acting. It looks again if the page was replaced meanwhile.
    #[track_caller]
    pub fn read(&self, expression: &str) -> Value {
        let script = json!({"script": format!("return {expression}"), "args": []});
        for _ in 0..50 {
            let reply = self.send("/execute/sync", &script);
            if reply.status == 200 {
                return serde_json::from_str::<Value>(&reply.body).unwrap()["value"].take();
            }
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
        self.call("/execute/sync", script)
    }

    fn settle(&self) {
        wait_until("the page is idle", || self.read("document.body?.ariaBusy") != "true");
    }

    pub fn open(&self, address: &str) {
        self.call("/url", json!({"url": address}));
        self.settle();
    }

    /// Goes to a new tab, and returns its handle.
    pub fn open_tab(&self, address: &str) -> Value {
        let handle = self.call("/window/new", json!({"type": "tab"}))["handle"].take();
        self.switch_to(&handle);
        self.open(address);
        handle
    }

    pub fn switch_to(&self, tab: &Value) {
        self.call("/window", json!({"handle": tab}));
    }

    /// The one that a link has just opened.
    pub fn switch_to_other_tab(&self) {
        let ask = |what: &str| {
            let reply = http::send(self.port, "GET", &format!("/session{}/{what}", self.session), "");
            serde_json::from_str::<Value>(&reply.body).unwrap()["value"].take()
        };
        let own = ask("window");
        let other = || ask("window/handles").as_array().unwrap().iter().find(|tab| **tab != own).cloned();
        wait_until("a tab opens", || other().is_some());
        self.switch_to(&other().unwrap());
    }

    /// The page's first. Opening an address leaves it.
    pub fn enter_frame(&self) {
        self.call("/frame", json!({"id": 0}));
    }

    /// For the site that is open.
    pub fn set_cookie(&self, name: &str, value: &str) {
        self.call("/cookie", json!({"cookie": {"name": name, "value": value}}));
    }

    /// With the mouse, by so many pixels to the right.
    pub fn drag(&self, selector: &str, pixels: i32) {
        let element = self.call("/element", json!({"using": "css selector", "value": selector}));
        let steps = json!([
            {"type": "pointerMove", "origin": element, "x": 0, "y": 0},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerMove", "origin": "pointer", "x": pixels, "y": 0},
            {"type": "pointerUp", "button": 0},
        ]);
        self.call("/actions", json!({"actions": [{"type": "pointer", "id": "mouse", "actions": steps}]}));
    }

    /// `back` or `refresh`.
    pub fn go(&self, way: &str) {
        self.call(&format!("/{way}"), json!({}));
        self.settle();
    }

    #[track_caller]
    fn click_found(&self, using: &str, value: &str) {
        let element = self.call("/element", json!({"using": using, "value": value}));
        let id = element.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        self.call(&format!("/element/{id}/click"), json!({}));
        self.settle();
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.click_found("css selector", selector);
    }

    /// The first link, button or summary that holds these words.
    #[track_caller]
    pub fn click_on(&self, words: &str) {
        self.click_found("xpath", &format!("(//a | //button | //summary)[contains(., \"{words}\")]"));
    }

    /// With no pause between the keys.
    pub fn keys(&self, keys: &str) {
        let strokes =
            keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})));
        self.call(
            "/actions",
            json!({"actions": [{"type": "key", "id": "keys", "actions": strokes.collect::<Vec<_>>()}]}),
        );
        self.settle();
    }

    /// As if it were picked in the chooser's dialog.
    pub fn choose_file(&self, selector: &str, path: &str) {
        let element = self.call("/element", json!({"using": "css selector", "value": selector}));
        let id = element.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        self.call(&format!("/element/{id}/value"), json!({"text": path}));
    }

    /// Drags files or folders from the desktop onto the page.
    pub fn drop_files(&self, paths: &[&str]) {
        for kind in ["dragEnter", "dragOver", "drop"] {
            let data = json!({"items": [], "files": paths, "dragOperationsMask": 1});
            let event = json!({"type": kind, "x": 100, "y": 200, "data": data});
            self.call("/goog/cdp/execute", json!({"cmd": "Input.dispatchDragEvent", "params": event}));
        }
    }

    /// The page's own. [`Self::read`] still works.
    pub fn turn_off_scripts(&self) {
        let off = json!({"cmd": "Emulation.setScriptExecutionDisabled", "params": {"value": true}});
        self.call("/goog/cdp/execute", off);
    }

    pub fn prefer_portuguese(&self) {
        let agent = json!({"userAgent": self.read("navigator.userAgent"), "acceptLanguage": "pt-BR"});
        self.call("/goog/cdp/execute", json!({"cmd": "Emulation.setUserAgentOverride", "params": agent}));
    }

    /// What can be seen of each match, with `|` between them.
    pub fn text(&self, selector: &str) -> String {
        let seen = "filter((found) => found.checkVisibility()).map((found) => found.innerText.trim())";
        self.read(&format!("[...document.querySelectorAll({})].{seen}.join('|')", json!(selector)))
            .as_str()
            .unwrap()
            .into()
    }

    pub fn pretend_to_be_a_phone(&self) {
        let size = json!({"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": false});
        self.call("/goog/cdp/execute", json!({"cmd": "Emulation.setDeviceMetricsOverride", "params": size}));
    }

    pub fn prefer_dark(&self) {
        let dark = json!({"features": [{"name": "prefers-color-scheme", "value": "dark"}]});
        self.call("/goog/cdp/execute", json!({"cmd": "Emulation.setEmulatedMedia", "params": dark}));
    }

    /// What axe finds on the page that is serious or critical. `AXE_SOURCE` names its script.
    pub fn serious_findings(&self) -> Vec<Value> {
        let source = std::env::var_os("AXE_SOURCE");
        if !crate::skipping::has("axe (AXE_SOURCE)", source.is_some()) {
            return Vec::new();
        }
        let axe = std::fs::read_to_string(source.unwrap()).unwrap();
        let brief = "(found) => [found.id, found.nodes.slice(0, 3).map((node) => node.html)]";
        let is_serious = "(found) => ['serious', 'critical'].includes(found.impact)";
        let script = format!(
            "{axe}; return axe.run().then((all) => all.violations.filter({is_serious}).map({brief}))"
        );
        self.call("/execute/sync", json!({"script": script, "args": []})).as_array().unwrap().clone()
    }

    /// Uncaught errors, and whatever the content policy refused.
    pub fn errors(&self) -> Vec<Value> {
        let log = self.call("/se/log", json!({"type": "browser"}));
        log.as_array().unwrap().iter().filter(|entry| entry["source"] != "network").cloned().collect()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        http::send(self.port, "DELETE", &format!("/session{}", self.session), "");
        let _ = self.driver.kill().and_then(|()| self.driver.wait());
    }
}
