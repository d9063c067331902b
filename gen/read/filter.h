/* Turning a compiler's flags into those that libclang parses with, for every command alike. */
#ifndef GEN_READ_FILTER_H
#define GEN_READ_FILTER_H

#include "base/memory.h"
#include "read/flags.h"

/*
 * `given` is a list of struct flag. Each is used, replaced by the nearest that this libclang knows,
 * or ignored. One that is ignored though headers may depend on it gets a warning, once in a run.
 * `source` is the file that they are for, or NULL for marked headers, which are read as C.
 */
struct flags filter_flags(struct list given, const char *source);

#endif
