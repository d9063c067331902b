/* C types as text, in a form that gcc, clang and C++ all read. */
#ifndef GEN_MODEL_SPELLING_H
#define GEN_MODEL_SPELLING_H

#include <stdbool.h>
#include <stddef.h>

/* The text on either side of a declared name: "int (*" and ")(void)". */
struct spelling {
    const char *before, *after;
};

/* From a type name as clang prints it. */
struct spelling spelling_parse(const char *printed);
/* Without the outermost qualifiers. */
struct spelling spelling_unqualified(struct spelling type);
struct spelling spelling_pointer_to(struct spelling type);
/* An array's element type. `*bound` gets its length as written, which may be "". */
struct spelling spelling_element(struct spelling array, const char **bound);

const char *spelling_declare(struct spelling type, const char *name);
const char *spelling_name(struct spelling type);

/* How many bytes at `text` belong to an identifier or a number. */
size_t word_length(const char *text);
bool is_identifier(const char *text);
/* Just past the bracket that closes the one at `open`; NULL if none does. */
const char *skip_brackets(const char *open);

#endif
