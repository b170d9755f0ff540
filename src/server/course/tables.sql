-- Each has a folder in server/published. The one with the highest number is served.
CREATE TABLE editions (number INTEGER PRIMARY KEY, published INTEGER NOT NULL, author TEXT NOT NULL) STRICT;
