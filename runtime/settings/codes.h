/* The names of error codes. */
#ifndef ASYNCGEN_SETTINGS_CODES_H
#define ASYNCGEN_SETTINGS_CODES_H

#include "spelling.h"

/* The value of an errno name or of one of the runtime's codes, in any letter case; or 0. */
int async__code_find(struct span name);
const char *async__code_nearest(struct span name);

#endif
