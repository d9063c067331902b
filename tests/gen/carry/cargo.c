#include "cargo.impl.h"

#include <stdio.h>

_Atomic int tickets_returned;

void parcel_destroy(struct parcel *parcel)
{
    counted_release(parcel->contents);
}

void parcel_discard(struct parcel parcel)
{
    counted_release(parcel.contents);
}

void ticket_return(int ticket)
{
    tickets_returned += ticket + 1;
}

struct record heavier(struct record record, signed char extra, long double factor, bool flag)
{
    return (struct record){record.id + extra, flag, (double)(record.weight * factor)};
}

bool are_aligned(char pad, const struct line *lines, struct line line)
{
    return (uintptr_t)lines % _Alignof(struct line) == 0 && pad + lines[1].value == line.value;
}

int (*choose(int (*first)(int), int second(int), bool wants_first))(int)
{
    return wants_first ? first : second;
}

long length_of(const char *text)
{
    return text ? (long)strlen(text) : -1;
}

long length_of_marked(char *text, size_t size)
{
    return (long)strnlen(text, size);
}

long sum(const int *values, int count)
{
    long total = 0;
    if (!values)
        return -1;
    for (int i = 0; i < count; i++)
        total += values[i];
    return total;
}

long sum_bytes(size_t size, const void *bytes)
{
    long total = 0;
    for (size_t i = 0; i < size; i++)
        total += ((const unsigned char *)bytes)[i];
    return total;
}

long sum_area(const int *cells, int rows, int columns)
{
    return sum_direct(cells, rows * columns);
}

long sum_matrix(int rows, int columns, const int cells[rows][columns])
{
    long total = 0;
    for (int row = 0; row < rows; row++)
        total += sum_direct(cells[row], columns);
    return total;
}

long sum_rows(const int rows[2][3])
{
    return sum_direct(rows[0], 3) + sum_direct(rows[1], 3);
}

int last_of_span(const int *values, long begin, long end, long step)
{
    return values[(end - begin + 1) / step % 100 - 1];
}

int last_of_shifted(const int *values, int up, int down)
{
    return values[(1 << up >> down) - 1];
}

int last_of_named(const int *values, struct extent extent, const char *name)
{
    return values[(size_t)extent.rows + strlen(name) - 1];
}

/* This and the next reuse their buffers, which only the one worker touches. */
const char *describe(int number)
{
    static char text[32];
    snprintf(text, sizeof text, "number %d", number);
    return number ? text : NULL;
}

const int *squares(int count)
{
    static int values[8];
    for (int i = 0; i < 8; i++)
        values[i] = i < count ? i * i : 0;
    return values;
}

void store(int *out, int value)
{
    *out = value;
}

literal same(literal text)
{
    return text;
}

int consume(owned item)
{
    int value = counted_value(item);
    counted_release(item);
    return value;
}

int consume_const(const struct counted *item)
{
    return consume_direct((owned)item);
}

int consume_parcels(struct parcel a, struct parcel b)
{
    return consume_direct(a.contents) + consume_direct(b.contents);
}

void use_ticket(int ticket)
{
    (void)ticket;
}

owned produce(int value)
{
    return value ? counted_new(value) : NULL;
}

int look(struct counted *item)
{
    return item ? counted_value(item) : -1;
}

int peek(struct counted *item)
{
    return counted_value(item);
}

struct counted *produce_shared(int value)
{
    return counted_new(value);
}

ASYNC_FUTURE(int) forward(ASYNC_FUTURE(int) future)
{
    return future;
}

int subtract(int a, int b)
{
    return a - b;
}

int combine(int hundreds, int tens, int units)
{
    return 100 * hundreds + 10 * tens + units;
}

void count_run(_Atomic int *runs, const char *word)
{
    *runs += strcmp(word, "again") == 0;
}

long fib(int n)
{
    if (n < 2)
        return n;
    struct fib_frame frame;
    fib_fork(&frame, n - 1);
    long smaller = fib_direct(n - 2);
    return fib_join(&frame) + smaller;
}

struct record fork_record(struct record record, struct line line, owned item)
{
    return (struct record){record.id + line.value + consume_direct(item), 1, record.weight};
}

void fork_fill(int *values, int count)
{
    if (count == 1) {
        *values += 1;
        return;
    }
    struct fork_fill_frame frame;
    fork_fill_fork(&frame, values, count / 2);
    fork_fill_direct(values + count / 2, count - count / 2);
    fork_fill_join(&frame);
}
