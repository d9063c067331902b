#include "blocked.impl.h"

#include <curl/curl.h>
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sqlite3.h>
#include <time.h>
#include <unistd.h>

double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Reads and drops what arrives. Returns ASYNC_ECANCELLED, 0 at the end, or an errno value. */
static int read_until_stopped(int descriptor)
{
    int cancel = async_cancel_fd();
    if (cancel < 0)
        return errno;
    struct pollfd watched[] = {{.fd = cancel, .events = POLLIN},
                               {.fd = descriptor, .events = POLLIN}};
    for (;;) {
        if (poll(watched, 2, -1) < 0) {
            if (errno == EINTR)
                continue;
            return errno;
        }
        if (watched[0].revents)
            return ASYNC_ECANCELLED;
        char buffer[256];
        ssize_t length = read(descriptor, buffer, sizeof buffer);
        if (length <= 0)
            return length ? errno : 0;
    }
}

double read_socket(int descriptor)
{
    int code = read_until_stopped(descriptor);
    if (code != ASYNC_ECANCELLED)
        async_fail(code, "the read ended: %s", code ? async_strerror(code) : "end of file");
    return now_ms();
}

/* Returns NULL if it was asked to stop, or else why the transfer ended. */
static const char *transfer_until_stopped(CURLM *multi)
{
    struct curl_waitfd cancel = {.fd = async_cancel_fd(), .events = CURL_WAIT_POLLIN};
    if (cancel.fd < 0)
        return async_strerror(errno);
    while (!async_cancel_requested()) {
        int count;
        CURLMcode code = curl_multi_perform(multi, &count);
        const CURLMsg *ended = curl_multi_info_read(multi, &count);
        if (ended)
            return curl_easy_strerror(ended->data.result);
        if (!code)
            code = curl_multi_poll(multi, &cancel, 1, INT_MAX, NULL);
        if (code)
            return curl_multi_strerror(code);
    }
    return NULL;
}

double fetch(const char *url)
{
    CURLM *multi = curl_multi_init();
    CURL *easy = curl_easy_init();
    const char *problem = "cannot set it up";
    if (multi && easy && !curl_easy_setopt(easy, CURLOPT_URL, url) &&
        !curl_easy_setopt(easy, CURLOPT_PROXY, "") &&
        !curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L) && !curl_multi_add_handle(multi, easy)) {
        problem = transfer_until_stopped(multi);
        curl_multi_remove_handle(multi, easy);
    }
    curl_easy_cleanup(easy);
    curl_multi_cleanup(multi);
    if (problem)
        async_fail(EIO, "the transfer ended: %s", problem);
    return now_ms();
}

static void interrupt(void *connection)
{
    sqlite3_interrupt(connection);
}

/*
 * SQLite forgets an interrupt that comes while no statement is running, so a cancel just before the
 * query would be lost. `guard` is left in mid-run, which makes SQLite keep the interrupt.
 */
static int query_until_stopped(sqlite3 *connection, const char *sql)
{
    sqlite3_stmt *guard;
    int code = sqlite3_prepare_v2(connection, "SELECT 1", -1, &guard, NULL);
    if (!code)
        code = sqlite3_step(guard);
    if (code == SQLITE_ROW) {
        code = async_on_cancel(interrupt, connection)
                   ? SQLITE_NOMEM
                   : sqlite3_exec(connection, sql, NULL, NULL, NULL);
        /* The connection is closed before the body returns, so the callback must go first. */
        async_off_cancel(interrupt, connection);
    }
    sqlite3_finalize(guard);
    return code;
}

double run_query(const char *sql)
{
    sqlite3 *connection;
    int code = sqlite3_open(":memory:", &connection);
    if (!code)
        code = query_until_stopped(connection, sql);
    sqlite3_close(connection);
    if (code != SQLITE_INTERRUPT)
        async_fail(code, "the query ended: %s", sqlite3_errstr(code));
    return now_ms();
}
