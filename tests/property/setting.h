/* Numbers from the environment, which choose and replay rounds. */
#ifndef TESTS_SETTING_H
#define TESTS_SETTING_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static inline uint64_t setting(const char *name, uint64_t otherwise)
{
    const char *text = getenv(name);
    if (!text || !text[0])
        return otherwise;
    return strtoull(text, NULL, strncmp(text, "0x", 2) == 0 ? 16 : 10);
}

#endif
