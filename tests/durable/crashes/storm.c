#include "storm.h"

#include "ledger.h"
#include "producer.h"

#include <asyncgen/async.h>
#include <asyncgen/durable.h>
#include <err.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WORKERS = 3,
    CHILDREN = WORKERS + 2
};

int fork_child(void)
{
    pid_t parent = getpid(), child = fork();
    if (child < 0)
        err(EXIT_FAILURE, "fork");
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
        _exit(EXIT_FAILURE);
    return child;
}

static pid_t start(bool is_worker)
{
    pid_t child = fork_child();
    if (child)
        return child;
    if (is_worker && async_serve() != 0)
        errx(EXIT_FAILURE, "%s", async_last_error());
    if (is_worker)
        exit(EXIT_SUCCESS);
    setenv("ASYNC_JOBS_POOL_SIZE", "0", 1);
    exit(produce(LONG_MAX) != 0);
}

/* A child may get SIGTERM before it has a handler, and a worker after it has removed its own. */
static void end(pid_t child, const char *event)
{
    int status, signal_number = strcmp(event, "killed") == 0 ? SIGKILL : SIGTERM;
    ledger_note_process(event, child);
    if (kill(child, signal_number) != 0 || waitpid(child, &status, 0) != child)
        err(EXIT_FAILURE, "process %d", child);
    if (status && !(WIFSIGNALED(status) && WTERMSIG(status) == signal_number))
        errx(EXIT_FAILURE, "process %d ended with status %#x", child, (unsigned)status);
}

/* Going by the ledger gives a slow machine as much work between two signals as a fast one. */
static void await_progress(long lines)
{
    long wanted = ledger_length() + lines;
    while (ledger_length() < wanted)
        usleep(200);
}

void storm(const char *event, long count)
{
    unsigned seed = (unsigned)now_in_ns();
    pid_t children[CHILDREN];
    for (int i = 0; i < CHILDREN; i++)
        children[i] = start(i < WORKERS);
    for (; count > 0; count--) {
        await_progress(rand_r(&seed) % 28);
        usleep((unsigned)rand_r(&seed) % 1000);
        int victim = rand_r(&seed) % CHILDREN;
        end(children[victim], event);
        children[victim] = start(victim < WORKERS);
    }
    for (int i = 0; i < CHILDREN; i++)
        end(children[i], event);
}

void supervise(long workers)
{
    for (; !is_released(); pause_ms(5)) {
        for (; workers > 0; workers--)
            start(true);
        int status;
        if (waitpid(-1, &status, WNOHANG) <= 0)
            continue;
        if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL)
            errx(EXIT_FAILURE, "a worker ended with status %#x", (unsigned)status);
        workers++;
    }
}
