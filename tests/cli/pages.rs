//! The class's page, in a real browser.

use assert_cmd::prelude::*;

use crate::class::{WRONG_SH, lab, run};
use crate::support::*;

/// Clicks as a teacher would, and leaves what it saw in the page's title.
const VISITOR: &str = r##"<script>addEventListener("load", () => {
  const names = () => [...document.querySelectorAll("#grid tbody tr:not([hidden]) th")].map((cell) => cell.textContent[0]).join("");
  const seen = [names()];
  for (const column of [1, 1, 4]) {
    document.querySelectorAll("#grid thead button")[column].click();
    seen.push(names());
  }
  const filter = document.getElementById("filter");
  filter.value = "BIA";
  filter.dispatchEvent(new Event("input"));
  seen.push(names());
  document.querySelector("#grid tbody tr:not([hidden]) td").click();
  const shown = document.querySelector("dialog[open]");
  seen.push(shown.textContent.includes("<img src=x onerror=window.hit=1>"), shown.textContent.includes("int main"));
  seen.push(document.querySelectorAll("img").length, document.querySelectorAll("#mistakes details").length);
  document.title = seen.join(" ");
})</script>"##;

#[test]
fn the_grid_sorts_filters_and_opens_a_student_whose_text_stays_text() {
    needs!("chromium");
    let lab = lab("");
    lab.script("class/ana.sh", DOUBLE_SH);
    lab.write(
        "class/bía<img src=y>.c",
        "#include <stdio.h>\nint main(void) { puts(\"</template><img src=x onerror=window.hit=1>\"); }",
    );
    lab.script("class/caio.sh", WRONG_SH);
    run(&lab, "class");
    lab.write("out/visited.html", lab.read("out/index.html") + VISITOR);
    let mut chromium = lab.tool("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
    ]);
    chromium.args(["--disable-component-update", "--disable-sync", "--dump-dom"]);
    chromium.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    chromium
        .arg(format!("--user-data-dir={}", lab.absolute("profile")))
        .arg(format!("file://{}", lab.absolute("out/visited.html")));
    let page = stdout(&chromium.assert().success());
    assert_eq!(
        page.split_once("<title>").unwrap().1.split_once("</title>").unwrap().0,
        "abc bca acb cba b true true 0 2"
    );
}
