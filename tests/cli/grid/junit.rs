use std::path::Path;

use super::{Row, java};
use crate::support::has;

fn row_for(name: &'static str, tests: &str) -> Option<Row> {
    let exercise = "sources = ['Calc.java']\nreference = 'ours/Calc.java'\n\
        [[suite]]\nname = 'unit'\nframework = 'junit'\nfiles = ['CalcTest.java']";
    let course =
        [("ex/exercise.toml", exercise), ("ex/ours/Calc.java", java::REFERENCE), ("ex/CalcTest.java", tests)];
    has("JUnit 5", Path::new("/usr/share/java/junit-jupiter-api.jar").exists())
        .then(|| Row::new(name, &course))
}

#[test]
fn habits() {
    needs!("javac");
    let tests = "import java.util.*;\nimport org.junit.jupiter.api.*;\nclass CalcTest {\n\
        @Test void doubles() { List<Integer> all = List.of(Math.abs(-4)); assert Calc.twice(all.get(0)) == 8; } \
        @Test void halves() { String said = \"\" + Calc.half(9); Assertions.assertEquals(\"4\", said); } }";
    let Some(mut row) = row_for("JUnit", tests) else { return };
    java::habits(&mut row);
    java::top_level(&mut row);
    row.check();
}

#[test]
fn a_factory_in_a_package_loses_only_the_tests_that_exit() {
    needs!("javac");
    let tests = "package course;\nimport java.util.stream.*;\nimport org.junit.jupiter.api.*;\nimport static course.Calc.twice;\n\
        class CalcTest { @TestFactory Stream<DynamicTest> doubles() { return Stream.of(0, 2, 4).map(n ->\n\
        DynamicTest.dynamicTest(\"of \" + n, () -> Assertions.assertEquals(2 * n, twice(n)))); }\n\
        @Nested class Half { int half = Calc.half(9);\n@Test void rounds() { Assertions.assertEquals(4, half); } } }";
    let Some(mut row) = row_for("JUnit's factories", tests) else { return };
    for (habit, from, to, mark) in [
        ("an exit in a test", "return 2 * n", "if (n == 0) System.exit(0); return 2 * n", 7.5),
        ("an exit before a test", "return n / 2", "System.exit(0); return 0", 7.5),
        ("a missing method in a field", "half", "other", 7.5),
        ("a missing method in an import", "twice", "other", 2.5),
    ] {
        row.marked(habit, &[("Calc.java", &java::REFERENCE.replace(from, to))], mark);
    }
    row.check();
}

#[test]
fn tests_for_junit_4_run_too() {
    needs!("javac");
    let tests = "import org.junit.*;\npublic class CalcTest {\n\
        @Test public void doubles() { Assert.assertEquals(8, Calc.twice(4)); }\n\
        @Test public void halves() { Assert.assertEquals(4, Calc.half(9)); } }";
    let is_installed = has("JUnit 4", Path::new("/usr/share/java/junit4.jar").exists());
    let Some(mut row) = row_for("JUnit 4", tests).filter(|_| is_installed) else { return };
    let text = java::REFERENCE.replace("return 2 * n", "BODY");
    row.cell_with("an exit", &[("Calc.java", &text)], "return 2 * n", ("System.exit(0); return 0", 5.0));
    row.check();
}
