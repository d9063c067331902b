#include "base/report.h"

#include <stdio.h>

static unsigned error_count;
static bool muted;
static struct place last_place;

PRINTF_LIKE(3, 0)
static void print(struct place place, const char *severity, const char *pattern, va_list arguments)
{
    if (muted)
        return;
    if (place.line)
        (void)fprintf(stderr, "%s:%u:%u: %s: ", place.file, place.line, place.column, severity);
    else
        (void)fprintf(stderr, "%s: %s: ", place.file ? place.file : "asyncgen", severity);
    (void)vfprintf(stderr, pattern, arguments);
    (void)fputc('\n', stderr);
}

#define PRINT(place, severity, pattern)             \
    do {                                            \
        va_list arguments;                          \
        va_start(arguments, pattern);               \
        print(place, severity, pattern, arguments); \
        va_end(arguments);                          \
    } while (0)

void report_error(struct place place, const char *pattern, ...)
{
    error_count += !muted;
    last_place = place;
    PRINT(place, "error", pattern);
}

void report_warning(struct place place, const char *pattern, ...)
{
    last_place = place;
    PRINT(place, "warning", pattern);
}

void report_note(struct place place, const char *pattern, ...)
{
    PRINT(place, "note", pattern);
}

void report_cure(const char *pattern, ...)
{
    PRINT(last_place, "note", pattern);
}

void report_warning_lines(const char *lines)
{
    if (!muted)
        (void)fprintf(stderr, "%s\n", lines);
}

void report_error_lines(const char *lines)
{
    error_count += !muted;
    report_warning_lines(lines);
}

unsigned report_error_count(void)
{
    return error_count;
}

void report_mute(bool mute)
{
    muted = mute;
}
