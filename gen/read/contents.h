/* What a value holds, at any depth. */
#ifndef GEN_READ_CONTENTS_H
#define GEN_READ_CONTENTS_H

#include "read/type_marks.h"

struct contents {
    bool pointer;        /* to data; or a handle whose type has a destroy or release function */
    bool text;           /* a pointer that could be made to point into a string */
    bool flexible_array; /* data[], or data[0] at the end of a struct */
    bool ends_in_one;    /* data[1] after other members, which is the oldest way to say data[] */
    bool too_deep;
};

/* It starts zeroed, but for `marks`. */
struct contents_reader {
    const struct type_marks *marks;
    struct table records; /* each one's contents, so that none is walked twice */
};

struct contents contents_of(struct contents_reader *reader, CXType type);
/* Whether it has `text`, or is a chain of pointers to something that has, as char ** is. */
bool leads_to_text(struct contents_reader *reader, CXType type);
/* Whether it is no struct, and its typedef has a destroy or release function. */
bool is_handle(const struct contents_reader *reader, CXType type);

#endif
