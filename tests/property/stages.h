/* The moves that build futures from other futures, or by hand. */
#ifndef TESTS_STAGES_H
#define TESTS_STAGES_H

#include "hand.h"

/* Consumes `input`, and returns the stage's ticket. */
struct ticket *add_stage(struct hand hand, ticket_future input);
/* Inline stages of plain values, which hand over to each other unless one is held or cancelled. */
void make_chain(struct hand hand);
void combine(struct hand hand);
/* Others may stage on the promise or cancel it while this thread settles or abandons it. */
void make_promise(struct hand hand);

#endif
