//! Pictures as goldens of a published course, and on a student's page.

use crate::pages::page_of;
use crate::served::{Served, course};
use crate::support::Lab;

/// It draws a row of two pixels, the second as bright as the input says.
fn drawing_course() -> Lab {
    let lab = course("");
    let settings = "reference = 'right/double.sh'\ncompare = 'image'\nhidden = ['double-secret']";
    lab.write("cases/double/exercise.toml", settings);
    lab.write("cases/double/right/double.sh", "read n; echo P2 2 1 2000 0 $((2 * n))");
    lab.run("bless --accept").success();
    lab
}

#[test]
fn a_student_sees_the_pictures_of_a_public_case_and_none_of_a_hidden_one() {
    needs!("git");
    let served = Served::start(drawing_course());
    let student = served.as_person("student-01");
    for (program, score, pictures) in [("echo P2 2 1 2000 900 42", 0.0, 3), ("echo P2 2 1 2000 0 42", 5.0, 0)]
    {
        let submission =
            student.graded(&student.upload("double", &[("double.sh", program.as_bytes())]).json(201));
        assert_eq!(submission["report"]["score"], score);
        let page = student.get(&page_of(&submission));
        assert_eq!(page.text(200).matches("<img src=\"data:image/png;base64,").count(), pictures);
    }
}
