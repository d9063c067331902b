#!/bin/sh
# The store's clock is stepped while calls wait and run.
# shellcheck disable=SC2154
. tests/durable/crashes/common.sh
STEP=36000 # seconds, and less than keep-results

# From here on the store and every program go by the clock that `step` sets.
use_own_clock() {
    TEST_CLOCK=$PWD/clock
    if [ -n "${TEST_STORE:-}" ]; then
        server_create
        TEST_CLOCK=$TEST_SERVER/clock
        ASYNC_JOBS_STORE=$TEST_STORE
        cp "$CLOCK_LIBRARY" "$TEST_SERVER/clock.so"
        (export TEST_CLOCK LD_PRELOAD="$TEST_SERVER/clock.so" && server_start)
    fi
    export TEST_CLOCK "${SHIFTED?}"
}

step() {
    note stepped
    set_clock "$TEST_CLOCK" "$1"
}

# A delayed call falls due, and a live worker keeps its lease. After the step, the second worker
# reaps nothing for half of its own lease, which leaves the first ample time to renew.
forwards() {
    use_own_clock
    client submit hold held
    client submit plain in-an-hour 0 3600000
    start first "$PROGRAM" serve
    eventually has started "$first" held
    start second ASYNC_JOBS_LEASE=7s "$PROGRAM" serve
    start producer ASYNC_JOBS_POOL_SIZE=0 "$PROGRAM" produce
    progresses succeeded "$first"
    progresses succeeded "$second"
    step $STEP
    eventually has succeeded '' in-an-hour
    client submit plain after-a-lease 0 4500
    stop "$producer"
    eventually has succeeded '' after-a-lease
    : >"release-$first"
    audit
    [ "$(count asked)" = 0 ]
}

# A dead worker's call, and calls that had no delay, do not wait for the clock to catch up.
backwards() {
    use_own_clock
    client submit hold held
    start first "$PROGRAM" serve
    eventually has started "$first" held
    kill_now "$first"
    client submit keyed earlier
    client submit plain waiting
    step -$STEP
    client submit keyed later
    start second "$PROGRAM" serve
    client produce 30
    eventually has started "$second" held
    : >"release-$second"
    audit
}

scenario forwards
scenario backwards
await_scenarios
finish
