/* Any bytes as a C string literal. */
#ifndef GEN_RENDER_LITERAL_H
#define GEN_RENDER_LITERAL_H

#include <stddef.h>

/* Printable ASCII, with its quotes and with no trigraph. */
const char *literal_of_bytes(const char *bytes, size_t length);
const char *literal_of(const char *string);

#endif
