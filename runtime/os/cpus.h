/* How many CPUs the process can really use. The generator links this too. */
#ifndef ASYNCGEN_OS_CPUS_H
#define ASYNCGEN_OS_CPUS_H

/* The lesser of the affinity mask's size and the cgroup quota, rounded up; at least 1. */
unsigned async__usable_cpus(void);

#endif
