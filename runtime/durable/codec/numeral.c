#include "codec/numeral.h"

enum {
    HUGE_EXPONENT = 1000000 /* far past the range of every type */
};

int async__hex_digit(char character)
{
    if (character >= '0' && character <= '9')
        return character - '0';
    int letter = character | 0x20;
    return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

/* Moves past the next character if it is either of the two. */
static bool accept(const char **at, const char *end, char one, char other)
{
    bool is_there = *at < end && (**at == one || **at == other);
    *at += is_there;
    return is_there;
}

static size_t accept_digits(const char **at, const char *end, unsigned base)
{
    const char *start = *at;
    while (*at < end && (unsigned)async__hex_digit(**at) < base)
        ++*at;
    return (size_t)(*at - start);
}

static bool accept_exponent(const char **at, const char *end, long *exponent)
{
    bool is_negative = accept(at, end, '+', '-') && (*at)[-1] == '-';
    const char *digits = *at;
    size_t count = accept_digits(at, end, 10);
    for (size_t i = 0; i < count && *exponent < HUGE_EXPONENT; i++)
        *exponent = *exponent * 10 + (digits[i] - '0');
    if (is_negative)
        *exponent = -*exponent;
    return count > 0;
}

size_t async__numeral_scan(const char *text, size_t length, struct numeral *numeral)
{
    const char *at = text, *end = text + length;
    *numeral = (struct numeral){.is_negative = accept(&at, end, '-', '-'), .fraction = ""};
    numeral->is_hex = end - at > 2 && at[0] == '0' && at[1] == 'x';
    unsigned base = numeral->is_hex ? 16 : 10;
    at += numeral->is_hex ? 2 : 0;
    numeral->whole = at;
    numeral->whole_length = accept_digits(&at, end, base);
    if (!numeral->whole_length || (numeral->whole_length > 1 && numeral->whole[0] == '0'))
        return 0;
    const char *after_whole = at;
    if (accept(&at, end, '.', '.')) {
        numeral->fraction = at;
        if (!(numeral->fraction_length = accept_digits(&at, end, base)))
            return 0;
    }
    bool has_exponent = numeral->is_hex ? accept(&at, end, 'p', 'P') : accept(&at, end, 'e', 'E');
    if (has_exponent ? !accept_exponent(&at, end, &numeral->exponent) : numeral->is_hex)
        return 0;
    numeral->is_digits = at == after_whole;
    return (size_t)(at - text);
}

enum number_status async__numeral_to_integer(const struct numeral *numeral, struct integer *integer)
{
    long whole = (long)numeral->whole_length, count = whole + (long)numeral->fraction_length;
    long point = whole + numeral->exponent;
    uint64_t magnitude = 0;
    for (long i = 0; i < count || (i < point && magnitude); i++) {
        int digit = i < whole ? numeral->whole[i] : i < count ? numeral->fraction[i - whole] : '0';
        if (i >= point && digit != '0')
            return NUMBER_FRACTIONAL;
        if (i < point && (__builtin_mul_overflow(magnitude, 10, &magnitude) ||
                          __builtin_add_overflow(magnitude, digit - '0', &magnitude)))
            return NUMBER_OUT_OF_RANGE;
    }
    *integer = (struct integer){numeral->is_negative && magnitude, magnitude};
    return NUMBER_READ;
}
