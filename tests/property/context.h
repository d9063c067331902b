/*
 * In a round that enables CONTEXT, calls have two decorators, bodies use a per-thread resource, and
 * retuning changes the thread hooks. Whatever is captured, opened or started must be undone once.
 */
#ifndef TESTS_CONTEXT_H
#define TESTS_CONTEXT_H

#include "dice.h"

#include <asyncgen/async.h>

void context_begin(void);
void context_choose_hooks(struct async_config *config, struct dice *dice);
/* In a body. */
void context_use(void);
/* After the drain, once every future has been released. */
void context_end(void);

#endif
