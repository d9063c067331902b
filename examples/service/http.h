/* The HTTP server, with libevent. Only the loop's thread uses it. */
#ifndef HTTP_H
#define HTTP_H

#include <asyncgen/async.h>
#include <event2/event.h>

struct request {
    struct evhttp_request *http;
    struct event *hang_up;
    void *id;
    ASYNC_FUTURE(long) call;
};

/* Calls `route` for each POST, with its path and its query's parameters; or exits. */
struct evkeyvalq;
typedef void http_route(struct request *request, const char *path, const struct evkeyvalq *query);
void http_open(struct event_base *base, const char *port, http_route *route);

/* A route must lead to exactly one of these two, which free the request. */
void http_answer(struct request *request, const long *row, const struct async_error *error);
void http_refuse(struct request *request, int status, const char *reason);

/* Takes no more connections, and refuses new requests on those that are open. */
void http_stop_listening(void);
bool http_is_listening(void);
/* Sends the last answers, and closes every connection. */
void http_close(struct event_base *base);

#endif
