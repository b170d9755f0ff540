#!/bin/sh
# Makes the cluster that each case gets a copy of. The arguments are psql's, and load the teacher's files.
set -e
export PGDATA=.cluster PGHOST=127.0.0.1 PGDATABASE=postgres
sql() { psql -X -q -A -t -v ON_ERROR_STOP=1 "$@" >/dev/null; }

rm -rf "$PGDATA"
initdb -U gabarito -A trust -E UTF8 --locale=C.UTF-8 --lc-messages=C --wal-segsize=1 --no-sync >/dev/null
# Nothing has to outlive a case. Background work and parallel plans would change the order of rows from run to run.
cat >>"$PGDATA/postgresql.conf" <<END
listen_addresses = '127.0.0.1'
unix_socket_directories = ''
timezone = 'UTC'
shared_buffers = 32MB
fsync = off
wal_level = minimal
max_wal_senders = 0
min_wal_size = 2MB
max_wal_size = 16MB
autovacuum = off
jit = off
max_parallel_workers_per_gather = 0
END
pg_ctl -s -w -t 600 -l .log start || { cat .log >&2; exit 1; }
trap 'pg_ctl -s -w -t 600 stop' EXIT

# The user postgres owns everything, as dumps expect, but is a superuser only while they load.
sql -U gabarito -c 'CREATE ROLE postgres LOGIN SUPERUSER CREATEDB' -c 'ALTER DATABASE postgres OWNER TO postgres'
sql -U postgres "$@" -c 'ANALYZE' -c '\o .database' -c 'SELECT pg_catalog.current_database()'
sql -U gabarito -d template1 -c 'ALTER ROLE postgres NOSUPERUSER' \
    -c 'ALTER DATABASE template0 IS_TEMPLATE false' -c 'DROP DATABASE template0'
printf 'host all gabarito all reject\nhost all all all trust\n' >"$PGDATA/pg_hba.conf"
