#!/bin/sh
. tests/support/script.sh

# run STATUS EXAMPLE ARGUMENTS...: it ends with STATUS, leaving the files `out` and `err`.
# Success must be silent on stderr, but for the catalogue's times.
run() {
    wanted_status=$1
    example=$2
    shift 2
    timeout 120 "$BUILD/examples/$example" "$@" >"$WORK/out" 2>"$WORK/err"
    status=$?
    echo "$example: status $status"
    head -n 30 "$WORK/err"
    [ "$status" = "$wanted_status" ] && ! grep -q Sanitizer "$WORK/err" &&
        { [ "$status" != 0 ] || [ "$example" = catalogue ] || [ ! -s "$WORK/err" ]; }
}

# lines COUNT PATTERN FILE: that many whole lines match.
lines() {
    found=$(grep -cxE -- "$2" "$3")
    echo "wanted $1, found $found: $2"
    [ "$found" = "$1" ]
}

# holds FILE LINE...: the file is exactly these lines.
holds() {
    file=$1
    shift
    printf '%s\n' "$@" | diff - "$file"
}

demo_agrees_with_cksum_and_wc() {
    mkdir -p tree/deep/er && cp "$ROOT"/include/asyncgen/*.h tree/deep && : >tree/empty &&
        printf '  no\tfinal\r\nnewline' >'tree/deep/er/a %s name' && seq 100000 >tree/.hidden &&
        ln -s .. tree/deep/cycle && run 0 demo tree || return
    find tree -type f | while IFS= read -r path; do
        echo "$(cksum <"$path") $(wc -w <"$path") $path"
    done | sort >expected
    sed -nE 's/^ *([0-9]+) +([0-9]+) +([0-9]+)  digest-[1-4] +/\1 \2 \3 /p' out | sort |
        diff expected - &&
        lines 1 "$(awk '{ b += $2; w += $3 } END { print NR " files, " b " bytes, " w " words" }' expected)" out
}

demo_reads_binary_and_reports_what_it_cannot() {
    run 1 demo missing "$ASYNCGEN" && holds err "demo: cannot open missing: No such file or directory" &&
        [ "$(awk 'NR == 2 { print $1, $2 }' out)" = "$(cksum <"$ASYNCGEN")" ]
}

pitfall_names_each_thread() {
    run 0 pitfall && sort out >sorted && holds sorted \
        "greet from another module: on greeter-1" \
        "greet from its own module: on pitfall" \
        "greet_async from its own module: on greeter-1" \
        "greet_direct from its own module: on pitfall"
}

mail_is_sent_and_words_are_counted() {
    run 0 mail "$ROOT/LICENSE" && sort out >sorted &&
        holds sorted "$(wc -w <"$ROOT/LICENSE") words" "mail to ann@example.org, attempt 1, on mail-1"
}

admission_is_7_50_13_30() {
    run 0 admission && holds out "calls 1 to 7: 7 on core threads" "calls 8 to 57: 50 queued" \
        "calls 58 to 70: 13 on new threads" "calls 71 to 100: 30 rejected" "70 served, 30 rejected"
}

shutdown_waits_for_the_work() {
    export ASYNC_DEFAULT_AWAIT_TERMINATION=forever # so that a slow machine passes too
    run 0 shutdown && lines 30 'lesson [0-9]+ finished on learn-Async-([1-9]|10)' out &&
        [ "$(awk '/^lesson/ { print $2 }' out | sort -n)" = "$(seq 30)" ] &&
        [ "$(tail -n 1 out)" = "every lesson finished" ]
}

shutdown_gives_up_on_slow_work() {
    run 1 shutdown --slow && [ ! -s out ] && lines 1 'shutdown: gave up waiting: .*' err &&
        [ "$(grep -c 'uncaught error in study' err)" -ge 20 ]
}

copier_makes_equal_files() {
    mkdir originals copies && seq 400000 >originals/large && : >originals/empty &&
        cp "$ASYNCGEN" originals/binary && (cd originals && seq 2000 | split -l 10) &&
        run 0 copier originals/* copies && diff -r originals copies && [ -x copies/binary ] &&
        lines 203 'copied .* on async-service-([1-9]|1[0-5])' out && lines 1 '203 copied, 0 failed' out
}

copier_reports_failures_and_replaces_nothing() {
    mkdir target && echo old >target/kept && echo new >kept && echo new >fresh &&
        run 1 copier kept missing fresh target && lines 1 '1 copied, 2 failed' out &&
        holds target/kept old && cmp fresh target/fresh && sort err >sorted && holds sorted \
        "copier: cannot copy kept to target/kept: File exists" \
        "copier: cannot open missing: No such file or directory"
}

dinner_is_served_in_order() {
    run 0 dinner && holds out \
        "observed: the carrots burnt, in cook" \
        "recovered: the carrots burnt, so a tin is opened" \
        "handled: tinned carrots will do" \
        "served: tinned carrots with parsley" \
        "served: cooked carrots and cooked potatoes" \
        "waiter-1 says: all three dishes are ready"
}

catalogue_agrees_with_a_join_three_times() {
    sqlite3 shop.db <"$ROOT/examples/catalogue/shop.sql" && run 0 catalogue shop.db || return
    sqlite3 -init /dev/null shop.db "SELECT id, coalesce(name, 'no labels') FROM category
        LEFT JOIN label ON label.category = id WHERE parent NOT NULL ORDER BY 1, 2" |
        awk -F'|' '{ printf "%s%s", $1 == id ? "," : (id ? "\n" : "") $1 ": ", $2; id = $1 }
            END { print "" }' >expected
    lines 300 '.*' expected && lines 43 '.*no labels' expected &&
        cat expected expected expected | diff - out && lines 3 '.*' err &&
        lines 3 '(serially|with futures|with gather): [0-9.]+ ms' err
}

catalogue_reports_a_bad_database() {
    run 1 catalogue missing.db && lines 1 'catalogue: missing.db: unable to open .*' err &&
        sqlite3 bare.db 'CREATE TABLE category (id, parent); INSERT INTO category VALUES (2, 1)' &&
        run 1 catalogue bare.db && lines 1 'catalogue: category 2: .*' err
}

sum_is_split_into_small_ranges() {
    run 0 sum && lines 1 'the sum is 500500' out && lines 16 '[0-9]+ to [0-9]+ on sum-[0-9]+' out &&
        grep ' to ' out | sort -n |
        awk '$1 != end + 1 || $3 - $1 >= 100 { bad = 1 } { end = $3 } END { exit bad || end != 1000 }'
}

# sort_agrees_with_sort COUNT
sort_agrees_with_sort() {
    awk -v n="$1" 'BEGIN { srand(1); while (n-- > 0) print int(rand() * 30000) }' >unsorted &&
        run 0 sort <unsorted && sort unsorted | cmp - out
}

sleeps_each_run_once_on_the_pool() {
    run 0 sleeps && lines 100 'nap [0-9]+ on stealer-([1-9]|1[0-9]|20)' out &&
        [ "$(awk '/^nap/ { print $2 }' out | sort -n)" = "$(seq 100)" ] &&
        lines 1 '100 naps finished' out
}

# None of the three ends unless it is stopped. On a slow machine one may not have started by then.
deadline_stops_a_read_a_transfer_and_a_query() {
    ending='(stopped [0-9.]+ ms after the deadline|was cancelled before it started)'
    run 0 deadline && lines 1 'the scope .* timed out after 500 ms' out &&
        lines 3 "the (socket read|libcurl transfer|SQLite query) $ending" out
}

# gzip_restores FILE
gzip_restores() {
    run 0 compress <"$1" && gzip -d <out >restored && cmp "$1" restored
}

# compress_round_trips BYTES
compress_round_trips() {
    seq 1000000 | head -c "$1" >plain && gzip_restores plain &&
        { [ "$1" -lt 1000 ] || [ "$(wc -c <out)" -lt $(($1 / 2)) ]; }
}

compress_has_room_for_what_does_not_shrink() {
    seq 500000 | gzip -1 | gzip -1 >dense && gzip_restores dense
}

compress_reports_what_it_cannot_read() {
    run 1 compress <. && holds err "compress: cannot read the input: Is a directory"
}

# shows PATTERN: waits for the example in the background to print such a line.
shows() {
    timeout 60 sh -c 'until grep -qx -- "$1" out; do sleep 0.05; done' sh "$1"
}

# The pipe is fed only after the loop has shown a later file's result and has ticked.
loop_turns_while_a_read_blocks() {
    mkfifo pipe && seq 1234 >quick && : >out || return
    run 0 loop pipe quick &
    shows '1234 lines in quick, shown on loop' && shows 'waiting for 1'
    turned=$?
    timeout 60 sh -c 'seq 5 >pipe'
    wait $! && [ $turned = 0 ] && lines 1 '5 lines in pipe, shown on loop' out
}

loop_hears_of_failures() {
    run 1 loop missing "$ROOT/LICENSE" && holds err "loop: cannot open missing: No such file or directory" &&
        lines 1 "$(wc -l <"$ROOT/LICENSE") lines in .*" out
}

# The demo kills its worker a second before that would finish. If it is held up for as long, the kill
# comes too late, and this runs it again.
run_crash_demo() {
    TMPDIR=$WORK/scratch timeout 120 sh -c '
        while sh "$@" >out 2>&1 || exit; sed "/kill -9/q" out | grep -q "^invoice 10 "; do :; done' \
        sh "$ROOT/examples/crash/demo.sh" "$BUILD/examples/crash" "$BUILD/bin/asyncgen-jobs"
}

# The demo's scratch folder is made in one of ours, to see that it goes and that nothing runs there.
crash_demo_loses_no_call() {
    mkdir scratch && run_crash_demo
    status=$?
    cat out
    [ $status = 0 ] && [ "$(wc -l <out)" -lt 25 ] && lines 1 '.*kill -9.*' out &&
        [ "$(awk '/^invoice/ { print $2 }' out | sort -nu)" = "$(seq 10)" ] &&
        sed '1,/kill -9/d' out | grep -q '^invoice' &&
        tail -n 1 out | grep -qE '^jobs +send_invoice( +0){5} +10( +0){2}' && rmdir scratch &&
        ! readlink /proc/[0-9]*/cwd | grep -F "$WORK/scratch"
}

# checked EXAMPLE: `asyncgen check` on its sources.
checked() {
    asyncgen check --werror "$ROOT/examples/$1"/*.c -- -D_GNU_SOURCE -I"$ROOT/examples/$1" \
        -I"$BUILD/stubs/examples/$1"
}

check_finds_the_pitfall_alone() {
    planted=$(grep -n '^ *greet("' "$ROOT/examples/pitfall/greeter.c" | cut -d: -f1)
    ! checked pitfall >findings 2>&1 && cat findings && lines 1 '.*: (warning|error): .*' findings &&
        lines 1 ".*greeter.c:$planted:[0-9]+: (warning|error): .*" findings
}

for test in demo_agrees_with_cksum_and_wc demo_reads_binary_and_reports_what_it_cannot \
    pitfall_names_each_thread mail_is_sent_and_words_are_counted admission_is_7_50_13_30 \
    shutdown_waits_for_the_work shutdown_gives_up_on_slow_work copier_makes_equal_files \
    copier_reports_failures_and_replaces_nothing dinner_is_served_in_order \
    catalogue_agrees_with_a_join_three_times catalogue_reports_a_bad_database \
    sum_is_split_into_small_ranges sleeps_each_run_once_on_the_pool \
    deadline_stops_a_read_a_transfer_and_a_query \
    compress_has_room_for_what_does_not_shrink compress_reports_what_it_cannot_read \
    loop_turns_while_a_read_blocks loop_hears_of_failures crash_demo_loses_no_call \
    check_finds_the_pitfall_alone; do
    check "$test" "$test"
done
for count in 0 1 1000 100001; do
    check "sort: $count lines" sort_agrees_with_sort $count
done
# Nothing, a part of a block, whole blocks, and more than the ring holds.
for bytes in 0 1 524288 5000000; do
    check "compress: $bytes bytes" compress_round_trips $bytes
done
for settings in "$ROOT"/examples/*/async.ini; do
    name=$(basename "$(dirname "$settings")")
    check "$name is in the README" grep -qF "]($name)" "$ROOT/examples/README.md"
    case $name in
    pitfall | build-*) ;; # tests/build has the recipes
    *) check "$name has no finding" checked "$name" ;;
    esac
done
finish
