/* Short pieces of work that between them use each part of the runtime. */
#ifndef TESTS_WORKLOADS_H
#define TESTS_WORKLOADS_H

enum {
    WORKLOADS = 7
};
extern void (*const workloads[WORKLOADS])(void);

void use_every_feature(void);
/* Requires that each has done some work. Call it once in a process. */
void start_every_kind_of_thread(void);
void do_nothing(void *unused);

#endif
