/* Markers that were written, but are on no declaration. */
#ifndef GEN_READ_STRAYS_H
#define GEN_READ_STRAYS_H

#include "read/unit.h"

/* Reports them, in any file. */
void report_stray_markers(const struct unit *unit);

#endif
