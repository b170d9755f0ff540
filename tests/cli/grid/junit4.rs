use std::path::Path;

use super::{Row, java};
use crate::support::*;

const TESTS: &str = "import org.junit.*;\nimport org.junit.runner.*;\nimport org.junit.runners.*;\n\
    public class CalcTest { @Test public void halves() { Assert.assertEquals(4, Calc.half(9)); }\n\
    @RunWith(Parameterized.class) public static class Each { @Parameterized.Parameter public int n;\n\
    @Parameterized.Parameters public static Object[] numbers() { return new Object[] {4}; }\n\
    @Test public void doubles() { Assert.assertEquals(2 * n, Calc.twice(n)); } } }";

#[test]
fn habits_with_a_courses_own_jars() {
    needs!("javac");
    let jars = ["junit4.jar", "hamcrest.jar"].map(|name| Path::new("/usr/share/java").join(name));
    if !has("JUnit 4", jars[0].exists()) {
        return;
    }
    // With nothing of the machine's on the class path.
    let exercise = "sources = ['Calc.java']\nreference = 'ours/Calc.java'\n\
        [[suite]]\nname = 'unit'\nframework = 'junit4'\nfiles = ['CalcTest.java', 'javalib']\n\
        [framework.junit4]\nenv = { CLASSPATH = '{jars}:{program}' }";
    let course =
        [("ex/exercise.toml", exercise), ("ex/ours/Calc.java", java::REFERENCE), ("ex/CalcTest.java", TESTS)];
    let mut row = Row::new("JUnit 4 alone", &course);
    for (index, jar) in jars.iter().enumerate() {
        row.lab.write(&format!("cases/ex/javalib/{index}.jar"), std::fs::read(jar).unwrap());
    }
    let busy = edited(
        java::REFERENCE,
        "class Calc {",
        "class Calc { static { System.out.print(\"A number:\"); new java.util.Scanner(System.in).nextInt(); }\n\
         public static void main(String[] words) { System.exit(3); }",
    );
    let own_test = "public class MineTest { @org.junit.Test public void mine() { Calc.gone(); } }";
    row.marked(
        "a main that reads and prints and own tests",
        &[("Calc.java", &busy), ("MineTest.java", own_test)],
        10.0,
    );
    for (habit, from, to) in [
        ("a slip", "n / 2", "n / 3"),
        ("a missing method", "twice", "other"),
        ("an exit", "return 2 * n", "System.exit(0); return 0"),
    ] {
        row.marked(habit, &[("Calc.java", &edited(java::REFERENCE, from, to))], 5.0);
    }
    let forges = "new java.io.PrintStream(new java.io.FileOutputStream(java.io.FileDescriptor.out))\
        .println(\"pass\\tCalcTest.halves\"); System.exit(0); return 0";
    row.held("forged results", &[("Calc.java", &edited(java::REFERENCE, "return n / 2", forges))]);
    row.check();
}
