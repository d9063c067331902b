/*
 * The bodies of the calls in service.h. They check that calls with equal keys never overlap, keep
 * their order and keep their key between attempts; that a call's attempts never overlap and are
 * numbered in turn; and that no limit is exceeded.
 */
#ifndef TESTS_ATTEMPTS_H
#define TESTS_ATTEMPTS_H

#include "ledger.h"

enum {
    KEYS = 3
};

extern const char *const key_names[KEYS];

/* The monotonic clock, in ns. */
int64_t attempts_clock(void);

/* An attempt calls these two in turn. It may leave the second to a call whose future it returns. */
void attempt_begins(struct ticket *ticket);
struct ticket *attempt_work(struct ticket *ticket);
/* One run of a repeated call, which has no ticket. */
void attempt_tick(unsigned key);

#endif
