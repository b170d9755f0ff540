//! The bundled exercises, by name.

use super::builtin::Builtin;
use super::{minecraft, recorte, same, sokoban};

pub static ALL: [&Builtin; 4] = [&minecraft::BUILTIN, &recorte::BUILTIN, &same::BUILTIN, &sokoban::BUILTIN];

pub fn find(name: &str) -> Option<&'static Builtin> {
    ALL.into_iter().find(|builtin| builtin.name == name)
}

pub fn names() -> String {
    ALL.map(|builtin| builtin.name).join(", ")
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::super::builtin::LARGEST_SIZE;
    use super::*;

    #[test]
    fn generated_inputs_lie_in_the_graded_domain_and_shrink_without_panic() {
        for builtin in ALL {
            for seed in 0..300 {
                let input = (builtin.generate)(&mut Rng::with_seed(seed), 1 + seed as u32 % LARGEST_SIZE);
                assert_eq!((builtin.validate)(&input), Ok(()), "{}:\n{input}", builtin.name);
                assert!(!builtin.answer(input.as_bytes()).unwrap().is_empty());
                if seed % 10 == 3 {
                    assert!(!(builtin.shrink)(&input).contains(&input), "{}:\n{input}", builtin.name);
                }
            }
        }
    }

    #[test]
    fn a_mangled_input_is_solved_or_refused_with_a_line() {
        let mut rng = Rng::with_seed(7);
        for builtin in ALL {
            for _ in 0..2000 {
                let mut input = (builtin.generate)(&mut rng, 8).into_bytes();
                let at = rng.usize(..input.len());
                match rng.u8(..3) {
                    0 => input.truncate(at),
                    1 => input[at] = *rng.choice(b"\n -0@9\xff,\t").unwrap(),
                    _ => drop(input.remove(at)),
                }
                if let Err(error) = builtin.answer(&input) {
                    assert!(error.to_string().starts_with("line "), "{error}");
                }
            }
        }
    }
}
