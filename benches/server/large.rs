//! Pages and memory in a course of 3,000, against one of 30 in which each student has handed in as often.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use rusqlite::{Connection, params};
use serde_json::{Value, json};

use crate::served::{Served, timed};
use crate::support::medians;
use crate::support::programs::C;

const SUBMISSIONS_EACH: u64 = 34;

/// Student 1 really hands in. Grading 100,000 more would take hours, so the others get copies of those rows.
fn course(students: u64, each: u64) -> (Served, String, f64) {
    let mut served = Served::start(students, "");
    let token = served.token(1);
    let ids: Vec<_> = (1..=each).map(|round| served.upload(&token, &C.program(round))).collect();
    ids.iter().for_each(|id| served.wait_for(&token, id));
    served.stop();
    let mut db = Connection::open(served.path().join("out/server/gabarito.sqlite")).expect("the database");
    let copies = db.transaction().expect("a transaction");
    for id in &ids {
        copy_to_others(&copies, id, students).expect("the tables are as this knows them");
    }
    copies.commit().expect("room on the disk");
    let (start, ()) = timed(|| served.start_again());
    (served, ids[0].clone(), start)
}

fn copy_to_others(db: &Connection, id: &str, students: u64) -> Result<(), Box<dyn std::error::Error>> {
    let sql = "SELECT receipt, json FROM submissions JOIN records ON submission = id WHERE id = ?";
    let (receipt, packed): (String, Vec<u8>) = db.query_row(sql, [id], |row| row.try_into())?;
    let (mut receipt, mut record): (Value, _) = (serde_json::from_str(&receipt)?, String::new());
    DeflateDecoder::new(&packed[..]).read_to_string(&mut record)?;
    for student in 2..=students {
        let (copy, key) = (format!("x{student:03x}{}", &id[4..]), student.to_string());
        (receipt["id"], receipt["sender"], receipt["authors"]) = (json!(copy), json!(key), json!([key]));
        let sql =
            "INSERT INTO submissions (id, sender, receipt, assignment, received, bytes, course, outcome)
            SELECT ?, ?, ?, assignment, received, bytes, course, outcome FROM submissions WHERE id = ?";
        db.prepare_cached(sql)?.execute([&copy, &key, &receipt.to_string(), id])?;
        db.prepare_cached("INSERT INTO authors VALUES ('double', ?, ?)")?.execute([&key, &copy])?;
        let mut packed = DeflateEncoder::new(Vec::new(), Compression::fast());
        packed.write_all(record.replace(id, &copy).as_bytes())?;
        db.prepare_cached("INSERT INTO records VALUES (?, ?)")?.execute(params![copy, packed.finish()?])?;
    }
    Ok(())
}

pub fn pages() {
    let (few, _, _) = course(3000, 3);
    let memory_with_few = few.memory_mib();
    drop(few);
    let courses = [course(30, SUBMISSIONS_EACH), course(3000, SUBMISSIONS_EACH)];
    let (large, _, start) = &courses[1];
    println!(
        "3,000 students: {memory_with_few:.0} MiB with 9,000 submissions, and {:.0} MiB with 102,000; it starts in \
         {start:.1} s",
        large.memory_mib()
    );
    let of_student = ["/", "/assignments/double", "/submissions/ID", "/marks"].map(|path| ("1", path));
    let of_teacher = ["/staff", "/staff/students", "/staff/students/1", "/staff/assignments/double"];
    for (person, path) in of_student.into_iter().chain(of_teacher.map(|path| ("teacher", path))) {
        let [small, large] = courses.each_ref().map(|(served, id, _)| {
            let (token, path) = (served.token(person), path.replace("ID", id));
            move || timed(|| served.get(&token, &path)).0
        });
        let [small, large] = medians(51, [&small, &large]).map(|time| 1000.0 * time);
        println!(
            "  {path}: {small:.1} ms with 30 students, {large:.1} ms with 3,000; {:.2} times",
            large / small
        );
    }
}
