/* A stand-in for a partner's webhook. It takes each order only at the third attempt. */
#include "listen.h"
#include "log.h"

#include <event2/buffer.h>
#include <event2/event.h>
#include <stdlib.h>
#include <string.h>

enum {
    ATTEMPTS_NEEDED = 3,
    ORDERS_REMEMBERED = 4096
};

static void on_post(struct evhttp_request *request, void *unused)
{
    (void)unused;
    static unsigned attempts[ORDERS_REMEMBERED];
    char form[32] = "";
    evbuffer_remove(evhttp_request_get_input_buffer(request), form, sizeof form - 1);
    unsigned long order = strtoul(form + strlen("order="), NULL, 10);
    bool taken = ++attempts[order % ORDERS_REMEMBERED] % ATTEMPTS_NEEDED == 0;
    log_line("%s order %lu", taken ? "took" : "refused", order);
    evhttp_send_reply(request, taken ? HTTP_NOCONTENT : HTTP_SERVUNAVAIL, NULL, NULL);
}

int main(int argc, char **argv)
{
    struct event_base *base = event_base_new();
    struct evhttp *server = base ? evhttp_new(base) : NULL;
    require(server, "cannot start libevent");
    evhttp_set_cb(server, "/hook", on_post, NULL);
    listen_on_loopback(server, argc > 1 ? argv[1] : "0");
    return event_base_dispatch(base) != 0;
}
