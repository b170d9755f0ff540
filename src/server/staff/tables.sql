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
