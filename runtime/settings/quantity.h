/* Numbers, durations and sizes, to and from text. */
#ifndef ASYNCGEN_SETTINGS_QUANTITY_H
#define ASYNCGEN_SETTINGS_QUANTITY_H

#include "spelling.h"

#include <stdint.h>

enum quantity_status {
    QUANTITY_OK,
    QUANTITY_MALFORMED,
    QUANTITY_NO_UNIT,
    QUANTITY_TOO_LARGE
};

enum {
    MILLION = 1000000
};

struct quantity_text {
    char text[32];
};

/* Decimal, with an optional sign. */
enum quantity_status async__parse_integer(struct span text, int64_t *value);
/* "250ms", "1.5s", "1m30s", "PT1M30S" or "0". */
enum quantity_status async__parse_duration(struct span text, int64_t *ns);
/* "8MB", "512k" or a number of bytes. A kilobyte is 1024 bytes. */
enum quantity_status async__parse_size(struct span text, int64_t *bytes);
/* "2" or "1.5". Digits after the sixth decimal place are dropped. */
enum quantity_status async__parse_decimal(struct span text, int64_t *millionths);
/* "50/s" or "5/10s", as the time between two events, rounded up. A count of 0 is out of range. */
enum quantity_status async__parse_rate(struct span text, int64_t *interval_ns);

/* These do not round, so parsing the text gives the same value again. */
struct quantity_text async__duration_text(int64_t ns);
struct quantity_text async__size_text(int64_t bytes);
struct quantity_text async__decimal_text(int64_t millionths);

#endif
