#include "codec/buffer.h"

#include <stdlib.h>

enum {
    FIRST_ROOM = 256
};

bool async__buffer_grow(struct buffer *buffer, size_t more)
{
    if (buffer->state == BUFFER_WHOLE && more > buffer->most - buffer->length)
        buffer->state = BUFFER_TOO_LONG;
    if (buffer->state != BUFFER_WHOLE)
        return false;
    size_t needed = buffer->length + more;
    size_t room = needed + needed / 2 + FIRST_ROOM;
    if (room > buffer->most)
        room = buffer->most + 1;
    char *text = realloc(buffer->text, room);
    if (!text) {
        buffer->state = BUFFER_NO_MEMORY;
        return false;
    }
    buffer->text = text;
    buffer->room = room;
    return true;
}

void async__buffer_add_decimal(struct buffer *buffer, uint64_t number)
{
    char digits[20];
    size_t start = sizeof digits;
    do
        digits[--start] = (char)('0' + number % 10);
    while (number /= 10);
    buffer_add(buffer, digits + start, sizeof digits - start);
}
