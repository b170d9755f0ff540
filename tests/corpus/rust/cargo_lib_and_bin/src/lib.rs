pub fn total(s:&str)->i64{s.split_whitespace().skip(env!("SKIP").parse().unwrap()).map(|x|x.parse::<i64>().unwrap()).sum()}
