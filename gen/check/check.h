/* `asyncgen check`: finds the uses of marked functions that silently run on the caller. */
#ifndef GEN_CHECK_CHECK_H
#define GEN_CHECK_CHECK_H

#include "options.h"

extern const char check_help[];

/* Returns the program's exit status. */
int check_command(const struct options *options);

#endif
