//! What each command's help lists.

use crate::support::*;

#[test]
fn help_lists_only_the_shared_flags_that_a_command_uses() {
    let lab = Lab::new();
    let shared = ["--cases", "--exercise", "--case ", "--jobs", "--format", "--lang", "--sandbox"];
    let listed = |command: &str| {
        let help = stdout(&lab.run(&format!("{command} --help")).success());
        let is_listed =
            |flag: &&str| help.lines().any(|line| line.trim_start().starts_with('-') && line.contains(*flag));
        shared.into_iter().filter(is_listed).collect::<Vec<_>>()
    };
    assert_eq!(listed("grade"), shared);
    assert_eq!(listed("init"), ["--cases"]);
    assert_eq!(listed("merge"), ["--jobs", "--format", "--lang"]);
    assert_eq!(listed("solve"), [""; 0]);
    assert_eq!(listed(""), [""; 0]);
}
