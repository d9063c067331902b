#!/bin/sh
# packaging/asyncgen-gdb.py, in real gdb, on a live process and on a core. PROGRAMS has the builds.
. tests/support/script.sh
script=$ROOT/packaging/asyncgen-gdb.py
# One arena and small stacks keep the cores small.
export ASYNC_ORIGINS=1 MALLOC_ARENA_MAX=1 DEBUGINFOD_URLS=
# shellcheck disable=SC3045
ulimit -s 512

debug() {
    timeout 300 gdb -nx -batch -ex 'set may-call-functions off' -ex 'set print thread-events off' \
        -ex "source $script" "$@" 2>&1 </dev/null
}

# Keeps what follows the line "answers". Leaves out what differs between runs, and each frame that
# has no label in frozen.c.
tidy() {
    awk 'NR == FNR { if (match($0, /@[a-z]+/)) label[FNR] = substr($0, RSTART, RLENGTH); next }
        !has_begun { has_begun = $0 == "answers"; next }
        /^ +[a-z_0-9]+ at [^ ]+:[0-9]+$/ {
            line = $3
            if (!sub(/.*frozen.c:/, "", line) || !(line in label))
                next
            sub(/[^ ]+$/, label[line])
        }
        /^ +(default|retried)-[0-9]+ .*: idle$/ { next }
        { gsub(/0x[0-9a-f]+/, "0x"); gsub(/thread [0-9]+/, "thread N") }
        /^ +(default|retried|queued by forks)-/ { sub(/-[0-9]+/, "-N") }
        { print }' "$HERE/frozen.c" -
}

# ask GDB_ARGUMENTS...: what frozen.gdb prints after those.
ask() {
    debug "$@" -ex 'echo answers\n' -x "$HERE/frozen.gdb" | tee whole | tidy >answers
}

answers_well() {
    ask "$@" && diff "$HERE/frozen.expected" answers || ! tail whole
}

for build in frozen frozen-shared; do
    program=$PROGRAMS/$build
    check "$build: live" answers_well "$program" -ex run -ex "gcore $build.core"
    check "$build: a core" answers_well "$program" "$build.core"
done
program=$PROGRAMS/frozen

# tells TEXT COMMAND [GDB_ARGUMENTS...]: about the core, unless the arguments say otherwise.
tells() {
    text=$1 command=$2
    shift 2
    [ $# != 0 ] || set -- "$program" frozen.core
    debug "$@" -ex "$command" | tee told && grep -qF -- "$text" told && ! grep 'Python Exception' told
}

whole_queue() {
    debug "$program" frozen.core -ex 'set print elements unlimited' -ex 'asyncgen executors CROWD' |
        sed -n 's/.* crowd(.*number = \([0-9]*\))$/\1/p' >numbers && seq 1100 | diff - numbers
}
check "a queue of several segments" whole_queue

# A fork now stays on the stack, if the kernel has membarrier.
without_origins() {
    ASYNC_ORIGINS=0 ask "$program" -ex run
    grep -v 'submitted at$\| at @' "$HERE/frozen.expected" >expected
    [ "$(grep -c '^  Origins are off. Start the program with ASYNC_ORIGINS=1' answers)" = 3 ] &&
        sed '/Origins are off/d; s/\(relay_forked(.*\), on the stack$/0x \1/' answers | diff expected -
}
check "without ASYNC_ORIGINS" without_origins

without_thread_locals() {
    set -- -iex 'set libthread-db-search-path /nonexistent' "$program" frozen.core
    tells 'crash_on_caller at ' 'asyncgen origin' "$@"
}
check "without libthread_db" without_thread_locals

# It must say what the runtime itself says, where the two do not merely differ in their frames.
agrees() {
    debug -ex 'break async__origin_write' -ex "run $1 2>report" \
        -ex 'python print("answers", *origin_lines(int(gdb.parse_and_eval("origin"))), sep="\n")' \
        -ex delete -ex 'set logging file /dev/null' -ex 'set logging redirect on' \
        -ex 'set logging enabled on' -ex continue "$PROGRAMS/origins" |
        sed '1,/^answers$/d' | grep -v '^ ' >answers
    sed -n 's/^  \([^ ]\)/\1/p' report | diff - answers && [ -s answers ]
}
for scene in resubmits alternates by_cron by_stolen_fork; do
    check "the chain of $scene" agrees "$scene"
done

# The first plug-in's frame is printed while the second is at its address.
unloaded() {
    cp "$PROGRAMS/plugin.so" a.so && cp a.so b.so &&
        tells 'call_back (./a.so+0x' 'python print(*origin_lines(first), sep="\n")' "$PROGRAMS/reload" \
            -ex 'break async__origin_write' -ex 'run ./a.so ./b.so' -ex continue \
            -ex 'python first = int(gdb.parse_and_eval("origin"))' -ex continue
}
check "a frame of a plug-in that has been unloaded" unloaded

# A worker may have run it already.
# shellcheck disable=SC2016
stored_call() {
    debug "$PROGRAMS/stored" -ex 'break async_stub_submit if $_streq(function->name, "triple")' -ex run \
        -ex finish -ex 'asyncgen future $' | tee told &&
        grep -q '^0x[0-9a-f]* triple$' told && grep -q '^  triple was submitted at$' told &&
        grep -Eq '^  (in its store, with the id [0-9a-f]{32}|succeeded with 1)$' told
}
check "a durable call" stored_call

no_debug_information() {
    objcopy --strip-debug "$program" plain &&
        tells 'there is no debug information for libasyncgen' 'asyncgen executors' plain frozen.core
}
check "no debug information" no_debug_information
check "no process" tells 'there is no process' 'asyncgen origin' "$program"
check "before the start" tells 'has not started' 'asyncgen executors' "$program" -ex 'break main' -ex run
check "an unknown executor" tells 'there is no executor "none"' 'asyncgen executors none'
check "no future" tells 'first is not a future' 'asyncgen future first'
check "a bad address" tells 'may have been freed' 'asyncgen future 8'

constants_are_right() {
    echo '#include "future/state.h"' >constants.c
    sed -n 's/^\([A-Z_]*\) = \([0-9]*\)$/_Static_assert(\1 == \2, "\1");/p' "$script" | grep . >>constants.c &&
        compile cc -D_GNU_SOURCE -I"$ROOT/runtime" -fsyntax-only constants.c
}
check "the constants" constants_are_right
finish
