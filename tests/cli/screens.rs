//! `display = true`: what programs draw on a virtual screen, however they end.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::Value;

use crate::support::*;

/// `None` where the machine cannot give Python a screen.
fn blessed(settings: &str, reference: &str, input: &str) -> Option<Lab> {
    let lab = Lab::new();
    let has_tk = lab.tool("python3").args(["-c", "import tkinter"]).status().unwrap().success();
    if !has("tkinter", has_tk) || !runs_are_apart(&lab) {
        return None;
    }
    lab.write("cases/draw/exercise.toml", format!("reference = 'right.py'\ndisplay = true\n{settings}"));
    lab.write("cases/draw/right.py", reference);
    lab.write("cases/draw-0/input", input);
    lab.run("bless --accept").success();
    Some(lab)
}

/// Each case runs one of `programs` in place of the reference's, and expects the reference's picture.
fn graded(settings: &str, reference: &str, programs: &[String]) -> Option<Vec<Value>> {
    let lab = blessed(settings, reference, "")?;
    for (index, program) in programs.iter().enumerate() {
        lab.shell(&format!("[ -e cases/draw-{index} ] || cp -r cases/draw-0 cases/draw-{index}")).success();
        lab.write(&format!("cases/draw-{index}/files/program.txt"), program);
    }
    lab.write("draw.py", "exec(open('program.txt').read())");
    let report: Value = serde_json::from_str(&stdout(&lab.run("grade draw.py --format json"))).unwrap();
    assert_eq!(lab.survivors(), Vec::<String>::new());
    Some(report["cases"].as_array().unwrap().clone())
}

fn causes(cases: &[Value]) -> Vec<&str> {
    cases.iter().map(|case| case["cause"].as_str().unwrap_or("pass")).collect()
}

#[test]
fn only_a_turtles_drawing_counts_however_slow_it_is_and_however_it_ends() {
    needs!("python3", "Xvfb");
    let star = |before: &str, turn: &str, after: &str| {
        format!("from turtle import *\n{before}\nfor _ in range(5): forward(150); {turn}\n{after}\n")
    };
    let programs = [
        star("speed(1); delay(500); shape('turtle')", "right(144)", "exitonclick()"),
        star("import time; setup(400, 300)", "right(144); time.sleep(60)", "bye()"),
        star("tracer(0); right(36)", "left(144)", "input('Press Enter')"),
        star("clearscreen(); assert Screen()._tracing == 0", "right(144)", ""),
        star(
            "home()\ntry: input()\nexcept EOFError: assert numinput('', '') is None",
            "right(144)",
            "input()",
        ),
        star("import time", "right(144)", "while True: time.sleep(1)"),
        star("from tkinter import messagebox", "right(144)", "messagebox.showinfo('Done')"),
        star("pensize(3)", "right(144)", ""),
        star("penup()", "right(144)", "done()"),
        "print('no turtle')".into(),
    ];
    let Some(cases) = graded("", &star("hideturtle()", "right(144)", "done()"), &programs) else { return };
    assert_eq!(causes(&cases[..7]), ["pass"; 7]);
    assert_eq!(causes(&cases[7..]), ["wrong-pixels", "blank-picture", "no-window"]);
    assert_has(&cases[7]["message"], "too thick");
}

#[test]
fn an_empty_loop_only_keeps_a_turtles_window_open() {
    needs!("python3", "Xvfb");
    let line = "import turtle\nturtle.setworldcoordinates(0, -9, 99, 9)\nturtle.forward(50)\n";
    let Some(lab) = blessed("time_limit = '3s'", line, "") else { return };
    // Nor does the window's size scale a world.
    lab.write("draw.py", format!("import turtle\nturtle.setup(400, 300)\n{line}while True:\n    pass\n"));
    lab.run("grade draw.py").success();
}

#[test]
fn a_case_that_calls_a_function_sees_nothing_of_the_students_own_demonstration() {
    needs!("python3", "Xvfb");
    let line = "import turtle\ndef line(length): turtle.forward(length)\n";
    let Some(lab) = blessed("input = 'code'", line, "line(50)") else { return };
    lab.write(
        "draw.py",
        format!("{line}turtle.left(30)\nturtle.circle(90)\nturtle.penup()\nturtle.exitonclick()"),
    );
    lab.run("grade draw.py").success();
}

#[test]
fn a_window_is_taken_when_its_program_has_finished_drawing_and_no_sooner() {
    needs!("python3", "Xvfb");
    let window = |rest: &str| {
        let start = "import time, tkinter\nroot = tkinter.Tk()\ncanvas = tkinter.Canvas(width=90, height=60)\ncanvas.pack()";
        format!("{start}\ndef draw(): canvas.create_oval(5, 5, 50, 50, fill='red')\n{rest}\n")
    };
    let programs = [
        window("root.geometry('+300+200'); root.after(300, draw); tkinter.mainloop()"),
        window("draw(); root.destroy()"),
        window("root.update(); time.sleep(2.6); draw(); root.mainloop()"),
        window("draw(); root.update()\nwhile True: time.sleep(1)"),
        window("draw(); root.geometry('100x100'); root.mainloop()"),
        window("draw(); root.update(); time.sleep(2.6); canvas.delete('all'); root.mainloop()"),
    ];
    let Some(cases) = graded("wall_limit = '5s'", &window("draw(); root.mainloop()"), &programs) else {
        return;
    };
    assert_eq!(causes(&cases), ["pass", "pass", "pass", "pass", "picture-size", "blank-picture"]);
}

#[test]
fn at_the_time_limit_a_still_picture_is_judged_and_a_changing_one_is_a_timeout() {
    needs!("python3", "Xvfb");
    let looping = |step: &str| {
        format!("import tkinter\nroot = tkinter.Tk()\nfor n in range(9**9): {step}; root.update()")
    };
    let programs = [looping("root['bg'] = 'red'"), looping("root['bg'] = f'#{n:06x}'")];
    let Some(cases) = graded("time_limit = '1500ms'", &looping("root['bg'] = 'red'"), &programs) else {
        return;
    };
    assert_eq!([&cases[0]["verdict"], &cases[1]["verdict"]], ["pass", "timeout"]);
}

#[test]
fn a_machine_with_no_screen_to_give_blames_no_student() {
    needs!("Xvfb");
    let without = |change: fn(&mut Lab), complaint: &str| {
        let mut lab = Lab::double("reference = 'right.sh'\ndisplay = true");
        lab.write("cases/double/right.sh", DOUBLE_SH);
        lab.write("cases/double-1/expected.files/screen.png.snap", "---\n---\n|P1 1 1 0|\n");
        lab.script("double.sh", DOUBLE_SH);
        change(&mut lab);
        lab.run("grade double.sh").code(2).stderr(contains(complaint)).stdout(contains("0 / ").not());
    };
    without(|lab| lab.limit_path_to(&["sh"]), "sudo apt install xvfb");
    without(|lab| lab.set("GABARITO_NAMESPACES", 0), "Linux namespaces");
    if runs_are_apart(&Lab::new()) {
        let with_broken_server = |lab: &mut Lab| {
            lab.limit_path_to(&["sh"]);
            lab.script("tools/Xvfb", "echo no keymap >&2; exit 1");
        };
        without(with_broken_server, "no keymap");
    }
}
