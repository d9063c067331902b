/* The bodies' bookkeeping: a count and a sum for each thread, on a cache line of its own. */
#ifndef BENCH_TALLY_H
#define BENCH_TALLY_H

/* Records one call. Ends the program on a thread that has called tally_forbid. */
void tally(long value);
/* Marks this thread as a caller, on which no body may run. */
void tally_forbid(void);
/* Waits, mostly asleep, until `calls` have been recorded. */
void tally_await(long calls);
/* Ends the program unless the records agree, then clears them. No body may be running. */
void tally_check(long calls, long sum, long most_threads);

#endif
