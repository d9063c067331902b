#include "listen.h"

#include "log.h"

#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>

struct evhttp_bound_socket *listen_on_loopback(struct evhttp *server, const char *port)
{
    signal(SIGPIPE, SIG_IGN); /* or a write to a client that has gone would end the process */
    char *end;
    long number = strtol(port, &end, 10);
    require(*port && !*end && number >= 0 && number <= UINT16_MAX,
            "the port must be a number from 0 to 65535");
    struct evhttp_bound_socket *listener =
        evhttp_bind_socket_with_handle(server, "127.0.0.1", (uint16_t)number);
    struct sockaddr_in address = {0};
    socklen_t length = sizeof address;
    require(listener && getsockname(evhttp_bound_socket_get_fd(listener),
                                    (struct sockaddr *)&address, &length) == 0,
            "cannot listen on that port");
    log_line("listening on http://127.0.0.1:%d", ntohs(address.sin_port));
    return listener;
}
