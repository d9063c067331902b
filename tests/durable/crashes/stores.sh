#!/bin/sh
# A store that is locked, newer, read-only, corrupt or full, as submitters and workers see it.
# shellcheck disable=SC2154
if [ -z "${TEST_STORE:-}${MAY_MOUNT:-}" ] && unshare -rm mount -t tmpfs probe /tmp 2>/dev/null; then
    MAY_MOUNT=yes exec unshare -rm sh "$0"
fi
. tests/durable/crashes/common.sh
export ASYNC_JOBS_LEASE=30s
TROUBLE="cannot use its store"
# With a shorter one, a worker could also report a moment for which the machine was merely busy.
HASTY=ASYNC_JOBS_BLOCK_TIMEOUT=2500ms

# Starts `worker`, with the call `held` running in it.
start_busy_worker() {
    client submit hold held
    start worker "$@" "$PROGRAM" serve
    client produce 10
    eventually has started "$worker" held
}

# Ends that call while its result cannot be stored.
end_held_call() {
    : >"release-$worker"
    eventually has_said worker "$TROUBLE"
}

# The worker has kept its results, goes on, and has said each thing once.
recovers() {
    eventually has_said worker "can use its store again"
    client produce 10
    audit
    stop "$worker"
    [ "$(said worker "$TROUBLE")" = 1 ]
}

locked() {
    start_busy_worker $HASTY
    mkfifo commands
    if [ -f "$ASYNC_JOBS_STORE" ]; then
        sqlite3 -cmd '.timeout 10000' "$ASYNC_JOBS_STORE" <commands &
        lock="BEGIN EXCLUSIVE"
    else
        "$POSTGRESQL_BIN/psql" -Xq "$ASYNC_JOBS_STORE" <commands &
        lock="BEGIN; LOCK TABLE asyncgen.calls IN EXCLUSIVE MODE"
    fi >lock.log
    exec 3>commands
    echo "$lock; SELECT 'taken';" >&3
    eventually has_said lock taken
    eventually is_refused lock env ASYNC_JOBS_BLOCK_TIMEOUT=300ms
    end_held_call
    start patient ASYNC_JOBS_POOL_SIZE=0 ASYNC_JOBS_BLOCK_TIMEOUT=1m "$PROGRAM" submit plain patient
    start late "$PROGRAM" serve
    eventually has offered "$patient"
    echo "COMMIT;" >&3
    wait "$patient"
    recovers
    kill -0 "$late"
}

# A writer that is paused in a transaction keeps the lock on the bell, which the others queue for.
paused_writer() {
    start_busy_worker $HASTY
    exec 3<jobs.db-bell
    flock 3
    is_refused block-timeout env ASYNC_JOBS_BLOCK_TIMEOUT=300ms
    end_held_call
    flock --unlock 3
    recovers
}

set_format() {
    sql "UPDATE asyncgen$([ -f "$ASYNC_JOBS_STORE" ] && echo _ || echo .)store SET format = $1"
}

newer() {
    start_busy_worker
    set_format 999
    end_held_call
    is_refused "format 999" env ASYNC_JOBS_BLOCK_TIMEOUT=1h
    cannot_serve "format 999"
    set_format 1
    recovers
}

# A file that is open stays writable, so only a new process can see this.
read_only_file() {
    client produce 10
    [ "$(id -u)" != 0 ] || set -- setpriv --bounding-set=-dac_override --inh-caps=-dac_override
    chmod a-w jobs.db
    is_refused read-only "$@" env ASYNC_JOBS_BLOCK_TIMEOUT=1h
    cannot_serve read-only "$@"
    chmod u+w jobs.db
    start worker "$@" "$PROGRAM" serve
    audit
}

# set_read_only on|off: for new sessions.
set_read_only() {
    database=$(sql "SELECT current_database()")
    server_sql "ALTER DATABASE $database SET default_transaction_read_only = $1"
}

read_only_database() {
    start_busy_worker
    set_read_only on
    server_sql "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '$database'"
    end_held_call
    eventually is_refused read-only env ASYNC_JOBS_BLOCK_TIMEOUT=300ms
    set_read_only off
    recovers
}

# While the table `no_room` has a row, the server fails every write of a call as a full disk would.
full_server() {
    client produce 10
    sql "CREATE TABLE public.no_room ();
        CREATE FUNCTION public.write() RETURNS trigger LANGUAGE plpgsql AS \$\$ BEGIN
            IF EXISTS (SELECT FROM public.no_room) THEN
                RAISE disk_full USING MESSAGE = 'could not extend file: No space left on device';
            END IF;
            RETURN NULL;
        END \$\$;
        CREATE TRIGGER write AFTER INSERT OR UPDATE ON asyncgen.calls
            FOR EACH ROW EXECUTE FUNCTION public.write()"
    start_busy_worker ASYNC_JOBS_LEASE=1d ASYNC_JOBS_BLOCK_TIMEOUT=1h
    start producer ASYNC_JOBS_POOL_SIZE=0 ASYNC_JOBS_LEASE=1d ASYNC_JOBS_BLOCK_TIMEOUT=1h \
        "$PROGRAM" produce
    progresses accepted "$producer"
    sql "INSERT INTO public.no_room DEFAULT VALUES"
    progresses refused "$producer"
    end_held_call
    has_said worker "No space left"
    is_refused "No space left" env ASYNC_JOBS_LEASE=1d ASYNC_JOBS_BLOCK_TIMEOUT=1h
    is held state running
    sql "DELETE FROM public.no_room"
    progresses accepted "$producer"
    kill_now "$producer"
    eventually has_said worker "can use its store again"
    audit
    [ "$(count started '' held)" = 1 ]
}

not_a_database() {
    seq 5000 >jobs.db
    is_refused "not an SQLite database" env ASYNC_JOBS_BLOCK_TIMEOUT=1h
    cannot_serve "not an SQLite database"
    seq 5000 | cmp - jobs.db
}

only_the_held_call_is_live() {
    answers "SELECT count(*) FROM asyncgen_calls WHERE state <> 'succeeded'" 1
}

# Every page but those of the schema and the format is overwritten, and later put back.
corrupt() {
    start_busy_worker
    eventually only_the_held_call_is_live
    eventually answers "PRAGMA wal_checkpoint(TRUNCATE)" "0|0|0"
    cp jobs.db sound
    for page in $(sql "SELECT rootpage - 1 FROM sqlite_schema WHERE tbl_name = 'asyncgen_calls' AND rootpage"); do
        yes | dd of=jobs.db bs=4096 seek="$page" count=1 iflag=fullblock conv=notrunc status=none
    done
    # This commit makes the worker drop the pages that it has read.
    sql "CREATE TABLE other (a)"
    end_held_call
    is_refused "is corrupt" env ASYNC_JOBS_BLOCK_TIMEOUT=1h
    cannot_serve "is corrupt"
    # The worker must not find the file half restored.
    pause "$worker"
    dd if=sound of=jobs.db conv=notrunc status=none
    kill -CONT "$worker"
    recovers
}

# A commit that was refused may have been larger than the room that is left. These have one page.
use_up_log() {
    version=1
    while sql "PRAGMA user_version = $version"; do
        version=$((version + 1))
    done
}

full_disk() {
    mkdir disk
    mount -t tmpfs -o size=8m store disk
    trap 'umount -l disk' EXIT
    ASYNC_JOBS_STORE=$PWD/disk/jobs.db
    start_busy_worker
    start producer ASYNC_JOBS_POOL_SIZE=0 ASYNC_JOBS_BLOCK_TIMEOUT=1h "$PROGRAM" produce
    progresses accepted "$producer"
    cat /dev/zero >disk/filler || true
    progresses refused "$producer"
    has_said producer full
    use_up_log
    end_held_call
    is_refused "$PWD/disk/jobs.db: the disk is full" env ASYNC_JOBS_BLOCK_TIMEOUT=1h
    rm disk/filler
    progresses accepted "$producer"
    kill_now "$producer"
    eventually has_said worker "can use its store again"
    audit
}

# The log outgrows this limit long before the ledger does.
file_size_limit() {
    trap '' XFSZ
    start_busy_worker prlimit --fsize=2000000:
    start producer ASYNC_JOBS_POOL_SIZE=0 prlimit --fsize=2000000: "$PROGRAM" produce
    eventually has_at_least 20 refused "$producer"
    # This takes the log past the limit, so that not even a small commit fits.
    client produce 10
    end_held_call
    prlimit --pid "$worker" --fsize=unlimited:
    prlimit --pid "$producer" --fsize=unlimited:
    progresses accepted "$producer"
    kill_now "$producer"
    audit
}

scenario locked
scenario newer
if [ -n "${TEST_STORE:-}" ]; then
    scenario read_only_database
    scenario full_server
else
    scenario paused_writer
    scenario read_only_file
    scenario not_a_database
    scenario corrupt
    scenario file_size_limit
    [ -z "${MAY_MOUNT:-}" ] || scenario full_disk
fi
await_scenarios
finish
