-- Every file that any edition put in an assignment's folder, since a student may still have an old one.
CREATE TABLE handed_out (
    assignment TEXT NOT NULL,
    path TEXT NOT NULL,
    digest TEXT NOT NULL,
    part TEXT NOT NULL,
    PRIMARY KEY (assignment, path, digest)
) STRICT, WITHOUT ROWID;

-- A folder whose last push was kept and not taken. The next push offers it again, changed or not.
CREATE TABLE untaken_work (
    student TEXT NOT NULL,
    assignment TEXT NOT NULL,
    pushed INTEGER NOT NULL,
    PRIMARY KEY (student, assignment)
) STRICT, WITHOUT ROWID;
