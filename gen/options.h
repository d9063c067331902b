/* The command line of every command. */
#ifndef GEN_OPTIONS_H
#define GEN_OPTIONS_H

#include "base/memory.h"

#include <stdbool.h>

enum {
    EXIT_USAGE = 2
};

struct options {
    const char *output, *settings, *depfile, *stamp, *database, *objects; /* NULL if not given */
    const char *after, *count;                                            /* likewise */
    bool stubs_only, submit_only, werror, help, version;
    struct list given;     /* of the options' long names, such as "output", and "" for -- */
    struct list files;     /* of paths */
    struct list arguments; /* the compiler's, after -- */
};

/* False, having reported why, if the command line is wrong. */
bool options_parse(int argc, char **argv, struct options *options);
/* Reports a wrong command line, and returns EXIT_USAGE. */
int usage_error(const char *cause);

#endif
