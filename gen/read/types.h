/* Describing a parameter's or a result's type. */
#ifndef GEN_READ_TYPES_H
#define GEN_READ_TYPES_H

#include "read/contents.h"

/* What is known of one unit's types. */
struct type_reader {
    size_t pointer_size;
    struct contents_reader contents;
};

struct type_reader type_reader_for(const struct unit *unit, const struct type_marks *marks);
struct type read_type(struct type_reader *reader, CXType type);
/* The form of the type that generated code spells. */
CXType plainest(CXType type);
const char *unqualified_name(CXType type);
/* Whether it is, holds or points to an array of variable length. */
bool is_variably_modified(CXType type);

#endif
