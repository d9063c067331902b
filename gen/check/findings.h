/* Judging a program: which of its uses and markers silently do nothing. */
#ifndef GEN_CHECK_FINDINGS_H
#define GEN_CHECK_FINDINGS_H

#include "check/program.h"

struct finding {
    const char *tag; /* its name in the manual */
    struct place place;
    const char *cause, *cure;
    const char *remark; /* NULL if there is none */
    struct place remark_place;
};

/*
 * A list of struct finding, with no repeats, sorted by file and line. If `is_whole` is false, some
 * source could not be read, so the findings that depend on seeing every source are left out.
 */
struct list find_pitfalls(const struct program *program, bool is_whole);

#endif
