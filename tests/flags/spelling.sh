#!/bin/sh
# Each way to spell a flag arrives, and what concerns only the compiler's output does no harm.
. tests/flags/seen.sh
mkdir "my include" lib
echo '#define FOUND 1' >"my include/found.h"

check "the condition can fail" says 1 "the condition is false" holds "A == 1"
check "definitions" holds "A + B + C + D + E + F + G == 7 && !defined H" \
    -DA -D B --define-macro=C --define-macro D -Wp,-DE,-MD,made.d,-D,F -Xpreprocessor -DG -DH \
    --undefine-macro H
check "-Wp comes after the other definitions" holds "A == 2" -Wp,-UA,-DA=2 -DA=1
check "clang's -Xclang" holds "A && FOUND" -Xclang -DA -Xclang -include -Xclang "my include/found.h"
check "a value stays text" reads '_Static_assert(sizeof TEXT == 10, "");' '-DTEXT="a, -W '"'b'"'"'
check "a value that looks like a flag" holds "!defined A && !defined __OPTIMIZE__" \
    -Xlinker -O1 -Xassembler -DA -MT -DA -Wl,-DA -Wa,-DA
check "include folders" reads '#include <found.h>' "--include-directory=my include"
check "a prefix" reads '#include <found.h>' -iprefix "$WORK/" -iwithprefix "my include"
check "-I-" holds '__has_include("found.h") && !__has_include(<found.h>)' "-Imy include" -I-
check "long options" holds "__STDC_VERSION__ == 199901L && __OPTIMIZE_SIZE__ && __CHAR_UNSIGNED__" \
    --std c99 --optimize=s --unsigned-char
check "a whole command" holds A ccache gcc -DA -c other.c -o other.o libm.a -lm -L lib -x none

printf '%s\r\n' "-DA=1 '-Imy include'" '-include found.h "-DB=(1 + 1)" @inner' >outer
printf '%s' '-DC=1\ +\ 2' >inner
echo @loop >loop
check "response files" holds "A + B + C + FOUND == 7" @outer
in_depfile() {
    asyncgen -o out --depfile deps job.h -- @outer && grep -x 'outer:' deps && grep -x 'inner:' deps
}
check "the outputs depend on them" in_depfile
check "a missing response file" says 1 "absent: error: cannot read this response file" holds 1 @absent
check "a response file that names itself" says 1 "loop: error: response files are nested" holds 1 @loop

echo '#define EARLY 1' >early.h
gcc -x c-header early.h -o early.h.gch
check "gcc's precompiled header" holds EARLY -include early.h -Winvalid-pch -fpch-preprocess
echo 'made by another clang' >early.h.pch
check "clang's precompiled header" holds EARLY -include-pch early.h.pch
check "as CMake passes it" holds EARLY -Xclang -include-pch -Xclang early.h.pch -Xclang -include -Xclang early.h
mv early.h.gch lib/gone.h.gch
: >wanted.h
check "one whose text is not there" says 0 "warning: -include gone.h is ignored" \
    asyncgen list job.h -- -Ilib -include gone.h
check "a header that is not there at all" says 1 "'gone.h' file not found" asyncgen list job.h -- -include gone.h

before=$(find . | sort)
check "flags that write files" holds 1 -save-temps -save-temps=obj -MD -MMD -MF made.d -MJ made.json -M \
    --coverage -ftime-trace -fstack-usage -fdump-tree-all -aux-info made.txt -gsplit-dwarf -fmodules \
    -fsave-optimization-record --serialize-diagnostics made.dia
check "flags that print" holds 1 -v -### -H -E -dM -P --help --version -dumpversion -print-search-dirs \
    -ftime-report -fmem-report -Q --help=target -time
check "flags that load files" holds 1 -specs=absent.specs -fplugin=absent.so -fprofile-use=absent -B absent \
    -wrapper gdb,--args -fsanitize-ignorelist=absent
check "gcc's own" holds 1 -ftrivial-auto-var-init=zero -fanalyzer -flto=auto -gz=zlib-gnu -mtune=intel \
    -mindirect-branch=thunk -fcf-protection=check -finput-charset=latin1 -fexec-charset=IBM1047 \
    -mfpmath=387 --param max-inline-insns-auto=9 -A system=gnu -traditional-cpp -fpreprocessed -O9
check "warnings that only gcc has" holds 1 -Wlogical-op -Wno-maybe-uninitialized -Wno-error=stringop-overflow
check "flags for another language" holds "!defined __cplusplus" -std=c++17 -fno-rtti -fconcepts -std=f95
check "a flag whose value is missing" holds 1 -I
check "none of them wrote a file" test "$(find . | sort)" = "$before"
finish
