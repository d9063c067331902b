/* The steps of a turn, which store/turn.h specifies. Each runs within a write transaction. */
#ifndef ASYNCGEN_DURABLE_SQLITE_STEPS_H
#define ASYNCGEN_DURABLE_SQLITE_STEPS_H

#include "sqlite/session.h"

/* attempts.c */
void async__sqlite_give_back(struct session *session, const char *executor, int64_t claim);
void async__sqlite_end(struct session *session, struct ending *endings);
void async__sqlite_renew(struct session *session, struct renewal *renewal, int64_t lease);
void async__sqlite_cancel(struct session *session, struct cancellation *cancellation);
void async__sqlite_reap(struct session *session, struct turn *turn);
int64_t async__sqlite_next_expiry(struct session *session, const char *executor);

/* insert.c */
void async__sqlite_insert(struct session *session, struct new_call *calls);
void async__sqlite_fire(struct session *session, const char *executor, struct schedule *schedule);

/* admit.c */
void async__sqlite_admit(struct session *session, struct turn *turn);
int64_t async__sqlite_next_due(struct session *session, const char *executor);

/* claim.c */
void async__sqlite_claim(struct session *session, struct turn *turn);

/* turn.c: all of them, in order. */
void async__sqlite_take_steps(struct session *session, struct turn *turn);

#endif
