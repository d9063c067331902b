/*
 * Reporting the calls that a fork has lost. Pending calls stay with the parent, so an ordinary fork
 * loses none. But after daemon(3) the parent ends without a drain. So the child remembers how many
 * calls were pending, and reports them if it finds that the parent has gone without draining. The
 * parent notes its drains in a page of memory that the two share.
 */
#ifndef ASYNCGEN_LOST_H
#define ASYNCGEN_LOST_H

#include "os/machine.h"

struct pending_calls {
    size_t all, repeated;
};

/* Before a fork, with no lock held. */
struct pending_calls async__lost_count(void);
/* Before a fork, and in its child. These need the registry's lock. */
void async__lost_before_fork(struct pending_calls pending);
void async__lost_start_child(void);

void async__lost_note_drain(bool exiting);

/*
 * These may run the uncaught-error handler. The first is for when a child first uses the runtime.
 */
void async__lost_check(void);
void async__lost_report_at_exit(void);

#endif
