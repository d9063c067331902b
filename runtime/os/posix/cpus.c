#include "os/cpus.h"

#include <unistd.h>

unsigned async__usable_cpus(void)
{
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 1 ? (unsigned)count : 1;
}
