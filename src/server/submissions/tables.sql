-- An index of the receipts in received/, which are the truth.
CREATE TABLE submissions (
    id TEXT PRIMARY KEY,
    assignment TEXT NOT NULL,
    sender TEXT NOT NULL,
    received INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    receipt TEXT NOT NULL,
    -- The digest of the exercise that gave its one result, and what that result comes to.
    course TEXT,
    outcome TEXT,
    -- The result is a fault of ours or of the course.
    is_failed INTEGER NOT NULL DEFAULT 0,
    -- How many times in a row its grading began and never ended.
    starts INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX submissions_by_assignment ON submissions (assignment, course, is_failed);
CREATE INDEX submissions_by_sender ON submissions (sender, bytes);

CREATE TABLE authors (
    assignment TEXT NOT NULL,
    person TEXT NOT NULL,
    submission TEXT NOT NULL REFERENCES submissions ON DELETE CASCADE,
    PRIMARY KEY (assignment, person, submission)
) STRICT, WITHOUT ROWID;
CREATE INDEX authors_by_submission ON authors (submission);

-- The whole result, as deflated JSON.
CREATE TABLE records (submission TEXT PRIMARY KEY REFERENCES submissions ON DELETE CASCADE, json BLOB NOT NULL) STRICT;
