/* Joins libevent's loop to the marked functions. Call both on the main thread. */
#ifndef GLUE_H
#define GLUE_H

#include "http.h"

/* Takes over `call`, and answers the request on the loop when it has ended. Does not wait. */
void answer_with(struct request *request, ASYNC_FUTURE(long) call);
/* Runs the loop until SIGTERM has come and every request has been answered. */
void serve(struct event_base *base);

#endif
