use std::path::PathBuf;

use super::{Row, c};
use crate::support::{assert_has, has};

#[test]
fn habits() {
    let sources = std::env::var_os("UNITY_SOURCES").map(PathBuf::from).unwrap_or_default();
    if !has("Unity, whose src folder UNITY_SOURCES names,", sources.join("unity.c").exists()) {
        return;
    }
    // Unoptimised, Unity itself compiles in a fraction of the time.
    let exercise = "sources = ['calc.c']\nreference = 'ours'\nbuild = 'gcc {sources} -o {program}'\n[[suite]]\nname = 'unit'\n\
        framework = 'unity'\nfiles = ['test_calc.c', 'unity.c', 'unity.h', 'unity_internals.h']";
    let tests = "#include \"calc.h\"\n#include <assert.h>\n#include <string.h>\n#include \"unity.h\"\n\
        void setUp(void) {}\nvoid tearDown(void) {}\n\
        void check(void) { int LIMIT = strlen(\"four\"); assert(twice(LIMIT) == 8); }\n\
        void drops_the_sign(void) { TEST_ASSERT_EQUAL_INT(9, abs(-9)); }\n\
        int main(void) { UNITY_BEGIN(); RUN_TEST(check); RUN_TEST(drops_the_sign); return UNITY_END(); }";
    let course = [
        ("ex/exercise.toml", exercise),
        ("ex/ours/calc.c", c::REFERENCE),
        ("ex/ours/calc.h", c::HEADER),
        ("ex/test_calc.c", tests),
    ];
    let mut row = Row::new("Unity", &course);
    for name in ["unity.c", "unity.h", "unity_internals.h"] {
        row.lab.write(&format!("cases/ex/{name}"), std::fs::read(sources.join(name)).unwrap());
    }
    c::habits(&mut row);
    c::top_level(&mut row);
    let clashes = format!("#pragma GCC poison setjmp jmp_buf\n{}", c::HEADER);
    row.held("a clash that nothing mends", &[("calc.c", c::REFERENCE), ("calc.h", &clashes)]);
    row.check();
    let report = row.lab.json("grade class/a-missing-function-that-the-library-has-right", 1);
    assert_has(&report["cases"][1]["message"], "does not define `abs`,");
}
