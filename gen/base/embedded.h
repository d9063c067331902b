/* Files compiled into the program by embed.sh. Each array ends with a NULL name. */
#ifndef GEN_BASE_EMBEDDED_H
#define GEN_BASE_EMBEDDED_H

#include <stddef.h>

struct embedded_file {
    const char *name; /* without its folder */
    const unsigned char *bytes;
    size_t length;
};

extern const struct embedded_file embedded_headers[];
extern const struct embedded_file embedded_templates[];

#endif
