#!/bin/sh
# A producer and three workers on hosts of their own, while workers, the network and the server fail.
# NETWORK is `namespaces` or `proxies`. By default it is the first, where that is allowed.
# shellcheck disable=SC2154,SC2046
if [ -z "${NETWORK:-}" ] && unshare --net --mount sh -c \
    'mount -t tmpfs names /run && ip link add name b0 type bridge && ip link add type veth &&
        nft add table inet probe' 2>/dev/null; then
    NETWORK=namespaces
fi
if [ "${NETWORK:=proxies}" = namespaces ] && [ "${1:-}" != inside ]; then
    NETWORK=$NETWORK exec unshare --net --mount sh "$0" inside
fi
. tests/durable/crashes/common.sh
. "$HERE/$NETWORK.sh"
export ASYNC_JOBS_MAX_CRASHES=1000
TROUBLE="cannot use its store"

# The script itself reaches the server in TEST_SERVER through its socket.
use_server() {
    TEST_SERVER=$1
    ASYNC_JOBS_STORE=$(server_address)
}

start_primary() {
    server_create
    primary=$TEST_SERVER
    network_start_server 1
    use_server "$primary"
}

start_synchronous_standby() {
    server_make_folder
    standby=$TEST_SERVER
    server_as_owner "$POSTGRESQL_BIN/pg_basebackup" --pgdata="$standby/data" --host="$primary" \
        --port=5432 --username=asyncgen --write-recovery-conf --checkpoint=fast --no-sync
    network_start_server 2
    use_server "$primary"
    sql "ALTER SYSTEM SET synchronous_standby_names = '*'"
    sql "SELECT pg_reload_conf()"
    eventually answers "SELECT sync_state FROM pg_stat_replication" sync
}

# on HOST: prints the words that run a command there, with the store's address as it is seen there.
on() {
    echo "ASYNC_JOBS_STORE=postgresql://asyncgen@$(cat "$1.servers")/postgres $(cat "$1.prefix")"
}

start_worker() {
    start "$1" $(on "$1") "$PROGRAM" serve
}

add_hosts() {
    for each in shop one two three; do
        network_add_host "$each" "$@"
    done
}

start_fleet() {
    start_worker one
    start_worker two
    start_worker three
    start shop ASYNC_JOBS_POOL_SIZE=0 ASYNC_JOBS_BLOCK_TIMEOUT=1m $(on shop) "$PROGRAM" produce
    all_progress
}

all_progress() {
    progresses accepted "$shop"
    for each in "$one" "$two" "$three"; do
        progresses succeeded "$each"
    done
}

# The producer has waited out every fault, so none of its calls was refused or left in doubt.
end_fleet() {
    stop "$shop"
    audit
    stop "$one" "$two" "$three"
}

workers_are_killed() {
    start_primary
    add_hosts "$primary"
    start_fleet
    for _ in 1 2 3; do
        kill_now "$one"
        start_worker one
        progresses succeeded "$two"
        kill_now "$two"
        kill_now "$three"
        start_worker two
        start_worker three
        all_progress
    done
    end_fleet
}

server_restarts_and_crashes() {
    start_primary
    add_hosts "$primary"
    start_fleet
    note outage
    server_stop
    is_refused "postgresql://$(cat shop.servers)/postgres" env ASYNC_JOBS_BLOCK_TIMEOUT=1s $(on shop)
    # A worker that starts meanwhile waits too.
    kill_now "$three"
    : >three.log
    start_worker three
    for each in one two three; do
        eventually has_said "$each" "$TROUBLE"
    done
    network_start_server 1
    all_progress
    note restored
    for each in one two three; do
        [ "$(said "$each" "$TROUBLE") $(said "$each" "can use its store again")" = "1 1" ]
    done
    for ending in server_crash server_stop server_crash server_crash; do
        note outage
        $ending
        network_start_server 1
        all_progress
        note restored
    done
    end_fleet
}

worker_is_cut_off() {
    start_primary
    add_hosts "$primary"
    client submit hold held
    start_worker one
    eventually has started "$one" held
    start_worker two
    start_worker three
    start shop ASYNC_JOBS_POOL_SIZE=0 $(on shop) "$PROGRAM" produce
    all_progress
    note isolated "$one"
    network_cut one
    eventually has_at_least 2 started '' held
    eventually has asked "$one" held
    [ "$(count started '' held) $(count asked '' held)" = "2 1" ]
    : >"release-$one"
    eventually has succeeded "$one" held
    network_mend one
    eventually has_said one "$(stored held id) of hold, so that attempt does not count"
    is held state running
    : >"release-$(process_that started held)"
    all_progress
    end_fleet
    [ "$(said one "$TROUBLE")" = 1 ]
}

# A cut that comes between a commit and its answer leaves that commit in doubt.
producer_is_cut_off() {
    start_primary
    add_hosts "$primary"
    start_fleet
    for _ in 1 2; do
        network_cut shop
        eventually is_refused "has not answered" env ASYNC_JOBS_BLOCK_TIMEOUT=2500ms $(on shop)
        network_mend shop
        all_progress
    done
    end_fleet
}

fail_over() {
    use_server "$primary"
    server_crash
    use_server "$standby"
    [ -f "$standby/data/postmaster.pid" ] || network_start_server 2
    server_control promote
}

standby_is_promoted() {
    start_primary
    start_synchronous_standby
    add_hosts "$primary" "$standby"
    start_fleet
    note outage
    fail_over
    all_progress
    note restored
    end_fleet
}

# It is refused instead if its time runs out before it has connected.
a_hasty_call_is_doubted() {
    fails_with "was doubted" env ASYNC_JOBS_POOL_SIZE=0 ASYNC_JOBS_BLOCK_TIMEOUT=1s $(on shop) \
        "$PROGRAM" submit plain "hasty-$(count offered)"
}

# Commits reach only the primary, which is then lost. None of them may have been called accepted.
standby_lags_and_is_promoted() {
    start_primary
    start_synchronous_standby
    add_hosts "$primary" "$standby"
    start_fleet
    note outage
    (use_server "$standby" && server_stop)
    start patient ASYNC_JOBS_POOL_SIZE=0 ASYNC_JOBS_BLOCK_TIMEOUT=1m $(on shop) "$PROGRAM" submit plain patient
    eventually a_hasty_call_is_doubted
    # This makes those commits visible on the primary, to the programs that ask again.
    for _ in 1 2 3; do
        eventually answers "SELECT count(pg_terminate_backend(pid)) > 0 FROM pg_stat_activity
            WHERE wait_event = 'SyncRep'" t
    done
    fail_over
    wait "$patient"
    all_progress
    note restored
    end_fleet
}

# Three at a time leave a small machine enough to renew its leases with.
scenario workers_are_killed
scenario worker_is_cut_off
scenario producer_is_cut_off
await_scenarios
scenario server_restarts_and_crashes
scenario standby_is_promoted
scenario standby_lags_and_is_promoted
await_scenarios
echo "faults.sh: the hosts were $NETWORK"
finish
