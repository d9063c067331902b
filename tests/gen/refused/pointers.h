#include <asyncgen/async.h>
#include <stdio.h>

struct node { struct node *next; };
struct deep { struct { union { int number; char *text; } items[2]; } inner; };
struct holds_future { ASYNC_FUTURE(int) future; };
struct flexible { int length; char bytes[]; };
struct opaque;
typedef void *handle;

ASYNC void plain(int *out); // parameter 'out' of 'plain' is a pointer that could dangle | before it: ASYNC_BORROW, ASYNC_STATIC, ASYNC_OWN(destroy), ASYNC_SHARED
ASYNC void copyable(const int *in); // could dangle | ASYNC_COPY(count), ASYNC_BORROW
ASYNC void unnamed(int, FILE *); // parameter 2 of 'unnamed' | ASYNC_BORROW
ASYNC void writable(char *text); // could dangle | before it: ASYNC_BORROW
ASYNC void hidden(handle value); // could dangle | ASYNC_BORROW
ASYNC void array(const int values[4]); // could dangle | ASYNC_COPY(4)
ASYNC void unterminated(const char code[3]); // could dangle | ASYNC_COPY(3), ASYNC_STRING
ASYNC void by_value(struct node node); // holds a pointer | ASYNC_BORROW
ASYNC void nested(struct deep deep); // holds a pointer | ASYNC_BORROW
ASYNC void with_future(struct holds_future holder); // holds a pointer | ASYNC_BORROW
ASYNC const char *name(void); // the result of 'name' is a pointer | before the function: ASYNC_COPY(count), ASYNC_STRING
ASYNC struct node first(void); // the result of 'first' holds a pointer | before the function

ASYNC void sized(const char *data, size_t amount); // parameter 'amount' looks like its length | ASYNC_COPY(amount), ASYNC_STRING
ASYNC void sized_unnamed(const char *, size_t); // parameter 2 looks like its length | ASYNC_STRING
ASYNC void with_len(const char *data, int len); // looks like its length | ASYNC_COPY(len)
ASYNC void with_n(const char *data, unsigned n); // looks like its length | ASYNC_COPY(n)
ASYNC void with_camel(const char *sql, int nByte); // looks like its length | ASYNC_COPY(nByte)
ASYNC void with_suffix(const char *key, long keylen); // looks like its length | ASYNC_COPY(keylen)
ASYNC void not_lengths(const char *a, int attempt, const char *b, int line, const char *c, double size, const char *d, int silent);

ASYNC void copy_writable(ASYNC_COPY(1) int *out); // writes would go to the copy | ASYNC_BORROW
ASYNC void copy_pointers(ASYNC_COPY(1) const struct node *node); // would still dangle | ASYNC_BORROW
ASYNC void copy_strings(ASYNC_COPY(2) const char *const *names); // would still dangle | ASYNC_BORROW
ASYNC void copy_opaque(ASYNC_COPY(1) const struct opaque *value); // size of its elements is not known | ASYNC_BORROW
ASYNC void copy_flexible(ASYNC_COPY(1) const struct flexible *value); // size of its elements is not known | ASYNC_BORROW
ASYNC void copy_number(ASYNC_COPY(1) int value); // does not point to data | remove the marker
ASYNC void copy_cells(int r, int c, ASYNC_COPY(r * c) const int m[r][c]); // whole rows | ASYNC_COPY(r)
ASYNC void string_of_ints(ASYNC_STRING const int *values); // does not point to characters | ASYNC_COPY
ASYNC ASYNC_BORROW void no_result(void); // there is no result | remove the marker
ASYNC ASYNC_STATIC ASYNC_FUTURE(int) future(void); // carries its own value | remove the marker
ASYNC void twice(ASYNC_BORROW ASYNC_STATIC int *value); // disagrees with | keep one

struct ASYNC_OWN(close_file) file;
void close_file(struct file *file);
typedef struct file *file_ref;
typedef int *ASYNC_STRING wrongly_marked;
ASYNC void consumes(struct file *file, file_ref other);
ASYNC void looks(const struct file *file); // could dangle | ASYNC_BORROW
ASYNC void opens(struct file **out); // could dangle | ASYNC_BORROW
struct file { char *name; };
ASYNC void copies(struct file file); // holds a pointer | ASYNC_OWN(destroy)
typedef ASYNC_OWN(close_descriptor) int descriptor;
struct channel { descriptor ends[2]; };
ASYNC void hides_handle(struct channel channel); // holds a pointer or a handle | ASYNC_CLONE(copy, destroy)
ASYNC void inherits(wrongly_marked value); // ASYNC_STRING, from its type, does not fit | ASYNC_BORROW
