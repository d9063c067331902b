/*
 * Checks a text before json-c sees it, and makes a copy that json-c will read without loss.
 *
 * Even in strict mode, json-c accepts things that are not JSON, and it changes some things that
 * are. So anything but RFC 8259 is refused here, and the copy differs in three ways:
 * - Each name starts with its position and a colon, since json-c keeps only the last of two equal
 *   names.
 * - An integer that json-c would saturate, or -0, gets SCREEN_SUFFIX. It then counts as a double,
 *   whose text json-c keeps.
 * - A surrogate pair becomes UTF-8, since json-c 0.16 turns some valid pairs into U+FFFD.
 */
#ifndef ASYNCGEN_DURABLE_CODEC_SCREEN_H
#define ASYNCGEN_DURABLE_CODEC_SCREEN_H

#include "codec/buffer.h"

#include <asyncgen/provider.h>

#define SCREEN_SUFFIX "e0"

struct screened {
    struct buffer copy; /* the caller frees its text, whatever happens */
    int depth;
    size_t content; /* one for each value, and one for each byte of the strings and names */
};

/* Returns 0, ASYNC_EMISMATCH or ASYNC_ENOMEM. */
int async__screen(const char *json, size_t length, struct screened *screened,
                  struct async_reason *reason);

#endif
