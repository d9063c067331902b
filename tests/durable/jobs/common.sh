# Shared by the tests of asyncgen-jobs, which make runs with ASYNCGEN_JOBS and VERSION set.
. tests/support/script.sh
unset ASYNC_JOBS_STORE
PASSWORD=hunter2

# Not `jobs`, which is built into the shell.
run() {
    timeout 60 "$ASYNCGEN_JOBS" "$@"
}

# keeps_the_password STATUS TEXT ARGUMENT...
keeps_the_password() {
    hidden_status=$1 hidden_text=$2
    shift 2
    says "$hidden_status" "$hidden_text" run "$@" && ! printf '%s\n' "$said" | grep -F $PASSWORD
}

to_full_disk() {
    run "$@" >/dev/full
}

to_closed_output() {
    run "$@" >&-
}
