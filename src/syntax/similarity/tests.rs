use super::{DEFAULT_MIN_SCORE, Pair, Passage, RankOptions, Span, Work, rank};
use crate::grammar::Grammar::{self, C, Python};
use crate::{Source, Syntax};

const EVERY_PAIR: RankOptions = RankOptions { top: usize::MAX, min_score: 0.0, jobs: 1 };

fn source(grammar: Grammar, text: impl Into<String>) -> Source {
    Source { path: "main".into(), syntax: Syntax::Grammar(grammar), text: text.into() }
}

#[derive(serde::Deserialize)]
struct Sample {
    grammar: Grammar,
    comment: String,
    marked: String,
    independent: String,
}

fn samples() -> Vec<Sample> {
    toml::from_str::<toml::Table>(include_str!("samples.toml")).unwrap()["sample"].clone().try_into().unwrap()
}

fn sample(grammar: Grammar) -> Sample {
    samples().into_iter().find(|sample| sample.grammar == grammar).unwrap()
}

impl Sample {
    fn original(&self) -> Source {
        source(self.grammar, self.marked.replace('$', ""))
    }

    fn independent(&self) -> Source {
        source(self.grammar, &self.independent)
    }

    /// Renamed, commented, spaced out and with its functions in reverse order.
    fn disguised(&self) -> Source {
        let parts: Vec<&str> = self.marked.rsplit("\n\n").collect();
        let text = parts.join("\n").replace('$', "my").replace(", ", " ,  ");
        source(self.grammar, text.replace('\n', &format!(" {} all my own work\n\n", self.comment)))
    }
}

fn rank_files(files: &[Source], starter: &[Source], options: &RankOptions) -> Vec<Pair> {
    let works: Vec<Work> =
        files.chunks(1).enumerate().map(|(team, sources)| Work { sources, team }).collect();
    rank(&works, starter, options).pairs
}

fn score_of(left: Source, right: Source, starter: &[Source]) -> f64 {
    rank_files(&[left, right], starter, &EVERY_PAIR).first().map_or(0.0, |pair| pair.score)
}

fn flagged(files: &[Source], starter: &[Source]) -> Vec<(usize, usize)> {
    let pairs = rank_files(files, starter, &RankOptions { min_score: DEFAULT_MIN_SCORE, ..EVERY_PAIR });
    pairs.iter().map(|pair| (pair.left, pair.right)).collect()
}

/// A C function that differs from seed to seed.
fn arithmetic(seed: u64, statements: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let body: String = (0..statements)
        .map(|_| format!("  x = x {} {};\n", ["+", "*", "^", "%"][random.usize(..4)], random.u32(1..300)))
        .collect();
    format!("int f{seed}(int x) {{\n{body}  return x;\n}}\n")
}

#[test]
fn names_comments_layout_and_order_change_nothing() {
    for sample in samples() {
        let score = score_of(sample.original(), sample.disguised(), &[]);
        assert_eq!(score, 1.0, "{:?}", sample.grammar);
    }
}

#[test]
fn a_class_of_three_flags_the_copy_alone() {
    for sample in samples() {
        let class = [sample.original(), sample.independent(), sample.disguised()];
        assert_eq!(flagged(&class, &[]), [(0, 2)], "{:?}", sample.grammar);
    }
}

#[test]
fn independent_solutions_score_well_below_the_threshold() {
    for sample in samples() {
        let score = score_of(sample.original(), sample.independent(), &[]);
        assert!(score < 0.7, "{:?}: {score}", sample.grammar);
    }
}

#[test]
fn library_names_and_literals_are_evidence() {
    for (from, to) in [("scanf", "sscanf"), ("1000", "999")] {
        let changed = source(C, sample(C).original().text.replace(from, to));
        let score = score_of(sample(C).original(), changed, &[]);
        assert!((DEFAULT_MIN_SCORE..1.0).contains(&score), "{from}: {score}");
    }
}

#[test]
fn python_quotes_and_docstrings_change_nothing() {
    let text =
        sample(Python).original().text.replace('"', "'").replace("(values):\n", "(values):\n    'Mine.'\n");
    assert_eq!(score_of(sample(Python).original(), source(Python, text), &[]), 1.0);
}

#[test]
fn untouched_starter_code_pairs_nobody() {
    for sample in samples() {
        let class = [sample.original(), sample.original(), sample.disguised()];
        assert_eq!(rank_files(&class, &[sample.original()], &EVERY_PAIR), [], "{:?}", sample.grammar);
    }
}

#[test]
fn only_what_students_add_to_the_starter_counts() {
    let given = arithmetic(0, 300);
    let class = [sample(C).original(), sample(C).independent(), sample(C).disguised()];
    let class = class.map(|own| source(C, format!("{given}{}", own.text)));
    assert_eq!(flagged(&class, &[]).len(), 3);

    let starter = [source(C, &given)];
    assert_eq!(flagged(&class, &starter), [(0, 2)]);
    let passages = &rank_files(&class, &starter, &EVERY_PAIR)[0].passages;
    assert!(!passages.is_empty());
    assert!(passages.iter().all(|passage| passage.left.first_line > given.lines().count()), "{passages:?}");
}

#[test]
fn defining_what_the_starter_calls_does_not_unmask_it() {
    let given: String = (0..40).map(|case| format!("print(solve({case}), check({case}))\n")).collect();
    let class = ["def solve(n): return n\ndef check(n): pass\n", "solve = abs\ncheck = str\n"];
    let [left, right] = class.map(|own| source(Python, format!("{own}{given}")));
    assert!(score_of(left, right, &[source(Python, given)]) < 0.2);
}

#[test]
fn tiny_and_empty_files_are_not_flagged() {
    let tiny = ["", "", "// to do", "int main(void) { return 0; }", "int main(void) { return 0; }"];
    let mut class = Vec::from(tiny.map(|text| source(C, text)));
    class.push(sample(C).original());
    assert!(rank_files(&class, &[], &EVERY_PAIR).iter().all(|pair| pair.score < 0.5));
    assert_eq!(rank(&[], &[], &EVERY_PAIR).pairs, []);
}

#[test]
fn padding_does_not_hide_a_copy() {
    let padded = source(C, sample(C).disguised().text + &arithmetic(1, 60));
    assert_eq!(flagged(&[sample(C).original(), padded], &[]), [(0, 1)]);
}

#[test]
fn a_copy_shared_by_most_of_the_class_is_flagged() {
    let copies = (0..30).map(|seed| sample(C).original().text + &arithmetic(seed, 0));
    let others = (30..40).map(|seed| arithmetic(seed, 40));
    let class: Vec<Source> = copies.chain(others).map(|text| source(C, text)).collect();
    let pairs = flagged(&class, &[]);
    assert_eq!(pairs.len(), 30 * 29 / 2);
    assert!(pairs.iter().all(|&(_, right)| right < 30));
}

/// `shared` in each of `count` files, with some statements of each one's own.
fn class_around(shared: &str, count: u64, own_statements: usize) -> Vec<Source> {
    (100..100 + count).map(|seed| source(C, shared.to_owned() + &arithmetic(seed, own_statements))).collect()
}

#[test]
fn code_that_everyone_holds_pairs_only_those_who_copied_the_rest() {
    let given = arithmetic(0, 200);
    let mut class = class_around(&given, 8, 20);
    class.extend([class[3].clone(), source(C, &given), source(C, &given)]);
    assert_eq!(flagged(&class, &[]), [(3, 8)]);
}

#[test]
fn a_ring_whose_members_each_add_something_is_flagged_whole() {
    let mut class = class_around(&sample(C).original().text, 16, 1);
    class.extend(class_around("", 4, 40));
    let pairs = flagged(&class, &[]);
    assert_eq!(pairs.len(), 16 * 15 / 2);
    assert!(pairs.iter().all(|&(_, right)| right < 16));
}

#[test]
fn a_class_that_is_all_one_copy_is_flagged() {
    let class = [vec![sample(C).original(); 5], vec![sample(C).disguised(); 5]].concat();
    assert_eq!(flagged(&class, &[]).len(), 10 * 9 / 2);
}

#[test]
fn the_same_choice_of_usual_parts_is_no_evidence_but_the_same_comments_are() {
    let of_parts = |parts: [u64; 2], remark: &str| {
        source(C, parts.map(|part| arithmetic(part, 20) + &format!("// {remark} {part}\n")).concat())
    };
    let usual = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];
    let class_with = |remark: &str| {
        let remarks = ["ana", "bia", "caio", "davi", "eva", "gil"];
        let mut class: Vec<_> =
            usual.into_iter().zip(remarks).map(|(parts, own)| of_parts(parts, own)).collect();
        class.push(source(
            C,
            format!("// {remark} 0\n// {remark} 1\n{}{}", arithmetic(1, 20), arithmetic(0, 20)),
        ));
        class
    };
    assert_eq!(flagged(&class_with("hugo"), &[]), []);
    assert_eq!(flagged(&class_with("ana"), &[]), [(0, 6)]);
}

#[test]
fn a_renamed_copy_of_usual_parts_is_told_by_its_spacing() {
    let of_parts = |parts: [u64; 2]| parts.map(|part| arithmetic(part, 20)).concat();
    let class_with = |respace: fn(String) -> String| {
        let usual = [[0, 2], [0, 3], [1, 2], [1, 3], [2, 3]].map(of_parts);
        let pair = [of_parts([0, 1]), of_parts([1, 0]).replace('x', "total")].map(respace);
        Vec::from_iter(usual.into_iter().chain(pair).map(|text| source(C, text)))
    };
    assert_eq!(flagged(&class_with(|text| text), &[]), []);
    assert_eq!(flagged(&class_with(|text| text.replace(" = ", "= ")), &[]), [(5, 6)]);
}

#[test]
fn values_read_the_same_assigned_or_returned() {
    let values = (1..40).map(|number| format!("x * {number}"));
    let assigned: String = values.clone().map(|value| format!("x = {value};\n")).collect();
    let returned: String = values.map(|value| format!("return {value};\n")).collect();
    let [left, right] = [assigned, returned].map(|body| source(C, format!("int f(int x) {{\n{body}}}")));
    assert_eq!(score_of(left, right, &[]), 1.0);
}

#[test]
fn a_pair_scores_less_where_its_classmates_are_nearly_as_alike() {
    let score_among = |shared: &str| {
        let mut class = class_around(&arithmetic(0, 60), 2, 15);
        class.extend(class_around(shared, 5, 15).into_iter().skip(2));
        let pairs = rank_files(&class, &[], &EVERY_PAIR);
        pairs.iter().find(|pair| (pair.left, pair.right) == (0, 1)).unwrap().score
    };
    let (varied, close) = (score_among(&arithmetic(1, 60)), score_among(&arithmetic(0, 60)));
    assert!(close < DEFAULT_MIN_SCORE && close < varied - 0.1, "{close} {varied}");
}

#[test]
fn the_default_list_is_the_start_of_the_full_ranking() {
    let class: Vec<Source> = (0..20).map(|seed| source(C, arithmetic(seed * seed % 17, 30))).collect();
    let all = rank_files(&class, &[], &EVERY_PAIR);
    let high = all.iter().filter(|pair| pair.score >= DEFAULT_MIN_SCORE).map(|pair| (pair.left, pair.right));
    let listed = flagged(&class, &[]);
    assert!(!listed.is_empty());
    assert_eq!(listed, Vec::from_iter(high));
}

#[test]
fn teammates_are_not_paired() {
    let sources = [sample(C).original()];
    let pairs = rank(&[7, 7, 2].map(|team| Work { sources: &sources, team }), &[], &EVERY_PAIR).pairs;
    assert_eq!(pairs.iter().map(|pair| (pair.left, pair.right)).collect::<Vec<_>>(), [(0, 2), (1, 2)]);
}

#[test]
fn passages_name_the_files_and_lines() {
    let (first, second) = (arithmetic(1, 7), arithmetic(2, 17));
    let file = |path: &str, text: String| Source { path: path.into(), syntax: Syntax::Grammar(C), text };
    let whole = [file("all.c", format!("{first}\n{second}"))];
    let split = [file("a.c", format!("// mine\n\n{second}")), file("b.c", first)];
    let pairs =
        rank(&[Work { sources: &whole, team: 0 }, Work { sources: &split, team: 1 }], &[], &EVERY_PAIR).pairs;
    let span = |file: &str, first_line, last_line| Span { file: file.into(), first_line, last_line };
    let expected = [
        Passage { left: span("all.c", 1, 10), right: span("b.c", 1, 10) },
        Passage { left: span("all.c", 12, 31), right: span("a.c", 3, 22) },
    ];
    assert_eq!(pairs[0].passages, expected);
}

#[test]
fn the_top_is_the_start_of_the_full_ranking_on_any_number_of_threads() {
    let class: Vec<Source> = (0..100).map(|seed| source(C, arithmetic(seed % 45, 15))).collect();
    let all = rank_files(&class, &[], &EVERY_PAIR);
    assert!(all.is_sorted_by(|a, b| a.score >= b.score));
    assert!(all.iter().all(|pair| pair.left < pair.right && (0.0..=1.0).contains(&pair.score)));
    for (top, jobs) in [(0, 2), (5, 1), (5, 3), (200, 0), (200, 7)] {
        assert_eq!(rank_files(&class, &[], &RankOptions { top, jobs, min_score: 0.0 }), all[..top]);
    }
}

#[test]
fn a_copy_is_found_beside_a_mebibyte_of_repetition() {
    for sample in samples() {
        for token in ["(", ")", "a<", "é "] {
            let noise = token.repeat((1 << 20) / token.len());
            let hostile = source(sample.grammar, sample.disguised().text + &noise);
            assert_eq!(flagged(&[sample.original(), hostile], &[]), [(0, 1)], "{:?} {token}", sample.grammar);
        }
    }
}

#[test]
fn lines_keep_their_numbers_after_repetition() {
    let padded = source(C, ";\n".repeat(5_000) + &arithmetic(1, 7));
    let pairs = rank_files(&[source(C, arithmetic(1, 7)), padded], &[], &EVERY_PAIR);
    assert_eq!(pairs[0].passages[0].right, Span { file: "main".into(), first_line: 5_001, last_line: 5_010 });
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    // Spaces, so that the parentheses are not dropped as mere repetition.
    let spaced = |bracket: &str| (bracket.repeat(100) + " ").repeat(1_000);
    let nested = source(Python, format!("x = {}1{}", spaced("("), spaced(")")));
    let pairs = rank_files(&[nested.clone(), nested], &[], &RankOptions { jobs: 2, ..EVERY_PAIR });
    assert!(pairs[0].score < DEFAULT_MIN_SCORE);
    assert_eq!(pairs[0].passages.len(), 1);
}
