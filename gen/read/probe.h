/* Checking the C that markers hold as text. */
#ifndef GEN_READ_PROBE_H
#define GEN_READ_PROBE_H

#include "model/model.h"
#include "read/flags.h"

/*
 * Compiles the counts, the defaults and the functions that the markers of a validated header name,
 * as generated code will use them, and reports those that do not compile.
 */
void probe_markers(const struct header *header, struct flags flags);

#endif
