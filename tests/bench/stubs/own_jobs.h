/* The jobs that no other C or C++ contender does. */
#ifndef BENCH_OWN_JOBS_H
#define BENCH_OWN_JOBS_H

#include "../native/peer.h"

extern const struct job own_jobs[];

#endif
