# The checks that every store must pass. The script that reads this sets ASYNC_JOBS_STORE and CALLS,
# the name of the table of calls, and defines:
#   sql TEXT          runs SQL on the store, and prints the rows; with no TEXT, runs its input
#   date_at SECONDS   prints the SQL for that many seconds after 1970
#   LOCK              SQL that opens a transaction in which nobody else can change a call

# Each call's id is its number, padded with zeros.
call() {
    printf '%032d' "$1"
}

# row NUMBER EXECUTOR FUNCTION STATE HOURS_OLD [HOURS_UNTIL_DUE]
row() {
    created=$(date_at $((now - $5 * 3600))) ended=NULL
    case $4 in succeeded | cancelled | dead) ended=$created ;; esac
    printf "('%032d', '%s', '%s', '%s', %s, %s, %s)" "$1" "$2" "$3" "$4" "$created" \
        "$(date_at $((now + ${6:--$5} * 3600)))" "$ended"
}

UNKNOWN=ffffffffffffffffffffffffffffffff
now=$(date +%s)
ROWS="$(row 1 jobs mail ready 3), $(row 2 jobs mail ready 0), $(row 3 jobs mail delayed 0 5),
    $(row 4 jobs mail retrying 0 1), $(row 5 jobs mail running 0), $(row 6 jobs mail succeeded 50),
    $(row 7 jobs mail cancelled 1), $(row 8 jobs mail dead 50), $(row 9 jobs resize_image dead 1),
    $(row 10 slow mail succeeded 1), $(row 11 slow mail new 0)"

# on_new_calls COMMAND...
on_new_calls() {
    sql "DELETE FROM $CALLS;
        INSERT INTO $CALLS (id, executor, function, state, created, due, ended) VALUES $ROWS;
        UPDATE $CALLS SET failures = 6, crashes = 2, code = 5, message = 'no route', priority = -3,
            arguments = '{\"to\":\"ann\",\"n\":18446744073709551615}' WHERE id = '$(call 8)'" && "$@"
}

try() {
    description=$1
    shift
    check "$description" on_new_calls "$@"
}

# prints TEXT COMMAND...: it succeeds, and prints exactly that.
prints() {
    expected=$1
    shift
    "$@" >actual && printf '%s\n' "$expected" | diff - actual
}

numbers() {
    run list "$@" >listed && sed -n 's/^00*\([0-9]*\) .*/\1/p' listed | xargs
}

# lists NUMBERS FILTER...
lists() {
    expected=$1
    shift
    prints "$expected" numbers "$@"
}

# json FILTER ARGUMENT...: each line is read by itself.
json() {
    filter=$1
    shift
    run "$@" --json >lines && iconv -f UTF-8 -t UTF-16 lines >/dev/null && jq -cR "fromjson | $filter" lines
}

# changes SAID STATES NUMBERS ARGUMENT...: afterwards, just those calls are in those states.
changes() {
    total=$1 states=$2 left=$3
    shift 3
    prints "$total" run "$@" && lists "$left" --state "$states"
}

counts_in_columns() {
    run counts >table && sed 's/ 3h[0-9]m$/ 3h0m/; s/ [ 0-9m]\{4\}[0-9]s$/     0s/' table >steady &&
        diff - steady <<-'END'
	EXECUTOR  FUNCTION      READY  BLOCKED  DELAYED  RETRYING  RUNNING  SUCCEEDED  CANCELLED  DEAD  OLDEST
	jobs      mail              2        0        1         1        1          1          1     1    3h0m
	jobs      resize_image      0        0        0         0        0          0          0     1       -
	slow      mail              1        0        0         0        0          1          0     0      0s
	END
}

ignores_the_case_of_executors() {
    sql "UPDATE $CALLS SET executor = 'JOBS' WHERE id IN ('$(call 3)', '$(call 5)')" &&
        prints '[2,1,1,1]' json '[.ready, .delayed, .running, .dead]' counts --executor Jobs --function mail &&
        lists "1 2 3 4 5 6 7 8 9" --executor Jobs
}

lists_in_columns() {
    sql "UPDATE $CALLS SET created = $(date_at 1900000000)" && run list --state dead >table &&
        diff - table <<-END
	ID                                EXECUTOR  FUNCTION      STATE  CREATED               FAILURES  CRASHES  MESSAGE
	$(call 8)  jobs      mail          dead   2030-03-17T17:46:40Z         6        2  no route
	$(call 9)  jobs      resize_image  dead   2030-03-17T17:46:40Z         0        0  -
	END
}

shows_a_call() {
    run show "$(call 8)" >shown && cat shown && grep -qx 'state  *dead' shown &&
        grep -qx 'message  *no route' shown && ! grep '^result' shown &&
        grep -qx 'arguments  *{"to":"ann","n":18446744073709551615}' shown &&
        prints "[-3,6,2,5,null,false,\"ann\",$((now - 50 * 3600))]" json \
            '[.priority, .failures, .crashes, .code, .key, .cancel_requested,
              (.arguments | fromjson.to), .ended / 1000000]' show "$(call 8)"
}

lists_many_calls() {
    sql "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2500)
        INSERT INTO $CALLS (executor, function) SELECT 'jobs', 'many' FROM n" &&
        run list --function many >table && [ "$(cut -c1-32 table | sort -u | wc -l)" = 2501 ] &&
        says 1 "cannot write to standard output" to_full_disk list &&
        prints "cancelled 2500 calls" run cancel --function many &&
        prints "purged 2500 calls" run purge --function many
}

escapes_stored_text() {
    # An escape sequence, a new line, a C1 control, a change of direction, and a wide character.
    odd=$(printf '\033[2J\n\302\233\342\200\256"\\\346\227\245')
    sql "UPDATE $CALLS SET function = '$odd', message = '$odd', key = '$odd' WHERE id = '$(call 9)'" || return
    escaped='\x1b[2J\x0a\xc2\x9b\xe2\x80\xae"\'
    for command in counts list "show $(call 9)"; do
        # shellcheck disable=SC2086
        says 0 "$escaped\\xe6\\x97\\xa5" run $command && ! printf '%s\n' "$said" | grep '[^ -~]' || return
    done
    export LC_ALL=C.UTF-8
    says 0 "${escaped}日  dead" run list && says 0 "mail$(printf '%33s' '')dead" run list &&
        prints "$(jq -nc --arg odd "$odd" '[$odd, $odd]')" json '[.function, .message]' show "$(call 9)"
}

takes_names_as_text() {
    lists "" --function "mail' OR 'a' = 'a" && lists "" --function 'm%' &&
        prints "purged 0 calls" run purge --executor "'; DELETE FROM $CALLS; --" && lists "8 9" --state dead
}

retries_afresh() {
    prints '{"retried":1}' run retry --json "$(call 8)" "$(call 8)" &&
        prints '["new",0,0]' json '[.state, .failures, .crashes]' show "$(call 8)"
}

makes_waiting_calls_due() {
    prints "retried 2 calls" run retry --state live &&
        prints "$(printf 'true\ntrue')" json ".due < $((now + 1800))e6" show "$(call 3)" "$(call 4)"
}

asks_a_running_call_to_stop() {
    prints "cancelled 1 call" run cancel "$(call 5)" &&
        prints '["running",true]' json '[.state, .cancel_requested]' show "$(call 5)"
}

explains_each_id() {
    prints "purged 1 call" run purge "$(call 6)" &&
        says 1 "purged 1 call" run purge "$(call 6)" "$UNKNOWN" "$(call 1)" 12 "$(call 7)" || return
    for text in "$(call 6) has expired" "$UNKNOWN is unknown" "12 is unknown: an id is 32" \
        "$(call 1) is ready, and purge takes only"; do
        printf '%s\n' "$said" | grep -F "$text" || return
    done
}

# The lock is held from when `held` appears until `release` is written to.
hold_lock() {
    rm -f held release && mkfifo held release || return
    { echo "$LOCK; SELECT 1;" && timeout 60 cat release && echo 'COMMIT;'; } | sql >held &
    timeout 60 head -n 1 held
}

# A server that is slow to say that it is locked counts as silent instead.
gives_up_on_the_lock() {
    until says 1 "longer --wait" run retry --all --wait 100ms; do
        printf '%s\n' "$said" | grep -q "has not answered" || return
    done
}

waits_for_a_lock() {
    hold_lock || return
    run purge --all --wait 50s >purged &
    gives_up_on_the_lock
    gave_up=$?
    echo >release
    wait
    [ $gave_up = 0 ] && prints "purged 3 calls" cat purged
}

option_overrides_variable() {
    store=$ASYNC_JOBS_STORE
    ASYNC_JOBS_STORE=$WORK/other.db
    lists "8 9" --state dead --store "$store"
}

# These change nothing, so they share their calls.
check "the first calls" on_new_calls true
check "counts" counts_in_columns
check "counts, filtered, as JSON" prints '["mail",2,0,3]' \
    json '[.function, .ready, .dead, (.oldest / 3600e6 | floor)]' counts --executor jobs --state live
check "list" lists "1 2 3 4 5 6 7 8 9 10 11"
check "list --executor" lists "10 11" --executor slow
check "list --function" lists 9 --function resize_image
check "list --state" lists "5 7 8 9" --state dead,running --state cancelled
check "list --state live" lists "1 2 3 4 5 11" --state live
check "list --older-than" lists "1 6 8" --older-than 1h30m
check "list --limit" lists "6 8" --state succeeded,dead --limit 2
check "list, by id" lists "9 8" "$(call 9)" "$(call 1)" "$(call 8)" --state dead
check "list, by an unknown id" says 1 "is unknown" run list "$UNKNOWN"
check "show" shows_a_call
check "show, an unknown id" says 1 "is unknown" run show "$(call 1)" "$UNKNOWN"
check "an address in place of an id" keeps_the_password 1 "is unknown" show "postgresql://u:$PASSWORD@h/d"
check "names are only text" takes_names_as_text
check "--store overrides the variable" option_overrides_variable
check "a closed output" says 1 "cannot write to standard output" to_closed_output list
check "retry, a call that succeeded" says 1 "is succeeded, and retry takes only" run retry "$(call 6)"
check "cancel, a dead call" says 1 "is dead, and cancel takes only" run cancel "$(call 8)"
check "purge, an id outside the filters" says 1 "does not match" run purge "$(call 8)" --executor slow

try "an executor is the same in any case" ignores_the_case_of_executors
try "list's columns" lists_in_columns
try "many calls" lists_many_calls
try "stored text is escaped" escapes_stored_text
try "retry --all takes only dead calls" changes "retried 2 calls" new "11 8 9" retry --all
try "retry --state cancelled" changes "retried 1 call" cancelled "" retry --state cancelled
try "retry --limit" changes "retried 1 call" dead 9 retry --all --limit 1
try "retry forgets the failures" retries_afresh
try "retry makes waiting calls due" makes_waiting_calls_due
try "cancel" changes "cancelled 5 calls" live "5 11" cancel --executor jobs
try "cancel, a running call" asks_a_running_call_to_stop
try "purge --all leaves dead calls" changes "purged 3 calls" succeeded,cancelled,dead "8 9" purge --all
try "purge --older-than leaves dead calls" changes "purged 1 call" dead "8 9" purge --older-than 2d
try "purge --state dead" changes "purged 1 call" dead 9 purge --state dead --older-than 2d
try "purge, a dead call by id" changes "purged 1 call" dead 8 purge "$(call 9)"
try "each wrong id is explained" explains_each_id
try "a locked store" waits_for_a_lock
