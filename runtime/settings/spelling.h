/* Comparing words as people type them. Only ASCII is folded, whatever the locale. */
#ifndef ASYNCGEN_SETTINGS_SPELLING_H
#define ASYNCGEN_SETTINGS_SPELLING_H

#include "span.h"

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
