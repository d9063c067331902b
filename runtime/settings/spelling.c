#include "spelling.h"

#include <string.h>

enum {
    MAX_COMPARED = 80, /* letters that count in the search for the nearest word */
    DROP_COST = 4      /* of losing a typed letter; adding one costs 1 */
};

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
