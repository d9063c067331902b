/* Reading compile_commands.json. */
#ifndef GEN_READ_DATABASE_H
#define GEN_READ_DATABASE_H

#include "base/memory.h"

#define DATABASE_NAME "compile_commands.json"

struct command {
    const char *directory; /* that its paths are relative to */
    const char *source;
    struct list arguments; /* of strings, without the compiler's name */
};

/* A path that the command names, as it is from the working folder. */
const char *command_path(const struct command *command, const char *path);

/* A list of struct command. It is empty, and the cause has been reported, if there are none. */
struct list read_database(const char *path);

#endif
