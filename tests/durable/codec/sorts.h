/* Durable functions that take and return every sort of value. */
#ifndef TESTS_DURABLE_CODEC_SORTS_H
#define TESTS_DURABLE_CODEC_SORTS_H

#include <asyncgen/async.h>

#include <stdlib.h>
#include <time.h>

enum speed {
    SLOW = -1,
    FAST = 2
};

struct parcel {
    ASYNC_DEFAULT({30, 20}) short size[2];
    char label[2][3];
    unsigned char seal[2];
    struct {
        signed tilt : 3;
        ASYNC_DEFAULT(5) unsigned layer : 3;
        bool is_fragile : 1;
        enum speed speed : 4;
    };
    struct timespec sent;
};

struct letter {
    const char *to;
    const int pages;
};
struct letter *copy_letter(const struct letter *letter);
void free_letter(struct letter *letter);

ASYNC_ON("jobs") void nothing(void);
ASYNC_ON("jobs")
uint64_t integers(int8_t tiny, unsigned short small, ASYNC_KEY int key, int64_t big, uint64_t huge,
                  char letter, bool yes, ASYNC_PRIORITY unsigned char rank);
ASYNC_ON("jobs")
long double floats(float single, double twice, long double wide, double _Complex both);
ASYNC_ON("jobs")
struct parcel ship(struct parcel parcel, ASYNC_DEFAULT(FAST) enum speed speed,
                   ASYNC_DEFAULT("none") ASYNC_KEY const char *note);
ASYNC_ON("jobs")
ASYNC_COPY(n)
const double *arrays(ASYNC_COPY(n) const int *values, ASYNC_COPY(n) const char *chars,
                     ASYNC_BYTES(n) const void *bytes, int n);
ASYNC_ON("jobs")
ASYNC_FUTURE(enum speed) load(ASYNC_COPY(count) const struct parcel *parcels, size_t count);
ASYNC_ON("jobs")
ASYNC_OWN(free) char *post(ASYNC_CLONE(copy_letter, free_letter) struct letter *letter);

#endif
