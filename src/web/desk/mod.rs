//! The review desk, for `gabarito review` on a laptop and for staff who are signed in to the server.
//!
//! Start at [`Desk::answer`]. Each request says who is asking, and is answered through a `Viewing`, which holds only the
//! hand-ins that they may see. Every page is rendered here. The scripts in `scripts/` send commands, bring the page up
//! to date in place, and keep drafts.

mod address;
mod answer;
mod assignment;
mod command;
mod commenting;
mod history;
mod mask;
mod pages;
mod performing;
mod queue;
mod refresher;
mod routes;
mod scoring;
mod server;
mod stamp;
mod state;
mod undoing;
mod viewing;
mod visitor;

pub use address::link_to;
pub use answer::Answer;
pub use refresher::{keep_results_fresh, listen_for_closing};
pub use server::serve;
pub use state::Desk;
pub use visitor::Visitor;
