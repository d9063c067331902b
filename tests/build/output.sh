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
check "the demo fits on a screen" demo_fits_on_a_screen
check "the summary adds up the suites" says 0 "OK: 7 passed, 0 failed, in 2 suites" summarize good fine
check "it goes on after a failure" says 2 "FAILED: 4 passed, 2 failed, in 2 suites" summarize bad good
check "it names a suite that gave no count" says 2 "could not finish: bad crash" summarize bad crash good
finish
