/* The beginning, the run and the end of a task that HAS_POLICY. */
#ifndef ASYNCGEN_POLICY_GOVERNOR_H
#define ASYNCGEN_POLICY_GOVERNOR_H

#include "task/governor.h"

extern const struct governor async__policy_governor;

#endif
