/* A record of which bodies started, and when by the test clock. Thread-safe. */
#ifndef TESTS_JOURNAL_H
#define TESTS_JOURNAL_H

#include <stddef.h>

/* Empties it, and counts time from now. */
void journal_reset(void);
void journal_note(char name);
size_t journal_length(void);

/* The text of these two lasts until either is called again. */
/* The names, in the order in which they were noted: "aba". */
const char *order(void);
/* Each name with its time in seconds, sorted by time and then by name: "a0 b0 a1.5". */
const char *times(void);

#endif
