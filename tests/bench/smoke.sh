#!/bin/sh
# Runs our side of every workload on tiny batches, and tests the driver against stand-in
# contenders whose figures are known. It asserts no speed. Usage: smoke.sh BUILD/bench
set -u

built=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
passed=0
failed=0

# check NAME STATUS PATTERN COMMAND...: the output, with spaces squeezed, must contain PATTERN.
check() {
    name=$1 wanted=$2 pattern=$3
    shift 3
    "$@" >"$work/output" 2>&1
    status=$?
    if [ "$status" -eq "$wanted" ] && tr -s ' ' <"$work/output" | grep -qF -- "$pattern"; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        echo "FAIL: $name: wanted status $wanted and '$pattern'; got status $status and:"
        cat "$work/output"
    fi
}

# stand_in PROGRAM SAMPLE...: a contender that gives these samples, then ends.
stand_in() {
    program=$work/mock/$1
    shift
    printf '#!/bin/sh\necho ready\nfor sample in %s; do read -r _ && echo "%s"; done\n' \
        "$*" "\$sample" >"$program"
    chmod +x "$program"
}

# The driver writes beside itself, so real results are left alone.
mkdir "$work/real" "$work/durable" "$work/mock"
for file in driver stubs with-store; do
    ln -s "$built/durable/$file" "$work/durable/$file"
done
for file in driver stubs policies floor generator asyncgen include; do
    ln -s "$built/$file" "$work/real/$file"
done
ln -s "$built/driver" "$work/mock/driver"
real=$work/real/driver
mock=$work/mock/driver

check "every workload runs" 0 "### generate-10k" "$real" --smoke --rounds=1
check "a missing peer is skipped" 0 "| oneTBB | enqueue | skipped: needs libtbb-dev |" \
    cat "$work/real/results.md"
check "the chart has its panels" 0 ">roundtrip</text>" cat "$work/real/results.svg"
check "our side runs alone" 0 "ready" "$real" --smoke --alone=fanout
# The durable workloads that are left out differ from these only in their size or percentile.
check "our durable side runs on SQLite" 0 "### fleet-16" "$work/durable/driver" --smoke --rounds=1 \
    --only=rates,store-1k,run-1k,idle,wake,fleet-16
check "a missing server is skipped" 0 "| beanstalkd | delete | skipped: needs beanstalkd |" \
    cat "$work/durable/results.md"
check "no store is left behind" 0 "0" sh -c 'find "$1" -name "store.*" | wc -l | grep -x 0' sh "$work/durable"
check "a durable call that runs in its producer is caught" 1 "a body ran in the producer" \
    env ASYNC_JOBS_TYPE=sync "$work/durable/driver" --smoke --only=singly
check "a body on its caller is caught" 1 "a body ran on its caller" \
    env ASYNC_FORCE_SYNC=1 "$real" --smoke --only=fire
check "an unknown workload is refused" 1 "unknown workload 'fier'" "$real" --only=fib,fier
check "an unknown peer is refused" 1 "unknown peer 'java'" "$real" --peers=java
check "no rounds is refused" 1 "--rounds must be" "$real" --rounds=0

stand_in stubs 900 400 100
# The peer's two configurations are one program: the second is twice as fast.
stand_in tbb 3600 3600 3600
sed -i '2a case $* in *variant=spawn*) while read -r _; do echo 1800; done; exit ;; esac' "$work/mock/tbb"
set -- "$mock" --only=roundtrip --peers=tbb --rounds=3
check "median and spread" 0 "| asyncgen | | 400 | 100 to 900 |" "$@"
check "the faster configuration counts" 0 "oneTBB | 400 | 1,800 | 4.50 | met |" "$@"
check "--only takes a peer too" 0 "1 met, 0 missed, 1 skipped." "$mock" --only=roundtrip,tbb --rounds=3
stand_in stubs 500 500 500
check "a missed target" 0 "oneTBB | 500 | 1,800 | 3.60 | MISSED |" "$@"
check "a target with no peer" 0 "0 met, 1 missed, 1 skipped." "$@"
stand_in stubs 500 500
check "a contender that dies" 1 "| asyncgen | | FAILED |" "$@"
stand_in stubs 500 fast 500
check "a contender that babbles" 1 "did not print a number" "$@"
stand_in stubs 97
check "a missed limit" 0 "| 97.0 | MISSED |" "$mock" --only=queued --rounds=1
check "a bounded queue is judged against an unbounded one" 0 "crawl-unbounded | 97.0 | 97.0 | 1.00 | met |" \
    "$mock" --only=crawl,crawl-unbounded --rounds=1
stand_in policies 970
check "a keyed call is judged against a plain one" 0 "no-policy | 970 | 97.0 | 10.0 | MISSED |" \
    "$mock" --only=policies --rounds=1
stand_in floor 80
check "a cost within its ratio" 0 "| 1.21 | met |" "$mock" --only=paced --peers=floor --rounds=1

set -- "$mock" --smoke --only=even-2us-10k --rounds=1
stand_in glib "'20 30 90'"
stand_in stubs "'21 30 50'"
check "a point of the sweep" 0 "| even-2us-10k | 21.0 | 20.0 | 30.0 | 30.0 | 50.0 | 90.0 | met" "$@"
stand_in stubs "'23 30 50'"
check "too much CPU in the sweep" 0 "MISSED: CPU" "$@"
stand_in stubs "'21 31 50'"
check "too long a wait in the sweep" 0 "MISSED: wait" "$@"
stand_in stubs 21
check "a sample that lacks its waits" 1 "did not print a number" "$@"
check "a rate that the machine cannot carry" 0 "too few CPUs" \
    taskset -c "$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)" \
    "$mock" --only=even-2us-10k --rounds=1

# This stand-in costs 96 on SQLite, and on PostgreSQL 96 divided by its number of workers.
ln -sf "$built/durable/driver" "$mock"
: >"$work/mock/postgresql"
cat >"$work/mock/with-store" <<'END'
#!/bin/sh
case $* in postgresql*workers=16*) sample=6 ;; *) sample=96 ;; esac
echo ready
while read -r _; do echo $sample; done
END
chmod +x "$work/mock/with-store"
check "PostgreSQL is judged against itself" 0 \
    "| fleet-16, postgresql | at least 12 x the speed of fleet-1 | 6.00 | 96.0 | 16.0 | met |" \
    "$mock" --only=fleet --rounds=1

echo "smoke.sh: $passed passed, $failed failed"
[ "$failed" -eq 0 ]
