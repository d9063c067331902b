/* Chooses what the threads and the bodies of a round do next. */
#ifndef TESTS_MOVES_H
#define TESTS_MOVES_H

#include "ledger.h"

/* One random move, for a thread of the program. */
void move(struct dice *dice);
/* For a body: now and then, a call of its own. It waits only for what it has made itself. */
void move_in_body(struct ticket *ticket);

#endif
