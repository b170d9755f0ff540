use std::path::Path;

use super::{Row, cpp};
use crate::support::has;

#[test]
fn habits() {
    needs!("g++");
    if !has("GoogleTest", Path::new("/usr/include/gtest/gtest.h").exists()) {
        return;
    }
    let exercise = format!(
        "sources = ['calc.cpp']\nreference = 'ours'\n{}\n[[suite]]\nname = 'unit'\nframework = 'googletest'\nfiles = ['calc_test.cc']",
        cpp::BUILD
    );
    let tests = "#include <gtest/gtest.h>\n#include \"calc.h\"\nusing std::vector;\n\
        TEST(Numbers, Doubles) { vector<int> LIMIT{4}; EXPECT_EQ(Calc().twice(LIMIT[0]), 8); }\n\
        TEST(Numbers, Divides) { EXPECT_EQ(gcd(12, 18), 6); }";
    let course = [
        ("ex/exercise.toml", &*exercise),
        ("ex/ours/calc.cpp", cpp::REFERENCE),
        ("ex/ours/calc.h", cpp::HEADER),
        ("ex/calc_test.cc", tests),
    ];
    let mut row = Row::new("GoogleTest", &course);
    cpp::habits(&mut row);
    row.check();
}
