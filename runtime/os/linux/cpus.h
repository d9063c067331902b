/* What this back end knows about CPUs, besides os/cpus.h. */
#ifndef ASYNCGEN_OS_LINUX_CPUS_H
#define ASYNCGEN_OS_LINUX_CPUS_H

#include "os/cpus.h"

enum {
    MAX_KERNEL_CPUS = 8192
};

/*
 * The tightest quota of the process's cgroup (v1 or v2) and its ancestors, rounded up; or UINT_MAX.
 * /proc and the cgroup mounts are looked for under `root`, which is "" for the real ones.
 */
unsigned async__cgroup_cpus(const char *root);

#endif
