/* Allocating from the arena that owns decoded values. */
#ifndef ASYNCGEN_DURABLE_CODEC_ARENA_H
#define ASYNCGEN_DURABLE_CODEC_ARENA_H

#include "codec/codec.h"

/* Returns zeroed memory, even for a size of 0, or NULL. `align` is a power of two. */
void *async__arena_allocate(struct arena *arena, size_t size, size_t align);

#endif
