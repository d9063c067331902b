/*
 * Writing text that came from a store or a command line, and so may hold any bytes. A byte that is
 * not part of valid UTF-8 is written as \xNN.
 */
#ifndef ASYNCGEN_DURABLE_JOBS_TEXT_H
#define ASYNCGEN_DURABLE_JOBS_TEXT_H

#include "store/call.h"

#include <stdio.h>

struct short_text {
    char text[48];
};

/* `string` may be NULL. */
struct stored_text text_of(const char *string);

/*
 * Writes one line's worth: the bytes of a control character, and of any character that the locale
 * cannot show, are written as \xNN too. After `most` columns it stops, and adds "...". Returns the
 * number of columns. With a NULL `out` it only counts them.
 */
size_t write_for_terminal(FILE *out, struct stored_text text, size_t most);
/* Writes a JSON string, or null if there are no `bytes`. */
void write_json_string(FILE *out, struct stored_text text);

struct short_text count_text(uint64_t count);
/* These take microseconds, and give text such as "2030-01-31T12:00:00Z" and "3m20s". */
struct short_text date_text(int64_t date);
struct short_text age_text(int64_t age);

#endif
