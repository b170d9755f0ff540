-- What is to be mailed, and what was. A letter's words and its link are made only as it is sent.
CREATE TABLE letters (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    account TEXT NOT NULL,
    kind TEXT NOT NULL,
    -- For a review, its assignment and the version that was read.
    assignment TEXT,
    version TEXT,
    -- That of the page on which it was asked for.
    lang TEXT,
    created INTEGER NOT NULL,
    -- NULL once it is sent, or given up.
    due INTEGER,
    failures INTEGER NOT NULL DEFAULT 0,
    -- Why the last try failed. NULL once it is sent.
    trouble TEXT,
    UNIQUE (account, assignment, version)
) STRICT;
CREATE INDEX letters_by_due ON letters (due);
