#!/bin/sh
# What a build, the demo and `make test` print.
. tests/support/script.sh

plain_make() {
    MAKEFLAGS='' make --no-print-directory -C "$ROOT" "$@"
}

# one_object OPTION...: compiles a small file afresh, and leaves what make said in `said`.
one_object() {
    rm -rf objects && plain_make "$@" BUILD="$WORK/objects" "$WORK/objects/obj/runtime/os/table.o" >said 2>&1
    cat said
}

prints_one_short_line() {
    one_object V=0 && [ "$(cat said)" = "  CC runtime/os/table.c" ]
}

prints_the_command() {
    one_object V=1 && [ "$(wc -l <said)" = 1 ] && grep -e '-c runtime/os/table.c' said
}

prints_nothing() {
    one_object V=0 -s && [ ! -s said ]
}

demo_fits_on_a_screen() {
    plain_make -s BUILD="$BUILD" -o "$BUILD/examples/demo" demo >said && tail -n 1 said | grep ' files, ' &&
        [ "$(wc -l <said)" -le 23 ] && ! grep '.\{81\}' said
}

# demo_says GOAL OPTION...: builds three files for the goal, with a compiler that only warns.
printf '#!/bin/sh\ncase $* in *" -c "*) echo "warning: odd" >&2 ;; esac\n' >warner && chmod +x warner
demo_says() {
    goal=$1
    shift
    printf '%s: $(call objects,runtime/os/table.c runtime/os/heap.c runtime/os/id.c)\n' "$goal" >three.mk
    plain_make -f Makefile -f "$WORK/three.mk" BUILD="$WORK/quiet" CC="$WORK/warner" "$@" \
        -o "$WORK/quiet/examples/demo" -o "$WORK/quiet/examples/crash" -o "$WORK/quiet/bin/asyncgen-jobs" \
        "$goal" >said 2>warned
    cat said warned
    [ "$(grep -c 'warning: odd' warned)" = 3 ]
}

builds_in_one_line() {
    demo_says "$1" V=0 && [ "$(head -n 1 said)" = "Building the demo..." ] &&
        [ "$(grep -c 'Building\|runtime/os' said)" = 1 ]
}

demo_prints_the_commands() {
    demo_says demo V=1 && [ "$(grep -c -e '-c runtime/os/' said)" = 3 ] && ! grep Building said
}

cat >suites.mk <<'END'
good: ; @echo "good.sh: 3 passed, 0 failed"
fine: ; @echo "build/fine: 4 passed, 0 failed"
bad: ; @echo "bad.sh: 1 passed, 2 failed"; false
crash: ; @kill -s KILL $$$$
END

summarize() {
    MAKEFLAGS='' sh "$ROOT/tests/support/summarize.sh" log make --keep-going -f suites.mk "$@"
}

case $BUILD in /*) ;; *) BUILD=$ROOT/$BUILD ;; esac
check "a file is one short line" prints_one_short_line
check "V=1 prints the command" prints_the_command
check "-s prints nothing" prints_nothing
check "the demo is built in one line, with its warnings" builds_in_one_line demo
check "so is the crash demo" builds_in_one_line crash-demo
check "V=1 prints the demo's commands" demo_prints_the_commands
check "the demo fits on a screen" demo_fits_on_a_screen
check "the summary adds up the suites" says 0 "OK: 7 passed, 0 failed, in 2 suites" summarize good fine
check "it goes on after a failure" says 2 "FAILED: 4 passed, 2 failed, in 2 suites" summarize bad good
check "it names a suite that gave no count" says 2 "could not finish: bad crash" summarize bad crash good
finish
