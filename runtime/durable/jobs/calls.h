/* The commands that print calls. They return false after they have reported an error. */
#ifndef ASYNCGEN_DURABLE_JOBS_CALLS_H
#define ASYNCGEN_DURABLE_JOBS_CALLS_H

#include "jobs/client.h"
#include "jobs/options.h"

bool list_command(struct client *client, const struct options *options);
bool show_command(struct client *client, const struct options *options);

#endif
