/* What the value of `store` may be: a file's path, or a URL. */
#ifndef ASYNCGEN_SETTINGS_ADDRESS_H
#define ASYNCGEN_SETTINGS_ADDRESS_H

#include "spelling.h"

/* What is wrong with an address and how to cure it, in words that never quote it; or NULL. */
const char *async__address_fault(struct span address);

#endif
