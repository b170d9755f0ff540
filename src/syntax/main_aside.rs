//! Keeping a student's `main` out of the way of the teacher's. No line moves.

use std::ops::Range;

use super::{Definition, Unit};

impl Unit {
    /// Where the teacher's code starts the program, the student's own `main` must neither clash with it nor run.
    /// Unless it `must_go`, it still starts the program when nothing else does.
    pub fn set_main_aside(&mut self, must_go: bool) {
        let conventions = self.language.conventions();
        if must_go && conventions.is_c_family {
            let Some(name) = std::mem::take(&mut self.outline.mains).pop() else { return };
            return self.rename_c_main(name);
        }
        let template = if must_go { &conventions.hidden_main } else { &conventions.idle_main };
        let Some(template) = template else { return };
        for span in std::mem::take(&mut self.outline.mains).into_iter().rev() {
            let new = template.replace("{main}", &self.source.text[span.clone()]);
            self.source.text.replace_range(span, &new);
        }
    }

    /// Where the teacher's code is added to this very file, which is then the one that is started.
    pub fn set_main_aside_for_good(&mut self) {
        self.set_main_aside(true);
        if let Some((guard, never)) = &self.language.conventions().main_guard
            && let Ok(guard) = guard.compiled()
        {
            self.source.text = guard.replace_all(&self.source.text, never).into_owned();
        }
    }

    /// Its text, with `status` in each call that ends the program. It is a guess, and may not build.
    pub fn text_exiting_with(&self, status: i32) -> String {
        let mut text = self.source.text.clone();
        for (exit, marked) in &self.language.conventions().exits {
            if let Ok(exit) = exit.compiled() {
                text = exit.replace_all(&text, marked.replace("{status}", &status.to_string())).into_owned();
            }
        }
        text
    }

    /// It is never linked, so what it calls need not exist. Only `main` may leave out its `return`.
    fn rename_c_main(&mut self, name: Range<usize>) {
        let definition = self.outline.definitions.iter().find(|found| found.span.contains(&name.start));
        let (Some(Definition { span, .. }), text) = (definition, &mut self.source.text) else { return };
        if !text[span.start..name.start].contains("void") && text[..span.end].ends_with('}') {
            text.insert_str(span.end - 1, " return 0; ");
        }
        text.replace_range(name, "own_main");
        text.insert_str(span.start, "static __inline__ __attribute__((unused)) ");
    }
}
