#!/bin/sh
# asyncgen-jobs on a PostgreSQL store, in the server that server.sh has started.
. tests/durable/jobs/common.sh
. "$ROOT/tests/durable/postgresql/server.sh"
export ASYNC_JOBS_STORE="$TEST_STORE&password=$PASSWORD" PGCLIENTENCODING=UTF8
CALLS=asyncgen.calls
LOCK="BEGIN; LOCK TABLE $CALLS IN EXCLUSIVE MODE"

sql() {
    "$POSTGRESQL_BIN/psql" -XqAt -v ON_ERROR_STOP=1 "$TEST_STORE" ${1:+-c "$1"}
}

date_at() {
    echo "to_timestamp($1)"
}

creates_no_tables() {
    keeps_the_password 1 "error" purge --all &&
        [ "$(sql "SELECT count(*) FROM pg_namespace WHERE nspname = 'asyncgen'")" = 0 ]
}

prints_the_schema() {
    run schema postgresql >schema.sql && sql <schema.sql && run counts
}

refuses_a_newer_store() {
    sql "UPDATE asyncgen.store SET format = 999" && keeps_the_password 1 "999" list
}

check "missing tables are not created" creates_no_tables
check "a server that is not there" keeps_the_password 1 "$WORK" counts --store "postgresql://u:$PASSWORD@/d?host=$WORK"
check "an address that libpq refuses" keeps_the_password 1 "error" counts --store "postgresql://u:$PASSWORD%zz@/d?host=$WORK"
check "schema" prints_the_schema
. "$HERE/checks.sh"
check "a newer store" refuses_a_newer_store
finish
