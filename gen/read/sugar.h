/* Looking through typedefs, arrays and pointers. */
#ifndef GEN_READ_SUGAR_H
#define GEN_READ_SUGAR_H

#include "read/unit.h"

/* A copy in memory from allocate(). */
CXCursor *keep_cursor(CXCursor cursor);

CXType canonical(CXType type);
const char *printed(CXType type);
/* Whether clang had no name to print for some part of the type. */
bool is_nameless(CXType type);
bool is_array(CXType type);
bool is_function(CXType type);
/* Plain, signed or unsigned char. */
bool is_character(CXType type);
/* Whether it is a typedef or a tag that a system header declares. */
bool is_from_system(CXType type);

/* What a typedef or a tag's name stands for; an invalid type if `type` is neither. */
CXType unwrap(CXType type);
/* What a pointer points to or an array holds, keeping what typedef names it can. */
CXType target_of(CXType type);

#endif
