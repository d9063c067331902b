/*
 * Writing an m4 program and running it.
 *
 * Templates are ordinary m4, for `m4 -P`, quoted with ` and '. Here those become two control bytes
 * that data may not hold, and data is always quoted, so it comes out as it went in.
 */
#ifndef GEN_RENDER_M4_H
#define GEN_RENDER_M4_H

#include "base/memory.h"

#include <stdbool.h>

/* What a template writes after TO_ASYNC_H, TO_ASYNC_C and TO_IMPL_H. */
enum stream {
    STREAM_ASYNC_H,
    STREAM_ASYNC_C,
    STREAM_IMPL_H,
    STREAMS
};

struct m4 {
    struct text program;
    bool has_bad_data;
};

/* Starts a program with the embedded templates. */
void m4_begin(struct m4 *m4);
/* Makes `name` expand to `value`, which is not scanned again. */
void m4_set(struct m4 *m4, const char *name, const char *value);
/* Makes `name(then, else)` expand to one or the other. */
void m4_set_condition(struct m4 *m4, const char *name, bool value);
/* Expands a template's macro. */
void m4_expand(struct m4 *m4, const char *name);
/* False, having reported why, unless m4 ran to the end of the program. */
bool m4_run(struct m4 *m4, struct text streams[STREAMS]);

#endif
