/* Base64 in the standard alphabet, with padding (RFC 4648, section 4). */
#ifndef ASYNCGEN_DURABLE_CODEC_BASE64_H
#define ASYNCGEN_DURABLE_CODEC_BASE64_H

#include "codec/buffer.h"

void async__base64_write(struct buffer *out, const void *bytes, size_t count);
/*
 * Returns how many bytes the text stands for, or SIZE_MAX if it is not base64. Unless `out` is NULL
 * they are written there. Line breaks are passed over, because many encoders add them.
 */
size_t async__base64_read(const char *text, size_t length, unsigned char *out);

#endif
