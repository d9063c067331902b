/* The command `counts`. */
#ifndef ASYNCGEN_DURABLE_JOBS_COUNTS_H
#define ASYNCGEN_DURABLE_JOBS_COUNTS_H

#include "jobs/client.h"
#include "jobs/options.h"

/* Returns false after it has reported an error. */
bool counts_command(struct client *client, const struct options *options);

#endif
