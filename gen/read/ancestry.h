/* The cursors around the one being visited, and what they make of an expression. */
#ifndef GEN_READ_ANCESTRY_H
#define GEN_READ_ANCESTRY_H

#include "read/unit.h"

/* It starts zeroed. */
struct ancestry {
    struct list levels; /* outermost first; those from `depth` on are spare */
    size_t depth;
};

/* Call for each cursor of a recursive visit. The queries below are about the last one entered. */
void ancestry_enter(struct ancestry *ancestry, CXCursor cursor, CXCursor parent);

/* False in the operand of sizeof, typeof and their like, and in `(void)name`. */
bool is_evaluated(const struct unit *unit, const struct ancestry *ancestry);
/* Whether it is what a call calls, as in `f()`, `(f)()` and `(*f)()`. */
bool is_called(const struct ancestry *ancestry);
/* The outermost function around it, or the null cursor. */
CXCursor enclosing_function(const struct ancestry *ancestry);

#endif
