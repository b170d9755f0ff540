//! What the desk answers, in no server's types.

const TEXT: &str = "text/plain; charset=utf-8";
const HTML: &str = "text/html; charset=utf-8";

const OWN_FILES_ONLY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    img-src 'self' data:; frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/// A student's page carries its styles, and has no script.
const STATIC_PAGE: &str = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; \
    form-action 'none'; frame-ancestors 'none'";

/// Whatever it holds, it has no origin, runs nothing and loads nothing.
const INERT_FILE: &str =
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'";
/// Browsers show no PDF in a sandbox. Their viewers have an origin of their own, which is never the page's.
const PDF_FILE: &str = "default-src 'none'; style-src 'unsafe-inline'; object-src 'self'; form-action 'none'; \
    frame-ancestors 'self'";

pub struct Answer {
    pub status: u16,
    /// In lower case. They replace a server's own of the same names.
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
}

impl Answer {
    fn new(kind: &str, policy: &str, body: impl Into<Vec<u8>>) -> Self {
        let headers = [
            ("content-type", kind),
            ("content-security-policy", policy),
            ("x-content-type-options", "nosniff"),
            ("cache-control", "no-store"),
        ];
        Self {
            status: 200,
            headers: headers.map(|(name, value)| (name, value.into())).into(),
            body: body.into(),
        }
    }

    pub(super) fn of(kind: &str, body: impl Into<Vec<u8>>) -> Self {
        Self::new(kind, OWN_FILES_ONLY, body)
    }

    pub(super) fn page(html: String) -> Self {
        Self::of(HTML, html)
    }

    pub(super) fn static_page(html: String) -> Self {
        Self::new(HTML, STATIC_PAGE, html)
    }

    pub(super) fn json(value: serde_json::Value) -> Self {
        Self::of("application/json", value.to_string())
    }

    pub(super) fn picture(kind: &str, bytes: Vec<u8>) -> Self {
        Self::new(kind, INERT_FILE, bytes)
    }

    pub(super) fn pdf(bytes: Vec<u8>) -> Self {
        Self::new("application/pdf", PDF_FILE, bytes).with_header("x-frame-options", "SAMEORIGIN".into())
    }

    pub(super) fn download(name: &str, bytes: Vec<u8>) -> Self {
        let name = crate::pages::url(name);
        Self::new("application/octet-stream", INERT_FILE, bytes)
            .with_header("content-disposition", format!("attachment; filename*=UTF-8''{name}"))
    }

    fn with_header(mut self, name: &'static str, value: String) -> Self {
        self.headers.push((name, value));
        self
    }

    pub(super) fn text(status: u16, body: impl Into<String>) -> Self {
        Self { status, ..Self::of(TEXT, body.into()) }
    }
}
