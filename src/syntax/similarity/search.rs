//! From the works of a class to its most alike pairs, with their passages.

use super::fingerprints::Starter;
use super::{Alike, Pair, RankOptions, Work, passages, ranking};
use crate::Source;
use base::parallel;

/// The most similar pairs, best first. The result does not depend on `options.jobs`.
pub fn rank(works: &[Work], starter: &[Source], options: &RankOptions) -> Alike {
    let starter = Starter::new(starter);
    let prints = parallel::map(works, options.jobs, |work| starter.fingerprints(work.sources));
    let teams: Vec<usize> = works.iter().map(|work| work.team).collect();
    let Alike { pairs: best, total } = ranking::best_pairs(&prints, &teams, options);
    drop(prints);

    // Parsing the few reported works again costs less than holding the tokens of the whole class.
    let mut reported: Vec<usize> = best.iter().flat_map(|pair| [pair.left, pair.right]).collect();
    reported.sort_unstable();
    reported.dedup();
    let codes = parallel::map(&reported, options.jobs, |&work| starter.read(works[work].sources));
    let code_of = |work: usize| &codes[reported.partition_point(|&other| other < work)];
    let pairs = parallel::map(&best, options.jobs, |pair| Pair {
        passages: passages::between(code_of(pair.left), code_of(pair.right)),
        ..*pair
    });
    Alike { pairs, total }
}
