-- What the hunt for a failing input came to, under the exercise with the digest `course`.
CREATE TABLE hunts (
    submission TEXT PRIMARY KEY REFERENCES submissions ON DELETE CASCADE,
    course TEXT NOT NULL,
    ending TEXT NOT NULL
) STRICT;
