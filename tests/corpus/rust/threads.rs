use std::io::Read;

fn main() {
    let mut text = String::new();
    std::io::stdin().read_to_string(&mut text).unwrap();
    let copy = std::env::temp_dir().join("numbers");
    std::fs::write(&copy, &text).unwrap();
    let sum = move || std::fs::read_to_string(copy).unwrap().split_whitespace().skip(1).map(|x| x.parse::<i64>().unwrap()).sum::<i64>();
    println!("{}", std::thread::Builder::new().stack_size(1 << 28).spawn(sum).unwrap().join().unwrap());
}
