#!/bin/sh
# One of the examples/build-* projects, against an installed copy.
# Usage: systems.sh make|cmake-make|cmake-ninja|meson
. tests/support/installed.sh
system=$1
check "install" project_make install PREFIX="$WORK/prefix"
use_prefix "$WORK/prefix"

# A copy whose marked header needs a folder and a definition that only the build file knows of.
sources=$WORK/mail
cp -R "$ROOT/examples/mail" "$sources"
cp -R "$ROOT/examples/build-${system%-*}" project
mkdir extra
printf '#if WANTED != 7\n#error WANTED is not defined\n#endif\n' >extra/extra.h
sed -i '1i #include "extra.h"' "$sources/mail.h"
cd project || exit 1

case $system in
make)
    echo "CPPFLAGS += -I$WORK/extra -DWANTED=7" >>Makefile
    program=mail stubs=generated/mail.async.c
    configure() { :; }
    build() { make -j4; }
    make_findings_errors() { sed -i '1i ASYNCGEN_CHECK = error' Makefile; }
    ;;
cmake-*)
    cat >>CMakeLists.txt <<-END
	add_library(extra INTERFACE)
	target_include_directories(extra INTERFACE "$WORK/extra")
	target_compile_definitions(extra INTERFACE WANTED=7 "GREETING=\"a b\"")
	target_link_libraries(mail PRIVATE extra)
	END
    program=build/mail stubs=build/mail.asyncgen/mail.async.c
    generator=$([ "$system" = cmake-ninja ] && echo Ninja || echo "Unix Makefiles")
    configure() { cmake -G "$generator" -B build; }
    build() { cmake --build build -j4; }
    make_findings_errors() { sed -i 's/ HEADERS/ CHECK error&/' CMakeLists.txt; }
    ;;
meson)
    sed -i "/^flags = /a flags += ['-I$WORK/extra', '-DWANTED=7']" meson.build
    program=build/mail stubs=build/mail.async.c
    configure() { meson setup build; }
    build() { ninja -C build -j4; }
    make_findings_errors() { sed -i "s/'check', /&'--werror', /" meson.build; }
    ;;
esac

builds_cleanly() {
    build >"$WORK/build.log" 2>&1
    status=$?
    cat "$WORK/build.log"
    [ $status = 0 ] && ! grep -i warning "$WORK/build.log"
}

# `ls -i` too, because the generator renames new files into place.
state() {
    ls -il --full-time "$@"
}

does_nothing() {
    before=$(state $stubs $program)
    builds_cleanly && [ "$(state $stubs $program)" = "$before" ]
}

regenerates_after() {
    before=$(state $stubs)
    "$@" && builds_cleanly && [ "$(state $stubs)" != "$before" ] && does_nothing
}

drop_the_included_header() {
    sed -i 1d "$sources/mail.h" && rm "$WORK/extra/extra.h"
}

rename_the_threads() {
    echo "thread-name-prefix = post-" >>"$sources/async.ini"
}

fails_saying() {
    ! build >"$WORK/build.log" 2>&1 && grep -F "$1" "$WORK/build.log"
}

check "$system: configure" configure
check "$system: a parallel build" builds_cleanly
check "$system: the program runs" runs_mail $program
check "$system: a second build does nothing" does_nothing
check "$system: an included header regenerates" regenerates_after touch "$WORK/extra/extra.h"
check "$system: an included header may go away" regenerates_after drop_the_included_header
check "$system: the settings regenerate" regenerates_after rename_the_threads
check "$system: new settings reach the program" says 0 "on post-1" "./$program" /dev/null

echo 'void resend(void) { send_mail("bob@example.org", 2); }' >>"$sources/mail.c"
check "$system: check runs by default" says 0 send_mail_direct build
make_findings_errors
check "$system: findings can fail the build" fails_saying send_mail_direct
check "$system: and fail it again" fails_saying send_mail_direct
finish
