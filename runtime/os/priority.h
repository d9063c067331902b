/*
 * A thread inherits its creator's nice value, and without privilege can never lower it again. So
 * while any thread has a priority of its own, a starter thread that has none creates threads for
 * it.
 */
#ifndef ASYNCGEN_OS_PRIORITY_H
#define ASYNCGEN_OS_PRIORITY_H

#include <stddef.h>

/* Sets the calling thread's nice value. Returns 0 or an errno value. */
int async__priority_enter(int nice);
/* Before that thread ends. Does nothing on any other. */
void async__priority_leave(void);
/* As async__thread_start, but the new thread does not inherit a priority that was set here. */
int async__start_at_usual_priority(void *(*run)(void *), void *argument, size_t stack_size);
void async__priority_forget(void);

#endif
