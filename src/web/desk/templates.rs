//! The desk's own templates. They use the static pages' `parts.html` too.

pub const TEMPLATES: [(&str, &str); 10] = [
    ("desk/frame.html", include_str!("assets/frame.html")),
    ("desk/forms.html", include_str!("assets/forms.html")),
    ("desk/term.html", include_str!("assets/term.html")),
    ("desk/student.html", include_str!("assets/student.html")),
    ("desk/rubric.html", include_str!("assets/rubric.html")),
    ("desk/queue.html", include_str!("assets/queue.html")),
    ("desk/mistakes.html", include_str!("assets/mistakes.html")),
    ("desk/pairs.html", include_str!("assets/pairs.html")),
    ("desk/disputes.html", include_str!("assets/disputes.html")),
    ("desk/suggestions.html", include_str!("assets/suggestions.html")),
];
