#!/bin/sh
# kills.sh COUNT: kills producers and workers at random that many times, and audits what is left.
# shellcheck disable=SC2154
. tests/durable/crashes/common.sh

# is_caught COMPLAINT FILE SED_SCRIPT: the audit notices that change to the ledger or the store.
is_caught() {
    cp "$2" original
    sed "$3" original >"$2"
    broken_promises | grep -q "$1"
    mv original "$2"
}

# With no worker alive, a call that is still running has lost its own.
kills_have_hit_a_call() {
    "$ASYNCGEN_JOBS" list --json | grep -qE '"crashes": *[1-9]|"state": *"running"'
}

survives_kills() {
    export ASYNC_JOBS_MAX_CRASHES=1000
    "$PROGRAM" storm killed "$1" 2>storm.log
    deadline=$(($(date +%s) + 60))
    until kills_have_hit_a_call; do
        [ "$(date +%s)" -lt "$deadline" ]
        "$PROGRAM" storm killed 100 2>>storm.log
    done
    start worker ASYNC_JOBS_POOL_SIZE=16 "$PROGRAM" serve
    audit
    stop "$worker"
    grep -q '"crashes": *[1-9]' stored
    [ "$(count refused)" = 0 ]
}

# survives_terminations EVENT AWAIT_TERMINATION COUNT: SIGTERM costs no call a failure or a crash.
survives_terminations() {
    ASYNC_JOBS_LEASE=30s ASYNC_JOBS_AWAIT_TERMINATION=$2 "$PROGRAM" storm "$1" "$3" 2>storm.log
    start worker ASYNC_JOBS_LEASE=30s "$PROGRAM" serve
    audit
    stop "$worker"
}

audit_finds_faults() {
    client produce 60
    start worker ASYNC_JOBS_LEASE=30s "$PROGRAM" serve
    audit
    stop "$worker"
    is_caught lost stored 1d
    is_caught "stored twice" stored 1p
    is_caught "part of a batch" stored "/$(awk '$1 == "batched" { print $4; exit }' ledger)/d"
    is_caught "the result of" ledger 's/^succeeded/failed/'
    is_caught "ran again" ledger 's/^failed/succeeded/'
    is_caught "at once" ledger '/^started/p'
    is_caught overtaken ledger '/^offered/{G;h;d};${p;x}'
}

scenario survives_kills "$1"
scenario survives_terminations hurried 0 $((20 + $1 / 20))
scenario survives_terminations signalled 20s $((20 + $1 / 20))
[ "$1" -gt 100 ] || scenario audit_finds_faults
await_scenarios
finish
