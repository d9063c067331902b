#!/bin/sh
# One of the examples/build-* projects, against an installed copy.
# Usage: systems.sh make|cmake-make|cmake-ninja|meson|autotools
. tests/support/installed.sh
system=$1
check "install" project_make install PREFIX="$WORK/prefix"
use_prefix "$WORK/prefix"

# A copy whose marked header needs a folder, and definitions that each take another way from the
# build files to the compiler. The generator and check fail unless all of them arrive.
sources=$WORK/mail
cp -R "$ROOT/examples/mail" "$sources"
cp -R "$ROOT/examples/build-${system%-*}" project
mkdir extra
sed -i '1i #include "extra.h"' "$sources/mail.h"
printf '#ifdef LATER\nASYNC\n#endif\nvoid later(void);\n' >>"$sources/mail.h"
echo 'void later(void) {}' >>"$sources/mail.c"
cd project || exit 1

require() {
    for condition; do
        printf '#if !(%s)\n#error not so: %s\n#endif\n' "$condition" "$condition"
    done >>"$WORK/extra/extra.h"
}
require "WANTED == 7" "__STDC_VERSION__ == 201112L" "IN_CC"
printf '%s\n' '_Static_assert(sizeof GREETING == 4, "a value with a space and quotes");' >>"$WORK/extra/extra.h"
export CC="cc -DIN_CC"

case $system in
make)
    cat >>Makefile <<-END
	CPPFLAGS += -I$WORK/extra -DWANTED=7 '-DGREETING="a b"' \$(MORE)
	CFLAGS += -std=gnu11
	TARGET_ARCH = -DIN_ARCH
	mail: CFLAGS += -DOF_GOAL
	END
    require IN_ARCH OF_GOAL
    program=mail out=generated caller=main.o
    configure() { :; }
    build() { make -j4; }
    define_later() { echo "MORE = -DLATER" >>Makefile; }
    make_findings_errors() { sed -i '1i ASYNCGEN_CHECK = error' Makefile; }
    ;;
cmake-*)
    sed -i '/^add_executable/i add_compile_options(-DOF_FOLDER)\nadd_definitions(-funsigned-char)' CMakeLists.txt
    cat >>CMakeLists.txt <<-END
	add_library(extra INTERFACE)
	target_include_directories(extra INTERFACE "\$<\$<COMPILE_LANGUAGE:C>:$WORK/extra>")
	target_compile_definitions(extra INTERFACE WANTED=7 "GREETING=\"a b\"")
	target_compile_options(extra INTERFACE -DOF_LIBRARY "SHELL:-D IN_SHELL -D TWICE")
	target_link_libraries(mail PRIVATE extra)
	target_compile_options(mail PRIVATE -DOPTION "\$<\$<COMPILE_LANGUAGE:CXX>:-DFOR_CXX>")
	target_compile_definitions(mail PRIVATE "\$<\$<COMPILE_LANG_AND_ID:C,GNU,Clang>:FOR_C>")
	set_target_properties(mail PROPERTIES C_STANDARD 11 COMPILE_FLAGS -DOLD_STYLE)
	target_precompile_headers(mail PRIVATE <limits.h>)
	string(APPEND CMAKE_C_FLAGS " -DSET_LATE")
	END
    require OF_FOLDER __CHAR_UNSIGNED__ OF_LIBRARY "IN_SHELL && TWICE" OPTION "FOR_C && !FOR_CXX" OLD_STYLE \
        CHAR_BIT SET_LATE OF_TYPE
    program=build/mail out=build/mail.asyncgen caller="build/CMakeFiles/mail.dir$sources/main.c.o"
    generator=$([ "$system" = cmake-ninja ] && echo Ninja || echo "Unix Makefiles")
    configure() { cmake -G "$generator" -B build -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=-DOF_TYPE; }
    build() { cmake --build build -j4; }
    define_later() { echo "target_compile_options(mail PRIVATE -DLATER)" >>CMakeLists.txt; }
    make_findings_errors() { sed -i 's/ HEADERS/ CHECK error&/' CMakeLists.txt; }
    ;;
meson)
    sed -i -e "/^project/a add_project_arguments('-DWANTED=7', '-DGREETING=\"a b\"', language: 'c')" \
        -e "s|dependencies: runtime|c_args: '-DOF_TARGET', dependencies: [runtime, extra]|" \
        -e "/^runtime/a extra = declare_dependency(compile_args: '-I$WORK/extra')" meson.build
    require OF_TARGET NDEBUG OPTION
    program=build/mail out=build caller='build/mail.p/*main.c.o'
    configure() { meson setup build -Dc_std=gnu11 -Db_ndebug=true -Dc_args=-DOPTION; }
    build() { ninja -C build -j4; }
    define_later() { meson configure build -Dc_args="-DOPTION -DLATER"; }
    make_findings_errors() { sed -i "s/'check', /&'--werror', /" meson.build; }
    ;;
autotools)
    sed -i 's/^AC_CONFIG_FILES/AC_DEFINE([WANTED], [7])\n&/' configure.ac
    echo "AM_CPPFLAGS += -I$WORK/extra '-DGREETING=\"a b\"'" >>Makefile.am
    require OF_USER
    program=build/mail out=build caller=build/main.o
    configure() { autoreconf -i && mkdir build && cd build && ../configure CFLAGS=-std=gnu11 CPPFLAGS=-DOF_USER; }
    build() { make -C build -j4; }
    define_later() { echo "AM_CPPFLAGS += -DLATER" >>Makefile.am; }
    make_findings_errors() { sed -i 's/) check /&--werror /' Makefile.am; }
    ;;
esac

builds_cleanly() {
    build >"$WORK/build.log" 2>&1
    status=$?
    cat "$WORK/build.log"
    [ $status = 0 ] && ! grep -i warning "$WORK/build.log"
}

# `ls -i` too, because the generator renames new files into place. A name may be a pattern.
state() {
    ls -il --full-time $@
}

does_nothing() {
    before=$(state $out/mail.async.c $program)
    builds_cleanly && [ "$(state $out/mail.async.c $program)" = "$before" ] && ! has_generated
}

has_generated() {
    grep -e '--depfile' -e 'Generating.* \(asynchronous calls\|mail.async\)' "$WORK/build.log"
}

# regenerates_after COMMAND...: and the build after that one does nothing.
regenerates_after() {
    "$@" && builds_cleanly && has_generated && does_nothing
}

# keeps FILE COMMAND...: the command succeeds, and does not write the file.
keeps() {
    kept=$1
    shift
    first=$(state "$kept") && "$@" && [ "$(state "$kept")" = "$first" ]
}

# rewrites FILE COMMAND...
rewrites() {
    rewritten=$1
    shift
    first=$(state "$rewritten") && "$@" && [ "$(state "$rewritten")" != "$first" ]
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
check "$system: an included header regenerates, and an unchanged output is kept" \
    keeps $out/mail.async.c regenerates_after touch "$WORK/extra/extra.h"
check "$system: but its callers are compiled again" rewrites "$caller" regenerates_after touch "$WORK/extra/extra.h"
check "$system: an included header may go away" regenerates_after drop_the_included_header
check "$system: the settings regenerate, and no caller is compiled" keeps "$caller" regenerates_after rename_the_threads
check "$system: new settings reach the program" says 0 "on post-1" "./$program" /dev/null
if [ "$system" = autotools ]; then
    check "$system: make distcheck" make -C build -j2 distcheck
fi
check "$system: a deleted output is made again" regenerates_after rm $out/mail.impl.h
check "$system: new flags regenerate" regenerates_after define_later
check "$system: and show a new marker" grep later_async $out/mail.async.h

echo 'void resend(void) { send_mail("bob@example.org", 2); }' >>"$sources/mail.c"
check "$system: check runs by default" says 0 send_mail_direct build
make_findings_errors
check "$system: findings can fail the build" fails_saying send_mail_direct
check "$system: and fail it again" fails_saying send_mail_direct
finish
