/* Makes allocations or thread starts fail. The linker sends the runtime's calls here. */
#ifndef TESTS_INJECT_H
#define TESTS_INJECT_H

#include <stdbool.h>
#include <stdio.h>

enum resource {
    MEMORY,
    THREADS
};

struct fault {
    enum resource resource;
    unsigned nth;    /* from 1, counting the requests of all threads */
    bool persistent; /* every later request fails too */
};

/* Before the first fork. What is injected in a child then shows in the parent. */
void inject_prepare(void);
/* In the parent: forgets the last child's count. */
void inject_reset(void);
void inject_begin(struct fault chosen);
void inject_end(void);
/* While paused, requests are neither counted nor failed. */
void inject_pause(bool paused);
/* How many requests have failed. */
unsigned injected(void);
/* Whether any child has asked for memory to pool tasks in. */
bool task_pool_was_used(void);
/* Threads that this process has started and not joined. */
int unjoined_threads(void);
/* Writes the address in the program's file of each call that has been made to fail. */
void write_failed_sites(FILE *out);

#endif
