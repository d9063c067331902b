/* beanstalkd's side. It speaks the server's text protocol, on the file `socket`. */
#include "../native/system.h"
#include "queue.h"
#include "workers.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    LINE_BYTES = 256
};

struct connection {
    FILE *in, *out;
};

static struct connection producers[MOST_PRODUCERS];
static bool keeps_finished;

static struct connection connect_to_server(void)
{
    struct sockaddr_un address = {AF_UNIX, "socket"};
    int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0 || connect(descriptor, (struct sockaddr *)&address, sizeof address) != 0)
        die("cannot connect to beanstalkd: %s", strerror(errno));
    struct connection connection = {fdopen(descriptor, "r"), fdopen(descriptor, "w")};
    if (!connection.in || !connection.out)
        die("out of memory");
    return connection;
}

/* Sends what has been written, and reads a line that must begin with `word`. Returns the rest. */
static char *read_reply(struct connection connection, const char *word, char line[LINE_BYTES])
{
    if (fflush(connection.out) != 0 || !fgets(line, LINE_BYTES, connection.in))
        die("beanstalkd has gone");
    line[strcspn(line, "\r")] = '\0';
    if (strncmp(line, word, strlen(word)) != 0)
        die("beanstalkd said '%s', not '%s'", line, word);
    return line + strlen(word);
}

/* Each `reserve` but the first is sent together with the end of the job before. */
__attribute__((noreturn)) static void *work(void *unused)
{
    (void)unused;
    struct connection connection = connect_to_server();
    char line[LINE_BYTES];
    fputs("reserve\r\n", connection.out);
    for (;;) {
        long id = strtol(read_reply(connection, "RESERVED ", line), NULL, 10);
        note_start(read_reply(connection, "", line));
        fprintf(connection.out, keeps_finished ? "bury %ld 0\r\n" : "delete %ld\r\n", id);
        fputs("reserve\r\n", connection.out);
        read_reply(connection, keeps_finished ? "BURIED" : "DELETED", line);
        note_end();
    }
}

static void serve(const char *variant)
{
    keeps_finished = strcmp(variant, "bury") == 0;
    for (int i = 0; i < THREADS_A_WORKER; i++)
        start_thread(work, NULL);
    note_ready();
    pause();
}

static void open_producers(long count)
{
    for (long i = 0; i < count; i++)
        producers[i] = connect_to_server();
}

/* The protocol has no batches, so a batch is sent whole before any reply is read. */
static void put(long producer, long first, long count)
{
    char line[LINE_BYTES];
    for (long i = 0; i < count; i++)
        fprintf(producers[producer].out, "put 0 0 60 %d\r\n%s\r\n", PAYLOAD_BYTES,
                payload_of(first + i).text);
    for (long i = 0; i < count; i++)
        read_reply(producers[producer], "INSERTED ", line);
}

const struct queue queue = {.serve = serve, .open = open_producers, .put = put};
