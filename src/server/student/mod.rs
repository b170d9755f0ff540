//! The student's pages. Each is made from one student's [`Enrolled`](crate::marks::Enrolled) view, so it costs the same
//! in any class, and knows nothing of an assignment that is not open.

mod assignment;
mod downloads;
mod formulas;
mod home;
mod progress;
mod rules;
mod statement;
mod submission;
pub(crate) mod times;

use crate::http::{Access, Route};
use crate::limits::LARGEST_UPLOAD;
pub use downloads::Downloads;
pub use statement::named_files;

pub const TEMPLATES: &[(&str, &str)] = &templates!("student/" from "templates/": "home.html", "marks.html",
    "assignment.html", "handing_in.html", "submission.html", "report.html", "pieces.html");

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/", Access::SignedIn, home::due),
        Route::get("/marks", Access::Student, home::marks),
        Route::get("/assignments/{name}", Access::Student, assignment::show),
        Route::post("/assignments/{name}", Access::Student, assignment::hand_in).taking(LARGEST_UPLOAD),
        Route::get("/assignments/{name}/files.zip", Access::Student, downloads::materials),
        Route::get("/assignments/{name}/files/{*path}", Access::Student, downloads::attachment),
        Route::get("/submissions/{id}", Access::SignedIn, submission::show),
        Route::get("/submissions/{id}/files.zip", Access::SignedIn, downloads::submission),
        Route::get("/submissions/{id}/files/{*path}", Access::SignedIn, downloads::sent_file),
        Route::get("/submissions/{id}/failing-input.txt", Access::SignedIn, downloads::failing_input),
    ]
}

pub(crate) fn address_of(assignment: &str) -> String {
    crate::pages::address("/assignments", &[assignment])
}
