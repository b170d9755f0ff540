use std::{io::*,sync::mpsc,thread};
fn main(){let mut s=String::new();stdin().read_to_string(&mut s).unwrap();
let v:Vec<i64>=s.split_whitespace().skip(1).map(|x|x.parse().unwrap()).collect();let(tx,rx)=mpsc::channel();
thread::scope(|sc|for c in v.chunks(500){let tx=tx.clone();sc.spawn(move||tx.send(c.iter().sum::<i64>()).unwrap());});
drop(tx);println!("{}",rx.iter().sum::<i64>());}
