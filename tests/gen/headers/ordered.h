/* Every sort of key and priority. ordering.sh checks how each is described to the runtime. */
#ifndef ORDERED_H
#define ORDERED_H

#include <asyncgen/async.h>
#include <stdint.h>
#include <stdlib.h>

struct account;
enum level {
    LEVEL_LOW = -1,
    LEVEL_HIGH = 1
};
typedef ASYNC_STATIC const char *topic;
typedef void handler(ASYNC_KEY long id, ASYNC_PRIORITY int level);

ASYNC void text_beside_size(ASYNC_KEY const char *data, size_t size);
ASYNC void text_before_end(ASYNC_KEY const char *begin, const char *end);
ASYNC void text_beside_numbers(const char *data, ASYNC_KEY size_t size, ASYNC_PRIORITY int count);
ASYNC void static_text(ASYNC_KEY topic name);
ASYNC void owned_text(ASYNC_OWN(free) ASYNC_KEY const char *name);
ASYNC void writable_text(ASYNC_KEY ASYNC_STRING char *name);
ASYNC void unsigned_text(ASYNC_KEY ASYNC_STRING const unsigned char *name);
ASYNC void bounded_text(ASYNC_KEY ASYNC_STRING const char name[8]);

ASYNC void object(ASYNC_KEY ASYNC_BORROW struct account *account);
ASYNC void memory(ASYNC_KEY ASYNC_OWN(free) void *block);
ASYNC void octets(ASYNC_KEY ASYNC_STATIC const uint8_t *buffer);

ASYNC void narrow(ASYNC_KEY int8_t id, ASYNC_PRIORITY uint8_t level);
ASYNC void broad(ASYNC_PRIORITY const int64_t level, ASYNC_KEY uint64_t id);
ASYNC void flag_and_enum(ASYNC_KEY bool side, ASYNC_PRIORITY enum level level);
ASYNC void letter(ASYNC_KEY char initial);
ASYNC void own_count(ASYNC_KEY unsigned n, ASYNC_COPY(n) const int *values);

ASYNC handler by_typedef;
void redeclared(ASYNC_KEY int id);
ASYNC void redeclared(int id);

ASYNC_ON("forks") int keyed_fork(ASYNC_KEY int id);
ASYNC_ON("forks") int urgent_fork(ASYNC_PRIORITY int level);

#endif
