#!/bin/sh
# ASYNC_ORIGINS, for every way of making a call. PROGRAMS has the builds, and RUN starts one.
# shellcheck disable=SC2086
. tests/support/script.sh
ASYNC_ORIGINS=1
export ASYNC_ORIGINS
program=$PROGRAMS/origins

play() {
    timeout 300 $RUN "$program" "$@"
}

# report_is LINE...: of the file `report`.
report_is() {
    printf '%s\n' "$@" >"$WORK/expected"
    (cd "$ROOT" && awk -f "$HERE/labels.awk" "$WORK/expected" "$WORK/report") || ! cat "$WORK/report"
}

# shows SCENE LINE...
shows() {
    play "$1" 2>report || { cat report && return 1; }
    shift
    report_is "$@"
}

error='asyncgen: uncaught error in ...'

# comes_from SCENE FUNCTION LABEL
comes_from() {
    shows "$1" "$error" "  $2 was submitted at @$3"
}

# Each run fails, and each has the origin of the call that set the schedule up.
each_comes_from() {
    shows "$1" "$error" "  $2 was submitted at @$3" "$error" "  $2 was submitted at @$3"
}

shows_chain() {
    shows chain "$error" '  fail was submitted at @helper @inlined @second' \
        '  by relay_retried, which was submitted at @first' '  by relay, which was submitted at @root'
}

# A report takes seconds to come, so this runs beside the rest.
mkfifo input
play stall <input 2>stall-report &
stalled=$!
exec 3>input

while read -r scene function label; do
    check "$scene" comes_from "$scene" "$function" "$label" </dev/null
done <<END
by_proxy fail proxy
by_async fail_with async
by_fire fail_with fire
by_after fail after
by_stage fail_with stage
by_inline_stage async_then then
by_execute async_execute execute
by_submit async_submit submit
in_scope fail scope
with_retries fail_thrice retried
on_caller fail_here sync
on_loop async_execute loop
on_external async_execute external
refused greet refused
never_made async_execute invalid
timed_out fail slow
END
# Neither qemu nor ThreadSanitizer can start a thread in the child of a process that has some.
[ -n "$RUN" ] || [ "$SANITIZE" = thread ] || check "the child of a fork" comes_from in_child fail child
check "f_every" each_comes_from by_every fail every
check "async_repeat" each_comes_from by_repeat async_repeat rep
check "cron" shows by_cron "$error" '  fail_nightly was scheduled by its cron setting'
check "a fork" shows by_fork "$error" '  fail_forked was submitted at @fork' \
    '  by relay_forked, which was submitted at @forker'
check "a stolen fork" shows by_stolen_fork "$error" '  fail_forked was submitted at @stolen' \
    '  by relay_forked, which was submitted at @victim'
check "async_write_origin, in a handler and then in the body" shows on_request \
    '  fail_here was submitted at @handled' '  by relay, which was submitted at @asked' \
    '  relay was submitted at @asked'
check "a chain" shows_chain
check "a body that resubmits itself" shows resubmits "$error" '  fail was submitted at @proxy' \
    '  by relay, which was submitted, more than once in a row, at @again' \
    '  by relay, which was submitted at @start'
pong='  by relay, which was submitted at @pong'
ping='  by pass_on, which was submitted at @ping'
check "a long chain keeps its ends" shows alternates "$error" '  fail was submitted at @proxy' \
    "$pong" "$ping" "$pong" "$ping" "$pong" "$ping" \
    '  by calls that began with relay, which was submitted at @serve'

fills_the_table() {
    shows fills_the_table "$error" '  fail was submitted at @last' \
        '  by a call whose origin was not recorded'
}
[ -n "$RUN$SANITIZE" ] || check "with no room for chains, a call still has its own site" fills_the_table

durable() {
    program=$PROGRAMS/stored
    shows '' "$error" '  length_of was submitted at @refused' \
        "$error" '  succeed_in was submitted at @dead' \
        "$error" '  async_execute was submitted at @worker' '  by triple, which was taken from its store'
}
check "durable calls" durable

dumps() {
    play "$1" 2>whole && awk '/^[^ ]/ { is_line = /"line"/; next } is_line && !/policies/' whole >report
}
dump() {
    dumps dump && report_is '  line-1: running relay_in_line ...' \
        '    relay_in_line was submitted at @running' \
        '  queued: 3 x greet' '    2 of them:' '      greet was submitted at @twice' \
        '    1 of them:' '      greet was submitted at @once' \
        '  queued: 1 x apply' '    apply was submitted at @holder' \
        '  waiting for their keys: 1 x apply' '    apply was submitted at @held' \
        '  delayed: 1 x greet' '    greet was submitted at @delayed'
}
check "the dump" dump
dump_many() {
    dumps dump_many && cat report && [ "$(grep -c '1 of them:' report)" = 4 ] &&
        grep -qx '    2 of them came from elsewhere' report
}
check "the dump shows a few origins of each function" dump_many

trace() {
    ASYNC_TRACE=trace.json play chain &&
        jq -j '.traceEvents[] | select(.cat == "call" and .name == "relay_retried") | .args.origin' \
            trace.json >report &&
        report_is 'relay_retried was submitted at @first' 'by relay, which was submitted at @root' \
            'relay_retried was submitted at @first' 'by relay, which was submitted at @root'
}
check "the trace, for each attempt" trace

odd_path() {
    name=$(printf 'a"}\\%%s\n\t\303\251')
    cp "$program" "$name" && program=$WORK/$name && ASYNC_TRACE=trace.json play by_proxy &&
        jq -e --arg path "($program+0x" 'any(.traceEvents[].args.origin // ""; contains($path))' trace.json
}
check "a path stays text in the trace" odd_path

is_off() {
    ASYNC_TRACE=trace.json shows chain "$error" && ! grep origin\": trace.json
}
off() {
    (ASYNC_ORIGINS=0 && is_off) && unset ASYNC_ORIGINS && is_off
}
check "it is off unless asked for" off
check "a bad value" says 0 'ASYNC_ORIGINS: error: "maybe" is not 1 or 0' \
    env ASYNC_ORIGINS=maybe $RUN "$program" by_proxy

# A static function has a name too. No frame lies beyond a body, or beyond main.
names() {
    play chain 2>report && cat report && grep -q ' helper (' report &&
        { grep -q perhaps report || { tail -n 1 report | grep -q '^    main (' &&
            ! grep -E ' (run_body|async_[a-z_]*) \(' report; }; }
}
check "frames have names" names

# The loader gives each plug-in the addresses of the one before.
reloads() {
    program=$PROGRAMS/reload
    cp "$PROGRAMS/plugin.so" a.so && cp a.so b.so && play ./a.so ./b.so ./a.so 2>report && cat report &&
        [ "$(sed -n 's|.* call_back (\./\(.\)\.so+.*|\1|p' report | uniq | tr -d '\n')" = aba ]
}
check "a plug-in that takes the place of another" reloads

built() {
    program=$PROGRAMS/origins-$1
    shift
    "$@"
}
for build in ${BUILDS%tail-calls}; do
    check "$build: a chain" built "$build" shows_chain
    check "$build: fork() while calls are being made" built "$build" play forks_meanwhile
    check "$build: f_fire" built "$build" comes_from by_fire fail_with fire
    check "$build: a fork" built "$build" shows by_fork "$error" \
        '  fail_forked was submitted at @fork' '  by relay_forked, which was submitted at @forker'
done

# A function that ends with the call has no frame, but the call that it ran in is still known.
case $BUILDS in *tail-calls*)
    check "tail calls" built tail-calls shows chain "$error" '  fail was submitted at' \
        '    a tail call, which left no frame' '  by relay_retried, which was submitted at' \
        '  by relay, which was submitted at'
esac

# The offsets are still right for the copy that has symbols.
stripped() {
    strip -o stripped "$program" && ./stripped by_proxy 2>whole && grep -q '^    ?? (' whole &&
        sed "s|$WORK/stripped|$program|" whole >report && report_is "$error" '  fail was submitted at @proxy'
}
[ -n "$RUN" ] || check "a stripped program" stripped

stall() {
    for _ in $(seq 600); do
        grep -q 'Unless its calls\|release it before' stall-report && break
        sleep 0.1
    done
    grep -v 'blocked on a lock\|Unless its calls\|release it before' stall-report >report
    report_is 'asyncgen: stall: relay, ...' \
        '  the waiting call:' '    relay was submitted at @waiter' \
        '  the awaited call:' '    greet was submitted at @awaited' '    by relay, which was submitted at @waiter' \
        '  running: 1 x relay_in_line' '    relay_in_line was submitted at @blocker' \
        '  queued: 1 x greet' '    greet was submitted at @awaited' '    by relay, which was submitted at @waiter'
}
check "a stall" stall
exec 3>&-
wait "$stalled"
check "the stall ends" [ $? = 0 ]
finish
