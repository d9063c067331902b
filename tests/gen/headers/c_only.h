/* What only C allows. This header has no include guard and no extern "C". */
#include <asyncgen/async.h>

ASYNC int sum_variable(int call, ASYNC_COPY(call) const int values[call]);
ASYNC int sum_matrix(int rows, int columns, ASYNC_COPY(rows) const int cells[rows][columns]);
ASYNC void clear_cube(size_t n, ASYNC_BORROW double cube[n][n + 1][2]);
ASYNC void at_least(ASYNC_COPY(2) const int pair[static const 2], int n,
                    ASYNC_COPY(n) const char rest[restrict n]);
ASYNC void keywords(int class, int new, int this, char const *restrict template);
ASYNC double _Complex rotate(double _Complex value, _Bool backwards);
ASYNC void atomic(volatile int flag, _Atomic int counter, ASYNC_STATIC _Atomic long *total);
ASYNC void measured(int a, __typeof__(a) b, __typeof__(long) c);
ASYNC_ON("forks") void fork_matrix(int n, ASYNC_BORROW double cells[n][n]);
ASYNC void visit(int id, void (*each)(int n, int cells[n][n], int pair[2][2]));

ASYNC_ON("forks") int hidden_const(__typeof__(const char) letter);
ASYNC void takes_noreturn(void (*quit)(int) __attribute__((noreturn)));

struct aligned {
    _Alignas(64) int value;
    _Atomic int counter;
    struct {
        int anonymous;
    };
};
ASYNC struct aligned realign(struct aligned value);
