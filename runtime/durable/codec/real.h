/* Floating-point values as text, exactly and in any locale. A type is known by its size. */
#ifndef ASYNCGEN_DURABLE_CODEC_REAL_H
#define ASYNCGEN_DURABLE_CODEC_REAL_H

#include "codec/numeral.h"

/* False for a long double that is not in an IEEE 754 or x87 format. The others require true. */
bool async__real_is_supported(size_t size);
/* Writes a JSON number or string. */
void async__real_write(struct buffer *out, const void *object, size_t size);
/* Reads the text of a JSON number or string, rounding to the nearest value. */
enum number_status async__real_read(const char *text, size_t length, void *object, size_t size);

#endif
