/* The commands. Each returns the program's exit status. */
#ifndef GEN_COMMANDS_H
#define GEN_COMMANDS_H

#include "options.h"

int cron_command(const struct options *options);
int generate_command(const struct options *options);
int list_command(const struct options *options);
int settings_command(const struct options *options);

#endif
