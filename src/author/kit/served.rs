//! The files that let `make` reach a server, in a kit and in a repository that the server keeps.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::bundle::Bundle;
use base::messages::Lang;
use base::text::shell_word;
use engine::handin::File;

/// It holds the server's address.
pub const SERVER_FILE: &str = ".gabarito/server";
/// Each line has an assignment's name, a tab and its folder.
pub const ASSIGNMENTS_FILE: &str = ".gabarito/assignments";

/// All that lies outside the assignments' folders, in a student's repository.
pub fn top_of_repository(server: &str, folders: &[&str], lang: Lang) -> BTreeMap<PathBuf, File> {
    let mut top = Bundle::default();
    add_script(&mut top, server, folders.iter().map(|folder| (*folder, *folder)), lang);
    let other = if lang == Lang::En { Lang::Pt } else { Lang::En };
    top.add("README.md", [lang, other].map(|lang| words!(lang, "make.readme") + "\n").join("\n"));
    top.add("Makefile", include_str!("templates/served/top-Makefile.in"));
    // Every system then has the same bytes, in the repository and in what `make submit` sends.
    top.add(".gitattributes", "* -text\n");
    top.add(
        ".gitignore",
        "*.o\n*.class\n*.exe\na.out\n__pycache__/\ncompiled/\nnode_modules/\ntarget/\n.venv/\n.DS_Store\n",
    );
    top.files
}

/// `assignments` are names with their folders.
pub(super) fn add_script<'a>(
    kit: &mut Bundle,
    server: &str,
    assignments: impl Iterator<Item = (&'a str, &'a str)>,
    lang: Lang,
) {
    kit.add(SERVER_FILE, format!("{}\n", server.trim_end_matches('/')));
    kit.add(
        ASSIGNMENTS_FILE,
        String::from_iter(assignments.map(|(name, folder)| format!("{name}\t{folder}\n"))),
    );
    kit.add(".gabarito/course.mk", include_str!("templates/served/course.mk"));
    kit.add(".gabarito/course.sh", include_str!("templates/served/course.sh"));
    let words = [Lang::En, Lang::Pt].map(words_of_script).concat();
    kit.add(".gabarito/words.sh", format!("lang={}\n{words}", lang.code()));
}

/// As variables of the shell, each a format for `printf`.
fn words_of_script(lang: Lang) -> String {
    let words = [
        ("which", words!(lang, "submit.which", names = "%s")),
        ("no_server", words!(lang, "submit.no-server")),
        ("plain_http", words!(lang, "submit.plain-http", server = "%s")),
        ("ask_token", words!(lang, "submit.ask-token", server = "%s")),
        ("no_token", words!(lang, "submit.no-token", server = "%s")),
        ("no_answer", words!(lang, "submit.no-answer", server = "%s")),
        ("no_result", words!(lang, "submit.no-result")),
        ("odd_name", words!(lang, "make.odd-name", name = "%s")),
        ("no_tool", words!(lang, "make.no-tool", name = "%s")),
        ("not_here", words!(lang, "make.not-here")),
        ("staged", words!(lang, "make.staged", name = "%s")),
        ("kept", words!(lang, "make.kept", name = "%s")),
        ("updated", words!(lang, "make.updated")),
        ("current", words!(lang, "make.current")),
        ("unfinished", words!(lang, "make.unfinished")),
    ];
    words.map(|(name, format)| format!("{}_{name}={}\n", lang.code(), shell_word(&format))).concat()
}
