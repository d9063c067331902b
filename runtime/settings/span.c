#include "span.h"

#include <stdlib.h>
#include <string.h>

struct span async__span(const char *text)
{
    return (struct span){text, strlen(text)};
}

struct span async__span_from(struct span span, size_t offset)
{
    return (struct span){span.at + offset, span.length - offset};
}

const char *async__span_last(struct span span, char c)
{
    while (span.length)
        if (span.at[--span.length] == c)
            return span.at + span.length;
    return NULL;
}

char *async__span_copy(struct span span)
{
    char *copy = calloc(span.length + 1, 1);
    return copy && span.length ? memcpy(copy, span.at, span.length) : copy;
}

bool async__is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Text pasted from a web page brings no-break spaces, which look like any other. */
static const char no_break_space[] = "\xc2\xa0";

/* The length of the blank that starts the span, or 0. */
static size_t first_blank(struct span span)
{
    if (span.length >= 2 && memcmp(span.at, no_break_space, 2) == 0)
        return 2;
    return span.length && async__is_blank(span.at[0]);
}

static size_t last_blank(struct span span)
{
    if (span.length >= 2 && first_blank(async__span_from(span, span.length - 2)) == 2)
        return 2;
    return span.length && async__is_blank(span.at[span.length - 1]);
}

struct span async__span_trim(struct span span)
{
    while (first_blank(span))
        span = async__span_from(span, first_blank(span));
    while (last_blank(span))
        span.length -= last_blank(span);
    return span;
}

bool async__span_split(struct span *text, char separator, struct span *before)
{
    const char *found = text->length ? memchr(text->at, separator, text->length) : NULL;
    *before = (struct span){text->at, found ? (size_t)(found - text->at) : text->length};
    *text = async__span_from(*text, before->length + (found != NULL));
    return found != NULL;
}

struct span async__take_word(struct span *text)
{
    *text = async__span_trim(*text);
    struct span word = {text->at, 0};
    while (word.length < text->length && !first_blank(async__span_from(*text, word.length)))
        word.length++;
    *text = async__span_from(*text, word.length);
    return word;
}

size_t async__comment_start(struct span line)
{
    for (size_t i = 0; i < line.length; i++)
        if ((line.at[i] == '#' || line.at[i] == ';') &&
            (!i || last_blank((struct span){line.at, i})))
            return i;
    return line.length;
}

struct span async__take_whole_line(struct span *text)
{
    struct span rest = *text, line = {rest.at, 0};
    while (line.length < rest.length && rest.at[line.length] != '\n' &&
           rest.at[line.length] != '\r')
        line.length++;
    rest = async__span_from(rest, line.length);
    if (rest.length)
        rest = async__span_from(rest, rest.length > 1 && !memcmp(rest.at, "\r\n", 2) ? 2 : 1);
    *text = rest;
    return line;
}

struct span async__take_line(struct span *text)
{
    struct span line = async__take_whole_line(text);
    if (line.length >= 3 && !memcmp(line.at, "\xef\xbb\xbf", 3))
        line = async__span_from(line, 3);
    line.length = async__comment_start(line);
    return async__span_trim(line);
}
