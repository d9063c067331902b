#!/bin/sh
# A flag that changes what a header means has its effect, even if this libclang does not know it.
. tests/flags/seen.sh

check "libclang finds its own headers" reads '#include <stdatomic.h>
#include <stdbool.h>
static inline bool is_set(atomic_bool *flag) { return atomic_load(flag); }'
check "layout" reads 'enum small { ONE };
_Static_assert(sizeof(enum small) == 1 && sizeof(L"") == 2 && (char)-1 > 0, "");
_Static_assert(sizeof(struct { char a; int b; }) == 6, "");' \
    -fshort-enums -fanalyzer -fshort-wchar -funsigned-char -fno-ipa-sra -fpack-struct=2
check "macros that flags imply" holds "__OPTIMIZE__ && __FAST_MATH__ && _REENTRANT && __PIC__ == 2" \
    -O2 -ffast-math -pthread -fPIC
check "the last flag wins" holds "__STDC_VERSION__ == 201112L && !defined __OPTIMIZE__ && !defined nullptr" \
    -std=c23 -O2 -fanalyzer -std=c11 -O0
for standard in c23 gnu23 iso9899:2024 c2y; do
    check "-std=$standard" reads 'static_assert(__STDC_VERSION__ >= 202311L && true && alignof(bool) == 1, "");
extern thread_local typeof(nullptr) nothing;' -std=$standard
done
check "strict C90" holds "__STRICT_ANSI__ && !defined __STDC_VERSION__" -ansi

check "sanitizers" holds "__SANITIZE_ADDRESS__ && __has_feature(address_sanitizer)" \
    -fsanitize=bounds-strict,address
check "a sanitizer that is turned off" holds "!defined __SANITIZE_THREAD__" -fsanitize=thread -fno-sanitize=all
check "a sanitizer's header" reads '#include <sanitizer/asan_interface.h>' -fsanitize=address
check "OpenMP and its header" reads '#if _OPENMP
#include <omp.h>
#endif
extern omp_lock_t lock;' -fopenmp
check "-U overrides an implied macro" holds "!defined _OPENMP" -U_OPENMP -fopenmp
check "-posix" holds "_POSIX_SOURCE" -posix
check "-fplan9-extensions" reads 'struct base { int id; };
struct derived { struct base; };
_Static_assert(sizeof(struct derived) == sizeof(int), "");' -fplan9-extensions

lax='static inline int *old(int n) { undeclared(); return n; }
extern untyped;'
check "-Wno- flags" reads "$lax" -Wno-implicit-function-declaration -Wno-int-conversion -Wno-implicit-int
check "gcc's other ways to allow old code" reads "$lax" -fpermissive -w
check "no warning is an error" reads "$lax" -Wall -Werror -Werror=implicit -pedantic-errors -Wfatal-errors
printf '#include <asyncgen/async.h>\nvoid late(void) {}\nASYNC void late(void);\n' >late.h
check "no flag hides a marker that clang drops" says 1 "late.h:3:" \
    asyncgen list late.h -- -w -Wno-everything -Wno-attributes -Wno-ignored-attributes
check "a marked header is read as C" says 0 "job: executor" \
    sh -c 'echo "int class;" >wanted.h && "$ASYNCGEN" list job.h -- -x c++'

# A sysroot of our own lets these run on any processor.
mkdir -p root/usr/include libc && : >root/usr/include/system.h && echo 'typedef int FILE;' >libc/stdio.h
x86="--target=x86_64-linux-gnu --sysroot=root -isystem libc -ffreestanding"
check "-march=znver4" holds "__znver4__ && __AVX512VBMI2__ && __AVX2__" $x86 -march=znver4
check "and a later flag overrides it" holds "__AVX2__ && !defined __AVX512F__" $x86 -march=znver5 -mno-avx512f
check "-march=graniterapids" holds "__AMX_FP16__ && __AVX512F__" $x86 -march=graniterapids
check "an extension" holds "__AVXIFMA__ && __AVX2__ && __LZCNT__" $x86 -mavxifma -mabm
check "a flag that needs a later one" holds "__i686__ && __SIZEOF_POINTER__ == 4" \
    $x86 -march=i686 -fanalyzer -m32
check "-nostdinc" holds "!__has_include(<system.h>)" $x86 -nostdinc
check "--sysroot" holds "__has_include(<system.h>)" $x86
: >wanted.h
check "a processor that nothing stands in for" says 0 "warning: -march=future is ignored" \
    asyncgen list job.h -- -march=future
finish
