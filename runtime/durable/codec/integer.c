#include "codec/integer.h"

/* Where the low `size` bytes of a uint64_t lie. */
static size_t low_bytes(size_t size)
{
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof(uint64_t) - size : 0;
}

uint64_t async__integer_load(const void *object, size_t size, bool is_signed)
{
    uint64_t bits = 0;
    memcpy((char *)&bits + low_bytes(size), object, size);
    return integer_narrow(bits, size, is_signed);
}

void async__integer_store(void *object, size_t size, uint64_t bits)
{
    memcpy(object, (char *)&bits + low_bytes(size), size);
}

void async__integer_write(struct buffer *out, struct integer integer)
{
    bool is_quoted = integer.magnitude > UINT64_C(1) << 53;
    if (is_quoted)
        buffer_add_char(out, '"');
    if (integer.is_negative)
        buffer_add_char(out, '-');
    async__buffer_add_decimal(out, integer.magnitude);
    if (is_quoted)
        buffer_add_char(out, '"');
}
