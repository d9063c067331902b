/* What real headers contain, as far as C and C++ both allow. */
#ifndef SHAPES_H
#define SHAPES_H

#include "other.h"

#include <stdbool.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

ASYNC void nothing(void);
ASYNC int answer(void);
ASYNC int unnamed(int, double, ASYNC_STRING const char *);

typedef unsigned char byte;
typedef byte octet;
typedef const char *text;
typedef text label;
typedef const int fixed_int;
typedef char *const fixed_pointer;
typedef octet uuid[16];
typedef struct {
    int x, y;
} point;
enum colour {
    RED,
    GREEN
};
ASYNC octet chains(octet a, label b, fixed_int c, ASYNC_BORROW fixed_pointer d,
                   ASYNC_COPY(16) const uuid e);
ASYNC enum colour qualified(const int a, long const b, const char *const c, const point d);

struct bits {
    unsigned low : 3;
    signed high : 5;
};
struct constant {
    const int id;
    double weight;
};
struct __attribute__((aligned(256))) wide {
    char first;
};
union either {
    int number;
    float real;
    struct bits bits;
};
struct with_callback {
    int (*callback)(int);
    point corners[2][2];
};
ASYNC struct bits flip(struct bits bits, union either either);
ASYNC struct constant heavier(struct constant item);
ASYNC struct wide widen(char first, struct wide other);
ASYNC int call_member(struct with_callback holder);

typedef struct {
    int limbs;
} big[1], *big_pointer;
typedef const struct {
    int id;
} *view;
void view_close(view item);
ASYNC void nameless(ASYNC_BORROW big a, ASYNC_BORROW const big b, ASYNC_OWN(view_close) view c);

typedef int unary(int);
ASYNC int apply(int (*function)(int), unary other, unary *third, int fourth(int), int value);
ASYNC int (*choose(bool doubling))(int);
ASYNC void deeply(void (*(*factory)(const char *, ...))(bool), ASYNC_BORROW int (**slot)(void));

ASYNC int sum_fixed(ASYNC_COPY(4) const int values[4]);
ASYNC int sum_open(ASYNC_COPY(count) const int values[], size_t count);
ASYNC int sum_rows(ASYNC_COPY(2) const int rows[2][3]);
ASYNC void fill(ASYNC_BORROW int out[4], ASYNC_BORROW char *names[]);
ASYNC void titled(const char title[]);
ASYNC ASYNC_STATIC const int (*table(void))[3];
ASYNC void restricted(ASYNC_BORROW char *__restrict to, const char *__restrict from);
ASYNC bool negate(bool value);
ASYNC long double precise(long double value, unsigned long long large, signed char small);

#define EXPORT __attribute__((visibility("default")))
EXPORT ASYNC void exported(int value);
ASYNC EXPORT int checked(const char *path) __attribute__((nonnull, warn_unused_result));
ASYNC __attribute__((visibility("hidden"))) void hidden(void);
ASYNC __attribute__((deprecated("use another"))) int retired(void);

#define DECLARE_PAIR(name)           \
    ASYNC void name##_start(int id); \
    ASYNC int name##_stop(int id);
DECLARE_PAIR(engine)
#define DECLARE_ONE ASYNC void whole_macro(void);
DECLARE_ONE
ASYNC unary through_typedef;
ASYNC void one(int a), two(int b);
ASYNC int twin(int a, int b), twin_(int a, int b);

void repeated(const int *, int);
ASYNC void repeated(ASYNC_COPY(n) const int *values, int n);
ASYNC void repeated(const int *items, int size);

/* A type's marker may be on any of its declarations. */
struct early;
typedef struct inner *middle;
struct ASYNC_BORROW early;
typedef struct inner *ASYNC_STATIC middle;
struct ASYNC_STATIC late;
struct late {
    int id;
};
typedef struct ASYNC_STATIC {
    const char *name;
} tagless;
ASYNC void marked_types(struct early *a, middle b, const struct late *c, tagless d, tagless *e);

/* A function that is declared with a typedef or with typeof has the markers that are there. */
typedef ASYNC_OWN(free) char *encoder(ASYNC_COPY(size) const char *data, size_t size);
ASYNC encoder encode_by_typedef;
ASYNC __typeof__(encode_by_typedef) encode_by_typeof;
ASYNC void takes_encoder(encoder callback);

struct odd_members {
    union {
        char tag;
        int wide[3];
    };
    struct {
        short low, high;
    } first, second[2];
    unsigned : 3;
    unsigned renamed;
    div_t from_system;
    unary *callbacks[2];
};
#define renamed first.low
ASYNC void oddly(struct odd_members value, ASYNC_COPY(1) const struct odd_members *pointer);

void taken_async(void);
ASYNC ASYNC_AS(not_taken) void taken(int value);

#define spelt spelt64
ASYNC void spelt(int value);
ASYNC int also_macro(int value);
#define also_macro(value) ((value) + 1)

ASYNC int like_m4(int dnl, int define, int m4_dnl, int m4_exit, int NAME, int FRAME, int TO_IMPL_H);
ASYNC int like_stubs(int call, int frame, int result, int input, int input2, int delay, int schedule,
                     int call_, ASYNC_COPY(length) const int *slot, int length);
ASYNC int like_globals(int point, int answer, int like_globals, ASYNC_OWN(free) char *free, int arg6,
                       int);

typedef ASYNC_FUTURE(size_t) size_future;
ASYNC ASYNC_FUTURE(point) later(ASYNC_FUTURE(const char *) name);
ASYNC size_future later_size(ASYNC_BORROW size_future earlier);
ASYNC ASYNC_FUTURE(ASYNC_FUTURE(bool)) much_later(void);
ASYNC ASYNC_FUTURE(int (*)(int, int)) later_function(void);

ASYNC_BEGIN("forks")
long fib(int n);
void tick(void);
void notify(int value);
struct constant fork_records(struct wide wide, struct constant item, ASYNC_BORROW int *out);
int (*fork_function(void))(int);
int cannot_fork(const char *name);
ASYNC_ON("io") void own_marker_wins(void);
ASYNC_END
void not_marked(char *pointer);

#ifdef __cplusplus
}
#endif

#endif
