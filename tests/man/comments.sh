#!/bin/sh
# What man/read.awk and man/write.awk make of small headers, and what they refuse.
. tests/support/script.sh

# mawk has the fewest extensions of the common ones.
generate() {
    rm -rf man3 && mkdir man3 &&
        "${AWK:-mawk}" -v folder=man3 -v version=1.0 -f "$ROOT/man/read.awk" -f "$ROOT/man/write.awk" "$@"
}

# refuses LINE MESSAGE TEXT: TEXT, from line 4 of a header, gives that error and no page.
refuses() {
    printf '/** async_a - a page */\n/* async_a is described. */\nASYNC_API int async_a(void);\n%b\n' "$3" >bad.h
    says 1 "bad.h:$1: error: $2" generate bad.h && [ -z "$(ls man3)" ]
}
for declaration in 'ASYNC_API int async_b(void);' 'int async_b(int first,\n            int second);' \
    'ASYNC_API ASYNC_MUST_USE ASYNC_FUTURE(void) async_b(void);' 'ASYNC_API int async_b;' \
    'static inline int async_b(void)\n{\n    return 0;\n}' '#define async_b(x) \\\n    (x)' \
    'typedef struct async_b async_b;' 'typedef void (*async_b)(int number);' \
    'struct async_b {\n    int x; /* A member. */\n};' 'enum async_b {\n    ASYNC_B /* One. */\n};'; do
    check "no comment on $declaration" refuses 5 "async_b has no comment" "\n$declaration"
    check "another's comment on $declaration" refuses 4 "async_b has no comment" "$declaration"
done
check "a constant with no comment" refuses 5 "ASYNC_B has no comment" '\n#define ASYNC_B 1'
check "a blank line after the comment" refuses 6 "ASYNC_B has no comment" '/* ASYNC_B. */\n\n#define ASYNC_B'
check "a comment on a longer name" refuses 5 "ASYNC_B has no comment" '/* NOT_ASYNC_B. */\n#define ASYNC_B'
check "a member with no comment" refuses 7 "y has no comment" \
    '/* async_b. */\nstruct async_b {\n    int x; /* A member. */\n    int (*y)(int first,\n int second);\n};'
check "an enumerator with no comment" refuses 7 "ASYNC_C has no comment" \
    '/* Limits. */\nenum {\n    ASYNC_B = 1, /* One. */\n    ASYNC_C = 2\n};'
check "a macro with no prototype" refuses 5 "the comment of async_b must begin with its prototype" \
    '/* async_b. */\n#define async_b(x) (x)'
for head in 'async_b(y)' 'async_b(x, y)' 'async_b()'; do
    check "a prototype that is not that of $head" refuses 9 "the prototype in the comment does not match $head" \
        "/*\n *     int async_b(int x);\n *\n * async_b.\n */\n#define $head 0"
done
check "a name that is not declared" refuses 4 "the comment mentions async_gone" \
    '/* ASYNC_B is like async_gone. */\n#define ASYNC_B'
check "names that differ only in case" refuses 5 "the file of ASYNC_A would be that of async_a" \
    '/* ASYNC_A. */\n#define ASYNC_A'
check "two pages with one name" refuses 4 "the file of async_a would be" '/** async_a - again */'
check "a page with no summary" refuses 4 "a page must begin with" '/** async_b */'
printf '/* async_a. */\nint async_a(void);\n' >pageless.h
check "a name before any page" says 1 "pageless.h:2: error: async_a is on no page" generate pageless.h

cat >good.h <<'END'
#ifndef ASYNCGEN_GOOD_H
#define ASYNCGEN_GOOD_H
/**
 * async_a - don't lose a well-known \n
 *
 * .SH is no request, and \fB is no font.
 *
 * 'Nor is this, or "a ~ and a ^".
 *
 *     .x = '\n', p->y--;
 *
 * - .An item
 *   of two lines.
 */

/*
 *     int async_a(int x);
 *
 * async_a takes `x` and `--a-flag`, unlike async_b and poll(2).
 */
#define async_a(x) ASYNC__HIDDEN(x)
/* A private remark. */
#define ASYNC__HIDDEN(x) (x)
/* ASYNC_MARK marks. */
#define ASYNC_MARK ASYNC__HIDDEN(1)
/* async_mark has no file. */
typedef int async_mark;

/** async_b - another page */

/* async_b returns. */
ASYNC_API int async_b(void);

/** internal */

ASYNC_API void async_helper(void);
#endif
END
cat >expected <<'END'
NAME
async_a, ASYNC_MARK - don't lose a well-known \n
SYNOPSIS
#include <asyncgen/good.h>
int async_a(int x);
#define ASYNC_MARK
typedef int async_mark;
DESCRIPTION
.SH is no request, and \fB is no font.
'Nor is this, or "a ~ and a ^".
.x = '\n', p->y--;
o .An item of two lines.
async_a() takes x and --a-flag, unlike async_b() and poll(2).
ASYNC_MARK marks.
async_mark has no file.
SEE ALSO
poll(2), async_b(3), asyncgen(3)
END
text_survives() {
    generate good.h && groff -man -ww -Tascii -P-cbou man3/async_a.3 2>&1 |
        awk 'NF { $1 = $1; print }' | sed '1d; $d' | diff expected -
}
check "text reaches the reader as it was written" text_survives
files_are_listed() {
    printf '%s.3\n' ASYNC_MARK async_a async_b async_helper asyncgen-internal >files
    generate good.h | sort | diff files - && ls man3 | diff files - &&
        grep -x '.so man3/async_a.3' man3/ASYNC_MARK.3 &&
        grep -x '.so man3/asyncgen-internal.3' man3/async_helper.3
}
check "each name has a file, and all are listed" files_are_listed

finish
