/* Lists of calls on their way to a store. Each has a reference to its future, if it has one. */
#ifndef ASYNCGEN_STORED_OUTGOING_H
#define ASYNCGEN_STORED_OUTGOING_H

#include "stored/remote.h"

/* Start it zeroed. */
struct outgoing_list {
    struct async_outgoing *first, *last;
};

void async__outgoing_add(struct outgoing_list *list, struct async_outgoing *call);
/*
 * Packs a call that `call` describes, into memory of its own. NULL, with a reason, if that fails.
 */
struct async_outgoing *async__outgoing_pack(const struct attachment *attachment,
                                            struct async_outgoing call, const void *frame,
                                            int *code, struct async_reason *reason);
/* From now on a cancel must go to the store. Drops the calls that have been cancelled already. */
void async__outgoing_seal(struct outgoing_list *list);
/* After the provider has stored or written them, since a call may have joined another. */
void async__outgoing_update_ids(const struct outgoing_list *list);

/* These two empty the list. The second fails the futures, each with a reference to `failure`. */
void async__outgoing_finish(struct outgoing_list *list);
void async__outgoing_fail(struct outgoing_list *list, struct failure *failure);

#endif
