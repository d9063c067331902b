#include <asyncgen/async.h>
#include <stdlib.h>

struct ASYNC_SHARED(session_retain, session_release) session;
void session_retain(struct session *session);
void session_release(struct session *session);

ASYNC_ON("io") void send_mail(struct session *session, const char *to);
ASYNC ASYNC_OWN(free) char *encode(ASYNC_COPY(lines * 76) const char *text, int lines);
struct point {
    double x, y;
};
ASYNC ASYNC_AS(plot) void draw(ASYNC_BYTES(size) const struct point *points, size_t size);
ASYNC_ON("forks") long fib(int n);
ASYNC void bill(ASYNC_KEY const char *customer, int count, ASYNC_PRIORITY short urgency);
ASYNC_ON("forks") void renew(ASYNC_KEY struct session *session);
