-- The one with the highest number is served, and has a folder in server/published.
CREATE TABLE editions (
    number INTEGER PRIMARY KEY,
    published INTEGER NOT NULL,
    author TEXT NOT NULL,
    why TEXT NOT NULL,
    -- The marks that it moved, as JSON.
    moved TEXT NOT NULL DEFAULT '[]'
) STRICT;
