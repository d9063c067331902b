#!/bin/sh
# Ways in which a fleet may be set up, in the server that server.sh has started.
# shellcheck disable=SC2154
. tests/durable/crashes/common.sh
export ASYNC_JOBS_LEASE=30s

# Runs a mix of calls on two workers, which must have nothing to complain of.
works() {
    start first "$@" "$PROGRAM" serve
    start second "$@" "$PROGRAM" serve
    start producer ASYNC_JOBS_POOL_SIZE=0 "$@" "$PROGRAM" produce
    progresses succeeded "$first"
    progresses succeeded "$second"
    eventually has read "$producer"
    stop "$producer"
    audit
    stop "$first" "$second"
    [ -z "$(cat first.log second.log producer.log)" ]
}

twenty_start_at_once() {
    workers=
    exec 3>gate
    flock 3
    for _ in $(seq 20); do
        flock --shared --no-fork gate "$PROGRAM" serve >>workers.log 2>&1 3>&- &
        workers="$workers $!"
    done
    flock --unlock 3
    eventually answers "SELECT count(*) FROM pg_stat_activity
        WHERE datname = current_database() AND application_name = 'asyncgen'" 20
    client produce 50
    audit
    # shellcheck disable=SC2086
    stop $workers
    [ ! -s workers.log ]
}

migrated_by_hand() {
    sql "CREATE ROLE worker LOGIN"
    as_worker=ASYNC_JOBS_STORE=$(server_address "$(sql "SELECT current_database()")" worker)
    cannot_serve "permission denied" env "$as_worker"
    "$ASYNCGEN_JOBS" schema postgresql >schema.sql
    "$POSTGRESQL_BIN/psql" -Xq -v ON_ERROR_STOP=1 -f schema.sql "$ASYNC_JOBS_STORE"
    cannot_serve "permission denied" env "$as_worker"
    sql "$(sed -n 's/^-- *GRANT /GRANT /p' schema.sql)"
    start cron "$as_worker" ASYNC_FUNCTION_TICK_CRON='* * * * * *' "$PROGRAM" serve
    works "$as_worker"
    eventually has ticked
    env "$as_worker" "$ASYNCGEN_JOBS" purge --all
}

# The server counts the sessions that each database has ever had.
one_connection_for_64_threads() {
    database=${ASYNC_JOBS_STORE#*///}
    ASYNC_JOBS_POOL_SIZE=64 ASYNC_JOBS_BLOCK_TIMEOUT=1m "$PROGRAM" threads
    (ASYNC_JOBS_STORE=$TEST_STORE && eventually answers \
        "SELECT sessions, numbackends FROM pg_stat_database WHERE datname = '${database%%\?*}'" "1|0")
    audit
}

# The cron expression is for the server's present hour and the next, which no worker's clock is in.
clocks_are_hours_apart() {
    export TZ=UTC ASYNC_JOBS_LEASE=4s
    hour=$(date +%-H)
    export ASYNC_FUNCTION_TICK_CRON="* * $hour,$(((hour + 1) % 24)) * * *"
    set_clock behind -18000
    set_clock ahead 25200
    [ $(($(env "$SHIFTED" TEST_CLOCK=ahead date +%s) - $(date +%s))) -gt 25000 ]
    for clock in behind ahead; do
        set -- env "$SHIFTED" TEST_CLOCK=$clock
        start $clock "$@" "$PROGRAM" serve
        ASYNC_JOBS_POOL_SIZE=0 "$@" "$PROGRAM" submit plain "delayed-$clock" 0 1500
        ASYNC_JOBS_POOL_SIZE=0 "$@" "$PROGRAM" submit plain "slow-$clock" 4500
        ASYNC_JOBS_POOL_SIZE=0 "$@" "$PROGRAM" produce 30
    done
    eventually has_at_least 3 ticked
    audit
    answers "SELECT count(*) = count(DISTINCT date_trunc('second', created))
        FROM asyncgen.calls WHERE function = 'tick'" t
    [ -z "$(awk '$1 == "ticked" { print $4 }' ledger | sort | uniq -d)" ]

    client submit hold held
    eventually has started '' held
    holder=$(process_that started held)
    : >"release-$((behind + ahead - holder))"
    kill_now "$holder"
    audit
}

# Three processes share two of the server's connections, which changes hands at each transaction.
behind_pgbouncer() {
    pooler=$TEST_SERVER/pooler
    server_as_owner mkdir "$pooler"
    echo '"asyncgen" ""' >"$pooler/users"
    cat >"$pooler/ini" <<EOF
[databases]
shop = host=$TEST_SERVER port=5432 dbname=$(sql "SELECT current_database()")
[pgbouncer]
unix_socket_dir = $pooler
auth_type = trust
auth_file = $pooler/users
pool_mode = transaction
default_pool_size = 2
server_round_robin = 1
EOF
    chmod a+r "$pooler/users" "$pooler/ini"
    [ "$(id -u)" != 0 ] || set -- --reuid=nobody --regid="$(id -g nobody)" --clear-groups
    start pgbouncer PATH="$PATH:/usr/sbin" setpriv "$@" --pdeathsig KILL pgbouncer "$pooler/ini"
    ASYNC_JOBS_STORE="postgresql:///shop?host=$pooler&port=6432&user=asyncgen"
    eventually answers "SELECT 1" 1
    works

    # With no LISTEN, an idle worker still finds a new call, and a busy one a cancel.
    start idle "$PROGRAM" serve
    client submit plain first
    eventually has succeeded "$idle" first
    client submit hold held
    eventually has started "$idle" held
    "$ASYNCGEN_JOBS" cancel --function hold
    eventually has asked "$idle" held
}

scenario twenty_start_at_once
scenario migrated_by_hand
scenario one_connection_for_64_threads
await_scenarios
scenario clocks_are_hours_apart
scenario behind_pgbouncer
. "$HERE/secrets.sh"
await_scenarios
finish
