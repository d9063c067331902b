#include "codec/base64.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void async__base64_write(struct buffer *out, const void *bytes, size_t count)
{
    const unsigned char *in = bytes;
    char *text = buffer_extend(out, (count + 2) / 3 * 4);
    for (size_t at = 0; text && at < count; at += 3) {
        size_t left = count - at;
        uint32_t group = (uint32_t)in[at] << 16 | (left > 1 ? (uint32_t)in[at + 1] << 8 : 0) |
                         (left > 2 ? in[at + 2] : 0);
        for (size_t i = 0; i < 4; i++)
            *text++ = (char)(i <= left ? alphabet[group >> (18 - 6 * i) & 63] : '=');
    }
}

size_t async__base64_read(const char *text, size_t length, unsigned char *out)
{
    /* Each entry is one more than the digit's value. A table is far quicker than comparisons. */
    unsigned char values[256] = {0};
    for (unsigned char i = 0; i < 64; i++)
        values[(unsigned char)alphabet[i]] = (unsigned char)(i + 1);

    size_t count = 0, padding = 0;
    unsigned held = 0, bits = 0;
    for (size_t at = 0; at < length; at++) {
        unsigned value = values[(unsigned char)text[at]];
        if (value && !padding) {
            held = held << 6 | (value - 1);
            bits += 6;
        } else if (text[at] == '=') {
            padding++;
        } else if (text[at] != '\n' && text[at] != '\r') {
            return SIZE_MAX;
        }
        if (bits >= 8) {
            bits -= 8;
            if (out)
                out[count] = (unsigned char)(held >> bits);
            count++;
            held &= (1U << bits) - 1;
        }
    }
    return held == 0 && bits < 6 && padding == bits / 2 ? count : SIZE_MAX;
}
