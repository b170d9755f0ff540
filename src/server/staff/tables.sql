-- What a member of staff says to all who make one mistake. It moves no mark.
CREATE TABLE notes (
    -- A new one at each edit, so that a stale page overwrites nothing.
    id TEXT PRIMARY KEY,
    assignment TEXT NOT NULL,
    mistake TEXT NOT NULL,
    -- The same mistake as the public cases alone show it, if they do.
    public_mistake TEXT,
    title TEXT NOT NULL,
    -- The key of its author's account, and their name.
    account TEXT NOT NULL,
    author TEXT NOT NULL,
    -- Where its author was held to some sections, their names as JSON.
    sections TEXT,
    written INTEGER NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (assignment, mistake, account)
) STRICT;

-- An index of history.csv, by the place of each row there. The cause of a move lies between `since` and `time`.
CREATE TABLE moves (
    place INTEGER PRIMARY KEY,
    person TEXT NOT NULL,
    student TEXT NOT NULL,
    assignment TEXT NOT NULL,
    before REAL,
    after REAL,
    why TEXT NOT NULL,
    since INTEGER NOT NULL,
    time INTEGER NOT NULL
) STRICT;
CREATE INDEX moves_by_person ON moves (person);

-- Its one row says when the last writing of the gradebook began.
CREATE TABLE last_writing (id INTEGER PRIMARY KEY, began INTEGER NOT NULL) STRICT;
