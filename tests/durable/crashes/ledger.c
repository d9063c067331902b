#include "ledger.h"

#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* SIGKILL can cut a write short between two pages, so no line may cross from one to the next. */
enum {
    LINE_SIZE = 128
};

static int descriptor;

static void open_ledger(void)
{
    descriptor = open("ledger", O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0)
        err(EXIT_FAILURE, "ledger");
}

static int ledger(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_ledger);
    return descriptor;
}

static void append(const char *event, pid_t process, const char *name, const char *id, long number)
{
    char line[LINE_SIZE];
    int length = snprintf(line, sizeof line, "%s %d %s %s %ld %lld", event, process,
                          name ? name : "-", id ? id : "-", number, (long long)now_in_ns() / 1000);
    if (length >= LINE_SIZE)
        errx(EXIT_FAILURE, "too long for the ledger: %s", line);
    memset(line + length, ' ', sizeof line - (size_t)length);
    line[LINE_SIZE - 1] = '\n';
    if (write(ledger(), line, sizeof line) != LINE_SIZE)
        err(EXIT_FAILURE, "ledger");
}

void ledger_note(const char *event, const char *name, const char *id, long number)
{
    append(event, getpid(), name, id, number);
}

void ledger_note_process(const char *event, pid_t process)
{
    append(event, process, NULL, NULL, 0);
}

static struct stat ledger_status(void)
{
    struct stat status;
    if (fstat(ledger(), &status) != 0)
        err(EXIT_FAILURE, "ledger");
    return status;
}

long ledger_length(void)
{
    return ledger_status().st_size / LINE_SIZE;
}

int64_t now_in_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

void pause_ms(int ms)
{
    nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000L}, NULL);
}

bool is_released(void)
{
    if (ledger_status().st_nlink == 0)
        _exit(EXIT_FAILURE);
    char path[32];
    (void)snprintf(path, sizeof path, "release-%d", getpid());
    return access(path, F_OK) == 0;
}
