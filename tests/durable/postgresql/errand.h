/* A turn that another thread takes, so that the test can act while it waits in the server. */
#ifndef TESTS_DURABLE_POSTGRESQL_ERRAND_H
#define TESTS_DURABLE_POSTGRESQL_ERRAND_H

#include "server.h"

struct errand {
    struct store *store;
    struct turn turn;
    pthread_t thread;
    enum store_status status;
    struct async_reason reason;
};

/* For the executor "jobs", with leases of an hour. Any thread may call it. */
enum store_status turn_on_any_thread(struct store *on, struct turn *turn, struct async_reason *why);

void errand_start(struct errand *errand);
enum store_status errand_finish(struct errand *errand);

/* Waits until the server has this many sessions that are waiting for an event, such as "SyncRep".
 */
void await_waiting(unsigned sessions, const char *event);

#endif
