#include <asyncgen/async.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <time.h>

ASYNC void length_first(size_t len, const char *data); // 'len' looks like its length | it: ASYNC_COPY(len), ASYNC_STRING
ASYNC void length_later(const char *data, int flags, size_t len); // 'len' looks like its length | it: ASYNC_COPY(len)
ASYNC void length_unnamed(const char *, int); // parameter 2 looks like its length | it: ASYNC_STRING
ASYNC void unnamed_first(uint16_t, const char *text); // parameter 1 looks like its length | it: ASYNC_STRING
ASYNC void any_integer(const char *buf, int whatever); // 'whatever' looks like its length | ASYNC_COPY(whatever)
ASYNC void by_type(socklen_t given, const char *option); // 'given' looks like its length | ASYNC_COPY(given)
ASYNC void named_after(const char *sku, int nsku); // 'nsku' looks like its length | it: ASYNC_COPY(nsku)
ASYNC void vague(const char *text, int max); // 'max' looks like its length | it: ASYNC_STRING
ASYNC void by_pointer(const char *in, ASYNC_BORROW size_t *len); // 'len' looks like its length | it: ASYNC_COPY(*len)
ASYNC void order(const char *sku, int count); // 'count' looks like its length | it: ASYNC_STRING, ASYNC_COPY(count)
ASYNC void save(const char *path, ASYNC_COPY(n) const void *data, size_t n); // 'n' looks like its length | it: ASYNC_STRING
enum width { NARROW = 4 };
struct shape { int rows, columns; };
ASYNC void by_enum(const char *key, enum width key_size); // 'key_size' looks like its length | ASYNC_COPY(key_size)
ASYNC void by_struct(const char *data, struct shape shape); // 'shape' looks like its length | ASYNC_COPY(count)
ASYNC void picture(const char *pixels, int w, int h); // 'w' looks like its length | ASYNC_COPY
void declared_twice(const char *name, int flags);
ASYNC void declared_twice(const char *data, int len); // 'len' looks like its length | it: ASYNC_COPY(len)

ASYNC void range(const char *begin, // it and parameter 'end' look like the two ends | it: ASYNC_BORROW
                 const char *end); // it and parameter 'begin' look like the two ends | it: ASYNC_BORROW
ASYNC void half_marked(ASYNC_BORROW const char *first, const char *last); // two ends | it: ASYNC_BORROW
ASYNC void far_end(const char *s, int flags, ASYNC_BORROW const void *limit); // two ends | it: ASYNC_BORROW
ASYNC void unnamed_range(const char *, ASYNC_BORROW const char *); // two ends | ASYNC_BORROW

struct token { int kind; const char *start; };
ASYNC ASYNC_BORROW char *find(const char *s, int c); // the result could be left pointing | it: ASYNC_BORROW
ASYNC ASYNC_BORROW struct token first_token(const char *s); // the result could be left pointing | it: ASYNC_BORROW
ASYNC long parse(const char *s, ASYNC_BORROW char **rest, int base); // 'rest' could be left pointing | it: ASYNC_BORROW
ASYNC void scan(const char *s, ASYNC_STATIC struct token *out); // 'out' could be left pointing | it: ASYNC_BORROW
ASYNC void lex(const char *s, ASYNC_BORROW struct token **out); // 'out' could be left pointing | it: ASYNC_BORROW
ASYNC void split(const char *s, ASYNC_BORROW char ***words); // 'words' could be left pointing | it: ASYNC_BORROW
ASYNC void cut(const char *s, ASYNC_BORROW struct iovec *part); // 'part' could be left pointing | it: ASYNC_BORROW
ASYNC ASYNC_BORROW struct token **tokens(const char *s); // the result could be left pointing | it: ASYNC_BORROW

/* These are strings. */
ASYNC void date(const char *s, ASYNC_BORROW struct tm *out, ASYNC_BORROW int **cells, struct shape shape);
ASYNC void send_mail(const char *from, const char *to, int attempt);
ASYNC void deposit(const char *account, long amount);
ASYNC void store(const char *name, ASYNC_COPY(value_len) const char *value, size_t value_len);
ASYNC void person(const char *first, ASYNC_STRING const char *last);
ASYNC void print(ASYNC_BORROW FILE *file, const char *line, bool);
ASYNC void look(const char *s, ASYNC_BORROW const struct token *token, ASYNC_BORROW int *out);
ASYNC ASYNC_STRING const char *trimmed(const char *s);
ASYNC ASYNC_STATIC const char *translated(const char *s);
