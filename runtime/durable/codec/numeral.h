/* The text of a number, taken apart without rounding and without regard to the locale. */
#ifndef ASYNCGEN_DURABLE_CODEC_NUMERAL_H
#define ASYNCGEN_DURABLE_CODEC_NUMERAL_H

#include "codec/integer.h"

enum {
    NUMERAL_MAX_LENGTH = 1200 /* enough for the exact decimal expansion of any double */
};

enum number_status {
    NUMBER_READ,
    NUMBER_MALFORMED,
    NUMBER_FRACTIONAL,
    NUMBER_OUT_OF_RANGE
};

struct numeral {
    bool is_negative, is_hex;
    bool is_digits;               /* it has no point and no exponent */
    const char *whole, *fraction; /* the digits before and after the point */
    size_t whole_length, fraction_length;
    long exponent; /* of 10, or of 2 if it is hexadecimal; a huge one is clamped */
};

/* Its value, or -1. */
int async__hex_digit(char character);
/*
 * Reads a JSON number, or a hexadecimal float such as -0x1.8p+3, from the start of the text.
 * Returns its length, or 0 if there is none.
 */
size_t async__numeral_scan(const char *text, size_t length, struct numeral *numeral);
/* The exact value of a decimal numeral. */
enum number_status async__numeral_to_integer(const struct numeral *numeral,
                                             struct integer *integer);

#endif
