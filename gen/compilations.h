/* The flags that a file is compiled with: those from --database, and then those after --. */
#ifndef GEN_COMPILATIONS_H
#define GEN_COMPILATIONS_H

#include "options.h"

struct compilations {
    const struct options *options;
    struct list commands; /* of struct command: those of the database that --objects selects */
    struct list flags;    /* of struct flag: those after -- */
    struct list files;    /* the paths of the database and the response files */
};

/* False, having reported why, if one of those files cannot be read. */
bool compilations_read(const struct options *options, struct compilations *compilations);

/*
 * Makes `flags` a list of struct flag, whose paths are valid in the working folder. The source need
 * not exist yet. False, having reported why, if there is a database and it has no such command.
 */
bool compilation_flags(struct compilations *compilations, const char *source, struct list *flags);

#endif
