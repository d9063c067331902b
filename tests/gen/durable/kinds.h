/* Every kind of value that a durable function can store. */
#ifndef KINDS_H
#define KINDS_H

#include <asyncgen/async.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

typedef long order_id;
typedef enum { COLD = -40, WARM = 20, MILD = WARM } heat;
typedef int triple[3];

struct point {
    ASYNC_DEFAULT(7) short y;
    int x;
};
typedef struct point wide_point __attribute__((__aligned__(64)));

struct flags {
    unsigned on : 1;
    int : 3;
    ASYNC_DEFAULT(-2) signed int level : 4;
    bool seen : 1;
    __extension__ uint64_t wide : 40;
    __extension__ enum { LEFT, RIGHT } side : 2;
};

struct nest {
    char tag;
    __extension__ struct {
        triple rows[2];
        double weight;
    };
    const struct {
        unsigned deep : 2;
        enum { INNER = 5 } which;
    } parts[2];
    struct timespec when;
    ASYNC_DEFAULT({1, 2}) struct point corner;
    int shadowed;
    int count;
};
#define shadowed not_a_member
#define count 12

struct letter {
    ASYNC_STRING ASYNC_DEFAULT("nobody") char *to;
    ASYNC_STRING const char *text;
    size_t length;
    ASYNC_STRING ASYNC_DEFAULT({"a", NULL}) char *copies[2];
};
struct letter letter_copy(struct letter letter);
void letter_destroy(struct letter letter);
struct letter *letter_new(const struct letter *letter);
void letter_free(struct letter *letter);
char *text_copy(const char *text);

ASYNC void nothing(void);
ASYNC long double numbers(uint64_t z, int8_t a, bool B, char c, heat h, order_id id, float f);
ASYNC void arrays(size_t n, ASYNC_COPY(n / sizeof *points) const wide_point *points,
                  ASYNC_BYTES(n + 1) const void *blob, ASYNC_COPY(2) const triple rows[2]);
ASYNC ASYNC_CLONE(letter_new, letter_free) struct letter *letters(
    ASYNC_CLONE(letter_copy, letter_destroy) struct letter value,
    ASYNC_CLONE(letter_new, letter_free) const struct letter *pointer,
    ASYNC_CLONE(text_copy, free) char *name);
ASYNC void defaults(ASYNC_DEFAULT(count) int macro, ASYNC_DEFAULT(ULONG_MAX) unsigned long most,
                    ASYNC_STRING ASYNC_DEFAULT("m4_exit(1) `a' $1 \"\\\n,;}# é") const char *odd,
                    ASYNC_DEFAULT(NULL) ASYNC_COPY(1) const struct point *none,
                    ASYNC_DEFAULT({3, 4}) struct point point, ASYNC_DEFAULT(',') char comma,
                    ASYNC_DEFAULT(COLD) heat result, int required);
ASYNC ASYNC_OWN(free) char *owned(void);
ASYNC ASYNC_STRING const char *copied(void);
ASYNC ASYNC_COPY(n) const short *counted(int n);
ASYNC ASYNC_FUTURE(struct point) later(void);
ASYNC ASYNC_FUTURE(void) eventually(void);
ASYNC ASYNC_AS(renamed) int original(ASYNC_KEY const char *key, ASYNC_PRIORITY int rank);
ASYNC_ON("local") void local(ASYNC_DEFAULT(not even C) int ignored, ASYNC_STATIC void *pointer);

#ifndef NO_C_ONLY_TYPES
ASYNC struct nest records(struct nest nest, struct flags flags, struct stat status);
ASYNC double _Complex grid(int w, int h, ASYNC_COPY(h) const float cells[h][w]);
#endif

#endif
