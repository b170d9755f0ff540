-- What the commands beside the server need to know of it, such as its address.
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
