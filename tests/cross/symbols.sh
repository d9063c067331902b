#!/bin/sh
# symbols.sh macos|freebsd: builds the program of tests/gen/proxy.sh for that system. It cannot be run
# here, so its symbols have to show that the proxy has the plain name and the body has the other.
. tests/support/script.sh

cp "$ROOT"/tests/gen/proxy/* .
# In Mach-O, the symbol of every C name begins with an underscore.
case $1 in
macos) prefix=_ suffix=dylib format=mach-o exported=--extern-only ;;
freebsd) prefix='' suffix=so format=elf64 exported=--dynamic ;;
esac

# shellcheck disable=SC2086 # each of these is a list of words
build() {
    compile $TARGET_CC $STRICT_C "$@"
}
link() {
    build "$@" -pthread -L"$LIBRARY_DIR" -lasyncgen
}

# has FILE SYMBOLS: its functions named report or ask, with or without _direct, are exactly these.
has() {
    llvm-nm --extern-only --format=posix "$1" | awk -v prefix="$prefix" '
        $1 ~ /^_*(report|ask)(_direct)?$/ {
            print $2 ":" (prefix == "" || sub("^" prefix, "", $1) ? "" : "unprefixed-") $1
        }' | sort | xargs >found
    echo "$2" | diff - found
}

generates() {
    # shellcheck disable=SC2086
    asyncgen -o . --settings "$ROOT/tests/gen/async.ini" service.h -- $STUB_TARGET &&
        for source in main unaware service service.async; do build -c $source.c -o $source.o || return; done
}
check "the stubs are generated and compiled" generates
check "the module defines only the bodies" has service.o "T:ask_direct T:report_direct"
check "the stubs define the proxies, and call the bodies" \
    has service.async.o "T:ask T:report U:ask_direct U:report_direct"
check "a caller that knows nothing of the stubs calls the proxy" has unaware.o "U:report"

as_cplusplus() {
    # shellcheck disable=SC2086
    compile $TARGET_CXX $STRICT -xc++ -c service.c -o service++.o && has service++.o "T:ask_direct T:report_direct"
}
check "a module in C++ defines only the bodies" as_cplusplus

as_program() {
    link main.o unaware.o service.o service.async.o -o program &&
        llvm-objdump --file-headers program | grep "file format $format" &&
        has program "T:ask T:ask_direct T:report T:report_direct"
}
check "the program links" as_program

as_library() {
    link -shared -fPIC -fvisibility=hidden service.c service.async.c -o libservice.$suffix &&
        link main.o unaware.o libservice.$suffix -o user && has user "U:ask U:ask_direct U:report U:report_direct"
}
check "the program links with the module as a shared library" as_library

forgetful() {
    printf '#include "service.h"\nvoid report(const char **where) { *where = ""; }\n' >forgetful.c
    link main.o unaware.o forgetful.c service.async.o -o program
}
check "a body that forgot its .impl.h does not link" says 1 "report" forgetful

exports_only_the_api() {
    llvm-nm $exported --defined-only --just-symbol-name "$LIBRARY_DIR/libasyncgen.$suffix" >exports &&
        grep -x "${prefix}async_init" exports && ! grep async__ exports
}
check "the runtime exports no internal symbol" exports_only_the_api
finish
