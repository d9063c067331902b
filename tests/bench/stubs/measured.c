#include "measured.impl.h"

#include "../native/peer.h"

enum {
    SLOW_ROUNDS = 128
};

void note(long value)
{
    tally(value);
}

void note_slowly(long value)
{
    uint64_t state = (uint64_t)value + 1;
    for (int i = 0; i < SLOW_ROUNDS; i++) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
    }
    /* Xorshift never reaches zero, which no compiler knows. */
    tally(state ? value : -1);
}

void note_text(const char *text)
{
    tally((text[0] & 63) | (text[1] & 63) << 6 | (text[TEXT_LENGTH - 2] & 63) << 12 |
          (text[TEXT_LENGTH - 1] & 63) << 18);
}

void note_block(const int64_t *words)
{
    tally((words[0] + words[BLOCK_WORDS - 1]) / 2);
}

void note_difference(long left, long right)
{
    tally(left - right);
}

long reply(long value)
{
    return answer(value);
}

void hold(void *barrier)
{
    pthread_barrier_wait(barrier);
    pthread_barrier_wait(barrier);
}

long fib(int n)
{
    if (n < 2)
        return n;
    fib_mark(n);
    struct fib_frame left;
    fib_fork(&left, n - 1);
    long right = fib_direct(n - 2);
    return fib_join(&left) + right;
}
