//! `input = "terminal"`: each line is typed when the program waits for it.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::*;

const TRANSCRIPT: &str = "Name: Ana\nAge: 31\nAna is 31.\n";
const ASKS_IN_C: &str = r#"#include <stdio.h>
int main(void) {
    char name[40]; int age;
    printf("Name: "); scanf("%39s", name);
    printf("Age: "); scanf("%d", &age);
    printf("%s is %d.\n", name, age);
}
"#;

fn set_up(lab: &Lab) {
    lab.case("double-1", "Ana\n31\n", TRANSCRIPT);
}

fn asking(settings: &str) -> Lab {
    let lab = Lab::double(&format!("input = 'terminal'\ntime_limit = '5s'\n{settings}"));
    set_up(&lab);
    lab
}

#[track_caller]
fn assert_passes(name: &str, source: &str) {
    let lab = asking("");
    lab.write(name, source);
    lab.run(&format!("grade {name}")).success();
}

#[test]
fn c_is_typed_to_as_any_user_with_or_without_a_sandbox() {
    for lab in Lab::for_each_user("input = 'terminal'") {
        set_up(&lab);
        lab.write("ask.c", ASKS_IN_C);
        lab.run("grade ask.c").success();
        lab.run("grade ask.c --sandbox off").success();
    }
}

#[test]
fn cpp_is_typed_to() {
    needs!("g++");
    let source = r#"#include <iostream>
        int main() { std::string name; int age; std::ios::sync_with_stdio(false);
        std::cout << "Name: "; std::getline(std::cin, name); std::cout << "Age: "; std::cin >> age;
        std::cout << name << " is " << age << ".\n"; }"#;
    assert_passes("ask.cpp", source);
}

#[test]
fn python_is_typed_to_in_any_thread() {
    needs!("python3");
    let ask = "def ask():\n    name = input('Name: ')\n    print(f\"{name} is {input('Age: ')}.\")\n";
    assert_passes("ask.py", &format!("{ask}ask()\n"));
    assert_passes("ask.py", &format!("import threading\n{ask}threading.Thread(target=ask).start()\n"));
}

#[test]
fn java_is_typed_to() {
    needs!("javac");
    let source = r#"public class Ask { public static void main(String[] words) {
        var in = new java.util.Scanner(System.in);
        System.out.print("Name: "); String name = in.nextLine(); System.out.print("Age: ");
        System.out.println(name + " is " + in.nextInt() + "."); } }"#;
    assert_passes("Ask.java", source);
}

#[test]
fn racket_is_typed_to() {
    needs!("racket");
    let source = r#"#lang racket/base
        (display "Name: ") (define name (read-line))
        (display "Age: ") (printf "~a is ~a.\n" name (read))"#;
    assert_passes("ask.rkt", source);
}

#[test]
fn node_is_typed_to() {
    needs!("node");
    let with_readline = r#"const lines = require("readline").createInterface({input: process.stdin, output: process.stdout});
        lines.question("Name: ", name => lines.question("Age: ", age => { console.log(`${name} is ${age}.`); lines.close(); }));"#;
    assert_passes("ask.js", with_readline);
}

#[test]
fn a_line_is_not_typed_while_the_program_works_or_sleeps() {
    let slow = edited(ASKS_IN_C, r#"printf("Age: ");"#, r#"usleep(150000); printf("Age: ");"#);
    assert_passes("slow.c", &format!("#include <unistd.h>\n{slow}"));
}

#[test]
fn bless_stores_the_screen_and_the_diff_reads_as_one() {
    let lab = asking("reference = 'ask.c'");
    lab.write("cases/double/ask.c", ASKS_IN_C);
    lab.run("bless").success().stdout(contains("1 current"));
    lab.write("other.c", edited(ASKS_IN_C, "Age: ", "How old? "));
    lab.run("grade other.c").code(1).stdout(contains("-│ Age: 31")).stdout(contains("+│ How old? 31"));
}

#[test]
fn any_prompts_forgives_the_questions_and_never_the_answers() {
    let lab = asking("prompts = 'any'");
    for (name, age, answer, status) in [
        ("Who are you? ", "> ", "$n is $a.", 0),
        ("", "", "$n is $a.", 0),
        ("Your name\\n", "Your age\\n", "$n is $a.", 0),
        ("Name: ", "Age: ", "$n is 32.", 1),
        ("Ana is 31.\\n", "Ana is 31.\\n", "", 1),
        ("Hello\\nand welcome\\nName: ", "Age: ", "$n is $a.", 1),
    ] {
        lab.script("prog", &format!("printf '{name}'; read n; printf '{age}'; read a; echo \"{answer}\""));
        lab.run("grade prog").append_context("prompts", format!("{name} {age} {answer}")).code(status);
    }
}

#[test]
fn a_line_of_the_goldens_own_may_be_left_out_only_if_it_looks_like_a_question() {
    let lab = asking("prompts = 'any'");
    lab.script("prog", "printf '1) '; read n; printf '2) '; read a; echo \"$n is $a.\"");
    for (second, status) in [
        ("Type your age\n", 0),
        ("Age?\n", 0),
        ("Age:\n> ", 0),
        ("Hello\n", 1),
        ("Age?\nYears ", 0),
        ("Your data:\né ", 1),
    ] {
        lab.case("double-1", "Ana\n31\n", &format!("Type your name\nAna\n{second}31\nAna is 31.\n"));
        lab.run("grade prog").append_context("second", second).code(status);
    }
}

#[test]
fn a_wrong_answer_above_a_reworded_question_is_the_difference_that_is_shown() {
    let lab = asking("prompts = 'any'");
    lab.case("double-1", "Ana\n31\n", "Name: Ana\nHello\nAge: 31\nDone\n");
    for question in ["echo 'How old'", "printf 'How old? '", "true"] {
        lab.script("prog", &format!("printf 'Who? '; read n; echo Bye; {question}; read a; echo Done"));
        let shown = contains("`Bye` where `Hello`").and(contains("How old").not());
        lab.run("grade prog").append_context("question", question).code(1).stdout(shown);
    }
}

#[test]
fn the_prompt_that_meets_the_end_of_the_input_may_be_reworded_too() {
    let lab = asking("prompts = 'any'");
    lab.case("double-1", "2\n3\n", "Number 1: 2\n4\nNumber 2: 3\n6\nNumber 3: \nThat is all\n");
    for (question, factor, farewell, status) in [
        ("printf 'Next? '", "2", "echo; echo That is all", 0),
        ("echo Next", "2", "echo That is all", 0),
        ("true", "2", "echo That is all", 0),
        ("printf 'Next? '", "2", "echo; echo That is it", 1),
        ("printf 'Next? '", "2", "echo", 1),
        ("printf 'Next? '", "n", "echo; echo That is all", 1),
    ] {
        lab.script("prog", &format!("while {question}; read n; do echo $(({factor} * n)); done; {farewell}"));
        let report = lab.json("grade prog", status);
        assert_ne!(report["cases"][0]["cause"], "wants-more-input", "{question} {farewell}");
    }
}

#[test]
fn an_answer_too_many_is_no_prompt() {
    let lab = asking("prompts = 'any'");
    lab.case("double-1", "2\n3\n4\n", "Number: 2\neven\nNumber: 3\nNumber: 4\neven\n");
    for (condition, status) in [("[ $n != 3 ]", 0), ("true", 1)] {
        lab.script(
            "prog",
            &format!("for turn in 1 2 3; do read n; if {condition}; then echo even; fi; done"),
        );
        lab.run("grade prog").code(status);
    }
}

#[test]
fn asking_too_often_or_too_little_is_named_with_no_wait_for_a_limit() {
    let lab = asking("wall_limit = '10min'");
    let two = "printf 'Name: '; read n; printf 'Age: '; read a";
    for (body, cause) in [
        (format!("{two}; printf 'Town: '; read t || exit 1"), "wants-more-input"),
        (format!("{two}; until read t; do printf 'Again: '; done"), "wants-more-input"),
        (format!("{two}; printf 'Town: '; read t; echo \"$n is $a.\""), "wants-more-input"),
        ("printf 'Name: '; read n".into(), "unread-input"),
    ] {
        lab.script("prog", &body);
        assert_eq!(lab.failure("prog")["cause"], cause, "{body}");
    }
    lab.script("prog", &format!("{two}; cat; echo \"$n is $a.\""));
    lab.run("grade prog").success();
}

#[test]
fn much_output_after_the_end_of_the_input_is_endless_asking_unless_any_length_may_be_right() {
    let talk = "printf 'Name: '; read n; printf 'Age: '; read a; cat; echo \"$n is $a.\"; seq 100000";
    let [exact, searching] = ["", "compare = 'contains'"].map(asking);
    exact.script("prog", talk);
    assert_eq!(exact.failure("prog")["cause"], "wants-more-input");
    searching.script("prog", talk);
    searching.run("grade prog").success();
}

#[test]
fn keys_that_make_no_sense_at_a_terminal_are_refused() {
    asking("stderr = true").run("check").code(1).stdout(contains("a terminal shows stderr with stdout"));
    let lab = Lab::double("prompts = 'any'");
    lab.script("prog", DOUBLE_SH);
    lab.run("grade prog").code(2).stderr(contains("`prompts` needs input = \"terminal\""));
}

/// Each program asks three times, as its `ask` says, and tells of each even number and of the sum.
#[test]
fn any_way_of_asking_passes_and_no_wrong_line_passes_for_a_question() {
    let lab = asking("prompts = 'any'");
    lab.case("double-1", "3\n4\n5\n", "First: 3\nSecond: 4\n4 is even\nThird: 5\nSum is 12\n");
    let (right, wrong, held) = ((10.0, false), (0.0, false), (0.0, true));
    let programs = [
        ("printf 'What is number %s?\\nNumber: ' $turn", "true", right),
        ("printf 'Please enter a number\\n(any will do)\\n> '", "true", right),
        ("printf '\\nDigite o %sº número.\\nValor: ' $turn", "true", right),
        ("echo \"Number $turn\"", "true", right),
        ("echo Parcela", "true", right),
        ("printf 'Zero would do.\\nValue: '", "true", right),
        ("echo 'Thanks! Now type one more'", "true", right),
        ("echo Parcela", "printf 'Sum is 3. '", wrong),
        ("[ $turn != 2 ] && echo Parcela", "echo \"Partial $sum\"", wrong),
        ("[ $turn = 1 ] && echo 'Type three numbers'", "true", right),
        ("printf '%s> ' $turn", "true", right),
        ("[ $turn = 1 ] && echo 'Type three numbers'", "echo odd", wrong),
        ("[ $turn = 1 ] && printf 'Numbers: '", "echo \"$n is even\"", wrong),
        ("[ $turn = 1 ] && echo Numbers", "echo $sum", wrong),
        ("echo 'Type a number'", "echo odd", wrong),
        ("printf 'Number: '", "echo 'Invalid number'", wrong),
        ("printf 'Number: '", "echo \"Number: $n\"", wrong),
        ("printf '> '", "echo \"Sum is $sum\"", wrong),
        ("printf 'Number: '", "printf \"$n is even\"", wrong),
        ("true", "printf 'odd '", wrong),
        ("[ $turn = 1 ] && echo 'Type a number' || echo Parcela", "true", held),
    ];
    for (number, (ask, if_three, _)) in programs.iter().enumerate() {
        let tell = format!("[ $n = 4 ] && echo '4 is even'; [ $n = 3 ] && {if_three}");
        let body = format!(
            "sum=0; for turn in 1 2 3; do {ask}; read n; sum=$((sum + n)); {tell}; done; echo \"Sum is $sum\""
        );
        lab.script(&format!("class/s{number}/a.sh"), &body);
    }
    let results = lab.json("class class --out out --sandbox auto", 0);
    let misjudged = |(number, (ask, if_three, wanted)): (usize, &(&str, &str, (f64, bool)))| {
        let student = named(&results["students"], &format!("s{number}"));
        let got =
            (student["score"].as_f64().unwrap(), student["doubts"].to_string().contains("unclear-prompt"));
        (got != *wanted).then(|| format!("{ask}; {if_three}: {got:?}"))
    };
    assert_eq!(programs.iter().enumerate().filter_map(misjudged).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_program_may_ask_for_each_value_of_a_line_apart() {
    let lab = asking("prompts = 'any'");
    lab.case("double-1", "Ana 31\n", "Name and age: Ana 31\nAna is 31.\n");
    lab.write("ask.c", ASKS_IN_C);
    lab.run("grade ask.c").success();
    lab.write("ask.c", edited(ASKS_IN_C, "name, age)", "name, age + 1)"));
    lab.run("grade ask.c").code(1);
}

#[test]
fn what_a_question_starts_by_telling_is_an_answer() {
    let lab = asking("prompts = 'any'");
    lab.case("double-1", "3\n7\n", "Guess: 3\nToo low! Guess again: 7\nRight\n");
    for (again, passes, is_held) in [
        ("Too low! Next? ", true, false),
        ("Too low!\\nNext? ", true, false),
        ("Too high! Guess again: ", false, false),
        ("Guess again: ", false, true),
    ] {
        lab.script("prog", &format!("printf 'Number? '; read n; printf '{again}'; read n; echo Right"));
        assert_eq!(lab.json("grade prog", i32::from(!passes))["provisional"], is_held, "{again}");
    }
}

/// With 50 due, a coin of 25 leaves 25: that answer ends in the line that was typed.
#[test]
fn an_answer_that_ends_in_the_typed_line_is_still_an_answer() {
    let ways = [
        "printf 'Coin? '",
        "echo 'Please insert a coin'",
        "printf '\\nPlease insert a coin\\n\\n'",
        "printf 'Type a coin\\n> '",
        "echo Coin",
        "true",
    ];
    let amounts = [
        ("right", "echo \"Due: $due\"", 10.0),
        ("wrong", "echo \"Due: $((due == 25 ? 26 : due))\"", 0.0),
        ("missing", "[ $due = 25 ] || echo \"Due: $due\"", 0.0),
    ];
    let goldens = [
        ("", "Insert coin: "),
        ("", "Insert coin "),
        ("", "Insert a coin\n"),
        ("", "\nInsert coin: "),
        ("No notes\n", "Insert coin: "),
        ("No notes\n", "Insert a coin\n"),
    ];
    let mut misjudged = Vec::new();
    for (more, question) in goldens {
        let lab = asking("prompts = 'any'");
        for (case, coins) in [("double-1", &[25, 10, 5, 10][..]), ("double-2", &[25, 25])] {
            let (mut due, mut input, mut screen) = (50, String::new(), String::new());
            for coin in coins {
                input += &format!("{coin}\n");
                screen += &format!("Due: {due}\n{more}{question}{coin}\n");
                due -= coin;
            }
            lab.case(case, input, &format!("{screen}Change: 0\n"));
        }
        let mut wanted = Vec::new();
        for (number, ask) in ways.iter().enumerate() {
            for (kind, tell, score) in amounts {
                let turn = format!("{tell}; printf '{more}'; {ask}; read coin; due=$((due - coin))");
                let body = format!("due=50; while [ $due -gt 0 ]; do {turn}; done; echo 'Change: 0'");
                lab.script(&format!("class/{kind}{number}/a.sh"), &body);
                wanted.push((format!("{kind}{number}"), score));
            }
        }
        let results = lab.json("class class --out out --sandbox auto", 0);
        wanted.retain(|(name, score)| named(&results["students"], name)["score"] != *score);
        misjudged.extend(wanted.iter().map(|(name, _)| format!("{more}{question}: {name}")));
    }
    assert_eq!(misjudged, [""; 0]);
}

#[test]
fn a_question_on_its_own_line_may_end_in_the_typed_line() {
    let lab = asking("prompts = 'any'");
    lab.script("prog", "echo 'Type it'; read n; echo Bye");
    for (question, typed) in
        [("Enter a number >= 0", "0"), ("Enter a number, or to stop: 0", "0"), ("Press Enter:", "")]
    {
        lab.case("double-1", format!("{typed}\n"), &format!("{question}\n{typed}\nBye\n"));
        lab.run("grade prog").append_context("question", question).success();
    }
}
