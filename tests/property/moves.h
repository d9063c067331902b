/* What the threads of a round do. They pass futures to each other across a table. */
#ifndef TESTS_MOVES_H
#define TESTS_MOVES_H

#include "ledger.h"

/* One random move, for a thread of the program. */
void move(struct dice *dice);
/* For a body: now and then, a call of its own. It waits only for what it has made itself. */
void move_in_body(struct ticket *ticket);
/* After the drain: everything left on the table must have settled. */
void clear_table(void);

#endif
