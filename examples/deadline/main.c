/* One scope's deadline stops a socket read, a libcurl transfer and an SQLite query. */
#include "blocked.async.h"

#include <curl/curl.h>
#include <err.h>
#include <netinet/in.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    LIMIT_MS = 500
};

static const char endless_query[] =
    "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers)"
    " SELECT count(*) FROM numbers";

/* The kernel completes connections to this listener, and nobody ever answers them. */
static int listen_silently(char *url, size_t room)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) || listen(listener, 1) ||
        getsockname(listener, (struct sockaddr *)&address, &size))
        err(1, "cannot listen");
    snprintf(url, room, "http://127.0.0.1:%d/", ntohs(address.sin_port));
    return listener;
}

static void report(const char *what, ASYNC_FUTURE(double) call, double deadline)
{
    double stopped;
    int error = async_take(call, &stopped);
    if (error == ASYNC_ECANCELLED)
        printf("the %s was cancelled before it started\n", what);
    else if (error)
        warnx("%s", async_last_error());
    else
        printf("the %s stopped %.1f ms after the deadline\n", what, stopped - deadline);
}

int main(void)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair))
        err(1, "cannot make a socket");
    if (curl_global_init(CURL_GLOBAL_DEFAULT))
        errx(1, "cannot start libcurl");
    char url[32];
    int listener = listen_silently(url, sizeof url);

    double deadline = now_ms() + LIMIT_MS;
    async_scope *scope = async_scope_open(async_millis(LIMIT_MS));
    ASYNC_FUTURE(double) reading = read_socket_async(pair[0]);
    ASYNC_FUTURE(double) transfer = fetch_async(url);
    ASYNC_FUTURE(double) query = run_query_async(endless_query);
    int outcome = async_take(async_scope_close(scope), NULL);
    printf("%s\n", outcome ? async_last_error() : "the scope ended in time");

    /* Every member has ended, so none of these waits, and the sockets can be closed. */
    report("socket read", reading, deadline);
    report("libcurl transfer", transfer, deadline);
    report("SQLite query", query, deadline);
    close(pair[0]);
    close(pair[1]);
    close(listener);
    curl_global_cleanup();
    return outcome != ASYNC_ETIMEOUT;
}
