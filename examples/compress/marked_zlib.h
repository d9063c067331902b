/* A function of the system's zlib, declared again with markers. Generate with --stubs-only. */
#ifndef MARKED_ZLIB_H
#define MARKED_ZLIB_H

#include <asyncgen/async.h>
#include <zlib.h>

ASYNC_ON("deflate") int deflate(ASYNC_BORROW z_streamp strm, int flush);

#endif
