#!/bin/sh
# Workers that are paused, slow, crashed by a call, forked or idle, on either store.
# shellcheck disable=SC2154
. tests/durable/crashes/common.sh

# With no other call to run, the worker is in no transaction for nearly all the time. If it is paused
# in one, SQLite's lock stays with it, so the test lets it go on and tries again.
pause_outside_transaction() {
    pause "$1" || return
    ASYNC_JOBS_BLOCK_TIMEOUT=2s client submit plain "probe-$(count offered)" && return
    kill -CONT "$1"
    return 1
}

refuses_a_late_result() {
    client submit hold slow
    start first ASYNC_JOBS_LEASE=1s "$PROGRAM" serve
    eventually has started "$first" slow
    note isolated "$first"
    eventually pause_outside_transaction "$first"
    start second ASYNC_JOBS_LEASE=30s "$PROGRAM" serve
    eventually has started "$second" slow
    kill -CONT "$first"
    eventually has asked "$first" slow
    : >"release-$first"
    eventually has succeeded "$first" slow
    stop "$first"
    is slow state running
    : >"release-$second"
    audit
    is slow crashes 1
}

renews_the_lease_of_a_slow_body() {
    client submit keyed slow 5000
    client submit keyed next
    start first "$PROGRAM" serve
    start second "$PROGRAM" serve
    client produce 30
    audit
    [ "$(count started '' slow)" = 1 ]
}

# end_leases PID: a short lease would do this too, but might also run out under a live worker.
end_leases() {
    if [ -f "$ASYNC_JOBS_STORE" ]; then
        set -- "$1" "asyncgen_calls SET lease = 0"
    else
        set -- "$1" "asyncgen.calls SET lease = '-infinity'"
    fi
    sql "UPDATE $2 WHERE state = 'running' AND worker LIKE '%:$1'"
}

has_ended() {
    ! kill -0 "$1"
}

# condemns_only_the_culprit MS WORKERS: its slow neighbours are running whenever it first crashes.
condemns_only_the_culprit() {
    export ASYNC_JOBS_LEASE=30s ASYNC_JOBS_MAX_CRASHES=3
    client submit plain slow 400
    client submit keyed slow-with-key 400
    client submit plain quick
    client submit crash culprit "$1"
    client submit plain slow-after 400
    client produce 30
    start supervisor "$PROGRAM" supervise "$2"
    for crashes in 1 2 3; do
        eventually has_at_least $crashes killed '' culprit
        victim=$(process_that killed culprit)
        eventually has_ended "$victim"
        end_leases "$victim"
    done
    audit
    is culprit crashes 3
    has started '' culprit
    stored culprit message | grep max-crashes
    : >"release-$supervisor"
    wait "$supervisor"
}

gives_back_a_slow_body_on_sigterm() {
    export ASYNC_JOBS_LEASE=1h ASYNC_JOBS_AWAIT_TERMINATION=50ms
    client submit hold deaf
    start first "$PROGRAM" serve
    eventually has started "$first" deaf
    stop "$first"
    has asked "$first" deaf
    is deaf state ready
    is deaf crashes 0
    is deaf failures 0
}

# A child cannot free what belonged to its parent's threads, so leaks are not looked for in it.
forks_producers() {
    ASYNC_JOBS_LEASE=30s ASAN_OPTIONS=detect_leaks=0 "$PROGRAM" fork-producers 2>parent.log
    audit
    # Only the parent ran calls, and no child's exit broke its connection.
    [ "$(awk '$1 == "started" { print $2 }' ledger | sort -u | wc -l)" = 1 ]
    [ "$(grep -c "cannot use" parent.log)" = 0 ]
}

four_processes_have_run_calls() {
    [ "$(awk '$1 == "succeeded" { print $2 }' ledger | sort -u | wc -l)" = 4 ]
}

forks_workers() {
    start parent ASYNC_JOBS_LEASE=30s ASYNC_JOBS_POOL_SIZE=1 ASAN_OPTIONS=detect_leaks=0 \
        "$PROGRAM" fork-workers
    eventually four_processes_have_run_calls
    : >"release-$parent"
    wait "$parent"
    audit
}

# The child must hold neither its parent's locks nor its leases.
child_of_a_body_outlives_its_parent() {
    client submit spawn forker
    start parent "$PROGRAM" serve
    start producer ASYNC_JOBS_POOL_SIZE=0 "$PROGRAM" produce
    eventually has forked
    child=$(process_that forked forker)
    has accepted "$child" from-child
    progresses succeeded "$parent"
    kill_now "$parent"
    progresses accepted "$producer"
    stop "$producer"
    start heir "$PROGRAM" serve
    eventually has started "$heir" forker
    kill -0 "$child"
    [ "$(count started "$child")" = 0 ]
    : >"release-$child"
    : >"release-$heir"
    audit
}

# It may look at the store once a second. A worker that polled fast or spun would make thousands.
idles_quietly() {
    start tracer ASYNC_JOBS_LEASE=30s ASAN_OPTIONS=detect_leaks=0 \
        setpriv --pdeathsig KILL strace -f -o calls "$PROGRAM" serve
    client produce 5
    audit
    before=$(wc -l <calls)
    began=$(date +%s)
    sleep 3
    [ $((($(wc -l <calls) - before) / ($(date +%s) - began))) -lt 60 ]
}

scenario refuses_a_late_result
scenario renews_the_lease_of_a_slow_body
scenario condemns_only_the_culprit 0 1
scenario condemns_only_the_culprit 200 2
scenario gives_back_a_slow_body_on_sigterm
scenario forks_producers
scenario forks_workers
scenario child_of_a_body_outlives_its_parent
scenario idles_quietly
await_scenarios
finish
