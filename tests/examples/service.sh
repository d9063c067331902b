#!/bin/sh
# Runs examples/service beside its stand-in webhook, with curl as the clients. To keep a job
# running for as long as it needs, a test takes the database's lock.
. tests/support/script.sh

export no_proxy='*'
# No timeout may run out on a slow machine, and the retries need not take long.
export ASYNC_ORDERS_TIMEOUT=1h ASYNC_FUNCTION_ANNOUNCE_ORDER_TIMEOUT=1h
export ASYNC_FUNCTION_ANNOUNCE_ORDER_RETRY_DELAY=1ms ASYNC_FUNCTION_ANNOUNCE_ORDER_RATE_LIMIT=1000/s

# shows FILE PATTERN: waits for such a line.
shows() {
    timeout 60 sh -c 'until grep -qsE -- "$2" "$1"; do sleep 0.02; done' sh "$1" "$2" ||
        { echo "$1 never showed: $2" && false; }
}

# is WANTED COMMAND...: the command prints these words, on any number of lines.
is() {
    wanted=$1
    shift
    found=$("$@" | paste -sd' ')
    [ "$found" = "$wanted" ] || { echo "wanted '$wanted', found '$found'" && false; }
}

# launch COMMAND...: runs it in the background, under a watchdog, and sets `pid`.
launch() {
    timeout --foreground -s KILL 120 "$@" &
    pid=$!
}

# address LOG: waits for a server to say where it listens, and prints that.
address() {
    shows "$1" 'listening on' && sed -n 's/.*listening on //p' "$1"
}

# start [WEBHOOK_PATH]
start() {
    rm -f hook.log log
    launch "$BUILD/examples/flaky-hook" >hook.log
    hook=$(address hook.log) || return
    launch "$BUILD/examples/service" shop.db "$hook${1:-/hook}" >log 2>err
    service=$pid
    # libevent itself refuses a GET, so this waits for the loop without taking a request id.
    url=$(address log) && curl -q -s --max-time 60 -o /dev/null "$url"
}

# It must end well, with nothing on stderr, and with a request id on every line of its log.
ends() {
    wait "$service" && [ ! -s err ] && ! grep -vE '^\[request [0-9]+\] ' log &&
        is '[request 0] stopped' tail -n 1 log
}

stop() {
    kill -TERM "$service" && ends
}

# SIGALRM tells the watchdog that its time is up, so it sends SIGKILL.
crash() {
    kill -ALRM "$service" && { wait "$service" || [ $? = 137 ]; }
}

# post PATH: prints the answer's text and status.
post() {
    curl -q -s --max-time 60 -X POST -w '%{http_code}\n' "$url$1"
}

# send NUMBER PATH: posts in the background, and waits until it has arrived as that request.
send() {
    launch curl -q -s -X POST -w '%{http_code}\n' "$url$2" >"answer$1"
    shows log "^.request $1. received"
}

# The loop takes requests one at a time, so by this answer the earlier ones have made their calls.
all_are_queued() {
    post /nothing | grep -qx 400
}

query() {
    timeout 60 sqlite3 -init /dev/null -cmd '.timeout 60000' shop.db "$1"
}

lock() {
    mkfifo commands && exec 8<>commands || return
    launch sh -c 'exec sqlite3 -init /dev/null shop.db <commands' >lock.log
    printf '%s\n' '.timeout 60000' 'BEGIN EXCLUSIVE;' "SELECT 'locked';" >&8
    shows lock.log locked
}

unlock() {
    echo .quit >&8
}

# logged NUMBER: the lines of one request, without their id.
logged() {
    sed -n "s/^.request $1. //p" log
}

orders_keep_their_order_for_each_customer() {
    start && lock && send 1 '/orders?customer=shop-a&item=tea' &&
        send 2 '/orders?customer=shop-a&item=milk' && send 3 '/orders?customer=shop-a&item=jam' &&
        send 4 '/orders?customer=shop-b&item=rice' || return
    # Two of the four workers are free, yet only the other customer's order starts.
    shows log 'placing an order of tea' && shows log 'placing an order of rice' &&
        is 2 grep -c placing log && unlock && stop &&
        is 'tea milk jam' query "SELECT item FROM orders WHERE customer = 'shop-a' ORDER BY id" &&
        is rice query "SELECT item FROM orders WHERE customer = 'shop-b'"
}

urgent_jobs_overtake_bulk_ones() {
    start && lock && send 1 '/invoices/bulk?customer=running' && shows log 'making a bulk' &&
        send 2 '/invoices/bulk?customer=bulk-1' && send 3 '/invoices/urgent?customer=urgent-1' &&
        send 4 '/invoices/bulk?customer=bulk-2' && send 5 '/invoices/urgent?customer=urgent-2' &&
        all_are_queued && unlock && stop &&
        is 'running urgent-1 urgent-2 bulk-1 bulk-2' query 'SELECT customer FROM invoices ORDER BY id'
}

webhooks_are_retried_in_order_with_their_request_ids() {
    start && is '1 201' post '/orders?customer=shop-a&item=tea' &&
        is '2 201' post '/orders?customer=shop-a&item=jam' && shows hook.log 'took order 2' && stop &&
        is 'refused 1 refused 1 took 1 refused 2 refused 2 took 2' \
            sed -n 's/.*] \(.*\) order /\1 /p' hook.log || return
    logged 2 | sort >found
    sort <<END | diff - found
received /orders?customer=shop-a&item=jam
placing an order of jam for shop-a
answered 201: 2
announcing order 2 for shop-a, attempt 1
announcing order 2 for shop-a, attempt 2
announcing order 2 for shop-a, attempt 3
END
}

# gives_up WEBHOOK_PATH ATTEMPTS STATUS
gives_up() {
    export ASYNC_FUNCTION_ANNOUNCE_ORDER_MAX_RETRIES=1
    start "$1" && is '1 201' post '/orders?customer=shop-a&item=tea' && stop &&
        is "$2" grep -c announcing log &&
        is "[request 1] announce_order failed: the webhook said $3" grep failed log
}

# Twelve attempts at 20 a second have eleven gaps of 50 ms. A slow machine only takes longer.
webhooks_keep_to_their_rate() {
    unset ASYNC_FUNCTION_ANNOUNCE_ORDER_RATE_LIMIT
    start || return
    began=$(date +%s%3N)
    post '/orders?item=tea&customer=shop-[1-4]' >answers && stop &&
        is 4 grep -c took hook.log && is 12 grep -c order hook.log &&
        [ $(($(date +%s%3N) - began)) -ge 540 ]
}

the_nightly_job_purges_old_orders() {
    export ASYNC_FUNCTION_PURGE_OLD_ORDERS_CRON='* * * * * *'
    query "CREATE TABLE orders (id INTEGER PRIMARY KEY, customer, item, placed);
        INSERT INTO orders (item, placed) VALUES ('old', '2001-01-01'), ('new', datetime())" &&
        start && shows log '^.request 0. purged' && stop && is new query 'SELECT item FROM orders'
}

# Both are answered while the database is still locked, so only a cancel can have ended them.
a_hang_up_cancels_a_running_job_and_a_queued_one() {
    start && lock && send 1 '/invoices/bulk?customer=running' && running=$pid &&
        shows log 'making a bulk' && send 2 '/invoices/bulk?customer=queued' && kill "$pid" &&
        shows log '^.request 2. answered 500' && send 3 '/invoices/bulk?customer=patient' &&
        kill "$running" && shows log '^.request 1. answered 500' && unlock && stop &&
        is '[request 2] the client hung up [request 1] the client hung up' grep 'hung up' log &&
        is 0 grep -c 'invoice for queued' log && is patient query 'SELECT customer FROM invoices'
}

sigterm_lets_requests_and_webhooks_finish() {
    start && lock && send 1 '/orders?customer=shop-a&item=tea' &&
        send 2 '/orders?customer=shop-a&item=jam' && kill -TERM "$service" &&
        shows log 'stopping on signal 15' && is 000 post '/orders?customer=shop-b&item=late' &&
        unlock && ends && shows answer1 '^201$' && shows answer2 '^201$' &&
        is '1 201 2 201' cat answer1 answer2 && is 2 grep -c took hook.log
}

# The first process has no worker for invoices, so the kill always comes before the invoice.
an_order_accepted_before_a_crash_gets_one_invoice() {
    export ASYNC_BILLING_POOL_SIZE=0
    start && is '1 201' post '/orders?customer=shop-a&item=tea' && crash &&
        is 0 query 'SELECT count(*) FROM outbox' && unset ASYNC_BILLING_POOL_SIZE &&
        start && shows log 'sent the invoice for order 1, attempt 1' && stop &&
        is 1 query 'SELECT order_id FROM outbox'
}

# refuse EVENT: makes that change to the database fail, until the trigger is dropped.
refuse() {
    query "CREATE TRIGGER refusal BEFORE $1 BEGIN SELECT RAISE(ABORT, 'refused by the test'); END"
}

# The store cannot record the call's end, so the kill always comes between the invoice and that.
# The test then ends the lease, as time would.
an_invoice_that_runs_again_is_sent_once() {
    start && refuse "UPDATE ON asyncgen_calls WHEN new.state = 'succeeded'" &&
        is '1 201' post '/orders?customer=shop-a&item=tea' && shows log 'sent the invoice' && crash &&
        query 'DROP TRIGGER refusal; UPDATE asyncgen_calls SET lease = 0' &&
        start && shows log 'sent the invoice for order 1, attempt 2' &&
        stop && is 'succeeded|1' query 'SELECT state, order_id FROM asyncgen_calls, outbox'
}

# neither_is_stored_without_the_other TABLE
neither_is_stored_without_the_other() {
    start && refuse "INSERT ON $1" && post '/orders?customer=shop-a&item=tea' | grep -x 500 &&
        is '0 0' query 'SELECT count(*) FROM orders; SELECT count(*) FROM asyncgen_calls' &&
        query 'DROP TRIGGER refusal' && is '1 201' post '/orders?customer=shop-a&item=jam' &&
        shows log 'sent the invoice' && stop && is 0 grep -c 'request 1. announcing' log &&
        is jam query 'SELECT item FROM outbox LEFT JOIN orders ON id = order_id'
}

a_full_queue_answers_503() {
    export ASYNC_JOBS_QUEUE_CAPACITY=1
    start && lock && send 1 '/invoices/bulk?customer=running' && shows log 'making a bulk' &&
        send 2 '/invoices/bulk?customer=queued' && post '/invoices/bulk?customer=late' | grep -x 503 &&
        unlock && stop && is 'running queued' query 'SELECT customer FROM invoices ORDER BY id'
}

bad_requests_answer_400() {
    start || return
    for path in /orders '/orders?customer=shop-a' '/orders?customer=a%0Ab&item=tea' '/orders?&=&'; do
        post "$path" | grep -x 400 || return
    done
    stop && is 0 query 'SELECT count(*) FROM orders'
}

# The port that it is given is the webhook's, so it cannot have it.
a_bad_start_is_reported() {
    start && stop || return
    set -- timeout 60 "$BUILD/examples/service"
    says 1 'cannot listen on that port' "$@" shop.db "$hook" "${hook##*:}" &&
        says 1 'the port must be a number' "$@" shop.db "$hook" 65536 &&
        says 1 'unable to open' "$@" missing/shop.db "$hook" &&
        says 1 ASYNC_JOBS_POOL_SIZE env ASYNC_JOBS_POOL_SIZE=many "$@" shop.db "$hook"
}

# The example's README says what counts.
the_glue_has_at_most_50_lines() {
    cd "$ROOT/examples/service" || return
    inside=$(grep -cvE '^ *(/\*.*|#include.*|[{}])?$' glue.c)
    outside=$(grep -E '\basync_|ASYNC_FUTURE' --exclude='glue.*' -- *.c http.h |
        grep -cvE 'async_(fail|error|attempt)\b')
    echo "$inside lines in glue.c, and $outside outside it"
    [ $((inside + outside)) -le 50 ]
}

# in_folder TEST...: runs it in a folder of its own, and ends whatever it has left running.
in_folder() {
    cd "$(mktemp -d "$WORK/test.XXXXXX")" || return
    "$@"
    result=$?
    jobs -p >running
    while read -r pid; do kill "$pid" 2>/dev/null; done <running
    wait
    [ "$result" = 0 ] || cat err log
    return "$result"
}

for test in orders_keep_their_order_for_each_customer urgent_jobs_overtake_bulk_ones \
    webhooks_are_retried_in_order_with_their_request_ids webhooks_keep_to_their_rate \
    the_nightly_job_purges_old_orders a_hang_up_cancels_a_running_job_and_a_queued_one \
    sigterm_lets_requests_and_webhooks_finish a_full_queue_answers_503 bad_requests_answer_400 \
    a_bad_start_is_reported an_order_accepted_before_a_crash_gets_one_invoice \
    an_invoice_that_runs_again_is_sent_once; do
    check "$test" in_folder "$test"
done
check "a webhook's last failure is logged" in_folder gives_up /hook 2 503
check "a webhook that is not there is not retried" in_folder gives_up /missing 1 404
check "a refused order leaves no call" in_folder neither_is_stored_without_the_other orders
check "a refused call leaves no order" in_folder neither_is_stored_without_the_other asyncgen_calls
check "the glue has at most 50 lines" the_glue_has_at_most_50_lines
finish
