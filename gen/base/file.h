/* Reading a whole file. */
#ifndef GEN_BASE_FILE_H
#define GEN_BASE_FILE_H

#include <stddef.h>

/* Its bytes and a NUL; or NULL, with errno, if it cannot be read. `length` may be NULL. */
const char *read_text(const char *path, size_t *length);

#endif
