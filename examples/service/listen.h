/* Listening on the loopback interface, for the service and for the stand-in webhook. */
#ifndef LISTEN_H
#define LISTEN_H

#include <event2/http.h>

/* Listens on that port, or with "0" on one that the system picks, and logs which; or exits. */
struct evhttp_bound_socket *listen_on_loopback(struct evhttp *server, const char *port);

#endif
