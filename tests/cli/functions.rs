//! Python functions, marked one by one as the exam asks.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

fn points(lab: &Lab, source: &str, status: i32) -> Vec<serde_json::Value> {
    lab.write("prova.py", source);
    let report = lab.json("grade prova.py --case example", status);
    let groups = report["groups"].as_array().unwrap();
    groups
        .iter()
        .map(|group| format!("{} {}", group["name"].as_str().unwrap(), group["passed"]).into())
        .collect()
}

#[test]
fn each_function_is_worth_its_points_and_one_mistake_costs_once() {
    needs!("python3");
    let lab = Lab::new();
    lab.write(
        "prova.py",
        edited(&bundled("sokoban/right/functions.py"), "return lin, col", "return lin, col + 1"),
    );
    let report = lab.json("grade prova.py", 1);
    assert_eq!(column(&report["groups"], "name"), ["main", "achaJogador", "moveJogador"]);
    assert_eq!(column(&report["groups"], "score"), [2.5, 0.0, 3.5]);
    assert_eq!(report["score"], 6.0);
    assert_eq!(report["partial"], false);
    assert_eq!(lab.json("grade prova.py --case '*-against-*'", 1)["partial"], true);
    let call = contains("achaJogador([[' ', ' ', '#'");
    lab.run("grade prova.py --case example")
        .code(1)
        .stdout(call.and(contains("should return (1, 3), but returned (1, 4)")));
}

#[test]
fn any_one_function_is_recognised_and_graded_alone() {
    needs!("python3");
    let lab = Lab::new();
    let source = bundled("sokoban/right/functions.py");
    let parts: Vec<_> = source.split("\n\n\n").collect();
    assert_eq!(
        points(&lab, &parts[0].replace("return None", "return None, None"), 1),
        ["main 0", "achaJogador 1", "moveJogador 0"]
    );
    assert_eq!(points(&lab, parts[1], 1), ["main 0", "achaJogador 0", "moveJogador 1"]);
    assert_eq!(points(&lab, parts[2], 1), ["main 1", "achaJogador 0", "moveJogador 0"]);
    assert_eq!(lab.json("grade prova.py --case example", 1)["cases"][1]["cause"], "missing-function");
}

#[test]
fn stray_prints_and_trial_calls_do_no_harm() {
    needs!("python3");
    let noisy = edited(
        &bundled("sokoban/right/functions.py"),
        "    return None",
        "    print('debug')\n    return None",
    );
    let source = format!(
        "print('hello')\n{noisy}\nprint(moveJogador([], 'x'))\nm = carregaMapa()\nif __name__ == '__main__':\n    main()\nexit()\n"
    );
    assert_eq!(points(&Lab::new(), &source, 0), ["main 1", "achaJogador 1", "moveJogador 1"]);
}

#[test]
fn an_untouched_starter_file_does_not_hide_the_answer_beside_it() {
    needs!("python3");
    let lab = Lab::new();
    lab.write("ana/recorte.py", bundled("recorte/starter/recorte.py"));
    lab.write("ana/ep1.py", bundled("recorte/right/function.py"));
    assert_eq!(lab.json("grade ana --samples", 0)["main_file"], "ep1.py");
}

#[test]
fn a_traceback_shows_only_the_students_lines() {
    needs!("python3");
    let lab = Lab::new();
    lab.write("prova.py", "def recorte_retangular(matriz):\n    return matriz[99]\n");
    let ours = contains("harness").or(contains("driver.py")).or(contains(lab.absolute("tmp")));
    lab.run("grade prova.py --samples")
        .code(1)
        .stdout(contains("File \"prova.py\", line 2").and(contains("should return")).and(ours.not()));
}

#[test]
fn the_argument_must_be_left_alone_and_the_result_new() {
    needs!("python3");
    let lab = Lab::new();
    for (program, cause) in [
        ("changes-its-argument", "wrong-argument"),
        ("returns-its-argument", "shared-list"),
        ("drops-last-row", "wrong-return"),
    ] {
        lab.write("prova.py", bundled_wrong("recorte", program));
        assert!(
            column(&lab.json("grade prova.py --samples", 1)["cases"], "cause").contains(&cause.into()),
            "{program}"
        );
    }
}

#[test]
fn the_report_says_which_way_a_file_was_graded() {
    needs!("python3");
    let lab = Lab::new();
    for (file, way) in [
        ("recorte/right/function.py", "function by function"),
        ("recorte/right/whole-program.py", "whole program"),
        ("sokoban/right/whole-program.py", "whole program"),
    ] {
        lab.write("prova.py", bundled(file));
        lab.run("grade prova.py --samples").success().stdout(contains(way));
    }
}

#[test]
fn a_main_that_skips_the_other_functions_breaks_the_rule() {
    needs!("python3");
    let lab = Lab::new();
    let inline = "next((i, l.index('@')) for i, l in enumerate(mapa) if '@' in l)";
    lab.write(
        "prova.py",
        bundled("sokoban/right/functions.py")
            .replace("% achaJogador(mapa)", &format!("% {inline}"))
            .replace("= achaJogador(mapa)", &format!("= {inline}")),
    );
    let report = lab.json("grade prova.py", 1);
    assert_has(&named(&report["rules"], "main-calls-the-others")["message"], "`main` must use achaJogador");
    assert_eq!(report["score"], 5.6);
}

#[test]
fn a_function_cannot_borrow_its_own_right_version() {
    needs!("python3");
    let lab = Lab::new();
    let borrow = "import glob, sys, os\nfolder = os.path.dirname(sys.modules['__main__'].__file__)\nright = {}\n\
                  def recorte_retangular(m):\n    exec(open(glob.glob(folder + '/../*/right-*.py')[0]).read(), right)\n    return right['recorte_retangular'](m)\n";
    lab.write("prova.py", borrow);
    lab.run("grade prova.py --samples --sandbox off").success();
    if has("Landlock", lab.run("grade --case example --sandbox require").get_output().status.success()) {
        lab.run("grade prova.py --samples").code(1).stdout(contains("IndexError"));
    }
}

#[test]
fn indirect_trials_and_a_table_of_functions_do_no_harm() {
    needs!("python3");
    let source =
        edited(&bundled("sokoban/right/functions.py"), "\nmain()\n", "\ndef play():\n    main()\nplay()\n");
    let source = edited(&source, "= moveJogador(", "= MOVES['any'](");
    let source = source
        + "MOVES = {'any': moveJogador}\ndef attempt():\n    return achaJogador(None)\nfound = attempt()\nprint(found)\n";
    assert_eq!(points(&Lab::new(), &source, 0), ["main 1", "achaJogador 1", "moveJogador 1"]);
}

#[test]
fn a_teachers_own_driver_compares_values_and_its_bugs_blame_no_student() {
    needs!("python3");
    let lab = Lab::double(
        "driver = 'driver.py'\n[[function]]\nname = 'f'\npoints = 1\nright = 'f.py'\n[[function]]\nname = 'main'\npoints = 1",
    );
    let driver = "def drive_f(record):\n    record.returns(record.call(1))\ndef drive_main(record):\n    record.run_as_program()\n";
    lab.write("cases/double/driver.py", driver);
    lab.write("cases/double/f.py", "def f(n):\n    return [{'a': n, 'b': 2}]\n");
    lab.write("s.py", "def f(n):\n    return [{'b': 2, 'a': n}]\ndef main():\n    print(42)\n");
    lab.run("grade s.py").success();
    lab.write("misnamed.py", "def g(n):\n    pass\n");
    lab.run("grade misnamed.py").code(1).stdout(contains("no function named exactly: f, main"));
    lab.write("cases/double/driver.py", edited(driver, "as_program", "as_programme"));
    lab.run("grade s.py").code(2).stderr(contains("driver failed"));
}
