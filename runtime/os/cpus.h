/* How many CPUs the process can really use. Each back end implements this; the generator links it.
 */
#ifndef ASYNCGEN_OS_CPUS_H
#define ASYNCGEN_OS_CPUS_H

/*
 * At least 1. On Linux it is the lesser of the size of the main thread's affinity mask and the
 * cgroup quota, rounded up.
 */
unsigned async__usable_cpus(void);

#endif
