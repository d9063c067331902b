/*
 * The futex event of runtime/os/sleep.c, on which workers and waiters sleep. Two threads each raise
 * a bit; the owner waits, clears what it has seen, and waits again until it has had both. A futex
 * wait may also end at a signal or a deadline.
 */
#define ASLEEP 4

byte bits;
bool in_kernel;

active [2] proctype raiser()
{
    byte before;
    atomic { before = bits; bits = bits | (1 << _pid) }
    if :: before == ASLEEP -> in_kernel = false :: else fi
}

active proctype owner()
{
    byte had, seen;
    bool expired;
    do
    :: had == 3 -> break
    :: else ->
        atomic { seen = bits & 3; bits = bits | ASLEEP; expired = false }
        do
        :: seen || expired -> break
        :: else ->
#ifdef FAULT_SLEEP_WITHOUT_COMPARING
            in_kernel = true;
#else
            in_kernel = (bits == ASLEEP);
#endif
            if
            :: skip -> !in_kernel
            :: in_kernel = false
            :: in_kernel = false; expired = true
            fi;
            seen = bits & 3
        od;
        had = had | seen;
#ifdef FAULT_CLEAR_EVERY_BIT
        bits = 0
#else
        bits = bits & (3 - seen)
#endif
    od
}
