#!/bin/sh
# Plays each scene in a process of its own. PROGRAMS has the builds, and RUN starts them.
. tests/support/script.sh
RUN=${RUN:-}

launch() {
    # shellcheck disable=SC2086 # RUN is a command with its arguments
    timeout -k 5 "${TEST_WATCHDOG:-300}" $RUN "$@"
}

play() {
    launch "$PROGRAMS/scenes" "$@"
}

# passes SCENE [NUMBER]
passes() {
    check "$1" play "$@"
}

# ends SCENE STATUS [TEXT...]: it prints each TEXT, and no call that should not have run did.
ends() {
    check "$1" ends_so "$@"
}

ends_so() {
    play "$1" >output 2>&1
    status=$?
    echo "status $status" && cat output
    [ "$status" = "$2" ] && ! grep -q 'call ran' output || return
    shift 2
    for text; do
        grep -qF -- "$text" output || return
    done
}

skip() {
    echo "SKIPPED: $1: $2"
}

ends exit_in_a_body 3 "exit from quit abandons" "running quit" "2 x say"
ends exit_in_an_inline_stage 3 abandons
for place in the_handler_on_a_worker the_handler_on_the_caller the_handler_on_a_loop \
    the_handler_during_a_shutdown the_handler_during_an_exit a_program_s_executor \
    a_rejection_callback a_destructor; do
    ends "exit_in_$place" 3
done
ends exit_in_a_body_during_an_exit 3 "exit from quit abandons"
ends calls_after_an_exit_in_a_body_keep_their_order 3
passes shutdown_in_a_body
drains_in_order() {
    said=$(play exit_drains) && [ "$said" = "$(printf 'first\nsecond\nthird')" ]
}
check exit_drains drains_in_order
ends exit_with_distant_timers 0 "did not run say"
ends slow_exit 0 'still waiting for executor "serial"' "running run_in_turn"
ends exit_with_io_pending 0 "both were shut down"
ends exit_in_a_body_with_io_pending 3
ends exit_inside_a_scope 0 "a member was drained"
for moment in with_idle_threads with_work_to_do before_first_use after_io with_io_pending; do
    ends "pthread_exit_$moment" 0 "after main"
done

passes submits_race_the_runtime_s_shutdown 300
passes submits_race_an_executor_s_shutdown 160
ends submits_race_the_exit 0 "all accounted for"
passes every_caller_that_waits_for_room_gets_in 288
passes four_calls_meet 20000
passes pools_leak_no_thread 2000

passes workers_have_the_first_user_s_mask
passes sigwait_in_main
passes a_spawned_program_can_be_killed
passes signals_change_no_wait
passes a_stepped_wall_clock_changes_no_wait
passes forks_run_once_without_membarrier
passes forks_run_once_when_membarrier_stops_working

imports_no_wall_clock() {
    nm -u "$LIBRARY" >imports && grep -qw clock_gettime imports &&
        ! grep -wE 'time|gettimeofday|timespec_get|sem_timedwait|pthread_[a-z]*_timed[a-z]*lock|pthread_timedjoin_np|[cm][nt][dx]_timed[a-z]*' imports
}
check "the library imports nothing that can only use the wall clock" imports_no_wall_clock

for runtime in shared static; do
    check "dlclose with calls pending, $runtime runtime" \
        says 0 unloaded launch "$PROGRAMS/host" "$PROGRAMS/plugin-$runtime.so"
done

if [ -n "$RUN" ]; then
    skip "fork, the timer's mask and set-uid" "an emulator has threads, masks and privileges of its own"
    finish
    exit
fi

passes fork_with_calls_pending
passes fork_under_load 100
passes fork_in_a_body
passes fork_in_a_stage_of_a_stopped_call
passes fork_inside_a_scope
passes fork_with_io_pending
passes the_timer_thread_blocks_every_signal

# The copy is set-uid to a user with no privileges, whom it becomes when root runs it.
with_environment() {
    ASYNC_SETTINGS=$WORK/guest/layer.ini ASYNC_STEAL_PARALLELISM=3 ASYNC_FORCE_SYNC=1 ASYNC_TIMING=1 \
        ASYNC_TRACE=$WORK/guest/trace.json launch guest/scenes show_settings
}
obeys_environment() {
    says 0 "default 2, steal 3, on a worker 0, timed 1" with_environment && rm guest/trace.json
}
ignores_environment() {
    says 0 "default 4, steal 4, on a worker 1, timed 0" with_environment && [ ! -e guest/trace.json ]
}
becomes_set_uid() {
    [ "$(id -u)" = 0 ] && chown -R 65534 guest && chmod 711 "$WORK" && chmod 4700 guest/scenes &&
        with_environment | grep -q "secure 1"
}
mkdir -m 700 guest
cp "$PROGRAMS/scenes" guest
echo "default.core-pool-size = 2" >guest/layer.ini
check "an ordinary program takes settings from the environment" obeys_environment
if becomes_set_uid; then
    check "a set-uid program ignores them" ignores_environment
else
    skip "a set-uid program" "it needs root, and a temporary folder that allows set-uid"
fi
finish
