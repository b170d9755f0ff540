use std::collections::BTreeSet;

use fastrand::Rng;
use regex::Regex;

use super::{Form, Hints, Number, Reach, Scale, Statement};

fn numbers(input: &str) -> Vec<Vec<i64>> {
    input.lines().map(|line| line.split_whitespace().map(|word| word.parse().unwrap()).collect()).collect()
}

/// Every input made from `examples`, and every shrinking of it, must be `valid`. Returns those that were made.
#[track_caller]
fn varied(examples: &[&str], valid: fn(&str) -> bool) -> BTreeSet<String> {
    let examples: Vec<_> = examples.iter().map(ToString::to_string).collect();
    let form = Form::learn(
        &examples,
        Hints { constants: Vec::from_iter(Number::read("777")), ..Hints::default() },
        false,
    )
    .unwrap();
    let (mut rng, mut made) = (Rng::with_seed(1), examples.clone());
    for round in 0..600 {
        let reach = if round < 200 { Reach::Within } else { Reach::Beyond };
        let parent = rng.choice(&made).unwrap().clone();
        let Some(input) = form.vary(parent.as_bytes(), &mut rng, reach) else { continue };
        let simpler = if round % 20 == 0 { form.simpler(&input, false) } else { Vec::new() };
        for text in simpler.iter().chain([&input]).map(|text| str::from_utf8(text).unwrap()) {
            assert!(valid(text), "{text}from\n{parent}by {form:?}");
        }
        made.push(String::from_utf8(input).unwrap());
    }
    let made = BTreeSet::from_iter(made);
    assert!(made.len() > 50, "only {made:?}");
    made
}

#[test]
fn a_count_follows_its_list_and_boundaries_and_constants_are_tried() {
    let made = varied(
        &["3\n5 1 40\n", "5\n9 2 7 7 31\n"],
        |input| matches!(&numbers(input)[..], [count, list] if count[..] == [list.len() as i64] && list.iter().all(|&n| n >= 0)),
    );
    assert!(
        made.iter().any(|input| input.starts_with("1\n")) && made.iter().any(|input| input.contains("777"))
    );
}

#[test]
fn a_matrix_keeps_its_sides_and_its_few_values() {
    varied(&["2 3\n1 1 1\n1 0 1\n", "3 4\n0 0 0 0\n0 1 0 0\n0 0 1 0\n"], |input| {
        let lines = numbers(input);
        let is_row =
            |row: &Vec<i64>| row.len() as i64 == lines[0][1] && row.iter().all(|cell| (0..=1).contains(cell));
        lines.len() as i64 == lines[0][0] + 1 && lines[1..].iter().all(is_row)
    });
    varied(&["1 2\n2 1\n", "2 1 3\n2 2 2\n2 3 3\n"], |input| {
        numbers(input).windows(2).all(|rows| rows[0].len() == rows[1].len())
    });
}

#[test]
fn edges_stay_among_the_vertices() {
    varied(&["3 2\n1 2\n2 3\n", "5 7\n1 2\n5 3\n2 4\n4 5\n3 1\n2 5\n1 4\n"], |input| {
        let lines = numbers(input);
        let is_edge = |edge: &Vec<i64>| edge.len() == 2 && edge.iter().all(|vertex| *vertex <= lines[0][0]);
        lines.len() as i64 == lines[0][1] + 1 && lines[1..].iter().all(is_edge)
    });
}

#[test]
fn several_tests_in_one_input_each_keep_their_count() {
    varied(&["1\n2\n8 30\n", "3\n3\n1 25 3\n1\n17\n4\n9 90 2 6\n"], |input| {
        let lines = numbers(input);
        lines.len() as i64 == 1 + 2 * lines[0][0]
            && lines[1..].chunks(2).all(|test| test[0] == [test[1].len() as i64])
    });
}

#[test]
fn tests_with_two_counted_blocks_are_understood_and_deeper_ones_keep_their_frame() {
    varied(
        &["2\n2\nfig 2.19\npear 3.10\n1\nfig 2\n3\nlime 0.54\nkale 1.71\nyam 9.20\n2\nyam 3\nkale 11\n"],
        |input| {
            let mut lines = input.lines();
            let tests: usize = lines.next().unwrap().parse().unwrap();
            let forms = [r"^\w+ \d+\.\d\d$", r"^\w+ \d+$"].map(|form| Regex::new(form).unwrap());
            let is_block = |form: &Regex| {
                let count = lines.next().and_then(|line| line.parse::<usize>().ok());
                count.is_some_and(|count| {
                    lines.by_ref().take(count).filter(|line| form.is_match(line)).count() == count
                })
            };
            forms.iter().cycle().take(2 * tests).all(is_block) && lines.next().is_none()
        },
    );
    varied(&["2\n1\n2\n10 25\n31 4\n2\n1\n7 90\n3\n5 5\n60 1\n8 12\n"], |input| {
        let frame: Vec<_> =
            numbers(input).iter().map(|line| if line.len() == 1 { line[0] } else { 0 }).collect();
        frame == [2, 1, 2, 0, 0, 2, 1, 0, 3, 0, 0, 0]
    });
}

#[test]
fn fields_keep_their_places_and_decimals() {
    varied(&["3 3\n123123\n1.5\n", "4 2\n4242\n0.75\n"], |input| {
        Regex::new(r"^\d+ \d+\n\d+\n\d+\.\d\d?\n$").unwrap().is_match(input)
    });
}

#[test]
fn commands_keep_their_arguments_and_a_closing_line_stays() {
    varied(&["push 3\npop\nend\n", "push 15\npush 2\npop\nadd 4 1\npush 8\npop\nend\n"], |input| {
        Regex::new(r"^(push \d+\n|pop\n|add \d+ \d+\n)*end\n$").unwrap().is_match(input)
    });
}

#[test]
fn a_drawing_and_its_moves_keep_their_own_characters() {
    varied(&["####\n# @#\n#$ #\n####\n\n\n", "#######\n#@$ $ #\n#######\n\nddebcbbddc\n"], |input| {
        Regex::new(r"^([#@$ ]+\n)+\n[bcde]*\n$").unwrap().is_match(input)
    });
}

fn form_of(examples: &[&str], hints: Hints) -> Form {
    Form::learn(&examples.iter().map(ToString::to_string).collect::<Vec<_>>(), hints, false).unwrap()
}

#[track_caller]
fn assert_keeps(examples: &[&str], inside: &str, beyond: &[&str]) {
    let form = form_of(examples, Hints::default());
    for input in examples.iter().chain([&inside]) {
        assert!(!form.goes_beyond(input.as_bytes()), "{input}by {form:?}");
    }
    for input in beyond {
        assert!(form.goes_beyond(input.as_bytes()), "{input}by {form:?}");
    }
}

#[test]
fn lengths_values_and_alphabets_are_those_of_the_cases() {
    let (longer, larger, zero) = ("5\n11 12 13 14 15\n", "2\n11 41\n", "2\n0 11\n");
    assert_keeps(&["2\n30 -9\n", "4\n11 40 -7 12\n"], "3\n20 -8 31\n", &[longer, larger, zero]);
    assert_keeps(&["banana\n", "cabbage\n", "ace\n"], "bacca\n", &["baxca\n", "ba\n", "cabbages\n"]);
    assert_keeps(&["3\n", "15\n", "11\n"], "7\n", &["8\n"]);
    assert_keeps(&["09:15\n", "23:40\n", "11:59\n"], "23:15\n", &["59:15\n", "2:315\n"]);
}

#[test]
fn what_every_case_keeps_among_its_values_is_kept() {
    assert_keeps(&["3\n11 11 40\n", "4\n12 20 35 38\n"], "3\n15 15 30\n", &["3\n15 30 16\n"]);
    assert_keeps(&["3\n11 40 13\n", "4\n38 20 35 12\n"], "3\n15 30 16\n", &["3\n15 30 15\n"]);
    assert_keeps(
        &["3 2\n11 40 13\n", "6 4\n38 20 35 12 17 19\n"],
        "4 3\n15 30 16 21\n",
        &["4 4\n15 30 16 21\n"],
    );
    assert_keeps(&["31 40\n", "50 22\n", "25 37\n"], "33 34\n", &["33 33\n"]);
    assert_keeps(&["2\n41 13\n41\n", "4\n38 20 35 12\n20\n"], "3\n15 30 16\n30\n", &["3\n15 30 16\n31\n"]);
}

#[test]
fn words_and_lines_that_are_always_as_long_as_each_other_stay_so() {
    assert_keeps(&["cat dog\n", "horse sheep\n", "cow hen\n"], "cat hen\n", &["cat sheep\n"]);
    assert_keeps(&["3 7\n", "81 25\n", "123 456\n"], "30 52\n", &["3 30\n"]);
    assert_keeps(&["abc\nbca\n", "aabcb\nccaba\n"], "abca\ncbaa\n", &["abca\ncba\n"]);
}

#[test]
fn trees_stacks_and_mazes_stay_so() {
    let trees = ["3\n1 2\n3 2\n", "6\n2 1\n1 3\n4 3\n4 5\n2 6\n"];
    assert_keeps(&trees, "4\n1 2\n3 2\n3 4\n", &["4\n1 2\n3 2\n1 3\n"]);
    let stacks = ["push 3\npop\n", "push 15\npush 2\npop\npop\npush 8\n"];
    assert_keeps(&stacks, "push 7\npop\npush 4\n", &["push 7\npop\npop\n"]);
    let mazes = ["####\n#@.#\n#..#\n####\n", "#####\n#.#.#\n#..@#\n#...#\n#####\n"];
    let (two_players, open) = ("####\n#@.#\n#.@#\n####\n", "####\n#@..\n#..#\n####\n");
    assert_keeps(&mazes, "####\n#..#\n#.@#\n####\n", &[two_players, open]);
}

#[test]
fn a_word_that_the_reference_names_is_never_respelt() {
    let hints = Hints { keywords: ["square".into(), "circle".into()].into(), ..Hints::default() };
    let (form, mut rng) =
        (form_of(&["square\n4\n", "circle\n19\n", "triangle\n7\n"], hints), Rng::with_seed(1));
    let made = (0..200).filter_map(|_| form.vary(b"square\n4\n", &mut rng, Reach::Beyond));
    let shapes: BTreeSet<_> =
        made.map(|input| String::from_utf8(input).unwrap().lines().next().unwrap().to_owned()).collect();
    assert_eq!(Vec::from_iter(shapes), ["circle", "square", "triangle"]);
}

#[test]
fn limits_are_read_as_statements_write_them() {
    let limits = |statement: &str| {
        let whole = |value: i128| value / Number::read("1").unwrap().0;
        Vec::from_iter(
            Statement::read(statement)
                .bounds
                .iter()
                .map(|own| (own.low.map(whole), whole(own.high), own.under.len())),
        )
    };
    assert_eq!(limits("n (1 <= n <= 10), and at most 80 letters."), [(Some(1), 10, 0), (None, 80, 0)]);
    assert_eq!(limits("2 ≤ n ≤ 1.000 notas entre 0,0 e 10,0."), [(Some(2), 1000, 0), (Some(0), 10, 0)]);
    assert_eq!(limits("One point for n <= 100, and two for n <= 5000."), [(None, 5000, 0)]);
    assert_eq!(limits("um inteiro entre -5 e 1,000."), [(Some(-5), 1000, 0)]);
    assert_eq!(
        limits(
            "$0 < q < 9$\n\\section*{Input}\n$2 \\le n \\leq\n2 \\cdot 10^{5}$, ($0 \\le a_{i}, b_i < n$), $|x| \\le 15\\,000$"
        ),
        [(Some(2), 200_000, 0), (Some(0), 199_999, 1), (Some(0), 199_999, 1), (None, 15_000, 0)]
    );
}

#[test]
fn an_input_grows_to_the_statements_limits_and_no_further() {
    let hints = Hints {
        statement: Statement::read("1 <= n <= 500, 1 <= k <= n, 0 <= a <= 10^9"),
        ..Hints::default()
    };
    let (form, mut rng) = (form_of(&["3 1\n5 1 40\n", "5 2\n9 2 7 7 31\n"], hints), Rng::with_seed(1));
    for scale in [Scale::Readable, Scale::Largest(1000)].repeat(20) {
        let input = form.grow(b"3 1\n5 1 40\n", &mut rng, scale, false).unwrap();
        let lines = numbers(str::from_utf8(&input).unwrap());
        let (n, k, list) = (lines[0][0], lines[0][1], &lines[1]);
        assert!(n == list.len() as i64 && (1..=n).contains(&k), "{lines:?}");
        assert!(list.iter().all(|value| (0..=1_000_000_000).contains(value)), "{lines:?}");
        assert!(if scale == Scale::Readable { n <= 60 } else { n == 500 }, "{n}");
    }
}

/// Readable inputs, grown from the last of `examples`.
fn grown(examples: &[&str], statement: &str) -> Vec<String> {
    let form = form_of(examples, Hints { statement: Statement::read(statement), ..Hints::default() });
    let (parent, mut rng) = (examples[examples.len() - 1].as_bytes(), Rng::with_seed(1));
    let made = (0..100).filter_map(|_| form.grow(parent, &mut rng, Scale::Readable, false));
    let made: Vec<_> = made.map(|input| String::from_utf8(input).unwrap()).collect();
    assert!(made.iter().any(|input| input.len() > 3 * parent.len()), "{made:?} by {form:?}");
    made
}

#[test]
fn a_length_may_be_twice_its_count_or_one_more() {
    for input in grown(&["1\n3 7\n", "3\n5 9 5 1 1 9\n"], "1 <= n <= 99") {
        assert!(matches!(&numbers(&input)[..], [n, list] if list.len() as i64 == 2 * n[0]), "{input}");
    }
    varied(
        &["1\n30 7\n", "4\n5 19 5 1 12\n"],
        |input| matches!(&numbers(input)[..], [n, list] if list.len() as i64 == n[0] + 1),
    );
}

#[test]
fn a_tree_grows_into_trees() {
    for input in grown(&["3\n1 2\n2 3\n", "5\n1 2\n1 3\n1 4\n1 5\n"], "2 <= n <= 99, 1 <= u, v <= n") {
        let (lines, mut reached) = (numbers(&input), BTreeSet::from([1]));
        for edge in lines[1..].iter().cycle().take(lines.len().pow(2)) {
            if edge.iter().any(|vertex| reached.contains(vertex)) {
                reached.extend(edge);
            }
        }
        assert!(lines.len() as i64 == lines[0][0] && reached.into_iter().eq(1..=lines[0][0]), "{input}");
    }
}

#[test]
fn later_lines_name_only_what_earlier_ones_brought_in() {
    let examples = ["2 0\nAlice\nBob\n", "3 2\nAlice\nCharlie\nBob\nAlice Charlie\nBob Charlie\n"];
    for input in grown(&examples, "1 <= n <= 17, 0 <= k <= 50") {
        let (pairs, names): (Vec<_>, Vec<_>) = input.lines().skip(1).partition(|line| line.contains(' '));
        assert!(pairs.iter().flat_map(|pair| pair.split(' ')).all(|name| names.contains(&name)), "{input}");
    }
}

#[test]
fn limits_follow_the_order_of_the_names_and_distinct_values_stay_so() {
    let statement = "Read top and n (1 <= n <= top <= 99), and n distinct numbers (1 <= x <= top).";
    for input in grown(&["6 1\n6\n", "4 2\n3 2\n"], statement) {
        let (lines, top) = (numbers(&input), numbers(&input)[0][0]);
        let inside = BTreeSet::from_iter(lines[1].iter().filter(|own| (1..=top).contains(own)));
        assert_eq!(inside.len() as i64, lines[0][1], "{input}");
    }
}

#[test]
fn the_statement_tells_which_number_counts_what() {
    let statement = "Read m and n (1 <= m, n <= 30). Then m lines with n characters each follow.";
    for input in grown(&["3 3\n...\n...\n...\n", "3 3\nXXX\nXXX\nXXX\n"], statement) {
        let (sides, rows) = (numbers(input.lines().next().unwrap()), Vec::from_iter(input.lines().skip(1)));
        assert!(rows.iter().all(|row| sides[0] == [rows.len() as i64, row.len() as i64]), "{input}");
    }
    let statement = "Read n, m and k (2 <= n <= 50, 1 <= m, k <= 20). The next m lines hold a and b (1 <= a, b <= n). \
                     No pair appears twice. The next k lines hold j and c (1 <= j <= n, 100 <= c <= 999).";
    for input in grown(&["10 1 1\n1 2\n1 300\n"], statement) {
        let lines = numbers(&input);
        let (edges, costs) = lines[1..].split_at(lines[0][1] as usize);
        assert_eq!(BTreeSet::from_iter(edges).len(), edges.len(), "{input}");
        assert!(edges.iter().flatten().all(|end| (1..=lines[0][0]).contains(end)), "{input}");
        assert!(costs.len() as i64 == lines[0][2] && costs.iter().all(|own| own[1] >= 100), "{input}");
    }
}

#[test]
fn limits_go_to_fields_by_name_and_primes_stay_prime() {
    let statement =
        "Two lines: m_1 m_2, then x_1 x_2. Here 0 < m_i <= 10^4 and 0 <= x_i < m_i. Each m_i is prime.";
    let (form, mut rng) = (
        form_of(
            &["11 13\n6 4\n", "941 947\n142 510\n"],
            Hints { statement: Statement::read(statement), ..Hints::default() },
        ),
        Rng::with_seed(1),
    );
    let made = (0..50).filter_map(|_| form.grow(b"11 13\n6 4\n", &mut rng, Scale::Readable, false));
    let made = Vec::from_iter(made.map(|input| numbers(str::from_utf8(&input).unwrap())));
    for (modulus, rest) in made.iter().flat_map(|lines| lines[0].iter().zip(&lines[1])) {
        assert!((2..*modulus).all(|factor| modulus % factor != 0) && rest < modulus, "{modulus} {rest}");
    }
    assert!(made.iter().any(|lines| lines[1][1] > 2000), "{made:?}");
}

#[test]
fn a_parent_comes_before_its_child_and_a_number_may_pass_64_bits() {
    let statement = "Read n (2 <= n <= 99), and then n-1 integers p_i (1 <= p_i < i).";
    for input in grown(&["4\n1 2 1\n", "3\n1 1\n"], statement) {
        assert!(numbers(&input)[1].iter().zip(2..).all(|(parent, child)| *parent < child), "{input}");
    }
    let lengths = Vec::from_iter(grown(&["2020\n"], "1 <= x <= 10^{40}").iter().map(|own| own.trim().len()));
    assert!((21..=40).contains(lengths.iter().max().unwrap()), "{lengths:?}");
}
