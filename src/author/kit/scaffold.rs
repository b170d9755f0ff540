//! The Makefile, workflows and scripts of the students' repository.

use itertools::Itertools;

use super::bundle::Bundle;
use super::install::{self, Origin};
use super::served;
use base::messages::Lang;
use base::text::shell_word;
use engine::course::Exercise;

/// Where students keep an exercise that is one of several.
pub fn folder_of(exercise: &Exercise) -> &str {
    exercise.settings.folder().unwrap_or(&exercise.name)
}

pub fn add(kit: &mut Bundle, exercises: &[Exercise], origin: &Origin, lang: Lang) {
    let image = if origin.is_archive() { "ubuntu:24.04" } else { "rust:1" };
    let (makefile, grade) = match exercises {
        [_] => (include_str!("templates/Makefile.in"), ".gabarito/bin/gabarito grade ."),
        _ => (include_str!("templates/Makefile-several.in"), "sh .gabarito/each.sh grade"),
    };
    let (junit, reports) = if exercises.len() == 1 {
        (" --report junit=report.xml", "report.xml")
    } else {
        ("", "report-*.xml")
    };
    let fill = |template: &str| {
        let text = template.replace("@IMAGE@", image).replace("@LANG@", lang.code());
        text.replace("@GRADE@", grade).replace("@JUNIT@", junit).replace("@REPORTS@", reports)
    };
    kit.add("Makefile", fill(makefile));
    kit.add(".github/workflows/grade.yml", fill(include_str!("templates/github.yml")));
    kit.add(".gitlab-ci.yml", fill(include_str!("templates/gitlab.yml")));
    kit.add(".gitattributes", "cases/** -text\n*.sh text eol=lf\nMakefile text eol=lf\n");
    let ignored = "/.gabarito/bin/\n/@REPORTS@\n*.zip\n*.o\n*.class\na.out\n__pycache__/\ncompiled/\nnode_modules/\ntarget/\n.venv/\n";
    kit.add(".gitignore", fill(ignored));
    kit.add_executable(".gabarito/install.sh", origin.script());
    kit.add_executable(".gabarito/tools.sh", install::tools_script(exercises, origin));
    if exercises.len() > 1 {
        add_index(kit, exercises, lang);
    }
}

pub fn add_submit(kit: &mut Bundle, exercises: &[Exercise], server: &str, lang: Lang) {
    let is_alone = exercises.len() == 1;
    let work_of = |exercise| if is_alone { "." } else { folder_of(exercise) };
    served::add_script(
        kit,
        server,
        exercises.iter().map(|exercise| (&*exercise.name, work_of(exercise))),
        lang,
    );
    kit.append("Makefile", "\nCOURSE_GOALS = submit enviar\ninclude .gabarito/course.mk\n");
    kit.append(".gitattributes", ".gabarito/* text eol=lf\n");
}

/// The list of exercises: for the students, and for the script that grades them.
fn add_index(kit: &mut Bundle, exercises: &[Exercise], lang: Lang) {
    let lines = |line: fn(&str, &str) -> String| {
        exercises.iter().map(|exercise| line(&exercise.name, folder_of(exercise))).join("\n")
    };
    let calls = lines(|name, folder| format!("run_for {} {} \"$@\"", shell_word(name), shell_word(folder)));
    kit.add_executable(".gabarito/each.sh", include_str!("templates/each.sh").replace("# SETTINGS", &calls));
    let links = lines(|name, folder| format!("- [{name}](<{folder}/README.md>)"));
    kit.add("README.md", format!("{}\n\n{links}\n", words!(lang, "kit.several")));
}
