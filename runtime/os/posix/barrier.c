/* POSIX has no such barrier, so every fork becomes a task. */
#include "os/barrier.h"

void async__barrier_prepare_if_quick(void)
{
}

void async__barrier_prepare(void)
{
}

enum barrier_state async__barrier_state(void)
{
    return BARRIER_UNAVAILABLE;
}

void async__barrier_join(void)
{
}

bool async__barrier(void)
{
    return false;
}
