# Shared by the crash tests and the fleet tests, which make runs with PROGRAM, CLOCK_LIBRARY and
# ASYNCGEN_JOBS set. They use PostgreSQL if TEST_STORE is set. ONLY=word selects scenarios.
. tests/support/script.sh
. "$ROOT/tests/durable/postgresql/server.sh"
scenarios=
scenario_count=0

# scenario FUNCTION [ARGUMENT]...: starts the function in the background, in a folder of its own and
# with a store of its own. It passes if every command in it does. The programs that it has started
# are killed when it ends.
scenario() {
    case "$*" in *"${ONLY:-}"*) ;; *) return 0 ;; esac
    scenario_count=$((scenario_count + 1))
    folder=$WORK/$scenario_count
    mkdir "$folder" && echo "$*" >"$folder/title" && : >"$folder/ledger"
    (
        set -e
        cd "$folder"
        ASYNC_JOBS_STORE=$folder/jobs.db
        [ -z "${TEST_STORE:-}" ] || ASYNC_JOBS_STORE=$(server_new_store "store$scenario_count")
        export ASYNC_JOBS_STORE
        set -x
        "$@"
    ) >"$folder/trace" 2>&1 &
    scenarios="$scenarios $!:$folder"
}

explain() {
    tail -n 16 "$1/trace"
    for log in "$1"/*.log; do
        [ ! -s "$log" ] || tail -v -n 4 "$log"
    done
    return 1
}

# Waits for the scenarios that have been started.
await_scenarios() {
    for entry in $scenarios; do
        if wait "${entry%%:*}"; then
            passed=$((passed + 1))
        else
            check "$(cat "${entry#*:}/title")" explain "${entry#*:}"
        fi
    done
    scenarios=
}

# eventually COMMAND...: repeats it until it succeeds, for up to a minute while the script lives.
eventually() (
    { set +x; } 2>/dev/null
    deadline=$(($(date +%s) + 60))
    until "$@"; do
        kill -0 $$ && [ "$(date +%s)" -lt "$deadline" ] || exit
        sleep 0.05
    done
)

# start NAME [VARIABLE=VALUE]... COMMAND...: runs it in the background with its output in NAME.log,
# and sets the variable NAME to its process id.
start() {
    started_name=$1
    shift
    env "$@" >>"$started_name.log" 2>&1 &
    eval "$started_name=\$!"
}

# client COMMAND...: runs the program with no workers.
client() {
    ASYNC_JOBS_POOL_SIZE=0 timeout 100 "$PROGRAM" "$@"
}

# note EVENT [PID]
note() {
    printf '%-127s\n' "$1 ${2:-0} - - 0 0" >>ledger
}

# count EVENT [PID [NAME]]: prints how many such lines the ledger has. Each may be a pattern.
count() {
    grep -c "^$1 ${2:-[0-9]*} ${3:-[^ ]*} " ledger || true
}

# has EVENT [PID [NAME]]
has() {
    [ "$(count "$@")" -gt 0 ]
}

# has_at_least COUNT EVENT [PID [NAME]]
has_at_least() {
    least=$1
    shift
    [ "$(count "$@")" -ge "$least" ]
}

# progresses EVENT [PID]: waits for twenty more such lines.
progresses() {
    eventually has_at_least $(($(count "$@") + 20)) "$@"
}

# process_that EVENT NAME: prints the process of the last such line.
process_that() {
    awk -v event="$1" -v name="$2" '$1 == event && $3 == name { pid = $2 } END { print pid }' ledger
}

# stored NAME MEMBER: prints a member of the call, as asyncgen-jobs shows it.
stored() {
    "$ASYNCGEN_JOBS" show --json \
        "$(awk -v name="$1" '$1 == "accepted" && $3 == name { print $4 }' ledger)" | jq -r ".$2"
}

# is NAME MEMBER VALUE
is() {
    [ "$(stored "$1" "$2")" = "$3" ]
}

kill_now() {
    note killed "$1"
    kill -KILL "$1"
    wait "$1" || [ $? = 137 ]
}

is_stopped() {
    grep -q '^State:.T' "/proc/$1/status"
}

pause() {
    kill -STOP "$1" && eventually is_stopped "$1"
}

# stop PID...: each must end with status 0 on SIGTERM.
stop() {
    for process in "$@"; do
        note signalled "$process"
        kill -TERM "$process"
    done
    for process in "$@"; do
        wait "$process"
    done
}

# said NAME TEXT: prints how many lines of that process's output have the text.
said() {
    grep -cF -- "$2" "$1.log" || true
}

has_said() {
    [ "$(said "$@")" -gt 0 ]
}

# fails_with TEXT COMMAND...: it exits with status 1 and prints the text.
fails_with() {
    says 1 "$@" || return
}

# is_refused TEXT [PREFIX]...: a call fails with ASYNC_ESTORE, and a message that has the text. If a
# short block-timeout may also end it in other ways, use this with `eventually`.
is_refused() {
    text=$1
    shift
    name=refused-$(count offered)
    fails_with "$text" env ASYNC_JOBS_POOL_SIZE=0 timeout 60 "$@" "$PROGRAM" submit plain "$name" || return
    has refused '' "$name"
}

# cannot_serve TEXT [PREFIX]...: async_serve returns an error that has the text.
cannot_serve() {
    text=$1
    shift
    fails_with "$text" timeout 60 "$@" "$PROGRAM" serve
}

# sql STATEMENTS: runs them in the scenario's store.
sql() {
    if [ -f "$ASYNC_JOBS_STORE" ]; then
        sqlite3 -bail -cmd '.timeout 10000' "$ASYNC_JOBS_STORE" "$1"
    else
        server_sql "$1" "$ASYNC_JOBS_STORE"
    fi
}

# answers QUERY VALUE
answers() {
    [ "$(sql "$1")" = "$2" ]
}

# set_clock LINK SECONDS: for the processes that have $SHIFTED and TEST_CLOCK=LINK.
set_clock() {
    ln -s -- "$2" "$1.new" && mv -T "$1.new" "$1"
}
# shellcheck disable=SC2034
SHIFTED=LD_PRELOAD=$CLOCK_LIBRARY
export ASAN_OPTIONS="verify_asan_link_order=0:${ASAN_OPTIONS:-}"

# Prints the promises that the ledger and the store show to have been broken.
broken_promises() {
    sed 's/ *$//' ledger >events
    sqlite3 -bail :memory: <"$ROOT/tests/durable/crashes/audit.sql" 2>&1 || echo "no audit"
    [ ! -f "$ASYNC_JOBS_STORE" ] || sql 'PRAGMA integrity_check' 2>&1 | sed '/^ok$/d'
}

# Waits until the workers have run every call, and checks the whole history.
audit() {
    client drain
    "$ASYNCGEN_JOBS" list --json >stored
    (set +x && broken_promises) >broken 2>/dev/null
    head -n 6 broken
    [ ! -s broken ]
}
