-- The last claim on each student's work. A holder goes by the name that the journal has.
CREATE TABLE claims (
    assignment TEXT NOT NULL,
    person TEXT NOT NULL,
    -- NULL once it is given back.
    holder TEXT,
    taken INTEGER NOT NULL,
    active INTEGER NOT NULL,
    PRIMARY KEY (assignment, person)
) STRICT;
CREATE INDEX claims_by_activity ON claims (active);

-- Those who wait to present, in the order of their ids. One that has ended stays, to tell how long they take.
CREATE TABLE presentations (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL,
    -- Their keys, as JSON.
    members TEXT NOT NULL,
    joined INTEGER NOT NULL,
    caller TEXT,
    place TEXT,
    called INTEGER,
    active INTEGER,
    ended INTEGER
) STRICT;
CREATE INDEX presentations_by_end ON presentations (ended, assignment);
