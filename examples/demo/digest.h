#ifndef DIGEST_H
#define DIGEST_H

#include <asyncgen/async.h>

struct digest {
    uint32_t checksum; /* as POSIX cksum gives */
    uintmax_t bytes;
    uintmax_t words; /* runs of anything but white space */
    char thread[32]; /* the one that did the work */
};

/* Fails with an errno value if the file cannot be read. */
ASYNC_ON("digest") struct digest digest_file(const char *path);

#endif
