/*
 * proxy SOCKET: listens on a free port of the loopback interface, prints that port, and relays each
 * connection to the Unix socket. While it is stopped by SIGSTOP, its clients hear nothing, as if
 * their network had been cut.
 */
#include <err.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static struct sockaddr_un server = {.sun_family = AF_UNIX};

static bool pass_on(int from, int to)
{
    char bytes[16384];
    ssize_t length = read(from, bytes, sizeof bytes);
    return length > 0 && send(to, bytes, (size_t)length, MSG_NOSIGNAL) == length;
}

static void *relay(void *client)
{
    struct pollfd ends[] = {{*(int *)client, POLLIN, 0},
                            {socket(AF_UNIX, SOCK_STREAM, 0), POLLIN, 0}};
    free(client);
    bool is_open = connect(ends[1].fd, (struct sockaddr *)&server, sizeof server) == 0;
    while (is_open && poll(ends, 2, -1) > 0)
        for (int i = 0; i < 2 && is_open; i++)
            is_open = !ends[i].revents || pass_on(ends[i].fd, ends[1 - i].fd);
    close(ends[0].fd);
    close(ends[1].fd);
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc != 2 || strlen(argv[1]) >= sizeof server.sun_path)
        errx(2, "usage: proxy SOCKET");
    memcpy(server.sun_path, argv[1], strlen(argv[1]));
    prctl(PR_SET_PDEATHSIG, SIGKILL);

    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) != 0 ||
        bind(listener, (struct sockaddr *)&address, size) != 0 || listen(listener, 64) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0)
        err(EXIT_FAILURE, "cannot listen");
    printf("%d\n", ntohs(address.sin_port));
    (void)fflush(stdout);

    for (;;) {
        pthread_t thread;
        int *client = malloc(sizeof *client);
        if (!client || (*client = accept(listener, NULL, NULL)) < 0 ||
            pthread_create(&thread, NULL, relay, client) != 0)
            err(EXIT_FAILURE, "cannot take a connection");
        pthread_detach(thread);
    }
}
