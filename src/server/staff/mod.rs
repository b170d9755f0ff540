//! Running the course from the browser: its state, the teacher's rulings, and who changed each mark.
//!
//! A page about the class reads the [`Summary`] that the last writing of the gradebook left, through a [`sight::Sight`],
//! which holds an assistant to their sections. Whatever moves a mark goes through `rulings.rs` into the journal.

mod deciding;
mod doubts;
mod downloads;
mod exam;
mod extensions;
mod history;
mod live_view;
mod mistake;
pub mod notes;
mod overview;
mod rulings;
pub mod showing;
mod sight;
mod students;
mod summary;

use crate::http::{Access, Route};
use crate::limits::LARGEST_SHEET;
pub use history::close_gaps;
pub use rulings::reasons_for;
pub use summary::{Summarizer, Summary};

pub const TEMPLATES: &[(&str, &str)] = &templates!("staff/" from "templates/": "parts.html", "overview.html",
    "students.html", "student.html", "deciding.html", "extensions.html", "grid.html", "preview.html", "doubts.html",
    "changes.html", "live_view.html", "mistake.html");

pub fn routes() -> Vec<Route> {
    use Access::{Staff, Teacher};
    vec![
        Route::get("/staff", Staff, overview::show),
        Route::get("/staff/changes", Staff, history::show),
        Route::get("/staff/downloads/{file}", Staff, downloads::of_term),
        Route::get("/staff/doubts", Teacher, doubts::show),
        Route::post("/staff/doubts", Teacher, doubts::settle),
        Route::get("/staff/students", Staff, students::list),
        Route::get("/staff/students/{key}", Staff, students::show),
        Route::get("/staff/students/{key}/assignments/{name}", Staff, deciding::show),
        Route::post("/staff/students/{key}/assignments/{name}", Teacher, deciding::save),
        Route::get("/staff/assignments/{name}", Staff, live_view::show),
        Route::get("/staff/assignments/{name}/downloads/{file}", Staff, downloads::of_assignment),
        Route::get("/staff/assignments/{name}/extensions", Teacher, extensions::show),
        Route::post("/staff/assignments/{name}/extensions", Teacher, extensions::save),
        Route::get("/staff/assignments/{name}/marks", Staff, exam::grid::show),
        Route::post("/staff/assignments/{name}/marks", Staff, exam::save).taking(LARGEST_SHEET),
        Route::post("/staff/assignments/{name}/marks/grid", Staff, exam::grid::preview),
        Route::post("/staff/assignments/{name}/marks/sheet", Staff, exam::sheet::preview)
            .taking(LARGEST_SHEET),
        Route::get("/staff/assignments/{name}/mistakes/{mistake}", Staff, mistake::show),
        Route::post("/staff/assignments/{name}/mistakes/{mistake}", Staff, mistake::save_note),
    ]
}
