-- A student's key is the gradebook's. A member of staff's starts with @, which no student's does.
CREATE TABLE accounts (
    key TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    -- The name as it is sorted and searched.
    slug TEXT NOT NULL,
    -- The id that pages show: a student's first in the roster.
    login TEXT NOT NULL,
    -- As JSON, each id that they may sign in by, as ids are compared. The first is their login.
    ids TEXT NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('student', 'assistant', 'teacher')),
    -- A student's own.
    section TEXT,
    -- For an assistant who is held to some sections, their names as JSON.
    sections TEXT,
    is_active INTEGER NOT NULL DEFAULT 1,
    lang TEXT,
    password TEXT
) STRICT;
CREATE INDEX accounts_by_name ON accounts (role, slug);

-- Sessions, known browsers, personal tokens and invitations, each by the digest of its secret.
CREATE TABLE credentials (
    digest TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    account TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    id TEXT NOT NULL UNIQUE,
    label TEXT NOT NULL,
    created INTEGER NOT NULL,
    used INTEGER,
    expires INTEGER
) STRICT;
CREATE INDEX credentials_by_account ON credentials (account, kind);

-- Teams that not every member has agreed to yet. Those that are formed are in received/.
CREATE TABLE proposals (
    id TEXT PRIMARY KEY,
    assignment TEXT NOT NULL,
    proposer TEXT NOT NULL,
    UNIQUE (assignment, proposer)
) STRICT;
CREATE TABLE proposed (
    proposal TEXT NOT NULL REFERENCES proposals ON DELETE CASCADE,
    -- As the proposer wrote it.
    typed TEXT NOT NULL,
    -- Null if the id reaches nobody, which the proposer is never told.
    person TEXT,
    has_agreed INTEGER NOT NULL
) STRICT;
CREATE INDEX proposed_by_proposal ON proposed (proposal);
CREATE INDEX proposed_by_person ON proposed (person);
CREATE TABLE declines (
    assignment TEXT NOT NULL,
    proposer TEXT NOT NULL,
    person TEXT NOT NULL,
    typed TEXT NOT NULL,
    PRIMARY KEY (assignment, proposer, person)
) STRICT;

-- The team to offer each student again, as JSON.
CREATE TABLE last_teams (person TEXT PRIMARY KEY, members TEXT NOT NULL) STRICT;

-- Who formed, left or dissolved which team, for the teacher to read.
CREATE TABLE team_changes (
    assignment TEXT NOT NULL,
    time INTEGER NOT NULL,
    kind TEXT NOT NULL,
    author TEXT NOT NULL,
    members TEXT NOT NULL,
    reason TEXT NOT NULL
) STRICT;
CREATE INDEX team_changes_by_time ON team_changes (assignment, time);
