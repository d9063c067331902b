#include <asyncgen/async.h>
#include <string.h>

struct shape { int rows; };
void drop_shape(struct shape *shape);
void drop_two(void *a, void *b);
extern int not_a_function;
#define HIDDEN n

ASYNC void empty(ASYNC_COPY() const int *v); // it is empty | count with integers
ASYNC void negative(ASYNC_COPY(-1) const int *v); // negative term | count with integers
ASYNC void unfinished(ASYNC_COPY(n +) const int *v, int n); // ends too soon | count with integers
ASYNC void two_words(ASYNC_COPY(n n) const int *v, int n); // 'n' is not understood | count with integers
ASYNC void assigns(ASYNC_COPY(n = 1) const int *v, int n); // it uses '=' | count with integers
ASYNC void increments(ASYNC_COPY(n++) const int *v, int n); // it uses '++' | count with integers
ASYNC void chooses(ASYNC_COPY(n ? n : 1) const int *v, int n); // it uses '?' | in a function
ASYNC void escapes(ASYNC_COPY(1; } int x; {) const int *v); // it uses ';' | count with integers
ASYNC void quoted(ASYNC_COPY("n") const int *v, int n); // it uses '"' | count with integers
ASYNC void unmatched(ASYNC_COPY(v[0) const int *v); // brackets do not match | count with integers
ASYNC void casts(ASYNC_COPY((size_t)(n * n)) const int *v, int n); // would hide an overflow | count with integers
ASYNC void misspelt(ASYNC_COPY(cuont) const int *v, int count); // undeclared identifier 'cuont' | integer parameters
ASYNC void through_macro(ASYNC_COPY(HIDDEN) const int *v, int n); // undeclared identifier 'n' | integer parameters
ASYNC void real(ASYNC_COPY(n) const int *v, double n); // a term is not an integer | integer parameters
ASYNC void itself(ASYNC_COPY(v) const int *v); // a term is not an integer | integer parameters
ASYNC void no_member(ASYNC_COPY(s.cols) const int *v, struct shape s); // no member named 'cols' | integer parameters
ASYNC void no_function(ASYNC_COPY(measure(n)) const int *v, int n); // 'measure' is not declared | the header declares

ASYNC void unknown(ASYNC_OWN(drop) int *v); // 'drop' is not declared | take one 'int *'
ASYNC void wrong_type(ASYNC_OWN(drop_shape) int *v); // incompatible pointer types | take one 'int *'
ASYNC void wrong_arity(ASYNC_OWN(drop_two) int *v); // too few arguments | take one 'int *'
ASYNC void variable(ASYNC_OWN(not_a_function) int *v); // is not a function | take one 'int *'
ASYNC void number(ASYNC_OWN(drop_shape) int v); // integer to pointer | take one 'int'
ASYNC void expression(ASYNC_OWN((void (*)(int *))drop_shape) int *v); // plain name of a function | declare a function
ASYNC void blank(ASYNC_OWN() int *v); // plain name of a function | declare a function
ASYNC void half(ASYNC_SHARED(hold, drop_shape) struct shape *v); // 'hold' is not declared | take one 'struct shape *'
ASYNC ASYNC_OWN(drop_shape) long *result(void); // on the result of 'result' does not compile | take one 'long *'

ASYNC void sound(ASYNC_COPY((size_t)s.rows * (p->rows + *n) / sizeof(int) + strlen(t) % sizeof n[0]) const int *v, struct shape s, ASYNC_BORROW struct shape *p, ASYNC_BORROW int *n, ASYNC_STRING const char *t);
