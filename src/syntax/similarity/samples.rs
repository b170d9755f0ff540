//! Programs for the tests. In each language, two ways to print the mean and median of some numbers.

use crate::Grammar;

pub struct Sample {
    pub grammar: Grammar,
    pub comment: &'static str,
    /// Blank lines set its functions apart, and `$` marks each name that its author chose.
    pub marked: &'static str,
    pub independent: &'static str,
}

pub const SAMPLES: [Sample; 6] = [C, CPP, PYTHON, RACKET, JAVA, RUST];

pub const C: Sample = Sample {
    grammar: Grammar::C,
    comment: "//",
    marked: r#"#include <stdio.h>
typedef struct { int $items[1000]; int $count; } $List;

void $sort($List *$list) {
    for (int $i = 1; $i < $list->$count; $i++)
        for (int $j = $i; $j > 0 && $list->$items[$j - 1] > $list->$items[$j]; $j--) {
            int $held = $list->$items[$j];
            $list->$items[$j] = $list->$items[$j - 1];
            $list->$items[$j - 1] = $held;
        }
}

double $mean($List *$list) {
    double $sum = 0;
    for (int $i = 0; $i < $list->$count; $i++) $sum += $list->$items[$i];
    return $sum / $list->$count;
}

int main(void) {
    $List $list = {0};
    while (scanf("%d", &$list.$items[$list.$count]) == 1) $list.$count++;
    $sort(&$list);
    printf("%.2f %d\n", $mean(&$list), $list.$items[$list.$count / 2]);
    return 0;
}
"#,
    independent: r#"#include <stdio.h>
#include <stdlib.h>
int compare(const void *a, const void *b) { return *(int *)a - *(int *)b; }
int main(void) {
    int n = 0, x, *v = NULL;
    long total = 0;
    while (scanf("%d", &x) == 1) {
        v = realloc(v, (n + 1) * sizeof(int));
        v[n++] = x;
        total += x;
    }
    qsort(v, n, sizeof(int), compare);
    printf("%.2f %d\n", (double)total / n, v[n / 2]);
    return 0;
}
"#,
};

const CPP: Sample = Sample {
    grammar: Grammar::Cpp,
    comment: "//",
    marked: r#"template <typename $T> class $Series {
    std::vector<$T> $items;
public:
    void $add(const $T &$item) { $items.insert(std::lower_bound($items.begin(), $items.end(), $item), $item); }
    $T $median() const { return $items[$items.size() / 2]; }
    double $mean() const {
        double $sum = 0;
        for (const auto &$item : $items) $sum += $item;
        return $sum / $items.size();
    }
};

int main() {
    $Series<int> $series;
    for (int $value; std::cin >> $value;) $series.$add($value);
    auto $show = [](double $number) { std::cout << $number << "\n"; };
    $show($series.$mean());
    $show($series.$median());
}
"#,
    independent: r#"using namespace std;
int main() {
    vector<int> v;
    int x;
    while (cin >> x) v.push_back(x);
    if (v.empty()) return 1;
    sort(v.begin(), v.end());
    double total = accumulate(v.begin(), v.end(), 0.0);
    cout << total / v.size() << endl << v[v.size() / 2] << endl;
    return 0;
}
"#,
};

pub const PYTHON: Sample = Sample {
    grammar: Grammar::Python,
    comment: "#",
    marked: r#"class $Series:
    def __init__($self, $values):
        $self.$items = sorted($values)
    def $median($self):
        return $self.$items[len($self.$items) // 2]

def $mean($values):
    $total = 0
    for $value in $values:
        $total += $value
    return $total / len($values)

def $report($convert=int):
    $series = $Series([$convert($word) for $word in input().split(" ")])
    if not $series.$items:
        raise ValueError("no numbers")
    else:
        print(f"{$mean($series.$items):.2f}", $series.$median())
"#,
    independent: r#"import sys
numbers = []
for line in sys.stdin:
    numbers.extend(map(int, line.split()))
numbers.sort()
count = len(numbers)
if count == 0:
    sys.exit("no numbers")
average = sum(numbers) / count
print("%.2f %d" % (average, numbers[count // 2]))
"#,
};

const RACKET: Sample = Sample {
    grammar: Grammar::Racket,
    comment: ";",
    marked: r#"(struct $summary ($mean $median))

(define ($read-all)
  (let $loop ([$seen '()])
    (let ([$next (read)])
      (if (eof-object? $next) $seen ($loop (cons $next $seen))))))

(define ($total $items $combine)
  (cond [(empty? $items) 0]
        [else ($combine (first $items) ($total (rest $items) $combine))]))

(define ($summarise $items)
  (let* ([$count (length $items)] [$sorted (sort $items <)])
    ($summary (/ ($total $items +) $count) (list-ref $sorted (quotient $count 2)))))

(define ($show $result)
  (printf "~a ~a\n" ($summary-$mean $result) ($summary-$median $result)))
"#,
    independent: r#"#lang racket
(define numbers (list->vector (port->list read)))
(vector-sort! numbers <)
(define size (vector-length numbers))
(define sum (for/fold ([acc 0]) ([x (in-vector numbers)]) (+ acc x)))
(when (zero? size) (error "no numbers"))
(display (/ sum size))
(display " ")
(displayln (vector-ref numbers (quotient size 2)))
"#,
};

const JAVA: Sample = Sample {
    grammar: Grammar::Java,
    comment: "//",
    marked: r#"class $Series {
    private final List<Integer> $items = new ArrayList<>();
    void $insert(int $item) { $items.add($item); Collections.sort($items); }
    int $median() { return this.$items.get($items.size() / 2); }
    double $mean() {
        double $sum = 0;
        for (int $item : $items) $sum += $item;
        return $sum / $items.size();
    }
}

public class $Main {
    public static void main(String[] $args) {
        Scanner $input = new Scanner(System.in);
        $Series $series = new $Series();
        while ($input.hasNextInt()) $series.$insert($input.nextInt());
        System.out.println($series.$mean() + " " + $series.$median());
    }
}
"#,
    independent: r#"public class Main {
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        int[] v = new int[1000];
        int n = 0;
        long total = 0;
        while (in.hasNext()) {
            v[n] = Integer.parseInt(in.next());
            total += v[n++];
        }
        Arrays.sort(v, 0, n);
        System.out.printf("%f %d%n", (double) total / n, v[n / 2]);
    }
}
"#,
};

const RUST: Sample = Sample {
    grammar: Grammar::Rust,
    comment: "//",
    marked: r#"struct $Series { $items: Vec<i64> }

impl $Series {
    fn $median(&self) -> i64 { self.$items[self.$items.len() / 2] }
    fn $mean(&self) -> f64 {
        let mut $sum = 0;
        for $item in &self.$items { $sum += $item; }
        $sum as f64 / self.$items.len() as f64
    }
}

fn main() {
    let mut $series = $Series { $items: Vec::new() };
    for $line in std::io::stdin().lines() { $series.$items.push($line.unwrap().parse().unwrap()); }
    $series.$items.sort();
    println!("{} {}", $series.$mean(), $series.$median());
}
"#,
    independent: r#"fn main() {
    let text = std::io::read_to_string(std::io::stdin()).expect("input");
    let mut v: Vec<i64> = text.split_whitespace().filter_map(|word| word.parse().ok()).collect();
    let n = v.len();
    let total: i64 = v.iter().sum();
    let (_, middle, _) = v.select_nth_unstable(n / 2);
    println!("{} {}", total as f64 / n as f64, middle);
}
"#,
};
