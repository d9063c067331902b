#include "os/park.h"

#include "os/linux/time64.h"

#include <errno.h>

/* From the kernel's ABI; musl ships no linux/futex.h. WAIT_BITSET takes a monotonic deadline. */
enum {
    FUTEX_WAKE_PRIVATE = 128 | 1,
    FUTEX_WAIT_BITSET_PRIVATE = 128 | 9
};

bool async__park(_Atomic uint32_t *word, uint32_t expected, int64_t deadline)
{
    struct kernel_time until = kernel_time_of(deadline);
    return syscall(CALL_FUTEX, word, FUTEX_WAIT_BITSET_PRIVATE, expected,
                   deadline == NEVER ? NULL : &until, NULL, UINT32_MAX) == 0 ||
           errno != ETIMEDOUT;
}

void async__unpark(_Atomic uint32_t *word)
{
    syscall(CALL_FUTEX, word, FUTEX_WAKE_PRIVATE, INT32_MAX, NULL, NULL, 0);
}
