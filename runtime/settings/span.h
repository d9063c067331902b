/* Cutting text into lines, words and other parts, without copying it. */
#ifndef ASYNCGEN_SETTINGS_SPAN_H
#define ASYNCGEN_SETTINGS_SPAN_H

#include <stdbool.h>
#include <stddef.h>

/* Part of a string, not terminated. */
struct span {
    const char *at;
    size_t length;
};

struct span async__span(const char *text);
struct span async__span_from(struct span span, size_t offset);
struct span async__span_trim(struct span span);
/* The last place where the character occurs, or NULL. */
const char *async__span_last(struct span span, char c);
/* A terminated copy that the caller frees, or NULL if there is no memory. */
char *async__span_copy(struct span span);
/*
 * Moves what is before the first `separator` from `text` to `before`, and drops the separator. If
 * there is none, it moves everything and returns false.
 */
bool async__span_split(struct span *text, char separator, struct span *before);
/* Takes the next word off a text whose words have blanks between them. It is empty at the end. */
struct span async__take_word(struct span *text);
bool async__is_blank(char c);
/* Where a comment starts in a line, or its length: at '#' or ';', first or after a blank. */
size_t async__comment_start(struct span line);
/* Takes the next line off a text, without its ending. */
struct span async__take_whole_line(struct span *text);
/* The same, and also without its byte order mark, indentation and comment. */
struct span async__take_line(struct span *text);

#endif
