/* Text that grows up to a limit. A failure is remembered, so a writer need not check each step. */
#ifndef ASYNCGEN_DURABLE_CODEC_BUFFER_H
#define ASYNCGEN_DURABLE_CODEC_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Start it zeroed but for `most`, and free `text` at the end. There is always room for a NUL. */
struct buffer {
    char *text;
    size_t length, room, most;
    enum {
        BUFFER_WHOLE,
        BUFFER_TOO_LONG,
        BUFFER_NO_MEMORY
    } state;
};

bool async__buffer_grow(struct buffer *buffer, size_t more);
void async__buffer_add_decimal(struct buffer *buffer, uint64_t number);

/* Adds `length` bytes for the caller to fill in, or returns NULL. */
static inline char *buffer_extend(struct buffer *buffer, size_t length)
{
    if (length >= buffer->room - buffer->length && !async__buffer_grow(buffer, length))
        return NULL;
    buffer->length += length;
    return buffer->text + buffer->length - length;
}

static inline void buffer_add(struct buffer *buffer, const void *bytes, size_t length)
{
    void *end = buffer_extend(buffer, length);
    if (end)
        memcpy(end, bytes, length);
}

static inline void buffer_add_char(struct buffer *buffer, char character)
{
    buffer_add(buffer, &character, 1);
}

static inline void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

#endif
