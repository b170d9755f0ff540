//! The Makefile, workflows and scripts of the students' repository.

use super::bundle::Bundle;
use super::install::{self, Origin};
use base::messages::Lang;
use base::text::shell_word;
use engine::course::Exercise;

/// Where students keep an exercise that is one of several.
pub fn folder_of(exercise: &Exercise) -> &str {
    exercise.settings.folder().unwrap_or(&exercise.name)
}

pub fn add(kit: &mut Bundle, exercises: &[&Exercise], origin: &Origin, lang: Lang) {
    let image = if origin.is_archive() { "ubuntu:24.04" } else { "rust:1" };
    let (makefile, grade, junit, reports) = match exercises {
        [_] => (
            include_str!("templates/Makefile.in"),
            ".gabarito/bin/gabarito grade .",
            " --report junit=report.xml",
            "report.xml",
        ),
        _ => {
            (include_str!("templates/Makefile-several.in"), "sh .gabarito/each.sh grade", "", "report-*.xml")
        }
    };
    let fill = |template: &str| {
        let values = [
            ("@IMAGE@", image),
            ("@LANG@", lang.code()),
            ("@GRADE@", grade),
            ("@JUNIT@", junit),
            ("@REPORTS@", reports),
        ];
        values.iter().fold(template.to_owned(), |text, (name, value)| text.replace(name, value))
    };
    kit.add("Makefile", fill(makefile));
    kit.add(".github/workflows/grade.yml", fill(include_str!("templates/github.yml")));
    kit.add(".gitlab-ci.yml", fill(include_str!("templates/gitlab.yml")));
    kit.add(".gitattributes", "cases/** -text\n*.sh text eol=lf\nMakefile text eol=lf\n");
    kit.add(
        ".gitignore",
        fill("/.gabarito/bin/\n/@REPORTS@\n*.zip\n*.o\n*.class\na.out\n__pycache__/\ncompiled/\n"),
    );
    kit.add_executable(".gabarito/install.sh", origin.script());
    kit.add_executable(".gabarito/tools.sh", install::tools_script(exercises, origin));
    if exercises.len() > 1 {
        add_index(kit, exercises, lang);
    }
}

/// The list of exercises: for the students, and for the script that grades them.
fn add_index(kit: &mut Bundle, exercises: &[&Exercise], lang: Lang) {
    let lines = |line: fn(&str, &str) -> String| {
        exercises
            .iter()
            .map(|exercise| line(&exercise.name, folder_of(exercise)))
            .collect::<Vec<_>>()
            .join("\n")
    };
    let calls = lines(|name, folder| format!("run_for {} {} \"$@\"", shell_word(name), shell_word(folder)));
    kit.add_executable(".gabarito/each.sh", include_str!("templates/each.sh").replace("# SETTINGS", &calls));
    let links = lines(|name, folder| format!("- [{name}](<{folder}/README.md>)"));
    kit.add("README.md", format!("{}\n\n{links}\n", words!(lang, "kit.several")));
}
