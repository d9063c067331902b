/* Comparing words as people type them. Only ASCII is folded, whatever the locale. */
#ifndef ASYNCGEN_SETTINGS_SPELLING_H
#define ASYNCGEN_SETTINGS_SPELLING_H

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

bool async__same_bytes(struct span typed, const char *word);
/* Equal but for letter case. */
bool async__same_letters(struct span typed, const char *word);
/* Whether the text begins with `start`, in any letter case. */
bool async__begins(struct span text, const char *start);
/* Equal but for letter case, '-' and '_': kebab, camel and snake spellings are one word. */
bool async__same_word(struct span typed, const char *word);
/* The cost of editing one into the other, folded as above. An abbreviation is near its word. */
size_t async__word_distance(struct span typed, const char *word);
/* Whether what was typed is plausibly a misspelling of the word, or a part of it. */
bool async__word_is_near(struct span typed, const char *word);
/* How many letters were added, dropped, changed or swapped, folded as above. */
size_t async__typing_errors(struct span typed, const char *word);

/* The nearest of the words offered so far. It starts zeroed. */
struct nearest {
    const char *word;
    size_t distance;
};

/* Of words that are equally near, the first one stays. */
void async__nearest_offer(struct nearest *nearest, const char *word, size_t distance);

#endif
