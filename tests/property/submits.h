/* The moves that submit calls. */
#ifndef TESTS_SUBMITS_H
#define TESTS_SUBMITS_H

#include "hand.h"

struct ticket *submit(struct hand hand);
/* Returns somebody else's future from the table, or else a new one. */
struct ticket *obtain(struct hand hand);
/* Makes a call that nobody waits for. */
void fire(struct hand hand);
/* Makes many calls at once. Cancelling most of a long queue has it compacted. */
void burst(struct hand hand);
void fork_tree(struct hand hand);
void repeat(struct hand hand);

#endif
