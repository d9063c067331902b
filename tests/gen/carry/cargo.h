/* One function for each way in which an argument or a result can travel. */
#ifndef TESTS_GEN_CARGO_H
#define TESTS_GEN_CARGO_H

#include "counted.h"

#include <asyncgen/async.h>
#include <string.h>

struct ASYNC_SHARED(counted_retain, counted_release) counted;
typedef struct counted *ASYNC_OWN(counted_release) owned;
typedef ASYNC_STATIC const char *literal;

struct parcel {
    struct counted *contents;
};
void parcel_destroy(struct parcel *parcel);
void parcel_discard(struct parcel parcel);
/* Counts its calls in tickets_returned. */
void ticket_return(int ticket);
extern _Atomic int tickets_returned;

struct record {
    const int id;
    unsigned flag : 1;
    double weight;
};
struct line {
    _Alignas(1024) int value;
};
struct extent {
    int rows;
};

ASYNC_BEGIN("io")
struct record heavier(struct record record, signed char extra, long double factor, bool flag);
bool are_aligned(char pad, ASYNC_COPY(2) const struct line *lines, struct line line);
int (*choose(int (*first)(int), int second(int), bool wants_first))(int);

long length_of(const char *text);
long length_of_marked(ASYNC_STRING char *text, size_t size);
long sum(ASYNC_COPY(count) const int *values, int count);
long sum_bytes(size_t size, ASYNC_COPY(size) const void *bytes);
long sum_area(ASYNC_COPY(rows *columns) const int *cells, int rows, int columns);
long sum_matrix(int rows, int columns, ASYNC_COPY(rows) const int cells[rows][columns]);
long sum_rows(ASYNC_COPY(2) const int rows[2][3]);
int last_of_span(ASYNC_COPY((end - begin + 1) / step % 100) const int *values, long begin, long end,
                 long step);
int last_of_shifted(ASYNC_COPY(1 << up >> down) const int *values, int up, int down);
int last_of_named(ASYNC_COPY(extent.rows + strlen(name)) const int *values, struct extent extent,
                  const char *name);
ASYNC_STRING const char *describe(int number);
ASYNC_COPY(count) const int *squares(int count);

void store(ASYNC_BORROW int *out, int value);
literal same(literal text);
int consume(owned item);
int consume_const(ASYNC_OWN(counted_release) const struct counted *item);
int consume_parcels(ASYNC_OWN(parcel_destroy) struct parcel a,
                    ASYNC_OWN(parcel_discard) struct parcel b);
void use_ticket(ASYNC_OWN(ticket_return) int ticket);
owned produce(int value);
int look(struct counted *item);
int peek(ASYNC_BORROW struct counted *item);
struct counted *produce_shared(int value);
ASYNC_FUTURE(int) forward(ASYNC_FUTURE(int) future);

int subtract(int a, int b);
int combine(int hundreds, int tens, int units);
void count_run(ASYNC_STATIC _Atomic int *runs, const char *word);
ASYNC_END

ASYNC_BEGIN("forks")
long fib(int n);
struct record fork_record(struct record record, struct line line, owned item);
void fork_fill(ASYNC_BORROW int *values, int count);
ASYNC_END

#endif
