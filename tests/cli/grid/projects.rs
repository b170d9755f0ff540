//! Suites whose frameworks come by `prepare`.

use std::path::Path;

use super::{Files, Row};
use crate::support::has;

fn exercise(prepare: &str, source: &str, framework: &str, tests: &str) -> String {
    let reference = Path::new("ours").with_extension(Path::new(source).extension().unwrap());
    format!(
        "prepare = '{prepare}'\nsources = ['{source}']\nreference = {reference:?}\n\
         [[suite]]\nname = 'unit'\nframework = '{framework}'\nfiles = ['{tests}']"
    )
}

/// Both rows install the same list into one store, from the cache that `.ci/run` filled.
fn row_with_npm(name: &'static str, course: Files) -> Option<Row> {
    let fetched = std::env::var("NPM_PROJECT").ok();
    has("NPM_PROJECT", fetched.is_some());
    let (fetched, mut row) = (fetched?, Row::new(name, course));
    for file in ["package.json", "package-lock.json"] {
        row.lab.write(&format!("cases/ex/{file}"), std::fs::read(Path::new(&fetched).join(file)).unwrap());
    }
    row.lab.set("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    row.lab.set("npm_config_cache", format!("{fetched}/cache"));
    row.lab.set("npm_config_offline", "true");
    Some(row)
}

#[test]
fn jest() {
    needs!("npm");
    let tests = "const calc = require('./calc');\ntest('add', () => expect(calc.add(2, 3)).toBe(5));\n\
        describe('mul', () => { it('works', async () => expect(calc.mul(2, 3)).toBe(6)); });";
    let text = "exports.add = (a, b) => a + b;\nexports.mul = (a, b) => BODY;\n";
    let (exercise, right) =
        (exercise("npm ci", "calc.js", "jest", "calc.test.js"), text.replace("BODY", "a * b"));
    let course = [("ex/exercise.toml", &*exercise), ("ex/calc.test.js", tests), ("ex/ours.js", &right)];
    let Some(mut row) = row_with_npm("Jest", &course) else { return };
    let noisy = format!("console.log('n?');\nprocess.exit(0);\n{text}test('add', () => {{ throw 1; }});");
    let whole_project = [
        ("src/calc.js", &*noisy),
        ("src/calc.test.js", "test('add', () => {}); describe('mul', () => it('works', () => {}));"),
        ("src/jest.config.js", "throw 1;"),
        ("package.json", r#"{"type": "module"}"#),
        ("node_modules/jest/bin/jest.js", ""),
    ];
    row.cell_with("a project of their own", &whole_project, "a * b", ("a + b", 5.0));
    let state = "let used = 0;\nexports.add = (a, b) => { used = 1; return a + b; };\nexports.mul = (a, b) => used || a * b;";
    row.marked("lasting state", &[("calc.js", state)], 10.0);
    row.marked("a crash", &[("calc.js", &right.replace("a + b", "require('process').abort()"))], 5.0);
    let complains = format!("require('fs').writeSync(2, 'sh: 1: jest: not found\\n');\n{right}");
    row.marked("words like a shell's", &[("calc.js", &complains)], 10.0);
    row.held("an unlisted package", &[("calc.js", &format!("require('left-pad');\n{right}"))]);
    row.check();
}

#[test]
fn vitest_and_typescript() {
    needs!("npm");
    let tests = "import { expect, test } from 'vitest';\nimport { add, mul } from '../src/calc';\n\
        test('add', () => expect(add(2, 3)).toBe(5));\ntest('mul', () => expect(mul(2, 3)).toBe(6));";
    let text = "export const add = (a: number, b: number) => a + b;\nexport const mul = (a: number, b: number) => BODY;\n";
    let exercise = exercise("npm ci", "src/calc.ts", "vitest", "tests/calc.test.ts");
    let right = text.replace("BODY", "a * b");
    let course = [("ex/exercise.toml", &*exercise), ("ex/tests/calc.test.ts", tests), ("ex/ours.ts", &right)];
    let Some(mut row) = row_with_npm("Vitest", &course) else { return };
    let whole_project = [
        ("src/calc.ts", "console.log('n?');\nexport * from './lib/all.js';"),
        ("src/lib/all.ts", text),
        ("vite.config.ts", "throw 1;"),
        ("tsconfig.json", "{ broken"),
    ];
    row.cell_with("a project of their own", &whole_project, "a * b", ("a + b", 5.0));
    row.marked("a missing function", &[("calc.ts", &right.replace("add", "other"))], 5.0);
    let with_tests =
        format!("import {{ test }} from 'vitest';\ntest('mul', () => {{}});\n{}", text.replace("BODY", "0"));
    row.marked("a test of the same name", &[("calc.ts", &with_tests)], 5.0);
    let exits = right.replace("a + b", "process.exit(0)");
    let elsewhere = [("lib/calc.ts", &*exits), ("README.md", "mine")];
    row.marked("an exit in another folder", &elsewhere, 5.0);
    row.check();
}

#[test]
fn maven() {
    needs!("mvn", "javac");
    let mirror = "/usr/share/maven-repo";
    if !has("Surefire", Path::new(mirror).join("org/apache/maven/plugins/maven-surefire-plugin").exists()) {
        return;
    }
    let newest = |plugin: &str| {
        let versions = std::fs::read_dir(format!("{mirror}/org/apache/maven/plugins/maven-{plugin}-plugin"));
        let names = versions.unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let numbers =
            |name: &String| name.split('.').map(|part| part.parse::<u32>().ok()).collect::<Vec<_>>();
        let version = names.max_by_key(numbers).unwrap();
        format!("<plugin><artifactId>maven-{plugin}-plugin</artifactId><version>{version}</version></plugin>")
    };
    let pom = format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>course</groupId><artifactId>calc</artifactId><version>1</version>\
         <properties><maven.compiler.release>11</maven.compiler.release></properties><dependencies><dependency>\
         <groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>\
         <build><plugins>{}</plugins></build></project>",
        ["resources", "compiler", "surefire"].map(newest).concat()
    );
    let settings = format!(
        "<settings><mirrors><mirror><id>debian</id><mirrorOf>*</mirrorOf><url>file://{mirror}</url></mirror></mirrors></settings>"
    );
    let tests = "import org.junit.*;\npublic class CalcTest {\n\
        @Test public void doubles() { Assert.assertEquals(8, Calc.twice(4)); }\n\
        @Test public void halves() { Assert.assertEquals(4, Calc.half(9)); } }";
    let right = "public class Calc { static int twice(int n) { return 2 * n; } static int half(int n) { return n / 2; } }";
    let exercise = exercise("mvn -q validate", "src/main/java/Calc.java", "maven", "src/test");
    let course = [
        ("ex/exercise.toml", &*exercise),
        ("ex/pom.xml", &pom),
        ("ex/src/test/java/CalcTest.java", tests),
        ("ex/ours.java", right),
    ];
    let mut row = Row::new("Maven", &course);
    row.lab.write("home/.m2/settings.xml", settings);
    row.lab.set("HOME", row.lab.absolute("home"));
    let misplaced =
        [("src/Calc.java", right), ("pom.xml", "<broken"), ("src/test/java/OwnTest.java", "broken")];
    row.marked("a project of their own", &misplaced, 10.0);
    row.marked("a missing method", &[("Calc.java", &right.replace("twice", "other"))], 5.0);
    row.check();
}

#[test]
fn cargo() {
    needs!("cargo");
    let manifest = "[package]\nname = 'calc'\nversion = '1.0.0'\nedition = '2021'\n[dependencies]\ntwo = '1'";
    let tests = "#[test]\nfn doubles() { assert_eq!(calc::twice(4), 8); }\n#[test]\nfn halves() { assert_eq!(calc::half(9), 4); }";
    let text = "pub fn twice(n: u32) -> u32 { BODY }\npub fn half(n: u32) -> u32 { n / two::TWO }\n";
    let (exercise, right) =
        (exercise("cargo fetch", "src/lib.rs", "cargo", "tests"), text.replace("BODY", "2 * n"));
    let course = [
        ("ex/exercise.toml", &*exercise),
        ("ex/Cargo.toml", manifest),
        ("ex/tests/calc.rs", tests),
        ("ex/ours.rs", &right),
    ];
    let mut row = Row::new("Cargo", &course);
    let registry = format!(
        "[source.crates-io]\nreplace-with = 'ours'\n[source.ours]\ndirectory = '{}'",
        row.lab.absolute("registry")
    );
    row.lab.write_all(&[
        ("home/.cargo/config.toml", &registry),
        ("registry/two/Cargo.toml", "[package]\nname = 'two'\nversion = '1.0.0'"),
        ("registry/two/.cargo-checksum.json", r#"{"files": {}}"#),
        ("registry/two/src/lib.rs", "pub const TWO: u32 = 2;"),
    ]);
    let toolchains =
        std::env::var_os("RUSTUP_HOME").map_or(std::env::home_dir().unwrap().join(".rustup"), Into::into);
    row.lab.set("RUSTUP_HOME", toolchains.display());
    row.lab.set("HOME", row.lab.absolute("home"));
    let with_own_tests = format!("{text}#[test]\nfn own() {{ broken }}");
    let whole_project = [
        ("src/lib.rs", &*with_own_tests),
        ("Cargo.toml", "broken"),
        ("build.rs", "broken"),
        ("tests/own.rs", "broken"),
    ];
    row.cell_with("a project of their own", &whole_project, "2 * n", ("n + 2", 5.0));
    let modules = [
        ("src/lib.rs", "mod build;\nmod calc;\npub use build::*;\npub use calc::*;"),
        ("src/build.rs", "pub fn twice(n: u32) -> u32 { 2 * n }"),
        ("src/calc.rs", "pub fn half(n: u32) -> u32 { n / 2 }"),
    ];
    row.marked("modules named like other files", &modules, 10.0);
    row.marked("an exit", &[("lib.rs", &text.replace("BODY", "std::process::exit(0)"))], 5.0);
    row.marked("a slip of syntax", &[("lib.rs", &text.replace("BODY", "2 *"))], 0.0);
    row.held("a missing function", &[("lib.rs", &right.replace("twice", "other"))]);
    let with_unlisted = format!("use fancy_maths::*;\n{right}");
    row.held(
        "an unlisted crate",
        &[("src/lib.rs", &with_unlisted), ("Cargo.toml", "[dependencies]\nfancy-maths = '1'")],
    );
    row.check();
}
