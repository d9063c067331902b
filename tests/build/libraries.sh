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

cmake_gives_each_target_and_configuration_its_flags() {
    enter_sources || return
    printf '#include <asyncgen/async.h>\n#if defined NDEBUG && defined two_EXPORTS && __PIC__\nASYNC\n#endif
void job(void);\nASYNC void other(void);\n' >job.h
    printf '#include "job.impl.h"\nvoid job(void) {}\nvoid other(void) {}\n' >job.c
    cat >CMakeLists.txt <<-'END'
	cmake_minimum_required(VERSION 3.20)
	project(p C)
	find_package(asyncgen REQUIRED)
	add_subdirectory(part)
	END
    mkdir part && cat >part/CMakeLists.txt <<-'END'
	foreach(name one two)
	  add_library(${name} SHARED ../job.c)
	  asyncgen_generate(${name} HEADERS ../job.h CHECK error)
	endforeach()
	set_target_properties(two PROPERTIES UNITY_BUILD ON)
	END
    cmake -G "Ninja Multi-Config" -B build -DCMAKE_PREFIX_PATH="$WORK/prefix" &&
        cmake --build build --config Debug && ! grep job_async build/part/*.asyncgen/job.async.h &&
        cmake --build build --config Release && grep job_async build/part/two.asyncgen/job.async.h &&
        ! grep job_async build/part/one.asyncgen/job.async.h
}

# Adds a marker that only a source with -DTHREADS sees.
mark_for_one_source() {
    printf '#ifdef THREADS\nASYNC\n#endif\nvoid later(void);\n' >>"$1"
}

cmake_checks_a_source_with_its_own_flags() {
    cmake_project "find_package(asyncgen REQUIRED)" "add_library(mail mail.c)" \
        "set_source_files_properties(mail.c PROPERTIES COMPILE_DEFINITIONS THREADS)" \
        "asyncgen_generate(mail HEADERS mail.h SETTINGS async.ini CHECK error)" &&
        mark_for_one_source "my project/mail.h" &&
        says 1 "'later' is marked, but mail.async.h was generated without it" cmake --build "my build"
}

# finds REQUEST: whether find_package accepts the staged copy for that version or range.
finds() {
    mkdir -p versions && printf '%s\n' "cmake_minimum_required(VERSION 3.20)" "project(p C)" \
        "find_package(asyncgen $1 REQUIRED)" >versions/CMakeLists.txt &&
        cmake -G Ninja -S versions -B versions/build -DCMAKE_PREFIX_PATH="$WORK/stage/opt/asyncgen"
}

cmake_meets_requests_for_earlier_releases() {
    finds 0.0.1 && finds 0.1 && finds "$VERSION EXACT" && finds "0.0.1...$VERSION" &&
        says 1 "version: $VERSION" finds "0.0.1...<$VERSION" &&
        says 1 "version: $VERSION" finds 0.0.1...0.0.2 && says 1 "version: $VERSION" finds 0.999
}

make_project() {
    use_prefix "$WORK/prefix"
    enter_sources && sed 's|^SOURCE := .*|SOURCE := .|; s|$(SOURCE)/||g' "$ROOT/examples/build-make/Makefile" >Makefile
}

make_checks_a_source_with_its_own_flags() {
    make_project && mark_for_one_source mail.h && echo 'main.o: CPPFLAGS += -DTHREADS' >>Makefile &&
        says 2 "'later' is marked, but mail.async.h was generated without it" make ASYNCGEN_CHECK=error
}

make_is_satisfied_by_unchanged_outputs() {
    make_project && make && touch async.ini && ! make -q && make && make -q &&
        says 0 "is up to date" make
}

check "make: a source with flags of its own" make_checks_a_source_with_its_own_flags
check "make: -q, after a run that changed nothing" make_is_satisfied_by_unchanged_outputs
check "cmake: a source with flags of its own" cmake_checks_a_source_with_its_own_flags
check "cmake: targets and configurations" cmake_gives_each_target_and_configuration_its_flags
check "make: proxies and stubs in one program" make_mixes_both_kinds_of_header
check "cmake: each kind of library, in folders with spaces" cmake_builds_each_kind_of_library
check "cmake: earlier versions and ranges" cmake_meets_requests_for_earlier_releases
check "cmake: a later version is not found" \
    says 1 "version: $VERSION" cmake_project "find_package(asyncgen 99 REQUIRED)"
check "cmake: a misspelt keyword" says 1 "usage: asyncgen_generate" cmake_project \
    "find_package(asyncgen REQUIRED)" "add_library(mail mail.c)" "asyncgen_generate(mail HEADER mail.h)"
finish
