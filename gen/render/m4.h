/*
 * Giving data to the m4 templates, and running them.
 *
 * Templates are ordinary m4, for `m4 -P`, quoted with ` and '. Here those become two control bytes
 * that data may not hold, and data is always quoted, so it comes out as it went in.
 *
 * The data is objects with named fields. fields.m4 says how a template reads them.
 */
#ifndef GEN_RENDER_M4_H
#define GEN_RENDER_M4_H

#include "base/memory.h"

#include <stdbool.h>

/* The output of the templates ASYNC_H_FILE, ASYNC_C_FILE and IMPL_H_FILE. */
enum stream {
    STREAM_ASYNC_H,
    STREAM_ASYNC_C,
    STREAM_IMPL_H,
    STREAMS
};

/* It starts zeroed. */
struct m4 {
    struct text data;
    size_t objects;
    bool has_bad_data;
};

struct object {
    struct m4 *m4;
    const char *id;
};

struct object *m4_object(struct m4 *m4);
void set_text(const struct object *object, const char *field, const char *value);
void set_flag(const struct object *object, const char *field, bool value);
/* `items` are objects. A template reads each in turn through the macro that `reader` names. */
void set_list(const struct object *object, const char *field, const char *reader,
              struct list items);
/* A list of one object, or of none if `item` is NULL. */
void set_object(const struct object *object, const char *field, const char *reader,
                struct object *item);

/* Expands the templates, with `header` as HEADER. False, having reported why, if m4 fails. */
bool m4_run(const struct object *header, struct text streams[STREAMS]);

#endif
