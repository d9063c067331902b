/* Following the process through fork, and through the end of its main thread. */
#ifndef ASYNCGEN_PROCESS_H
#define ASYNCGEN_PROCESS_H

#include <stdatomic.h>

/* Set in the child of a fork, until it first uses the runtime. */
extern atomic_bool async__child_is_new;

/* From the constructor. */
void async__process_set_up(void);
/* When the runtime starts, and when a child first uses it. Needs the registry's lock. */
void async__process_start(void);

#endif
