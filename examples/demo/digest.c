#include "digest.impl.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>

static uint32_t add_byte(uint32_t crc, uint8_t byte)
{
    crc ^= (uint32_t)byte << 24;
    for (int bit = 0; bit < 8; bit++)
        crc = (crc << 1) ^ (crc >> 31 ? 0x04C11DB7U : 0);
    return crc;
}

struct digest digest_file(const char *path)
{
    struct digest digest = {0};
    FILE *file = fopen(path, "rb");
    if (!file) {
        async_fail(errno, "cannot open %s", path);
        return digest;
    }

    uint32_t crc = 0;
    for (int c, previous = ' '; (c = getc_unlocked(file)) != EOF; previous = c) {
        crc = add_byte(crc, (uint8_t)c);
        digest.bytes++;
        digest.words += isspace(previous) && !isspace(c);
    }
    if (ferror(file))
        async_fail(errno, "cannot read %s", path);
    fclose(file);

    for (uintmax_t length = digest.bytes; length; length >>= 8)
        crc = add_byte(crc, (uint8_t)length);
    digest.checksum = ~crc;
    snprintf(digest.thread, sizeof digest.thread, "%s", async_thread_name());
    return digest;
}
