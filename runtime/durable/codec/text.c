#include "codec/text.h"

#include "codec/codec.h"
#include "store/utf8.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ESCAPE_LENGTH = sizeof "\\xNN" - 1
};

/* Gives the length of the first character, or 0 if it is not of the wanted kind. */
typedef size_t measure_character(const char *text, size_t length);

static size_t printable_character(const char *text, size_t length)
{
    const unsigned char *bytes = (const unsigned char *)text;
    size_t size = utf8_character(text, length);
    bool is_control =
        bytes[0] < 0x20 || bytes[0] == 0x7f || (size == 2 && bytes[0] == 0xc2 && bytes[1] < 0xa0);
    return is_control ? 0 : size;
}

static bool consists_of(measure_character *measure, const char *text, size_t length)
{
    for (size_t at = 0, size; at < length; at += size)
        if (!(size = measure(text + at, length - at)))
            return false;
    return true;
}

bool async__is_utf8(const char *text, size_t length)
{
    return consists_of(utf8_character, text, length);
}

bool async__is_printable(const char *text, size_t length)
{
    return consists_of(printable_character, text, length);
}

size_t async__plain_span(const char *text, size_t length)
{
    const unsigned char *bytes = (const unsigned char *)text;
    size_t at = 0;
    while (at < length && bytes[at] >= 0x20 && bytes[at] < 0x80 && bytes[at] != '"' &&
           bytes[at] != '\\')
        at++;
    return at;
}

/* Writes up to `most` bytes and a NUL. Returns whether the whole text fitted. */
static bool escape(measure_character *measure, const char *text, size_t length, char *out,
                   size_t most)
{
    size_t at = 0, used = 0;
    while (at < length) {
        size_t size = measure(text + at, length - at);
        size_t written = size ? size : ESCAPE_LENGTH;
        if (written > most - used)
            break;
        if (size)
            memcpy(out + used, text + at, size);
        else
            (void)snprintf(out + used, ESCAPE_LENGTH + 1, "\\x%02x", (unsigned char)text[at]);
        used += written;
        at += size ? size : 1;
    }
    out[used] = '\0';
    return at == length;
}

struct excerpt async__excerpt(const char *text, size_t length)
{
    struct excerpt excerpt;
    if (!escape(printable_character, text, length, excerpt.text, EXCERPT_SIZE - sizeof "..."))
        memcpy(excerpt.text + strlen(excerpt.text), "...", sizeof "...");
    return excerpt;
}

char *async__storable_text(const char *text, size_t most)
{
    size_t length = strlen(text);
    if (length <= most / ESCAPE_LENGTH)
        most = length * ESCAPE_LENGTH;
    char *copy = malloc(most + 1);
    if (copy)
        escape(utf8_character, text, length, copy, most);
    return copy;
}
