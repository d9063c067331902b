#include "spelling.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_COMPARED = 80, /* letters that count in the search for the nearest word */
    DROP_COST = 4      /* of losing a typed letter; adding one costs 1 */
};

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

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool async__same_bytes(struct span typed, const char *word)
{
    return strnlen(word, typed.length + 1) == typed.length && !memcmp(typed.at, word, typed.length);
}

bool async__same_letters(struct span typed, const char *word)
{
    for (size_t i = 0; i < typed.length; i++)
        if (!word[i] || lower(typed.at[i]) != lower(word[i]))
            return false;
    return !word[typed.length];
}

bool async__begins(struct span text, const char *start)
{
    return text.length >= strlen(start) &&
           async__same_letters((struct span){text.at, strlen(start)}, start);
}

static bool is_joiner(char c)
{
    return c == '-' || c == '_';
}

static size_t fold(struct span word, char folded[MAX_COMPARED])
{
    size_t length = 0;
    for (size_t i = 0; i < word.length && length < MAX_COMPARED; i++)
        if (!is_joiner(word.at[i]))
            folded[length++] = (char)lower(word.at[i]);
    return length;
}

bool async__same_word(struct span typed, const char *word)
{
    for (size_t i = 0;; i++, word++) {
        while (i < typed.length && is_joiner(typed.at[i]))
            i++;
        while (is_joiner(*word))
            word++;
        if (i == typed.length || !*word)
            return i == typed.length && !*word;
        if (lower(typed.at[i]) != lower(*word))
            return false;
    }
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

size_t async__word_distance(struct span typed, const char *word)
{
    char a[MAX_COMPARED], b[MAX_COMPARED];
    size_t a_length = fold(typed, a), b_length = fold(async__span(word), b);
    size_t row[MAX_COMPARED + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0];
        row[0] += DROP_COST;
        for (size_t j = 0; j < b_length; j++) {
            size_t changed = diagonal + (a[i] == b[j] ? 0 : DROP_COST);
            diagonal = row[j + 1];
            row[j + 1] = least(changed, least(row[j] + 1, row[j + 1] + DROP_COST));
        }
    }
    /* All the words that begin with what was typed are equally near. */
    return a_length && a_length < b_length && row[a_length] == 0 ? 1 : row[b_length];
}

bool async__word_is_near(struct span typed, const char *word)
{
    char a[MAX_COMPARED], b[MAX_COMPARED];
    size_t a_length = fold(typed, a), b_length = fold(async__span(word), b);
    return async__word_distance(typed, word) <= a_length + 1 || memmem(b, b_length, a, a_length);
}

size_t async__typing_errors(struct span typed, const char *word)
{
    char a[MAX_COMPARED], b[MAX_COMPARED];
    size_t a_length = fold(typed, a), b_length = fold(async__span(word), b);
    size_t rows[3][MAX_COMPARED + 1] = {{0}}; /* the last three rows of the table of costs */
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            row[j] = least(above[j - 1] + (a[i - 1] != b[j - 1]), least(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = least(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void async__nearest_offer(struct nearest *nearest, const char *word, size_t distance)
{
    if (!nearest->word || distance < nearest->distance)
        *nearest = (struct nearest){word, distance};
}
