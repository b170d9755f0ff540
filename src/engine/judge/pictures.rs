//! An output that is compared by its pixels, and why it is wrong.

use base64::prelude::{BASE64_STANDARD, Engine};
use picture::{Area, Colour, Picture, Slip, Tolerance, Unreadable};

use crate::course::{CaseSettings, Compare, Golden, Invocation};
use base::fault::{Fault, Result};
use base::finding::{Cause, Finding, Output, Preview};
use base::messages::{Lang, Message};
use base::{encoding, text};

/// Under `compare = "image"`, an output whose golden is no picture is compared byte for byte.
pub(super) fn is_picture(settings: &CaseSettings, golden: &Golden) -> bool {
    settings.may_be_picture(&golden.output) && picture::is_picture(&golden.bytes)
}

/// Where the reference draws and prints nothing, a prompt or a "Done!" is no mistake.
pub(super) fn is_stdout_free(settings: &CaseSettings, goldens: &[Golden]) -> bool {
    let is_silent =
        matches!(goldens.first(), Some(Golden { output: Output::Stdout, bytes }) if bytes.is_empty());
    is_silent && !settings.uses_checker && goldens.iter().any(|golden| is_picture(settings, golden))
}

fn pixels_of(golden: &Golden) -> Result<Picture> {
    Picture::decode(&golden.bytes).map_err(|unreadable| {
        let why = why_unreadable(&unreadable, &golden.bytes).words(Lang::En);
        Fault::course(format!(
            "the picture for {} cannot be read. {why}",
            text::visible(golden.output.name())
        ))
    })
}

/// A case that ends well, and has no picture, would be compared byte for byte with no one knowing.
pub(super) fn require_readable(settings: &CaseSettings, goldens: &[Golden]) -> Result<()> {
    let pictures: Vec<_> = goldens.iter().filter(|golden| is_picture(settings, golden)).collect();
    if pictures.is_empty() && settings.comparison.mode == Compare::Image && settings.exit.accepts(0) {
        return Err(Fault::course(
            "compare = \"image\", but no output of the case is a PNG, BMP, PPM, PGM or PBM picture; \
             name the picture's file in `writes`, or give this case another `compare`",
        ));
    }
    pictures.into_iter().try_for_each(|golden| pixels_of(golden).map(drop))
}

/// The reference's answers, with each picture as a PNG, which is small and which any viewer opens.
pub(crate) fn with_pictures_as_png(settings: &CaseSettings, answers: Vec<Golden>) -> Result<Vec<Golden>> {
    require_readable(settings, &answers)?;
    let as_png = |answer: Golden| match is_picture(settings, &answer) {
        true => Ok(Golden { bytes: pixels_of(&answer)?.to_png(), ..answer }),
        false => Ok(answer),
    };
    answers.into_iter().map(as_png).collect()
}

pub(super) fn judge(invocation: &Invocation, golden: &Golden, given: &[u8]) -> Result<Option<Finding>> {
    let (expected, actual) = (pixels_of(golden)?, Picture::decode(given));
    if actual.as_ref().is_ok_and(|actual| *actual == expected) {
        return Ok(None);
    }
    let tolerance = tolerance_for(invocation, golden, &expected);
    let mut finding = match &actual {
        Ok(actual) if tolerance.accepts(&expected, actual) => return Ok(None),
        Ok(actual) => diagnose(&expected, actual, tolerance),
        Err(unreadable) => Finding::new(Cause::NotAPicture, why_unreadable(unreadable, given)),
    };
    if golden.output != Output::Stdout && !invocation.settings.is_screen(&golden.output) {
        finding.message = say!("cause.in-output", output = golden.output.label(), message = finding.message);
    }
    let titles = [say!("picture.expected"), say!("picture.actual"), say!("picture.difference")];
    let files = picture::side_by_side(&expected, actual.as_ref().ok(), tolerance);
    let preview = |(title, file)| Preview { title, png: BASE64_STANDARD.encode(file) };
    finding.evidence().pictures = titles.into_iter().zip(files).map(preview).collect();
    Ok(Some(finding))
}

/// None, where it would let a blank page pass, or a copy of a picture that the case gives. The work is then in the
/// small differences themselves, as when a message is hidden in the lowest bits.
fn tolerance_for(invocation: &Invocation, golden: &Golden, expected: &Picture) -> Tolerance {
    let tolerance = invocation.settings.tolerance_of_picture(&golden.output);
    let files = invocation.files.iter().filter_map(|file| file.bytes.as_ref());
    let given = files.chain([&invocation.input]).filter_map(|bytes| Picture::decode(bytes).ok());
    let mut without_work = [expected.erased()].into_iter().chain(given);
    match without_work.any(|idle| idle != *expected && tolerance.accepts(expected, &idle)) {
        true => Tolerance::default(),
        false => tolerance,
    }
}

fn diagnose(expected: &Picture, actual: &Picture, tolerance: Tolerance) -> Finding {
    let slip = picture::find_slip(expected, actual, tolerance).map(describe_slip);
    if expected.size() != actual.size() {
        let sizes = say!("picture.size", actual = size_of(actual), expected = size_of(expected));
        return match slip {
            Some((cause, slip)) => Finding::new(cause, slip.then(sizes)),
            None => Finding::new(Cause::PictureSize, sizes),
        };
    }
    if actual.is_blank() && !expected.is_blank() {
        return Finding::new(Cause::BlankPicture, say!("picture.blank", colour = in_words(actual.at(0, 0))));
    }
    let pixels = describe_pixels(expected, actual, tolerance).unwrap_or_default();
    match slip {
        Some((cause, slip)) => Finding::new(cause, slip.then(pixels)),
        None => Finding::new(Cause::WrongPixels, pixels),
    }
}

fn describe_pixels(expected: &Picture, actual: &Picture, tolerance: Tolerance) -> Option<Message> {
    let wrong = || tolerance.wrong_pixels(expected, actual);
    let ((x, y), Area { left, top, right, bottom }) = (wrong().next()?, Area::around(wrong())?);
    let (wanted, got) = (in_words(expected.at(x, y)), in_words(actual.at(x, y)));
    let first = say!("picture.pixel", x = x, y = y, actual = got, expected = wanted);
    let (count, total) = (wrong().count(), expected.width * expected.height);
    let all = match count {
        1 => say!("picture.one-pixel", total = total),
        _ => say!(
            "picture.pixels",
            count = count,
            total = total,
            left = left,
            right = right,
            top = top,
            bottom = bottom
        ),
    };
    Some(all.then(first))
}

fn describe_slip(slip: Slip) -> (Cause, Message) {
    match slip {
        Slip::UpsideDown => (Cause::MisplacedPicture, say!("picture.upside-down")),
        Slip::Mirrored => (Cause::MisplacedPicture, say!("picture.mirrored")),
        Slip::HalfTurn => (Cause::MisplacedPicture, say!("picture.half-turn")),
        Slip::QuarterTurn => (Cause::MisplacedPicture, say!("picture.quarter-turn")),
        Slip::Transposed => (Cause::MisplacedPicture, say!("picture.transposed")),
        Slip::Moved(right, down) => (
            Cause::MisplacedPicture,
            say!("picture.moved", x = format!("{right:+}"), y = format!("{down:+}")),
        ),
        Slip::ThickLines => (Cause::WrongPixels, say!("picture.thick-lines")),
        Slip::ThinLines => (Cause::WrongPixels, say!("picture.thin-lines")),
        Slip::RedAndBlueSwapped => (Cause::WrongColours, say!("picture.red-and-blue")),
        Slip::ChannelsSwapped => (Cause::WrongColours, say!("picture.channels")),
        Slip::Negative => (Cause::WrongColours, say!("picture.negative")),
        Slip::Shades(most) => (Cause::WrongColours, say!("picture.shades", most = usize::from(most))),
    }
}

fn why_unreadable(unreadable: &Unreadable, bytes: &[u8]) -> Message {
    match *unreadable {
        Unreadable::NoPicture if bytes.is_empty() => say!("picture.empty"),
        Unreadable::NoPicture => {
            match text::lines(bytes.trim_ascii()).next().filter(|line| encoding::is_text(line)) {
                Some(line) => say!("picture.text", start = text::brief(line.trim_ascii_end(), 40)),
                None => Cause::NotAPicture.advice().unwrap_or_default(),
            }
        }
        Unreadable::Format(name) => say!("picture.format", name = name),
        Unreadable::Size(width, height) => {
            say!("picture.bad-size", size = format!("{width}×{height}"), most = picture::MOST_PIXELS)
        }
        Unreadable::Damaged(name) => say!("picture.damaged", name = name),
        Unreadable::Header => say!("picture.header"),
        Unreadable::CutShort { found, wanted } => say!("picture.cut-short", found = found, wanted = wanted),
        Unreadable::Value { ref word, most, x, y } => {
            say!("picture.value", word = text::visible(word), most = most, x = x, y = y)
        }
    }
}

/// For a given picture whose bytes would tell a reader nothing. It reads the same in both languages.
pub(super) fn in_place_of(bytes: &[u8]) -> Option<String> {
    let picture = Picture::decode(bytes).ok().filter(|_| !encoding::is_text(bytes))?;
    Some(format!("({} pixels)", size_of(&picture)))
}

fn size_of(picture: &Picture) -> String {
    format!("{}×{}", picture.width, picture.height)
}

fn in_words([red, green, blue, opacity]: Colour) -> String {
    match opacity {
        u8::MAX => format!("rgb({red}, {green}, {blue})"),
        _ => format!("rgba({red}, {green}, {blue}, {opacity})"),
    }
}
