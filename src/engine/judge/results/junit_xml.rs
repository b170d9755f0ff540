//! JUnit's XML, which most frameworks can write. It is read as a stream: no nesting is too deep, and a
//! reader of whole documents would lose the tests that passed before a crash cut the file short.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::reported::{Reported, Status, TestReport};

pub fn read(files: impl IntoIterator<Item = impl AsRef<str>>) -> TestReport {
    let mut results = TestReport::default();
    files.into_iter().for_each(|xml| add_file(&mut results, xml.as_ref()));
    results
}

/// Of a file that is cut short, the tests that are whole count.
fn add_file(results: &mut TestReport, xml: &str) {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let (mut test, mut is_in_failure) = (Reported::default(), false);
    let mut text = String::new();
    loop {
        match reader.read_event() {
            Ok(Event::Start(element)) => match element.name().as_ref() {
                b"testcase" => test = started(&element),
                b"skipped" if test.status == Status::Passed => test.status = Status::Skipped,
                b"failure" | b"error" => {
                    (test.status, test.summary, is_in_failure) =
                        (Status::Failed, attribute(&element, "message"), true);
                }
                _ => {}
            },
            Ok(Event::Text(part)) if is_in_failure => text += &String::from_utf8_lossy(&part),
            Ok(Event::CData(part)) if is_in_failure => {
                text += &quick_xml::escape::escape(String::from_utf8_lossy(&part))
            }
            Ok(Event::GeneralRef(name)) if is_in_failure => {
                text += &format!("&{};", String::from_utf8_lossy(&name))
            }
            Ok(Event::End(element)) if element.name().as_ref() == b"testcase" => {
                let index = results.add(&test.name, test.status);
                let added = &mut results.tests[index];
                added.summary = std::mem::take(&mut test).summary;
                unescaped(&std::mem::take(&mut text)).trim().lines().for_each(|line| added.add_line(line));
            }
            Ok(Event::End(_)) => is_in_failure = false,
            Ok(Event::Eof) | Err(_) => return,
            Ok(_) => {}
        }
    }
}

fn started(element: &BytesStart) -> Reported {
    let (class, name) = (attribute(element, "classname"), attribute(element, "name"));
    let name = if class.is_empty() || name.starts_with(&class) { name } else { format!("{class}.{name}") };
    let is_off = matches!(&*attribute(element, "status"), "notrun" | "disabled" | "skipped");
    let status = if is_off { Status::Skipped } else { Status::Passed };
    Reported { name, status, ..Reported::default() }
}

fn attribute(element: &BytesStart, name: &str) -> String {
    let found = element.try_get_attribute(name).ok().flatten();
    found.map(|found| unescaped(&String::from_utf8_lossy(&found.value))).unwrap_or_default()
}

fn unescaped(text: &str) -> String {
    quick_xml::escape::unescape(text).map_or_else(|_| text.into(), Into::into)
}

#[cfg(test)]
mod tests {
    use super::{Status::*, read};

    #[test]
    fn names_statuses_and_only_a_failures_own_text() {
        let results = read([r#"<testsuite>
            <testcase name="plain"/>
            <testcase classname="Sums" name="Sums.later"><skipped/></testcase>
            <testcase classname="Sums" name="off" status="disabled"/>
            <testcase classname="Sums" name="adds"><system-out>said &amp; <![CDATA[done]]></system-out>
                <failure message="1 &lt; 2">a &amp; <![CDATA[<b>]]></failure><skipped/></testcase>
            <testcase name="cut short">"#]);
        let found: Vec<_> = results.tests.iter().map(|test| (test.name.as_str(), test.status)).collect();
        assert_eq!(
            found,
            [("plain", Passed), ("Sums.later", Skipped), ("Sums.off", Skipped), ("Sums.adds", Failed)]
        );
        assert_eq!((&*results.tests[3].summary, results.tests[3].details.trim()), ("1 < 2", "a & <b>"));
    }
}
