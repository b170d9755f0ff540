fn main(){println!("cargo:rustc-env=SKIP=1");}
