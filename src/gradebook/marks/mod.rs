//! Records + rulings + policy → a [`Mark`] for each person. No file is read here, and no program is run.

mod awaited;
mod book;
mod classmates;
mod comments;
mod mark;
mod marking;
mod reviewing;
mod roll;
mod row;
mod seen;
mod standing;
mod teams;
mod timing;
mod typed;
mod uncertainties;
mod unfinished;

pub use awaited::{Awaited, Pending};
pub use book::Gradebook;
pub use comments::PlacedComment;
pub use mark::{Adjustment, Feedback, Mark};
pub use reviewing::ReviewState;
pub use roll::{Inputs, Own, Roll, Setting};
pub use row::{Row, label_namesakes};
pub use seen::Seen;
pub use standing::{Matter, Standing};
