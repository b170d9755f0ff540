-- The name under which a student chose to be in one assignment's ranking.
CREATE TABLE ranking_names (
    assignment TEXT NOT NULL,
    account TEXT NOT NULL,
    name TEXT NOT NULL,
    -- The name as names are compared.
    slug TEXT NOT NULL,
    -- Staff removed it. It stays here so that it is not chosen again.
    is_removed INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (assignment, slug)
) STRICT;
CREATE UNIQUE INDEX ranking_names_in_use ON ranking_names (assignment, account) WHERE NOT is_removed;
CREATE INDEX ranking_names_by_account ON ranking_names (account, assignment);
