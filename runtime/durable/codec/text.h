/* UTF-8, and making any bytes fit to be shown or stored. */
#ifndef ASYNCGEN_DURABLE_CODEC_TEXT_H
#define ASYNCGEN_DURABLE_CODEC_TEXT_H

#include <stdbool.h>
#include <stddef.h>

enum {
    EXCERPT_SIZE = 64
};

bool async__is_utf8(const char *text, size_t length);
/* Whether it is UTF-8 with no control characters. */
bool async__is_printable(const char *text, size_t length);
/* How many bytes at the start are ASCII that stands for itself in a JSON string. */
size_t async__plain_span(const char *text, size_t length);

/* The start of some input, for a message. What is not printable is written as \xNN. */
struct excerpt {
    char text[EXCERPT_SIZE];
};
struct excerpt async__excerpt(const char *text, size_t length);

#endif
