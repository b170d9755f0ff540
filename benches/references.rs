//! How the minecraft, sokoban and recorte references scale, as whole processes.

mod support;

use support::{gabarito, medians, seconds, write};

fn sokoban(moves: usize) -> String {
    format!("@{}\n{}\n{}\n", " ".repeat(98), "#\n".repeat(98), "de".repeat(moves / 2))
}

fn recorte(rows: usize) -> String {
    format!("{rows} 5000\n{}", format!("{}1\n", "1 0 ".repeat(2499) + "0 ").repeat(rows))
}

fn main() {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let folder = scratch.path();
    println!("references:");
    for (exercise, rounds, what, small, large) in [
        (
            "minecraft",
            101,
            "1,000,000 × 1,000,000 against 3 × 3",
            "3 3\n123123\n1.5\n".into(),
            "1000000 1000000\n123123\n1.5\n".into(),
        ),
        ("sokoban", 5, "20,000 moves on 99 × 99 against 2,000", sokoban(2000), sokoban(20_000)),
        ("recorte", 5, "5,000 × 5,000 against 500 × 5,000", recorte(500), recorte(5000)),
    ] {
        write(&folder.join("small"), small);
        write(&folder.join("large"), large);
        let solve = |input| seconds(&mut gabarito(folder, &format!("solve {exercise} {input}")), 0) * 1000.0;
        let [small, large] = medians(rounds, [&|| solve("small"), &|| solve("large")]);
        println!("  {exercise}, {what}: {large:.1} ms against {small:.1} ms, {:.1} times", large / small);
    }
}
