//! `solve` and `replay`.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

const BOARD: &str = "2 1 3 1\n2 2 2 3\n2 3 3 1\n";
const SOLUTION: &str = "0 0\n\n0 0 1 0\n1 3 3 0\n3 3 1 0\n\n1 2\n\n0 0 0 0\n0 1 0 0\n1 1 0 0\n\n1 1\n\n0 0 0 0\n0 0 0 0\n0 0 0 0\n";

#[test]
fn the_worked_examples_come_out_as_the_statements_say() {
    let lab = Lab::new();
    let minecraft = "Total de Blocos: 1311\nTempo total: 1966.50s\nDiamantes: 58\nOuros: 123\nFerros: 197\n";
    lab.pipe("solve minecraft", "3 3\n123123\n1.5\n").success().stdout(minecraft);
    lab.pipe("solve minecraft", "3 3\n123123\n1,5").success().stdout(minecraft);
    lab.pipe("solve minecraft", "17 1\n0\n96.77\n").success().stdout(contains("70642.10s"));
    lab.pipe("solve recorte", "3 4\n0 0 0 0\n0 1 0 0\n0 0 1 0\n").success().stdout("1 0\n0 1\n");
    lab.pipe("solve sokoban", bundled("sokoban-example/input")).success().stdout(contains("foram: \nBdc\n"));
    lab.pipe("solve same", "1 2\n2 1\n").success().stdout("sem-solucao\n");
}

#[test]
fn a_sokoban_step_off_the_map_or_an_unknown_move_is_invalid() {
    let map = |row| format!("     0   1   2\n   +---+---+---+\n 0 {row}\n   +---+---+---+\n");
    let expected = format!(
        "Configuração inicial:\n{}Posição inicial: 0, 0\n\nDigite seus movimentos: >>>> Movimento e inválido\n\n\
         >>>> Movimento x inválido\n\n\n>>>> Movimento d válido\n\n{}O jogador moveu uma caixa\n\
         O jogador está na posição: 0, 1\n\n>>>> Movimento d inválido\n\nOs movimentos válidos foram: \nD\n",
        map("| @ | $ |   |"),
        map("|   | @ | $ |")
    );
    Lab::new().pipe("solve sokoban", "@$ \n\nexdd\n").success().stdout(expected);
}

#[test]
fn the_references_cover_their_stated_range() {
    let lab = Lab::new();
    for seed in ["-9223372036854775808", "18446744073709551615"] {
        lab.pipe("solve minecraft", format!("1000000 1000000\n{seed}\n1\n"))
            .success()
            .stdout(contains("Ferros: "));
    }
    let rows = format!("{}\n", " ".repeat(99)).repeat(97);
    lab.pipe("solve sokoban", format!("#\n{rows}{}@\n\nc\n", " ".repeat(98)))
        .success()
        .stdout(contains("posição: 97, 98"));
    lab.pipe("solve recorte", format!("2 5000\n{}1\n{}0\n", "0 ".repeat(4999), "0 ".repeat(4999)))
        .success()
        .stdout("1\n");
    let stripes: String = (0..30).map(|column| format!("{} ", column % 15 + 1)).collect();
    for board in [format!("{stripes}\n").repeat(30), "7 0 0\n7 900 0\n7 900 0\n".into()] {
        lab.write("board", board);
        lab.pipe("replay board", stdout(&lab.run("solve same board").success())).success();
    }
}

#[test]
fn a_file_as_people_save_it_reads_as_the_clean_one() {
    let lab = Lab::new();
    for (exercise, case) in [
        ("minecraft", "tiny-example"),
        ("recorte", "example"),
        ("sokoban", "example"),
        ("same", "small-example"),
    ] {
        let clean = bundled(&format!("{exercise}-{case}/input"));
        let expected = stdout(&lab.pipe(&format!("solve {exercise}"), clean.clone()).success());
        let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let tabs =
            if exercise == "sokoban" { clean.replace("#\n", "#\t\n") } else { clean.replace(' ', "\t") };
        let texts = [
            clean.replace('\n', "\r\n"),
            format!("\u{feff}{clean}"),
            format!("\n\n{clean}\n \n"),
            clean.trim_end().into(),
            tabs,
        ];
        for saved in texts.map(String::into_bytes).into_iter().chain([utf16]) {
            lab.pipe(&format!("solve {exercise}"), saved).success().stdout(expected.clone());
        }
    }
}

#[test]
fn malformed_input_is_refused_with_line_and_cause() {
    let lab = Lab::new();
    for (exercise, input, complaint) in [
        ("minecraft", "", "line 1: the input is empty"),
        ("minecraft", "3 3\n5\n", "line 2: the input ends before the time"),
        ("minecraft", "3 3\nx\n1\n", "line 2: the seed must be a whole number"),
        ("minecraft", "1000001 3\n1\n1\n", "line 1: the width m must be from 1 to 1000000"),
        ("minecraft", "3 3\n1\nnan\n", "line 3: the time per block"),
        ("recorte", "2 2\n0 1\n1\n", "line 3: the row has 1 values"),
        ("recorte", "3 1\n1\n", "line 2: the input ends after 1 of 3 rows"),
        ("recorte", "1 2\n0 0\n", "has no 1"),
        ("recorte", "5001 1\n", "line 1: the number of rows must be from 1 to 5000"),
        ("sokoban", "# #\n\nb\n", "no player"),
        ("sokoban", "#@#\n#@#\n\nb\n", "line 2: a second player"),
        ("sokoban", "#@#\n", "line 1: the input ends after the map"),
        ("sokoban", "#@#\nbcd\n", "line 2: `b` is not a cell"),
        ("same", "1 1\n1\n", "line 2: the row has 1 cells"),
        ("same", "1 1\n0 1\n", "line 2: a block floats"),
        ("same", &"1 ".repeat(33), "line 1: the board is larger than 32×32"),
    ] {
        lab.pipe(&format!("solve {exercise}"), input)
            .code(2)
            .stdout("")
            .stderr(contains(complaint).and(contains("panicked").not()));
    }
}

#[test]
fn replay_passes_any_legal_solution_and_names_each_broken_rule() {
    let lab = Lab::new();
    lab.write("board", BOARD);
    for right in
        [SOLUTION.into(), SOLUTION.replace('\n', " \r\n\r\n"), SOLUTION.replacen("0 0\n", "2 0\n", 1)]
    {
        lab.pipe("replay board", right).success();
    }
    let first_move = |position| SOLUTION.replacen("0 0\n", position, 1);
    for (answer, cause, words) in [
        (first_move("3 0\n"), "off-board", "Move 1 (3 0)"),
        (first_move("2 1\n"), "lone-block", "Move 1 (2 1)"),
        (edited(SOLUTION, "\n1 2\n", "\n2 3\n"), "empty-cell", "Move 2 (2 3)"),
        (edited(SOLUTION, "0 1 0 0", "1 0 0 0"), "wrong-board", "Move 2 (1 2)"),
        (SOLUTION[..SOLUTION.find("\n1 1\n").unwrap()].into(), "blocks-left", "after move 2"),
        (format!("{SOLUTION}fim\n"), "extra-text", "`fim`"),
        (format!("sem-solucao\n{SOLUTION}"), "not-a-move", "Move 1"),
        ("sem-solucao\n".into(), "false-no-solution", "has a solution"),
        (String::new(), "no-output", "printed nothing"),
        (edited(SOLUTION, "\n1 1\n", "\n2 0\n"), "rows-from-top", "bottom row"),
    ] {
        lab.write("answer", answer);
        let verdict = lab.json("replay board answer", 1);
        assert_eq!(verdict["cause"], cause);
        assert_has(&verdict["message"], words);
    }
    lab.write("stuck", "1 2\n");
    lab.pipe("replay stuck", "sem-solucao").success();
    lab.pipe("replay stuck", "").code(1);
}
