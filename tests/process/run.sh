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
    check "$*" play "$@"
}

# ends 'SCENE [NUMBER]' STATUS [TEXT...]: it prints each TEXT, and no call that should not have run did.
ends() {
    check "$1" ends_so "$@"
}

ends_so() {
    # shellcheck disable=SC2086 # it may have a number
    play $1 >output 2>&1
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

# on_linux SUBJECT NEED: true on the Linux back end. Otherwise it says why the subject is skipped.
on_linux() {
    [ "$TEST_BACK_END" = linux ] || { skip "$1" "it needs $2" && false; }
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
for used in 0 1; do
    ends "calls_from_an_exit_handler $used" 0 "a late call"
    ends "calls_from_a_destructor_function $used" 0 "a late call"
done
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

for ending in before_exit_handlers after_pthread_exit; do
    ends "resources_close_$ending" 0 "all closed"
done
if on_linux "resources when another thread exits" "the exit to be intercepted"; then
    ends resources_close_when_another_thread_exits 0 "all closed"
fi

passes workers_have_the_first_user_s_mask
passes sigwait_in_main
passes a_spawned_program_can_be_killed
passes signals_change_no_wait
passes a_stepped_wall_clock_changes_no_wait
if on_linux "forks when the barrier is slow or fails" "membarrier"; then
    passes forks_do_not_wait_for_membarrier
    passes forks_run_once_without_membarrier
    passes forks_run_once_when_membarrier_stops_working
fi

imports_no_wall_clock() {
    nm -u "$LIBRARY" | sed 's/ __\(.*\)64$/ \1/' >imports && grep -qw clock_gettime imports &&
        ! grep -wE 'time|gettimeofday|timespec_get|sem_timedwait|pthread_[a-z]*_timed[a-z]*lock|pthread_timedjoin_np|[cm][nt][dx]_timed[a-z]*' imports
}
check "the library imports nothing that can only use the wall clock" imports_no_wall_clock

for runtime in shared static; do
    check "dlclose with calls pending, $runtime runtime" \
        says 0 unloaded launch "$PROGRAMS/host" "$PROGRAMS/plugin-$runtime.so"
done

thirty_plugins_load() {
    for number in $(seq 30); do
        cp "$PROGRAMS/plugin-static.so" "copy-$number.so" || return
    done
    says 0 unloaded launch "$PROGRAMS/host" ./copy-*.so
}

if [ -n "$RUN" ]; then
    skip "fork, scheduling, signal handlers, the timer's mask and set-uid" "an emulator has threads, masks and privileges of its own"
    finish
    exit
fi

passes fork_with_calls_pending
passes fork_under_load 100
passes fork_while_a_lock_is_held 20
passes fork_in_a_body
passes fork_in_a_stage_of_a_stopped_call
passes fork_inside_a_scope
passes fork_with_io_pending
passes the_timer_thread_blocks_every_signal
ends a_child_opens_resources_of_its_own 0 "all closed"
check "thirty plug-ins each have the static library" thirty_plugins_load

for flags in 0 1 2 3; do
    ends "exit_in_a_signal_handler_drains $flags" 7 "a queued call" "a delayed call" "then the exit handler"
done
ends a_signal_handler_holds_what_a_body_needs 7 "from a signal handler" "then the exit handler"
# An exit handler is not told the status.
[ "$TEST_BACK_END" = linux ] && known_status=7 || known_status=1
ends a_signal_handler_holds_what_an_exit_handler_needs $known_status "from a signal handler"
ends exit_in_a_signal_handler_during_the_drain 7 abandons
passes exit_in_a_signal_handler_under_load 70
passes a_request_in_a_signal_handler_under_load 35
passes a_request_wakes_every_waiter

for way in 0 1 2; do
    ends "a_daemon_reports_lost_calls_when_it_calls $way" 0 "when it forked"
    ends "a_daemon_reports_lost_calls_when_it_exits $way" 0 "when it forked"
    passes a_daemon_that_lost_nothing_says_nothing $way
    ends "a_prepared_daemon_keeps_everything $way" 0 "the daemon drained"
    ends "a_daemon_may_prepare_before_first_use $way" 0 "the daemon drained"
done
ends a_daemon_reports_lost_calls_when_its_parent_ends_later 0 "when it forked"
passes ordinary_children_say_nothing
passes a_prepare_that_times_out_changes_nothing
ends a_prepared_daemon_opens_resources_again 0 "all closed"

if on_linux "the affinity and nice value of threads" "a thread to have its own"; then
    for privilege in 0 1 2; do
        passes threads_do_not_inherit_from_a_caller $privilege
        passes threads_do_not_inherit_a_later_change_to_main $privilege
        passes threads_do_not_inherit_from_main_and_one_worker $privilege
        passes threads_inherit_an_earlier_change_to_main $privilege
        passes threads_follow_a_change_to_every_thread $privilege
        check "threads start with megabytes of thread-local data $privilege" \
            launch "$PROGRAMS/scenes-tls" threads_do_not_inherit_a_later_change_to_main $privilege
    done
fi
check "threads start with megabytes of thread-local data" \
    launch "$PROGRAMS/scenes-tls" threads_do_not_inherit_a_policy
passes threads_do_not_inherit_a_policy
passes no_function_is_a_cancellation_point
passes no_callback_is_a_cancellation_point
ends exit_with_a_cancel_pending_drains 3 "it drained"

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
