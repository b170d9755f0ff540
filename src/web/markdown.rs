//! Markdown as HTML that is safe whoever wrote it: raw HTML stays text, no link runs anything, and nothing is fetched
//! from outside.

use pulldown_cmark::{CowStr, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd, html};

const HARMLESS_SCHEMES: [&str; 3] = ["https://", "http://", "mailto:"];

/// From an address as it was written to the one that the page may use.
pub type Resolver<'a> = &'a dyn Fn(&str) -> Option<String>;
/// From TeX, and whether it is on a line of its own, to HTML, which is trusted.
pub type MathsRenderer<'a> = &'a dyn Fn(&str, bool) -> Option<String>;

#[derive(Clone, Copy, Default)]
pub struct Hooks<'a> {
    /// A picture that it does not resolve is shown as its description.
    pub picture: Option<Resolver<'a>>,
    /// For a link that is not to the web or to mail. One that it does not resolve is shown as its text.
    pub link: Option<Resolver<'a>>,
    /// Without it, `$` means nothing. What it does not render is shown as code.
    pub maths: Option<MathsRenderer<'a>>,
    /// How many levels each heading goes down, to fit under the page's own.
    pub headings_below: usize,
}

pub fn render(text: &str, hooks: Hooks) -> String {
    let mut options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    options.set(Options::ENABLE_MATH, hooks.maths.is_some());
    let mut cleaner = Cleaner { hooks, kept: Vec::new() };
    let events = Parser::new_ext(text.trim_start_matches('\u{feff}'), options);
    let mut page = String::new();
    html::push_html(&mut page, events.filter_map(|event| cleaner.clean(event)));
    // A page's policy forbids `style`, and a block that scrolls must be within the keyboard's reach.
    page.replace("<th style=\"text-align: ", "<th align=\"")
        .replace("<td style=\"text-align: ", "<td align=\"")
        .replace("<pre>", "<pre tabindex=\"0\">")
}

struct Cleaner<'a> {
    hooks: Hooks<'a>,
    /// For each link and picture that is open, whether its tags are kept.
    kept: Vec<bool>,
}

impl Cleaner<'_> {
    fn clean<'t>(&mut self, event: Event<'t>) -> Option<Event<'t>> {
        Some(match event {
            Event::Html(raw) | Event::InlineHtml(raw) => Event::Text(raw),
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
            Event::Start(Tag::Link { link_type, dest_url, title, id }) => {
                let address = self.link(link_type, &dest_url);
                Event::Start(Tag::Link { link_type, dest_url: self.open(address)?, title, id })
            }
            Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
                let address = self.hooks.picture.and_then(|resolve| resolve(&dest_url));
                Event::Start(Tag::Image { link_type, dest_url: self.open(address)?, title, id })
            }
            Event::End(TagEnd::Link | TagEnd::Image) => self.kept.pop()?.then_some(event)?,
            Event::Start(Tag::Heading { level, .. }) => {
                let level = self.lowered(level);
                Event::Start(Tag::Heading { level, id: None, classes: Vec::new(), attrs: Vec::new() })
            }
            Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(self.lowered(level))),
            Event::InlineMath(tex) => self.maths(tex, false),
            Event::DisplayMath(tex) => self.maths(tex, true),
            Event::TaskListMarker(is_done) => Event::Text(if is_done { "☑ " } else { "☐ " }.into()),
            other => other,
        })
    }

    fn open(&mut self, address: Option<String>) -> Option<CowStr<'static>> {
        self.kept.push(address.is_some());
        address.map(CowStr::from)
    }

    fn link(&self, kind: LinkType, address: &str) -> Option<String> {
        let lowercase = address.to_ascii_lowercase();
        if kind == LinkType::Email || HARMLESS_SCHEMES.iter().any(|scheme| lowercase.starts_with(scheme)) {
            return Some(address.into());
        }
        self.hooks.link?(address)
    }

    fn lowered(&self, level: HeadingLevel) -> HeadingLevel {
        HeadingLevel::try_from(level as usize + self.hooks.headings_below).unwrap_or(HeadingLevel::H6)
    }

    fn maths<'t>(&self, tex: CowStr<'t>, is_display: bool) -> Event<'t> {
        match self.hooks.maths.and_then(|render| render(&tex, is_display)) {
            Some(html) => Event::InlineHtml(html.into()),
            None => Event::Code(tex),
        }
    }
}
