//! Staff see a student's pages as that student does, under `/staff/view-as/KEY/`. It is all in the address, so it
//! reaches no other tab, and nothing can be changed through it.

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE, LOCATION};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use percent_encoding::percent_decode_str;
use regex::{Captures, regex};

use super::Refusal;
use crate::accounts::{Account, Role};
use crate::app::App;

const PREFIX: &str = "/staff/view-as/";
/// The first parts of a student's addresses. Their account, with its tokens, is theirs alone.
const STUDENTS_PAGES: [&str; 4] = ["", "marks", "assignments", "submissions"];

/// The key of the student as whom a request is answered.
#[derive(Clone)]
pub struct Viewed(String);

/// Where staff see that student's first page.
pub fn view_as(key: &str) -> String {
    crate::pages::address(PREFIX.trim_end_matches('/'), &[key]) + "/"
}

impl Viewed {
    /// Where staff ask for that `address` of the student's.
    pub fn address_of(&self, address: &str) -> String {
        view_as(&self.0) + address.trim_start_matches('/')
    }
}

fn is_students(address: &str) -> bool {
    let first_part = address.strip_prefix('/').and_then(|rest| rest.split(['/', '?', '#']).next());
    first_part.is_some_and(|part| STUDENTS_PAGES.contains(&part)) && !address.starts_with("//")
}

/// The student's key, and the address as they would ask for it.
fn split(request: &Request) -> Option<(String, String)> {
    let (key, rest) = request.uri().path_and_query()?.as_str().strip_prefix(PREFIX)?.split_once('/')?;
    let key = percent_decode_str(key).decode_utf8().ok()?.into_owned();
    Some((key, format!("/{rest}"))).filter(|(_, address)| is_students(address))
}

/// It comes before routing: it takes the prefix off the request, and puts it on the links of the answer.
pub async fn follow_prefix(mut request: Request, next: Next) -> Response {
    let found = split(&request).and_then(|(key, address)| Some((key, address.parse().ok()?)));
    let Some((key, address)) = found else { return next.run(request).await };
    let home = view_as(&key);
    *request.uri_mut() = address;
    request.extensions_mut().insert(Viewed(key));
    with_prefix(next.run(request).await, home.trim_end_matches('/')).await
}

async fn with_prefix(response: Response, prefix: &str) -> Response {
    let (mut head, body) = response.into_parts();
    let target = head.headers.get(LOCATION).and_then(|own| own.to_str().ok()).filter(|own| is_students(own));
    if let Some(Ok(target)) = target.map(|own| HeaderValue::try_from(format!("{prefix}{own}"))) {
        head.headers.insert(LOCATION, target);
    }
    if !head.headers.get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/html")) {
        return Response::from_parts(head, body);
    }
    let Ok(page) = to_bytes(body, usize::MAX).await else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    head.headers.remove(CONTENT_LENGTH);
    Response::from_parts(head, Body::from(with_prefixed_links(&String::from_utf8_lossy(&page), prefix)))
}

/// A `<` in anyone's text is escaped, so only the page's own tags match.
fn with_prefixed_links(page: &str, prefix: &str) -> String {
    let prefixed = |link: &Captures| match link[2].replace("&#x2f;", "/") {
        address if is_students(&address) => format!("{}{prefix}{address}", &link[1]),
        _ => link[0].to_owned(),
    };
    regex!(r#"(<(?:a|img)\s(?:[^<>]*?\s)?(?:href|src)=")([^"]*)"#).replace_all(page, prefixed).into_owned()
}

/// Whom the request is answered as. That is its `sender`, unless it came with the prefix.
pub fn answered_as(
    app: &App,
    request: &Request,
    sender: Option<Account>,
) -> Result<Option<Account>, Refusal> {
    let (Some(Viewed(key)), Some(staff)) = (request.extensions().get(), &sender) else { return Ok(sender) };
    if staff.role == Role::Student || !request.method().is_safe() {
        return Err(Refusal::forbidden(say!("http.not-yours")));
    }
    let current = app.current();
    let overseen = current.students.get(key).filter(|person| staff.oversees(person.section.as_deref()));
    let person = overseen.ok_or_else(Refusal::not_found)?;
    let (key, name, login) =
        (key.clone(), person.name.clone(), person.shown_id.clone().unwrap_or(key.clone()));
    Ok(Some(Account { key, name, login, role: Role::Student, sections: None, ..staff.clone() }))
}
