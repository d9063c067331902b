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
 * A list of struct finding, each once, by file and line. Unless `is_whole`, some source could not
 * be read, so nothing is concluded from what no source says.
 */
struct list find_pitfalls(const struct program *program, bool is_whole);

#endif
