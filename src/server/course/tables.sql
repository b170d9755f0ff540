-- The one with the highest number is served, and has a folder in server/published.
CREATE TABLE editions (
    number INTEGER PRIMARY KEY,
    published INTEGER NOT NULL,
    author TEXT NOT NULL,
    why TEXT NOT NULL,
    -- The marks that it moved, as JSON.
    moved TEXT NOT NULL,
    -- The digest of each graded assignment's exercise, as a JSON object.
    digests TEXT NOT NULL,
    -- In the course's repository.
    git_commit TEXT NOT NULL,
    -- A digest of the teacher's own files, if it was made from those and not on the page.
    own_files TEXT
) STRICT;
