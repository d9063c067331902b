/* Makes calls, and writes to the ledger what was offered and what the store said. */
#ifndef PRODUCER_H
#define PRODUCER_H

/*
 * Makes one call of the function of that name, and does not wait for it to run. Returns 0, or an
 * error that it has also printed.
 */
int submit(const char *function, const char *name, int ms, int delay_ms);
/*
 * Makes a random mix of single calls, delayed calls and batches, with keys, priorities and planned
 * failures, and reads some of their results. It ends after `rounds`, or on SIGTERM. Returns the
 * last error with which a call was refused, or 0.
 */
int produce(long rounds);

#endif
