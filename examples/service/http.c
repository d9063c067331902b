#include "http.h"

#include "listen.h"
#include "log.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/keyvalq_struct.h>
#include <stdlib.h>

enum {
    HTTP_CREATED = 201,
    MOST_BYTES = 8192
};

static struct evhttp *server;
static struct evhttp_bound_socket *listener;
static http_route *router;
static uintptr_t request_count;

static void reply(struct request *request, int status, const char *text)
{
    log_line("answered %d: %s", status, text);
    evbuffer_add_printf(evhttp_request_get_output_buffer(request->http), "%s\n", text);
    if (request->hang_up)
        event_free(request->hang_up);
    evhttp_send_reply(request->http, status, NULL, NULL);
    free(request);
}

void http_refuse(struct request *request, int status, const char *reason)
{
    reply(request, status, reason);
}

void http_answer(struct request *request, const long *row, const struct async_error *error)
{
    if (error) {
        reply(request, error->code == ASYNC_EREJECTED ? HTTP_SERVUNAVAIL : HTTP_INTERNAL,
              error->message);
        return;
    }
    char text[32];
    snprintf(text, sizeof text, "%ld", *row);
    reply(request, HTTP_CREATED, text);
}

/* libevent does not read a connection while its request is unanswered, so it misses a hang-up. */
static void on_readable(evutil_socket_t descriptor, short events, void *context)
{
    (void)events;
    struct request *request = context;
    char byte;
    if (recv(descriptor, &byte, 1, MSG_PEEK) > 0)
        return; /* it is the client's next request */
    async_cancel(request->call);
    request_id = request->id;
    log_line("the client hung up");
    request_id = NULL;
}

static bool watch_for_hang_up(struct request *request)
{
    struct evhttp_connection *connection = evhttp_request_get_connection(request->http);
    evutil_socket_t descriptor = bufferevent_getfd(evhttp_connection_get_bufferevent(connection));
    request->hang_up = event_new(evhttp_connection_get_base(connection), descriptor, EV_READ,
                                 on_readable, request);
    return request->hang_up && event_add(request->hang_up, NULL) == 0;
}

static void on_request(struct evhttp_request *http, void *unused)
{
    (void)unused;
    struct request *request = malloc(sizeof *request);
    if (!request) {
        evhttp_send_error(http, HTTP_SERVUNAVAIL, NULL);
        return;
    }
    set_request_id(++request_count);
    *request = (struct request){.http = http, .id = request_id};
    log_line("received %s", evhttp_request_get_uri(http));

    const struct evhttp_uri *uri = evhttp_request_get_evhttp_uri(http);
    const char *path = evhttp_uri_get_path(uri), *parameters = evhttp_uri_get_query(uri);
    struct evkeyvalq query = {0};
    if (!listener)
        http_refuse(request, HTTP_SERVUNAVAIL, "the service is stopping");
    else if (!watch_for_hang_up(request))
        http_refuse(request, HTTP_SERVUNAVAIL, "cannot watch the connection");
    else if (!path || evhttp_parse_query_str(parameters ? parameters : "", &query) != 0)
        http_refuse(request, HTTP_BADREQUEST, "cannot read the query");
    else
        router(request, path, &query);
    evhttp_clear_headers(&query);
    request_id = NULL;
}

void http_open(struct event_base *base, const char *port, http_route *route)
{
    router = route;
    server = base ? evhttp_new(base) : NULL;
    require(server, "cannot start libevent");
    evhttp_set_allowed_methods(server, EVHTTP_REQ_POST);
    evhttp_set_default_content_type(server, "text/plain");
    evhttp_set_max_headers_size(server, MOST_BYTES);
    evhttp_set_max_body_size(server, MOST_BYTES);
    evhttp_set_gencb(server, on_request, NULL);
    listener = listen_on_loopback(server, port);
}

void http_stop_listening(void)
{
    evhttp_del_accept_socket(server, listener);
    listener = NULL;
}

bool http_is_listening(void)
{
    return listener != NULL;
}

void http_close(struct event_base *base)
{
    /* One more turn writes the answers. Each is small enough for its socket's buffer. */
    event_base_loop(base, EVLOOP_ONCE | EVLOOP_NONBLOCK);
    evhttp_free(server);
}
