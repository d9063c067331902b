#include "codec/place.h"

#include "codec/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    LONGEST_PATH = 512 /* which leaves half of a reason for the cause */
};

/* Returns the path's length. A path that is too long loses its first steps. */
static size_t write_path(char *out, const struct place *place, size_t room)
{
    if (!place)
        return 0;
    char step[EXCERPT_SIZE + 1];
    if (place->name)
        (void)snprintf(step, sizeof step, "%s%s", place->parent ? "." : "",
                       place->number ? async__excerpt(place->name, place->number).text : "\"\"");
    else
        (void)snprintf(step, sizeof step, "[%zu]", place->number);
    size_t length = strlen(step);
    if (length > room)
        return (size_t)snprintf(out, sizeof "...", "...");
    size_t start = write_path(out, place->parent, room - length);
    memcpy(out + start, step, length + 1);
    return start + length;
}

void async__explain_at(struct async_reason *reason, const struct place *place, const char *format,
                       ...)
{
    size_t length = write_path(reason->text, place, LONGEST_PATH);
    if (length)
        length += (size_t)snprintf(reason->text + length, sizeof ": ", ": ");
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason->text + length, sizeof reason->text - length, format, arguments);
    va_end(arguments);
}
