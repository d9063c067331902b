#include "os/id.h"

#include "os/clock.h"

#include <stdatomic.h>
#include <sys/random.h>
#include <unistd.h>

static char *write_digits(char *text, uint64_t value, unsigned digits)
{
    while (digits--)
        *text++ = "0123456789abcdef"[value >> 4 * digits & 0xF];
    return text;
}

void async__new_call_id(char id[ASYNC_ID_SIZE])
{
    /* These keep ids apart even in a sandbox that forbids getentropy. */
    static _Atomic uint64_t made;
    uint64_t bits[] = {(uint64_t)clock_now(), atomic_fetch_add(&made, 1)};
    (void)!getentropy(bits, sizeof bits);
    char *end = write_digits(id, (uint64_t)(clock_read(CLOCK_REALTIME) / MILLISECOND), 12);
    *write_digits(write_digits(end, bits[0], 16), bits[1], 4) = '\0';
}
