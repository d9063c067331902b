#include "memory_use.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Present under a sanitizer, whose own bookkeeping makes the resident size meaningless. */
size_t sanitizer_allocated_bytes(void) __asm__("__sanitizer_get_current_allocated_bytes")
    __attribute__((weak));

long memory_in_use(void)
{
    if (sanitizer_allocated_bytes)
        return (long)sanitizer_allocated_bytes();
    char pages[128] = "";
    FILE *statm = fopen("/proc/self/statm", "r");
    if (!statm || !fgets(pages, sizeof pages, statm))
        abort();
    (void)fclose(statm);
    return strtol(pages + strcspn(pages, " "), NULL, 10) * sysconf(_SC_PAGESIZE);
}
