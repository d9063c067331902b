#!/bin/sh
# The Make fragment and the CMake package beyond the examples: libraries, and code one does not own.
. tests/support/installed.sh
check "install" project_make install DESTDIR="$WORK/stage" PREFIX=/opt/asyncgen
check "install" project_make install PREFIX="$WORK/prefix"

enter_sources() {
    enter_mail_sources || return
    printf '#include <asyncgen/async.h>\n#include <stdlib.h>\nASYNC long labs(long n);\n' >libc.h
    cat >absolute.c <<-END
	#include "libc.async.h"
	#include "mail.async.h"
	int main(void)
	{
	    long n;
	    send_mail("ann@example.org", 1);
	    return async_take(labs_async(-3), &n) || n != 3;
	}
	END
}

make_mixes_both_kinds_of_header() {
    use_prefix "$WORK/prefix"
    enter_sources || return
    cat >Makefile <<-'END'
	all: absolute
	ASYNCGEN_HEADERS = mail.h
	ASYNCGEN_STUB_HEADERS = libc.h
	ASYNCGEN_SETTINGS = async.ini
	ASYNCGEN_SOURCES = absolute.c mail.c
	ASYNCGEN_CHECK = error
	include $(shell pkg-config --variable=makefile asyncgen)
	CPPFLAGS += $(ASYNCGEN_CFLAGS)
	LDLIBS += $(ASYNCGEN_LIBS)
	absolute: absolute.o mail.o $(ASYNCGEN_OBJECTS)
	END
    make -j4 && says 0 "on mail-1" ./absolute && make -q &&
        says 2 "give warn, error or off" make ASYNCGEN_CHECK=yes
}

# cmake_project LINE...: configures against the staged copy, which is not where it thinks it is.
cmake_project() {
    enter_sources && mkdir "my project" && mv ./*.* "my project" || return
    printf '%s\n' "cmake_minimum_required(VERSION 3.20)" "project(p C)" "$@" >"my project/CMakeLists.txt"
    cmake -G Ninja -S "my project" -B "my build" -DCMAKE_PREFIX_PATH="$WORK/stage/opt/asyncgen"
}

cmake_builds_each_kind_of_library() {
    cmake_project "find_package(asyncgen REQUIRED)" "foreach(kind STATIC SHARED OBJECT)" \
        'add_library(mail${kind} ${kind} mail.c)' \
        'asyncgen_generate(mail${kind} HEADERS mail.h SETTINGS async.ini CHECK error)' \
        'add_executable(${kind}_user absolute.c)' \
        'target_link_libraries(${kind}_user mail${kind})' \
        'asyncgen_generate(${kind}_user HEADERS libc.h STUBS_ONLY CHECK error)' \
        "endforeach()" && cmake --build "my build" || return
    for kind in STATIC SHARED OBJECT; do
        says 0 "on mail-1" "my build/${kind}_user" || return
    done
}

check "make: proxies and stubs in one program" make_mixes_both_kinds_of_header
check "cmake: each kind of library, in folders with spaces" cmake_builds_each_kind_of_library
check "cmake: a later version is not found" \
    says 1 "version: $VERSION" cmake_project "find_package(asyncgen 99 REQUIRED)"
check "cmake: a misspelt keyword" says 1 "usage: asyncgen_generate" cmake_project \
    "find_package(asyncgen REQUIRED)" "add_library(mail mail.c)" "asyncgen_generate(mail HEADER mail.h)"
finish
