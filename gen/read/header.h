/* Reading a marked header into the model. */
#ifndef GEN_READ_HEADER_H
#define GEN_READ_HEADER_H

#include "model/model.h"
#include "read/flags.h"

/* NULL, having reported why, if it cannot be read or does not compile. */
struct header *read_header(const char *path, struct flags flags);

/* A source file that includes the header as generated code does. */
const char *including_source(const char *path);
#define INCLUDING_SOURCE_NAME "asyncgen-input.c"

#endif
