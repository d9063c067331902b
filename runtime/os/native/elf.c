/* What the systems that use ELF have in common. */
#include "os/native.h"

#include <link.h>

static int read_unloads(struct dl_phdr_info *module, size_t size, void *unloads)
{
    (void)size;
    *(uint32_t *)unloads = (uint32_t)module->dlpi_subs;
    return 1;
}

uint32_t async__library_unloads(void)
{
    uint32_t unloads = 0;
    dl_iterate_phdr(read_unloads, &unloads);
    return unloads;
}
