-- Those that a teacher registered here, as JSON. Others are in server.toml.
CREATE TABLE lti_platforms (id TEXT PRIMARY KEY, platform TEXT NOT NULL) STRICT;

-- Our own private keys, as PEM. The newest is published ahead of its use, and the one before it signs.
CREATE TABLE lti_keys (number INTEGER PRIMARY KEY, id TEXT NOT NULL, pem TEXT NOT NULL, made INTEGER NOT NULL) STRICT;

-- One-time addresses for registering and codes for linking, each by the digest of its secret.
CREATE TABLE lti_tickets (
    digest TEXT PRIMARY KEY,
    teacher TEXT NOT NULL,
    purpose TEXT NOT NULL,
    expires INTEGER NOT NULL
) STRICT;

CREATE TABLE lti_courses (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    platform TEXT NOT NULL,
    issuer TEXT NOT NULL,
    deployment TEXT NOT NULL,
    context TEXT NOT NULL,
    title TEXT NOT NULL,
    -- Of the students who join from it.
    section TEXT,
    -- Where its members and line items are, as JSON.
    services TEXT NOT NULL,
    fetched INTEGER,
    -- Why the last fetching failed, as a message.
    trouble TEXT,
    -- The platform is left alone until then.
    rests_until INTEGER NOT NULL DEFAULT 0,
    UNIQUE (platform, deployment, context)
) STRICT;

-- The platform's word on each person. The table `identities` says whose account they are.
CREATE TABLE lti_members (
    course INTEGER NOT NULL REFERENCES lti_courses ON DELETE CASCADE,
    subject TEXT NOT NULL,
    name TEXT NOT NULL,
    id TEXT,
    email TEXT,
    -- As JSON. It is null for an observer.
    role TEXT NOT NULL,
    is_listed INTEGER NOT NULL,
    seen INTEGER NOT NULL,
    PRIMARY KEY (course, subject)
) STRICT;
CREATE INDEX lti_members_by_subject ON lti_members (subject);

-- The role for which someone was given their account, as JSON. There is no row where a teacher said who they are.
CREATE TABLE lti_grants (
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    role TEXT NOT NULL,
    PRIMARY KEY (issuer, subject)
) STRICT;

-- Columns of the platform's gradebook.
CREATE TABLE lti_items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    course INTEGER NOT NULL REFERENCES lti_courses ON DELETE CASCADE,
    url TEXT NOT NULL,
    -- A column of the term, or 'final'.
    assignment TEXT NOT NULL,
    is_gone INTEGER NOT NULL DEFAULT 0,
    UNIQUE (course, url)
) STRICT;

CREATE TABLE lti_scores (
    item INTEGER NOT NULL REFERENCES lti_items ON DELETE CASCADE,
    subject TEXT NOT NULL,
    -- As JSON: what the platform should hold, and what it last took.
    wanted TEXT NOT NULL,
    sent TEXT,
    -- A request went out, and it is not known to have been taken or turned down.
    is_unsure INTEGER NOT NULL DEFAULT 0,
    -- The timestamp of the last request.
    stamp INTEGER NOT NULL DEFAULT 0,
    -- When to send. Null if there is nothing to.
    due INTEGER,
    failures INTEGER NOT NULL DEFAULT 0,
    -- The last failure, as a message.
    trouble TEXT,
    PRIMARY KEY (item, subject)
) STRICT;
CREATE INDEX lti_scores_by_due ON lti_scores (due) WHERE due IS NOT NULL;

-- Students who were erased, each by a digest of the platform's id for them.
CREATE TABLE lti_erased (digest TEXT PRIMARY KEY) STRICT;
