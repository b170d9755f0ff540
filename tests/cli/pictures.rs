//! `compare = "image"`: formats, tolerances, what a failure says and shows, and pictures as goldens.

use base64::prelude::{BASE64_STANDARD, Engine};
use picture::Picture;
use predicates::prelude::*;
use predicates::str::contains;
use regex::regex;
use serde_json::Value;

use crate::open_desk::Desk;
use crate::support::*;

type Rgb = [u8; 3];

/// No two of its pixels are alike, and its rows need padding in a BMP.
fn scene(x: usize, y: usize) -> Rgb {
    [40 * x as u8, 10 + 70 * y as u8, 250 - 9 * (x + 5 * y) as u8]
}

fn samples(width: usize, height: usize, colour: impl Fn(usize, usize) -> Rgb) -> Vec<u8> {
    (0..width * height).flat_map(|index| colour(index % width, index / width)).collect()
}

fn ppm(width: usize, height: usize, colour: impl Fn(usize, usize) -> Rgb) -> Vec<u8> {
    [format!("P6\n{width} {height}\n255\n").into_bytes(), samples(width, height, colour)].concat()
}

fn png(width: u32, height: u32, kind: png::ColorType, depth: png::BitDepth, samples: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(kind);
    encoder.set_depth(depth);
    encoder.add_text_chunk("Comment".into(), "SMUGGLED".into()).unwrap();
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    file
}

/// Of the scene. A negative height puts the top row first.
fn bmp(height: i32, bytes_each: usize) -> Vec<u8> {
    let row = |index: usize| {
        let y = if height < 0 { index } else { 2 - index };
        let pixel = move |x| scene(x, y).into_iter().rev().chain([0]).take(bytes_each);
        (0..5).flat_map(pixel).chain([0; 3]).take((5 * bytes_each).next_multiple_of(4))
    };
    bmp_header(5, height, 8 * bytes_each as i32, 0).into_iter().chain((0..3).flat_map(row)).collect()
}

fn bmp_header(width: i32, height: i32, bits: i32, palette_length: i32) -> Vec<u8> {
    let fields = [0, 0, 54 + palette_length, 40, width, height, 1 | (bits << 16), 0, 0, 0, 0, 0, 0];
    b"BM".iter().copied().chain(fields.into_iter().flat_map(i32::to_le_bytes)).collect()
}

/// Each case expects a picture, and gives the program some bytes to print as its answer.
fn graded(settings: &str, cases: &[(&[u8], &[u8])]) -> Vec<Value> {
    let lab = Lab::new();
    lab.write("cases/draw/exercise.toml", format!("reference = 'right.sh'\ncompare = 'image'\n{settings}"));
    lab.write("cases/draw/right.sh", "read n; tail -c +2 right$n");
    lab.script("student/draw.sh", "read n; cat answer$n");
    for (index, (expected, answer)) in cases.iter().enumerate() {
        lab.write(&format!("cases/draw-{index:02}/input"), format!("{index}\n"));
        lab.write(&format!("cases/draw-{index:02}/files/right{index}"), [b"x", *expected].concat());
        lab.write(&format!("student/answer{index}"), answer);
    }
    lab.run("bless --accept").success();
    let report: Value = serde_json::from_str(&stdout(&lab.run("grade student --format json"))).unwrap();
    report["cases"].as_array().unwrap().clone()
}

fn causes(settings: &str, cases: &[(&[u8], &[u8])]) -> Vec<String> {
    graded(settings, cases).iter().map(|case| case["cause"].as_str().unwrap_or("pass").into()).collect()
}

#[test]
fn the_same_picture_passes_in_any_encoding() {
    use png::{BitDepth, ColorType};
    let (coloured, rgb) = (ppm(5, 3, scene), samples(5, 3, scene));
    let numbers: String = rgb.iter().map(|value| format!("{value}\r\n")).collect();
    let as_text = format!("\u{feff}P3 # made by hand\r\n5\t3\r\n#\r\n255\r\n{numbers}Done.\r\n");
    let wide: Vec<_> = rgb.iter().flat_map(|value| [*value; 2]).collect();
    let opaque: Vec<_> = rgb.chunks(3).flat_map(|pixel| [pixel, &[255]].concat()).collect();
    let in_colour = [
        as_text.into_bytes(),
        [b"P6 5 3 65535\n", &wide[..]].concat(),
        png(5, 3, ColorType::Rgb, BitDepth::Eight, &rgb),
        png(5, 3, ColorType::Rgb, BitDepth::Sixteen, &wide),
        png(5, 3, ColorType::Rgba, BitDepth::Eight, &opaque),
        bmp(3, 3),
        bmp(-3, 3),
        bmp(3, 4),
    ];
    let inked = ppm(3, 2, |x, y| [if x == y { 0 } else { 255 }; 3]);
    let in_ink = [
        b"P1 3 2 100\n0 1 0".to_vec(),
        [
            bmp_header(3, 2, 1, 8),
            vec![0, 0, 0, 0, 255, 255, 255, 0, 0b1010_0000, 0, 0, 0, 0b0110_0000, 0, 0, 0],
        ]
        .concat(),
        b"P4 3 2\n\x80\x40".to_vec(),
        b"P2 3 2 15 0 15 15 15 0 15".to_vec(),
        b"P5 3 2 255\n\0\xff\xff\xff\0\xff".to_vec(),
        png(3, 2, ColorType::Grayscale, BitDepth::One, &[0b0110_0000, 0b1010_0000]),
    ];
    let of_colour = in_colour.iter().map(|answer| (&coloured[..], &answer[..]));
    let cases: Vec<_> = of_colour.chain(in_ink.iter().map(|answer| (&inked[..], &answer[..]))).collect();
    assert_eq!(causes("colour_tolerance = 0", &cases), ["pass"; 14]);
}

#[test]
fn a_failure_says_what_differs() {
    let recoloured = |change: fn(Rgb) -> Rgb| ppm(5, 3, |x, y| change(scene(x, y)));
    let as_png = png(5, 3, png::ColorType::Rgb, png::BitDepth::Eight, &samples(5, 3, scene));
    let answers = [
        (ppm(4, 3, scene), "is 4×3 pixels, and should be 5×3"),
        (ppm(5, 3, |x, y| scene(x, 2 - y)), "upside down"),
        (ppm(5, 3, |x, y| scene(4 - x, y)), "mirrored"),
        (ppm(3, 5, |x, y| scene(y, x)), "Rows and columns have changed places"),
        (ppm(3, 5, |x, y| scene(y, 2 - x)), "turned by 90 degrees"),
        (recoloured(|[r, g, b]| [b, g, r]), "Red and blue are swapped"),
        (recoloured(|[r, g, b]| [!r, !g, !b]), "negative"),
        (recoloured(|[r, g, b]| [r + 3, g, b]), "by at most 3 of 255"),
        (recoloured(|_| [255; 3]), "blank: every pixel is rgb(255, 255, 255)"),
        (
            ppm(5, 3, |x, y| if x > 2 && y > 0 { [1, 2, 3] } else { scene(x, y) }),
            "Of 15 pixels, 4 differ, within x = 3 to 4 and y = 1 to 2, counted from 0 at the top left. \
             The pixel at (3, 1) is rgb(1, 2, 3), and should be rgb(120, 80, 178).",
        ),
        (Vec::new(), "nothing was written"),
        ([b"Size? ", &ppm(5, 3, scene)[..]].concat(), "starts with `Size? P6`"),
        (b"P3 5 3 255 1 2 3 4 5".into(), "promises 15 pixels, and only 1 follow"),
        (b"P3 5 3 255 1 2 3 4 256".into(), "(1, 0) has `256`"),
        (b"P3 5 3 255 0.5".into(), "(0, 0) has `0.5`"),
        (b"P3 5, 3".into(), "The header is wrong"),
        (b"P6 99999 99999 255\n".into(), "says 99999×99999 pixels"),
        (b"\xff\xd8\xff\xe0".into(), "a JPEG picture"),
        (as_png[..as_png.len() - 30].into(), "PNG picture, but is damaged"),
        (bmp(3, 3)[..70].into(), "promises 15 pixels, and only 5 follow"),
        (bmp(3, 3)[..20].into(), "BMP picture, but is damaged"),
    ];
    let expected = ppm(5, 3, scene);
    let cases: Vec<_> = answers.iter().map(|(answer, _)| (&expected[..], &answer[..])).collect();
    for (case, (_, words)) in graded("", &cases).iter().zip(&answers) {
        assert_has(&case["message"], words);
    }
}

#[test]
fn no_tolerance_lets_a_blank_page_pass_for_a_thin_line() {
    let page = |ink: u8, is_inked: fn(usize, usize) -> bool| {
        ppm(200, 200, |x, y| [if is_inked(x, y) && x < 100 { ink } else { 255 }; 3])
    };
    let (line, faint) = (page(0, |_, y| y == 50), page(254, |_, y| y == 50));
    let cases: [(&[u8], &[u8]); 7] = [
        (&line, &page(2, |_, y| y == 50)),
        (&line, &page(0, |_, _| false)),
        (&faint, &page(0, |_, _| false)),
        (&line, &page(0, |x, y| y == 50 && x >= 5)),
        (&line, &page(0, |_, y| y == 51)),
        (&line, &page(0, |_, y| y == 50 || y == 51)),
        (&line, &page(0, |_, y| y == 60)),
    ];
    let [blank, pixels, moved] = ["blank-picture", "wrong-pixels", "misplaced-picture"];
    assert_eq!(causes("", &cases), ["pass", blank, blank, pixels, moved, pixels, moved]);
    let lenient = causes("tolerance = 0.05\nshift_tolerance = 1", &cases);
    assert_eq!(lenient, ["pass", blank, blank, "pass", "pass", pixels, moved]);
}

/// A filter, from a picture on stdin to `out.ppm`. The second case is hidden.
fn filter_course() -> Lab {
    let lab = Lab::new();
    let settings =
        "reference = 'right.sh'\ncompare = 'image'\nwrites = ['out.ppm']\nhidden = ['filter-secret']";
    lab.write("cases/filter/exercise.toml", settings);
    lab.write("cases/filter/right.sh", "tr '\\250' '\\251' > out.ppm; echo saved");
    lab.write("cases/filter-open/input", ppm(5, 3, |x, y| [13, 10, if x == y { 0o250 } else { 0 }]));
    lab.write("cases/filter-secret/input", ppm(7, 7, |x, _| [0o250, x as u8, 0]));
    lab.run("bless --accept").success();
    lab
}

#[test]
fn a_copy_of_the_input_never_passes_for_a_slight_change_of_it() {
    let lab = filter_course();
    lab.run("grade cases/filter/right.sh").success();
    lab.script("copy.sh", "cat > out.ppm; echo saved");
    assert_has(&lab.failure("copy.sh")["message"], "The file out.ppm is wrong. The colours are slightly off");
    lab.script("quiet.sh", "tr '\\250' '\\251' > out.ppm; echo lost");
    assert_has(&lab.failure("quiet.sh")["message"], "has `lost` where `saved` is expected");
}

#[test]
fn a_picture_is_blessed_as_a_png_and_goes_into_kits_unless_it_is_hidden() {
    let (lab, golden) = (filter_course(), "cases/filter-open/expected.files/out.ppm.snap");
    let size = |path: &str| Picture::decode(&std::fs::read(lab.path(path)).unwrap()).unwrap().size();
    assert_eq!(size(&format!("{golden}.png")), (5, 3));
    lab.write(golden, format!("\u{feff}{}", lab.read(golden).replace('\n', "\r\n")));
    lab.run("check").success();

    lab.run("kit --out kit").success();
    lab.run("grade cases/filter/right.sh --cases kit/cases").success();
    lab.shell("find kit -name '*.png'").stdout(format!("kit/{golden}.png\n"));

    lab.write("cases/filter-open/input", ppm(2, 2, scene));
    lab.run("check").code(1).stdout(contains("stale-golden"));
    lab.run("bless")
        .success()
        .stdout(contains("a picture of 2×2 pixels").and(contains("out.ppm.snap.new.png")));
    lab.run("bless --accept").success();
    assert_eq!(size(&format!("{golden}.png")), (2, 2));
    lab.shell("find cases -name '*.new*'").stdout("");

    lab.write(&format!("{golden}.png"), b"\x89PNG\r\n\x1a\n");
    lab.run("grade cases/filter/right.sh").code(2).stderr(contains("the picture for out.ppm cannot be read"));
    lab.run("bless --accept").success();
    std::fs::remove_file(lab.path(&format!("{golden}.png"))).unwrap();
    lab.run("grade cases/filter/right.sh")
        .code(2)
        .stderr(contains("out.ppm.snap.png").and(contains("bless")));
}

#[test]
fn a_course_that_cannot_compare_pictures_is_refused() {
    for (settings, reference, complaint) in [
        ("compare = 'image'", "echo 42", "no output of the case is a PNG"),
        ("compare = 'image'", "echo P2 2 2 9 1", "promises 4 pixels"),
        ("compare = 'image'\ntolerance = 3", "", "`colour_tolerance` for levels"),
        ("compare = 'image'\nshift_tolerance = 50", "", "the limit is 8"),
        ("colour_tolerance = 3", "", "needs compare = \"image\""),
    ] {
        let lab = Lab::double(&format!("reference = 'right.sh'\n{settings}"));
        lab.write("cases/double/right.sh", reference);
        lab.run("bless").code(2).stderr(contains(complaint));
    }
}

fn pictures_in(page: &str) -> Vec<Picture> {
    let page = page.replace("&#x2f;", "/");
    let decode = |found: regex::Captures| {
        let file = BASE64_STANDARD.decode(&found[1]).unwrap();
        assert!(!String::from_utf8_lossy(&file).contains("SMUGGLED"), "a student's own file is on the page");
        Picture::decode(&file).unwrap()
    };
    regex!(r#"src="data:image/png;base64,([^"]*)""#).captures_iter(&page).map(decode).collect()
}

#[test]
fn pages_show_a_public_cases_pictures_side_by_side_and_no_hidden_ones() {
    let lab = filter_course();
    let drawn = samples(5, 3, |x, y| [13, 10, if (x, y) == (0, 0) { 0o251 } else { 0 }]);
    lab.write("class/ana/mine", png(5, 3, png::ColorType::Rgb, png::BitDepth::Eight, &drawn));
    lab.script("class/ana/filter.sh", "cp mine out.ppm; echo saved");
    let assert_shown = |page: &str| {
        let middles: Vec<_> = pictures_in(page).iter().map(|own| (own.size(), own.at(1, 1))).collect();
        assert_eq!(
            middles,
            [[13, 10, 0o251, 255], [13, 10, 0, 255], [220, 0, 40, 255]].map(|own| ((5, 3), own))
        );
    };
    lab.run("grade class/ana --report html=report.html").code(1).stdout(contains("--report html="));
    assert_shown(&lab.read("report.html"));
    lab.run("class class --out out --sandbox auto").success();
    assert_shown(&stdout(&lab.shell("cat out/feedback/*.html")));

    let desk = Desk::open(&lab, "out");
    let page = desk.page_of("ana").replace("&amp;", "&");
    let link = &regex!(r#"id="whole-[^"]*" href="[^"?]*\?([^"]*)""#).captures(&page).unwrap()[1];
    let case = desk.page(link);
    assert!(case.contains("wrong pixels, in red"), "{case}");
    assert!(pictures_in(&case).len() > pictures_in(&page).len());
}
