/* How many CPUs the process can really use. The generator links this too. */
#ifndef ASYNCGEN_OS_CPUS_H
#define ASYNCGEN_OS_CPUS_H

enum {
    MAX_KERNEL_CPUS = 8192
};

/* The lesser of the size of the main thread's affinity mask and the cgroup quota, rounded up; at
 * least 1. */
unsigned async__usable_cpus(void);
/*
 * The tightest quota of the process's cgroup (v1 or v2) and its ancestors, rounded up; or UINT_MAX.
 * /proc and the cgroup mounts are looked for under `root`, which is "" for the real ones.
 */
unsigned async__cgroup_cpus(const char *root);

#endif
