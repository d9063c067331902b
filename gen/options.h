/* The command line of every command but `check`. */
#ifndef GEN_OPTIONS_H
#define GEN_OPTIONS_H

#include "base/memory.h"
#include "read/flags.h"

#include <stdbool.h>

enum {
    EXIT_USAGE = 2
};

struct options {
    const char *output, *settings, *depfile; /* NULL if not given */
    bool stubs_only, help, version;
    struct list files; /* of paths */
    struct flags flags;
};

/* False, having reported why, if the command line is wrong. */
bool options_parse(int argc, char **argv, struct options *options);
/* Reports a wrong command line, and returns EXIT_USAGE. */
int usage_error(const char *cause);

#endif
