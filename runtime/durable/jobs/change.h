/* The commands that change calls. These return false after they have reported an error. */
#ifndef ASYNCGEN_DURABLE_JOBS_CHANGE_H
#define ASYNCGEN_DURABLE_JOBS_CHANGE_H

#include "jobs/client.h"
#include "jobs/options.h"

/* Whether the command line says which calls to change, and could select any. */
bool change_is_well_formed(const struct options *options);
/* Runs `retry`, `cancel` or `purge`, whichever the options name. */
bool change_command(struct client *client, const struct options *options);

#endif
