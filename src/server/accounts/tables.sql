-- A student's key is the gradebook's. A member of staff's starts with @, which no student's does.
CREATE TABLE accounts (
    key TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    -- What they sign in with: a student's first id in the roster.
    login TEXT NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('student', 'assistant', 'teacher')),
    -- For an assistant who is held to some sections, their names as JSON.
    sections TEXT,
    is_active INTEGER NOT NULL DEFAULT 1,
    lang TEXT,
    password TEXT
) STRICT;

-- Sessions, personal tokens and invitations, each by the digest of its secret.
CREATE TABLE credentials (
    digest TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    account TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    id TEXT NOT NULL UNIQUE,
    label TEXT NOT NULL,
    created INTEGER NOT NULL,
    expires INTEGER
) STRICT;
CREATE INDEX credentials_by_account ON credentials (account, kind);
