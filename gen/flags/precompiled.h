/* Precompiled headers, which only the compiler that made them can read. */
#ifndef GEN_FLAGS_PRECOMPILED_H
#define GEN_FLAGS_PRECOMPILED_H

#include "flags/flag.h"

/*
 * The same list of struct flag, but each flag that loads a precompiled header includes the header's
 * text instead. Where that text cannot be found, the flag moves to `lost`.
 */
struct list without_precompiled(struct list flags, struct list *lost);

#endif
