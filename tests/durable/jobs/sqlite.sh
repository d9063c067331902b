#!/bin/sh
# asyncgen-jobs on an SQLite store.
. tests/durable/jobs/common.sh
export ASYNC_JOBS_STORE="$WORK/jobs.db"
CALLS=asyncgen_calls
LOCK="BEGIN IMMEDIATE"

sql() {
    sqlite3 -init /dev/null -batch -bail -cmd '.timeout 30000' "$ASYNC_JOBS_STORE" "$@"
}

date_at() {
    echo "${1}000000"
}

creates_nothing() {
    mkdir empty && says 1 "$WORK/empty/jobs.db" run purge --all --store empty/jobs.db && rmdir empty
}

creates_no_tables() {
    sql "PRAGMA journal_mode = WAL; CREATE TABLE orders (n)" &&
        says 1 "no asyncgen tables" run purge --all && [ "$(sql .tables)" = orders ]
}

prints_the_schema() {
    run schema sqlite >schema.sql && sql <schema.sql && run counts && [ -z "$(run schema sqlite --from 1)" ]
}

# Only SQLite lets another program store these: a NUL, stray, overlong and cut-off sequences, a
# surrogate, and a code above U+10FFFF.
escapes_any_bytes() {
    sql "UPDATE $CALLS SET arguments = CAST(x'6100ff80c0afeda080f4908080e697' AS TEXT),
        function = CAST(x'ff22' AS TEXT) WHERE id = '$(call 9)'" || return
    bytes='\xff\x80\xc0\xaf\xed\xa0\x80\xf4\x90\x80\x80\xe6\x97'
    export LC_ALL=C.UTF-8
    says 0 "a\\x00$bytes" run show "$(call 9)" && says 0 '"\\xff\""' json .function counts &&
        prints "\"a\\u0000$(printf '%s' "$bytes" | sed 's/\\/\\\\/g')\"" json .arguments list "$(call 9)"
}

# Writers line up on the -bell file. This holds it as a worker would that was stopped in a turn.
gives_up_on_a_stopped_writer() {
    says 1 "longer --wait" flock "$ASYNC_JOBS_STORE-bell" timeout 60 "$ASYNCGEN_JOBS" purge --all --wait 0 &&
        prints "purged 3 calls" run purge --all
}

refuses_a_newer_store() {
    sql "UPDATE asyncgen_store SET format = 999" && says 1 "format 999" run list
}

check "a missing store is not created" creates_nothing
check "nor are missing tables" creates_no_tables
check "a file that is no database" says 1 "not an SQLite database" run list --store "$(cp "$ROOT/LICENSE" text && echo text)"
check "schema" prints_the_schema
. "$HERE/checks.sh"
try "bytes that are not UTF-8" escapes_any_bytes
try "a writer that never lets go" gives_up_on_a_stopped_writer
check "a newer store" refuses_a_newer_store
finish
