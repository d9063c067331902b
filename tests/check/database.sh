#!/bin/sh
# Checking from compile_commands.json.
. tests/support/script.sh
top="$(pwd -P)/my project"
mkdir -p "$top/src" "$top/build/sub" bad
cd "$top" || exit 1
cp "$ROOT/tests/check/project/store.h" src
echo 'static inline void save_all(void) { store_save(0); }' >>src/store.h
printf '#include "store.impl.h"\n#if LEVEL == 2\nvoid store_sync(void) { store_save(1); }\n#endif\n' >src/store.c
printf '#include "store.h"\n_Static_assert(sizeof GREETING == 4, "");\nsize_t size;\n' >src/caller.c
printf '#include "store.impl.h"\nnamespace { auto save = &store_save; }\n' >src/part.cpp
printf '#ifndef __aarch64__\n#error the target is wrong\n#endif\n' >src/cross.c
echo '#include <stddef.h>' >build/pch.h
echo 'not for clang' >build/pch.h.gch
echo 'not C' >src/start.S
echo '-I../src -I"gen erated" -DLEVEL=2' >build/flags.rsp
check "the stubs are generated" asyncgen -o "build/gen erated" src/store.h

cat >build/compile_commands.json <<END
[
{"directory": "$top/build", "file": "../src/store.c",
 "command": "ccache gcc @flags.rsp -fanalyzer -flto=auto -Wlogical-op -Werror -MD -MQ s.o -MF s.d -o s.o -c ../src/store.c"},
{"directory": "$top/build", "file": "$top/src/store.c",
 "command": "cc -I../src '-Igen erated' -DLEVEL=2 -fPIC -c ../src/store.c"},
{"directory": "sub", "file": "../../src/caller.c",
 "arguments": ["gcc", "-DGREETING=\"a b\"", "-include", "../pch.h", "-c", "--", "../../src/caller.c"]},
{"directory": "$top", "file": "src/part.cpp",
 "arguments": ["g++", "-std=gnu++17", "-Isrc", "-I", "build/gen erated", "-c", "src/part.cpp"]},
{"directory": "$top", "file": "src/cross.c", "command": "aarch64-linux-gnu-gcc -march=armv8-a -c src/cross.c"},
{"directory": "$top", "file": "src/start.S", "command": "gcc -c src/start.S"},
{"directory": "$top/build", "file": "parser.c", "command": "gcc -c parser.c"},
{"directory": "$top/build", "file": "gen erated/store.async.c",
 "command": "gcc -I../src -c \"gen erated/store.async.c\""}
]
END
cat >"$WORK/expected" <<END
$top/build/parser.c: note: not checked, because it does not exist
$top/src/part.cpp:2:26: self-address
$top/src/store.c:3:25: self-call
$top/src/store.h:7:37: inline-call
END

# finds FOLDER STATUS ARGUMENTS...
finds() {
    cd "$1" || return
    wanted=$2
    shift 2
    asyncgen check "$@" 2>"$WORK/said"
    status=$?
    grep -v '[0-9]: note: ' "$WORK/said" | sed -E 's/ (warning|error): .*\[(.*)\]$/ \2/' |
        diff "$WORK/expected" - && [ $status = "$wanted" ]
}

mkdir tmp && export TMPDIR="$top/tmp"
before=$(find . | sort)
check "from the top" finds . 0 build/compile_commands.json
check "from its own folder, with --werror" finds build 1 --werror compile_commands.json
check "by its full path" finds / 0 "$top/build/compile_commands.json"
check "nothing is written" test "$(find . | sort)" = "$before"
sed -i /store.c:/d "$WORK/expected"
check "flags after -- are added to each command" finds . 0 build/compile_commands.json -- -ULEVEL

cat >build/targets.json <<END
[
{"directory": "$top/build", "file": "../src/store.c", "command": "cc -I../src -Imade -o a.dir/s.o -c ../src/store.c"},
{"directory": "$top/build", "file": "../src/store.c",
 "command": "cc -I../src -Imade -DLEVEL=2 -o b.dir/s.o -c ../src/store.c"},
{"directory": "$top/build", "file": "made/level.async.c", "command": "cc -I.. -DLEVEL=3 -o a.dir/l.o -c made/level.async.c"}
]
END
printf '#include <asyncgen/async.h>\n#if LEVEL > 1\nASYNC void level(char (*)[LEVEL] ASYNC_STATIC);\n#endif\n' >src/level.h

# generates TEXT ARGUMENTS...
generates() {
    text=$1
    shift
    asyncgen -o build/made --database build/targets.json src/level.h "$@" && grep -F "$text" build/made/level.async.h
}
check "--database gives the flags of a source that is not made yet" generates "[3]"
check "its paths start from the command's folder" generates '#include "src/level.h"'
check "flags after -- are added" generates "[4]" -- -ULEVEL -DLEVEL=4
check "--objects chooses the target" generates "[2]" --objects build/b.dir
check "a folder with no objects" says 1 "targets.json: error: none of its commands compiles C into build/b" \
    generates "" --objects build/b
check "a source with no command" says 1 "none of its commands compiles elsewhere/level.async.c" \
    asyncgen -o elsewhere --database build/targets.json src/level.h
check "a missing database" says 1 "absent.json: error: cannot read it" asyncgen -o x --database absent.json src/level.h
check "--objects alone" says 2 "--objects needs --database" asyncgen -o x --objects build src/level.h
asyncgen -o build/made src/store.h
check "check takes a source's own flags" says 0 "store.c:3:25: warning" \
    asyncgen check --database build/targets.json --objects build/b.dir src/store.c

echo 'int broken = ;' >src/cross.c
check "a parse error fails" says 1 "src/cross.c:1:14: error: " asyncgen check build/compile_commands.json

# refuses CAUSE TEXT
refuses() {
    printf '%s' "$2" >compile_commands.json
    says 1 "compile_commands.json: error: $1" asyncgen check compile_commands.json
}

cd "$WORK/bad" || exit 1
echo 'int fine;' >a.c
entry='{"directory": ".", "file": "a.c", "command": "cc -c a.c"}'
check "not JSON" refuses "it is not a compilation database" "hello"
check "an empty file" refuses "it is not a compilation database" ""
check "an entry with no command" refuses "it is not a compilation database" '[{"directory": ".", "file": "a.c"}]'
check "no entries" refuses "it is not a compilation database, or it is empty" "[]"
check "only missing sources" refuses "it names no C or C++ source that exists" "[$(echo "$entry" | sed s/a.c/b.c/g)]"
check "cut short" refuses "it is not a compilation database" "[$entry, "
check "a missing comma" refuses "it is not a compilation database" "[$entry $entry]"
printf '\357\273\277[\r\n%s\r\n]\r\n' "$entry" >compile_commands.json
check "a BOM and CRLF" asyncgen check --werror compile_commands.json
echo -Wall >compile_flags.txt
check "compile_flags.txt beside it" asyncgen check --werror compile_commands.json
cp compile_commands.json other.json
check "another name" asyncgen check --werror other.json
finish
