/* Response files: an argument @FILE stands for the words in FILE. */
#ifndef GEN_FLAGS_RESPONSE_H
#define GEN_FLAGS_RESPONSE_H

#include "base/memory.h"

/*
 * Adds an argument to `words`, or the words that it stands for, split as gcc splits them. The path
 * of each file that was read is added to `files`. A file that cannot be read is reported.
 */
void expand_argument(const char *argument, struct list *words, struct list *files);

#endif
