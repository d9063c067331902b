#!/bin/sh
# Stores ten calls, kills their worker half-way, and lets another worker finish them.
# `make crash-demo` runs it as: demo.sh /path/to/crash /path/to/asyncgen-jobs
set -eu
crash=$1
jobs=$2

scratch=$(mktemp -d)
worker=
trap '[ -z "$worker" ] || kill -9 "$worker" || :; rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM
cd "$scratch"
export ASYNC_JOBS_STORE=jobs.db

echo "== Storing 10 calls, in a program that has no workers"
ASYNC_JOBS_POOL_SIZE=0 "$crash" store

echo "== Starting a worker"
mkfifo output
"$crash" work >output &
worker=$!
exec 3<output
for _ in 1 2 3 4 5; do
    read -r line <&3
    echo "$line"
done

sleep 0.1 # into the middle of the next call
kill -9 "$worker" 2>/dev/null || : # it has finished, if this script was held up
wait "$worker" 2>/dev/null || :
cat <&3
echo "== kill -9 $worker"
worker=

echo "== Starting another worker"
"$crash" work

echo "== asyncgen-jobs counts"
"$jobs" counts
