#!/bin/sh
# Each line of refused/*.h that ends "// CAUSE | CURE" gets that error and that note, in one run,
# and no other line gets any.
. tests/support/script.sh

# refused_as_noted HEADER
refused_as_noted() {
    settings=async.ini
    case ${1##*/} in durable*) settings=durable.ini ;; esac
    asyncgen -o out --settings "$HERE/$settings" "$1" 2>errors
    [ $? = 1 ] && [ ! -e out ] && awk -v header="$1" '
        NR == FNR {
            if (split($0, halves, " // ") == 2 && split(halves[2], parts, " \\| ") == 2) {
                cause[FNR] = parts[1]
                cure[FNR] = parts[2]
            }
            next
        }
        {
            split(substr($0, length(header) + 2), at, ":")
            line = at[1]
            wanted = at[3] == " error" ? cause[line] : cure[line]
            if (index($0, header ":") != 1 || at[2] < 1 || wanted == "" || !index($0, wanted) ||
                seen[line, at[3]]++) {
                print "unexpected: " $0
                bad = 1
            }
        }
        END {
            for (line in cause)
                if (cause[line] != "" && !(seen[line, " error"] && seen[line, " note"])) {
                    print "missing at line " line ": " cause[line]
                    bad = 1
                }
            exit bad
        }' "$1" errors
}

for header in "$HERE"/refused/*.h; do
    check "${header##*/}" refused_as_noted "$header"
done

# blames_the_header ENDING: every message about a header that ends so names a line of that header.
blames_the_header() {
    printf '#pragma once\n#include <asyncgen/async.h>\n%s\n' "$1" >cut.h
    asyncgen list cut.h 2>errors
    [ $? = 1 ] && grep '^cut.h:3:[0-9]*: error' errors && ! grep -v '^cut.h:3:' errors
}
for ending in 'ASYNC void f(int x)' 'ASYNC void f(int x,' 'struct s { int x;' 'struct s { int x; }' \
    'enum e { A,' 'static inline void g(void) {' 'int a[] = {1,' ']'; do
    check "a header that ends with $ending" blames_the_header "$ending"
done

# repeat COUNT FORMAT: awk's printf of FORMAT with i and i - 1, for i from 1.
repeat() {
    awk -v count="$1" -v format="$2" 'BEGIN { for (i = 1; i <= count; i++) printf format, i, i - 1 }'
}

# with DECLARATIONS: generates for a header that holds them.
with() {
    printf '#include <asyncgen/async.h>\n%s\n' "$1" >limit.h
    asyncgen -o limit limit.h
}

# after TEXT DECLARATIONS: as `with`, for a header that first includes one that holds TEXT.
after() {
    printf '%s\n' "$1" >included.h
    with "#include \"included.h\"
$2"
}
check "a misplaced marker in an included file" says 1 "included.h:1:1: error: ASYNC is on 'job'" \
    after 'ASYNC typedef void job(int);' 'job run; ASYNC void other(void);'
check "a dropped marker in an included file" says 1 "included.h:1:1: error: this marker is on no" \
    after 'ASYNC_STATIC struct name { char *text; };' 'ASYNC void other(void);'

# is_stray DECLARATIONS: the marker that is the last to begin a line gets the only error.
is_stray() {
    line=$(($(printf '%s\n' "$1" | grep -n '^ASYNC\|^STRAY' | sed -n '$s/:.*//p') + 1))
    with "$1" 2>errors
    [ $? = 1 ] && grep -E "^limit.h:$line:.*(marks nothing|is on no function)" errors &&
        [ "$(grep -c ': error: ' errors)" = 1 ]
}
echo 'void elsewhere(void);' >plain.h
for marker in ASYNC 'ASYNC_ON("default")' 'ASYNC_AS(g)' ASYNC_KEY 'ASYNC_OWN(free)' 'ASYNC_DEFAULT(1)'; do
    check "$marker at the end" is_stray "$marker"
done
while read -r stray; do
    check "a stray marker: $stray" is_stray "$(printf '%b' "$stray")"
done <<'END'
ASYNC;\nvoid f(void);
ASYNC\n#include "plain.h"
ASYNC __asm__("");
#define STRAY ASYNC\nSTRAY
struct s { char *a;\nASYNC_STRING; };
struct s { char *a;\nASYNC_STRING };
ASYNC void f(\nASYNC_KEY void);
static inline void g(void) {\nASYNC void f(void); }
static inline void g(void) {\nASYNC; }
ASYNC_BEGIN("default") void f(void);\nASYNC_ON("default") ASYNC_END
END
check "a marker at the end of an included file" says 1 "included.h:1:1: error: this marker marks nothing" \
    after ASYNC 'void f(void);'
check "no flag hides a stray marker" says 1 "marks nothing" \
    asyncgen list limit.h -- -w -Wno-everything '-Wno-#pragma-messages'
check "a marker that the preprocessor discards is no stray" with '#define DROP(x)
#define KEEP(x) x
#define TEXT(x) #x
#define SPELL(x) TEXT(x)
DROP(ASYNC) KEEP(KEEP(ASYNC void f(KEEP(ASYNC_KEY) int x);))
enum { LENGTH = sizeof SPELL(ASYNC) };
#if 0
ASYNC
#endif'

prefixed() {
    printf '#include <asyncgen/async.h>\n[[gnu::constructor]] ASYNC void f(void);\n' >prefixed.h
    asyncgen list prefixed.h -- -std=c2x
}
check "an attribute in double brackets" says 1 "the attribute constructor" prefixed

foreign() {
    printf '#include <asyncgen/async.h>\nASYNC int bind_text(int column, const char *text);\n' >foreign.h
    asyncgen list "$@" foreign.h
}
check "a string in your own code" says 0 "copied as a string" foreign
check "no string under --stubs-only" says 1 "may keep the pointer" foreign --stubs-only
printf '%s\n' '#include <asyncgen/async.h>' '#include <stdlib.h>' 'ASYNC int atoi(const char *s);' >pure.h
check "but for a pure function" says 0 "copied as a string" asyncgen list --stubs-only pure.h
lists_the_rest() {
    echo 'ASYNC int system(const char *s);' >>pure.h
    ! asyncgen list --stubs-only pure.h >listed && grep -q ': atoi:' listed && ! grep -q system listed
}
check "list shows the functions that are not refused" lists_the_rest

parameters() {
    with "ASYNC void many(int p0$(repeat $(($1 - 1)) ', int p%d'));"
}
check "127 parameters" parameters 127
check "128 parameters" says 1 "has 128 parameters; the limit is 127" parameters 128

# Each level holds the one below twice, so a walk that forgot what it had seen would never end.
nesting() {
    with "union u0 { int x; }; $(repeat $(($1 - 1)) 'union u%d { union u%d a, b; };\n')
        ASYNC void deep(union u$(($1 - 1)) value);"
}
check "structs 64 deep" nesting 64
check "structs 65 deep" says 1 "more than 64 deep" nesting 65

brackets() {
    with "ASYNC void f(ASYNC_COPY($(repeat "$1" '(')n$(repeat "$1" ')')) const int *v, int n);"
}
check "a count 64 deep" brackets 64
check "a count 65 deep" says 1 "nest more than 64 deep" brackets 65
check "a long count" says 1 "longer than 1024 bytes" \
    with "ASYNC void f(ASYNC_COPY(1$(repeat 600 '+1')) const int *v);"

finish
