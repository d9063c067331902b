/*
 * Values are handled as bits, because arithmetic would quieten a signalling NaN and may flush a
 * subnormal to zero. The C library converts digits, but is never given a decimal point and never
 * trusted to write one, because that character depends on the locale.
 */
#include "codec/real.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    /* A number from 1e-6 up to, but not including, 1e15 is written without an exponent. */
    LEAST_PLAIN_EXPONENT = -6,
    MOST_PLAIN_EXPONENT = 14
};

/* From bit 0 there are the fraction, the x87's explicit leading bit, the exponent and the sign. */
struct layout {
    size_t size;
    int fraction_bits, exponent_at, sign_at;
};

static struct layout layout_of(size_t size)
{
    if (size == sizeof(float))
        return (struct layout){size, 23, 23, 31};
    if (size == sizeof(double))
        return (struct layout){size, 52, 52, 63};
    return LDBL_MANT_DIG == 64 ? (struct layout){size, 63, 64, 79}
                               : (struct layout){size, 112, 112, 127};
}

bool async__real_is_supported(size_t size)
{
    bool is_x87 = LDBL_MANT_DIG == 64 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    return size == sizeof(float) || size == sizeof(double) ||
           (size == sizeof(long double) && (is_x87 || LDBL_MANT_DIG == 113));
}

struct real {
    struct layout layout;
    union {
        unsigned char bytes[sizeof(long double)];
        float as_float;
        double as_double;
        long double as_long_double;
    };
};

static size_t byte_of(const struct real *real, int bit)
{
    size_t index = (size_t)bit / 8;
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? real->layout.size - 1 - index : index;
}

/* The bits from `high` down to `low`. Those below bit 0 are zeros. */
static unsigned bits_of(const struct real *real, int high, int low)
{
    unsigned bits = 0;
    for (int bit = high; bit >= low; bit--)
        bits = bits << 1 | (bit >= 0 && real->bytes[byte_of(real, bit)] >> bit % 8 & 1);
    return bits;
}

static void set_bit(struct real *real, int bit)
{
    real->bytes[byte_of(real, bit)] |= (unsigned char)(1U << bit % 8);
}

/* The highest set bit below `end`, or -1. */
static int highest_bit(const struct real *real, int end)
{
    while (--end >= 0 && !bits_of(real, end, end)) {
    }
    return end;
}

static int exponent_of(const struct real *real)
{
    return (int)bits_of(real, real->layout.sign_at - 1, real->layout.exponent_at);
}

/* The exponent of infinities and NaNs. Half of it is the bias. */
static int top_exponent(const struct real *real)
{
    return (1 << (real->layout.sign_at - real->layout.exponent_at)) - 1;
}

/* Stores the nearest value to the numeral, which is at most NUMERAL_MAX_LENGTH long. */
static void convert(const struct numeral *numeral, struct real *real)
{
    char text[NUMERAL_MAX_LENGTH + 32];
    struct buffer out = {.text = text, .room = sizeof text, .most = sizeof text - 1};
    long exponent = numeral->exponent - (long)numeral->fraction_length * (numeral->is_hex ? 4 : 1);
    buffer_add_text(&out, numeral->is_hex ? "0x" : "");
    buffer_add(&out, numeral->whole, numeral->whole_length);
    buffer_add(&out, numeral->fraction, numeral->fraction_length);
    buffer_add_char(&out, numeral->is_hex ? 'p' : 'e');
    async__integer_write(&out, integer_of((uint64_t)exponent, true));
    text[out.length] = '\0';
    if (real->layout.size == sizeof(float))
        real->as_float = strtof(text, NULL);
    else if (real->layout.size == sizeof(double))
        real->as_double = strtod(text, NULL);
    else
        real->as_long_double = strtold(text, NULL);
}

static void write_hex_digit(struct buffer *out, unsigned digit)
{
    buffer_add_char(out, "0123456789abcdef"[digit]);
}

static void write_infinity_or_nan(struct buffer *out, const struct real *real)
{
    int quiet_at = real->layout.fraction_bits - 1;
    int high = highest_bit(real, quiet_at);
    buffer_add_text(out, bits_of(real, quiet_at, quiet_at) ? "NaN"
                         : high >= 0                       ? "sNaN"
                                                           : "Infinity");
    if (high < 0)
        return;
    buffer_add_text(out, "(0x");
    for (int low = high / 4 * 4; low >= 0; low -= 4)
        write_hex_digit(out, bits_of(real, low + 3 < high ? low + 3 : high, low));
    buffer_add_char(out, ')');
}

/* Writes 0x1.8p+3, where `leading` is the bit that the 1 stands for. */
static void write_hex(struct buffer *out, const struct real *real, int leading)
{
    int biased = exponent_of(real);
    int exponent =
        (biased ? biased : 1) - top_exponent(real) / 2 + leading - real->layout.fraction_bits;
    buffer_add_text(out, highest_bit(real, leading) >= 0 ? "0x1." : "0x1");
    for (int end = leading; highest_bit(real, end) >= 0; end -= 4)
        write_hex_digit(out, bits_of(real, end - 1, end - 4));
    buffer_add_text(out, exponent < 0 ? "p" : "p+");
    async__integer_write(out, integer_of((uint64_t)exponent, true));
}

/* Rounds a positive value to `count` digits, and returns the power of ten of the first. */
static int round_to_digits(double value, int count, char *digits)
{
    char text[64];
    (void)snprintf(text, sizeof text, "%.*e", count - 1, value);
    const char *mark = strrchr(text, 'e');
    digits[0] = text[0];
    memcpy(digits + 1, mark - (count - 1), (size_t)count - 1);
    return (int)strtol(mark + 1, NULL, 10);
}

static void write_digits(struct buffer *out, const char *digits, int count, int exponent)
{
    while (count > 1 && digits[count - 1] == '0')
        count--;
    bool is_plain = exponent >= LEAST_PLAIN_EXPONENT && exponent <= MOST_PLAIN_EXPONENT;
    int units = is_plain ? exponent : 0; /* the index of the last digit before the point */
    for (int i = units < 0 ? units : 0; i < count || i <= units; i++) {
        if (i == units + 1)
            buffer_add_char(out, '.');
        buffer_add(out, i >= 0 && i < count ? &digits[i] : "0", 1);
    }
    if (!is_plain) {
        buffer_add_char(out, 'e');
        async__integer_write(out, integer_of((uint64_t)exponent, true));
    }
}

/*
 * Writes a positive float or double with the fewest digits that read back. If a normal value has a
 * form shorter than FLT_DIG or DBL_DIG, rounding to that many gives the same form and some zeros.
 */
static void write_decimal(struct buffer *out, const struct real *real)
{
    bool is_float = real->layout.size == sizeof(float), is_normal = exponent_of(real) != 0;
    double value = !is_float   ? real->as_double
                   : is_normal ? real->as_float
                               : bits_of(real, real->layout.fraction_bits - 1, 0) * 0x1p-149;
    int most = is_float ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    for (int count = !is_normal ? 1 : is_float ? FLT_DIG : DBL_DIG;; count++) {
        char digits[DBL_DECIMAL_DIG];
        int exponent = round_to_digits(value, count, digits);
        struct real back = *real;
        if (count < most)
            convert(&(struct numeral){.whole = digits,
                                      .whole_length = (size_t)count,
                                      .fraction = "",
                                      .exponent = exponent - (count - 1)},
                    &back);
        if (memcmp(back.bytes, real->bytes, real->layout.size) == 0) {
            write_digits(out, digits, count, exponent);
            return;
        }
    }
}

void async__real_write(struct buffer *out, const void *object, size_t size)
{
    struct real real = {.layout = layout_of(size)};
    memcpy(real.bytes, object, size);
    int sign_at = real.layout.sign_at, exponent = exponent_of(&real);
    bool is_negative = bits_of(&real, sign_at, sign_at);
    real.bytes[byte_of(&real, sign_at)] &= 0x7f;
    bool has_hidden_bit = exponent && real.layout.exponent_at == real.layout.fraction_bits;
    int leading =
        has_hidden_bit ? real.layout.fraction_bits : highest_bit(&real, real.layout.exponent_at);
    bool is_finite = exponent != top_exponent(&real), is_wide = size > sizeof(double);

    bool is_quoted = !is_finite || (leading < 0 ? is_negative : is_wide);
    if (is_quoted)
        buffer_add_char(out, '"');
    if (is_negative)
        buffer_add_char(out, '-');
    if (!is_finite)
        write_infinity_or_nan(out, &real);
    else if (leading < 0)
        buffer_add_char(out, '0');
    else if (is_wide)
        write_hex(out, &real, leading);
    else
        write_decimal(out, &real);
    if (is_quoted)
        buffer_add_char(out, '"');
}

static bool accept_word(const char **at, const char *end, const char *word)
{
    size_t length = strlen(word);
    bool is_there = (size_t)(end - *at) >= length && memcmp(*at, word, length) == 0;
    *at += is_there ? length : 0;
    return is_there;
}

/* Reads "(0x1f)", which must end the text. */
static enum number_status read_payload(const char *at, const char *end, struct real *real)
{
    if (!accept_word(&at, end, "(0x") || end - at < 2 || *--end != ')')
        return NUMBER_MALFORMED;
    for (int low = 0; end > at; low += 4) {
        int digit = async__hex_digit(*--end);
        if (digit < 0)
            return NUMBER_MALFORMED;
        for (int bit = low; digit; bit++, digit >>= 1) {
            if (bit >= real->layout.fraction_bits - 1)
                return NUMBER_OUT_OF_RANGE;
            if (digit & 1)
                set_bit(real, bit);
        }
    }
    return highest_bit(real, real->layout.fraction_bits - 1) < 0 ? NUMBER_MALFORMED : NUMBER_READ;
}

static enum number_status read_infinity_or_nan(const char *at, const char *end, struct real *real)
{
    for (int bit = real->layout.fraction_bits; bit < real->layout.sign_at; bit++)
        set_bit(real, bit);
    if (accept_word(&at, end, "Infinity"))
        return at == end ? NUMBER_READ : NUMBER_MALFORMED;
    if (accept_word(&at, end, "sNaN"))
        return read_payload(at, end, real);
    if (!accept_word(&at, end, "NaN"))
        return NUMBER_MALFORMED;
    set_bit(real, real->layout.fraction_bits - 1);
    return at == end ? NUMBER_READ : read_payload(at, end, real);
}

enum number_status async__real_read(const char *text, size_t length, void *object, size_t size)
{
    if (length == 0 || length > NUMERAL_MAX_LENGTH)
        return NUMBER_MALFORMED;
    struct real real = {.layout = layout_of(size)};
    struct numeral numeral;
    bool is_negative = text[0] == '-';
    enum number_status status;
    if (async__numeral_scan(text, length, &numeral) == length) {
        convert(&numeral, &real);
        status = exponent_of(&real) == top_exponent(&real) ? NUMBER_OUT_OF_RANGE : NUMBER_READ;
    } else {
        status = read_infinity_or_nan(text + is_negative, text + length, &real);
    }
    if (is_negative)
        set_bit(&real, real.layout.sign_at);
    /* This leaves out the x87's padding. */
    memcpy(object, real.bytes, (size_t)real.layout.sign_at / 8 + 1);
    return status;
}
