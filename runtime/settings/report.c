#include "report.h"

#include <stdarg.h>
#include <string.h>

static const char cut_short[] = "\n(more errors are not shown)";

struct report async__report_start(struct settings_errors *errors)
{
    errors->text[0] = '\0';
    return (struct report){.errors = errors, .severity = "error"};
}

struct place_text async__place_text(struct place place)
{
    struct place_text out;
    const size_t room = sizeof out.text - sizeof "...:4294967295";
    /* A variable that was written with ':' for '=' has a part of its value in its name. */
    size_t length = strcspn(place.name, place.layer == LAYER_ENVIRONMENT ? "=:" : "");
    /* A store's URL may have been given for the path of the settings. */
    if (async__has_password((struct span){place.name, length}))
        length = async__harmless_length((struct span){place.name, length});
    size_t skipped = length > room ? length - room : 0;
    size_t used = (size_t)snprintf(out.text, sizeof out.text, "%s%.*s", skipped ? "..." : "",
                                   (int)(length - skipped), place.name + skipped);
    if (place.line)
        snprintf(out.text + used, sizeof out.text - used, ":%u", place.line);
    return out;
}

void async__report(struct report *report, struct place place, const char *format, ...)
{
    if (report->full)
        return;
    report->status = ASYNC_ESETTINGS;

    char line[1536];
    size_t used = (size_t)snprintf(line, sizeof line, "%s: %s: ", async__place_text(place).text,
                                   report->severity);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + used, sizeof line - used, format, arguments);
    va_end(arguments);
    /* Quoted input must not break the line or steer a terminal. */
    for (char *at = line; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\x7f')
            *at = '?';

    char *end = report->errors->text + report->length;
    size_t room = sizeof report->errors->text - report->length;
    report->full = 1 + strlen(line) + sizeof cut_short > room;
    if (report->full)
        memcpy(end, cut_short, sizeof cut_short);
    else
        report->length += (size_t)snprintf(end, room, "%s%s", report->length ? "\n" : "", line);
}

void async__report_no_memory(struct report *report, struct place place)
{
    *report = async__report_start(report->errors);
    async__report(report, place, "out of memory");
    report->status = ASYNC_ENOMEM;
    report->full = true;
}
