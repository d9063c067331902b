/* Reading files. */
#ifndef GEN_BASE_FILE_H
#define GEN_BASE_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* Its bytes and a NUL; or NULL, with errno, if it cannot be read. `length` may be NULL. */
const char *read_text(const char *path, size_t *length);
/* False, having reported why, unless it is a regular file that can be read. */
bool check_readable(const char *path);

#endif
