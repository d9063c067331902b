/* The jobs that no other C or C++ contender does. */
#ifndef BENCH_OWN_JOBS_H
#define BENCH_OWN_JOBS_H

#include "../native/peer.h"

extern const struct job own_jobs[];

/* Sets the variables that the chosen job needs. Call before the runtime starts. */
void own_jobs_prepare(const struct options *options);
void set_number(const char *variable, long value);

#endif
