#include "proxy.h"

#include "require.h"
#include "server.h"

#include <poll.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <sys/un.h>

enum {
    LISTENER,
    CLIENT,
    SERVER,
    SOCKETS,
    MOST_DROPS = 4
};

static struct {
    pthread_t thread;
    struct sockaddr_un own, server;
    _Atomic enum proxy_mode mode;
    atomic_uint rounds, round_trips;
    atomic_bool is_stopping;
    /* The rest belongs to the thread. */
    int sockets[SOCKETS];
    int dropped[MOST_DROPS]; /* sockets to the server, which stay open until the thread ends */
    size_t dropped_count;
    bool has_server_spoken;
} proxy;

static void hang_up(void)
{
    for (int i = CLIENT; i <= SERVER; i++) {
        if (proxy.sockets[i] >= 0)
            close(proxy.sockets[i]);
        proxy.sockets[i] = -1;
    }
}

static void take_connection(void)
{
    hang_up();
    int client = accept4(proxy.sockets[LISTENER], NULL, NULL, SOCK_CLOEXEC);
    int server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    REQUIRE(client >= 0 && server >= 0 &&
            connect(server, (struct sockaddr *)&proxy.server, sizeof proxy.server) == 0);
    proxy.sockets[CLIENT] = client;
    proxy.sockets[SERVER] = server;
}

static void pass_on(int from, enum proxy_mode mode)
{
    char bytes[1 << 16];
    ssize_t count = read(proxy.sockets[from], bytes, sizeof bytes);
    bool drops = mode == (from == SERVER ? PROXY_DROPS_REPLY : PROXY_DROPS_CLIENT);
    proxy.round_trips += from == CLIENT && proxy.has_server_spoken;
    proxy.has_server_spoken = from == SERVER;
    if (count > 0 && !(drops && from == SERVER))
        count = send(proxy.sockets[CLIENT + SERVER - from], bytes, (size_t)count, MSG_NOSIGNAL);
    if (drops) {
        REQUIRE(proxy.dropped_count < MOST_DROPS);
        proxy.dropped[proxy.dropped_count++] = proxy.sockets[SERVER];
        proxy.sockets[SERVER] = -1;
        proxy.mode = PROXY_PASSES;
    }
    if (count <= 0 || drops)
        hang_up();
}

static void *serve(void *unused)
{
    for (; !proxy.is_stopping; proxy.rounds++) {
        enum proxy_mode mode = proxy.mode;
        struct pollfd events[SOCKETS];
        for (int i = 0; i < SOCKETS; i++) {
            bool is_ignored = (mode == PROXY_IS_SILENT && i != LISTENER) ||
                              (mode == PROXY_HOLDS_REPLIES && i == SERVER);
            events[i] = (struct pollfd){is_ignored ? -1 : proxy.sockets[i], POLLIN, 0};
        }
        poll(events, SOCKETS, 2);
        if (events[LISTENER].revents)
            take_connection();
        else if (events[CLIENT].revents || events[SERVER].revents)
            pass_on(events[CLIENT].revents ? CLIENT : SERVER, mode);
    }
    hang_up();
    while (proxy.dropped_count)
        close(proxy.dropped[--proxy.dropped_count]);
    return unused;
}

static struct sockaddr_un socket_for(const char *port)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path, sizeof address.sun_path, "%s/.s.PGSQL.%s", server_folder(),
                   port);
    return address;
}

const char *proxy_start(void)
{
    proxy.own = socket_for(PROXY_PORT);
    proxy.server = socket_for(PQport(connection()));
    proxy.mode = PROXY_PASSES;
    proxy.is_stopping = false;
    proxy.sockets[CLIENT] = proxy.sockets[SERVER] = -1;
    int listener = proxy.sockets[LISTENER] = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    REQUIRE(listener >= 0 && bind(listener, (struct sockaddr *)&proxy.own, sizeof proxy.own) == 0 &&
            listen(listener, 8) == 0 && pthread_create(&proxy.thread, NULL, serve, NULL) == 0);
    return text_of("%s&port=" PROXY_PORT, seam_address());
}

void proxy_set(enum proxy_mode mode)
{
    proxy.mode = mode;
    unsigned before = proxy.rounds;
    AWAIT(proxy.rounds != before);
}

void proxy_stop(void)
{
    proxy.is_stopping = true;
    pthread_join(proxy.thread, NULL);
    close(proxy.sockets[LISTENER]);
    unlink(proxy.own.sun_path);
}

unsigned proxy_round_trips(void)
{
    return proxy.round_trips;
}
