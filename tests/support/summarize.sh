#!/bin/sh
# summarize.sh LOG MAKE...: runs make, keeps its output in LOG, and ends with one summary.
# Each suite prints "NAME: N passed, M failed". Make's own status decides the verdict.
log=$1
shift
started=$(date +%s)
{
    "$@" 2>&1
    echo $? >"$log.status"
} | tee "$log"
status=$(cat "$log.status") || exit

awk -v status="$status" -v seconds=$(($(date +%s) - started)) -v file="$log" '
/: [0-9]+ passed, [0-9]+ failed$/ { passed += $(NF - 3); failed += $(NF - 1); suites++ }
/^[^ ]*make[^ ]*: \*\*\* \[.*\] / { sub(/\] .*/, ""); sub(/.*[ \[]/, ""); goals = goals " " $0 }
END {
    printf "\n%s: %d passed, %d failed, in %d suites and %d seconds.\n",
        status ? "FAILED" : "OK", passed, failed, suites, seconds
    if (status)
        printf "Make could not finish:%s\nThe output is in %s.\n", goals, file
}' "$log"
exit "$status"
