fn main(){println!("{}",soma_lab::total(&std::io::read_to_string(std::io::stdin()).unwrap()));}
