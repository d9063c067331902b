/* The producer and worker that the scripts run: `program COMMAND [ARGUMENT]...`. */
#include "calls.async.h"
#include "ledger.h"
#include "producer.h"
#include "storm.h"

#include <asyncgen/durable.h>
#include <asyncgen/observe.h>
#include <err.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WATCHDOG_SECONDS = 240,
    THREADS = 64,
    CHILDREN = 3
};

static char **arguments;

static const char *next_word(void)
{
    return *arguments ? *arguments++ : "";
}

static long next_number(long otherwise)
{
    return *arguments ? strtol(next_word(), NULL, 10) : otherwise;
}

static int explained(int code)
{
    if (code)
        warnx("%s", async_last_error());
    return code;
}

static int serve(void)
{
    return explained(async_serve());
}

/* submit FUNCTION NAME [MS [DELAY_MS]] */
static int submit_one(void)
{
    const char *function = next_word(), *name = next_word();
    long ms = next_number(0);
    return submit(function, name, (int)ms, (int)next_number(0));
}

/* produce [ROUNDS] */
static int produce_some(void)
{
    return produce(next_number(LONG_MAX));
}

/* storm EVENT COUNT */
static int raise_storm(void)
{
    const char *event = next_word();
    storm(event, next_number(0));
    return 0;
}

/* supervise WORKERS */
static int supervise_workers(void)
{
    supervise(next_number(1));
    return 0;
}

/* Waits until the store has no live call, not even a delayed one. */
static int drain(void)
{
    for (;; pause_ms(20)) {
        struct async_store_stats stats;
        int code = async_executor_store_stats(async_executor_find("jobs"), &stats);
        if (code || !(stats.waiting || stats.delayed || stats.retrying || stats.running))
            return explained(code);
    }
}

/* Prints all that the runtime can say about itself, whether or not its store can be used. */
static int report(void)
{
    explained(async_init());
    submit("plain", next_word(), 0, 0);
    return async_dump(stdout) || async_write_metrics(stdout);
}

static void *produce_in_thread(void *code)
{
    *(int *)code = produce(4);
    return NULL;
}

static int produce_in_threads(void)
{
    pthread_t threads[THREADS];
    int codes[THREADS], code = 0;
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, produce_in_thread, &codes[i]) != 0)
            errx(EXIT_FAILURE, "cannot start a thread");
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        code |= codes[i];
    }
    return code || drain();
}

static bool child_fails(void)
{
    int status;
    return wait(&status) < 0 || status != 0;
}

/* A busy worker forks children, and each makes some calls and exits while its parent goes on. */
static int fork_producers(void)
{
    int code = 0;
    for (int i = 0; i < 10 && !code; i++) {
        code = produce(3);
        pid_t child = fork_child();
        code |= produce(3);
        if (child == 0)
            exit(code != 0);
        code |= child_fails();
    }
    return code || drain();
}

/* A process that has used its store forks workers, makes calls for them, and ends them. */
static int fork_workers(void)
{
    pid_t children[CHILDREN];
    int code = produce(5);
    for (int i = 0; i < CHILDREN; i++) {
        children[i] = fork_child();
        if (children[i] == 0)
            exit(serve() != 0);
    }
    while (!is_released())
        code |= produce(5);
    code |= drain();
    for (int i = 0; i < CHILDREN; i++)
        code |= kill(children[i], SIGTERM) || child_fails();
    return code;
}

static const struct command {
    const char *name;
    int (*run)(void);
} commands[] = {
    {"serve", serve},
    {"submit", submit_one},
    {"produce", produce_some},
    {"storm", raise_storm},
    {"supervise", supervise_workers},
    {"drain", drain},
    {"report", report},
    {"threads", produce_in_threads},
    {"fork-producers", fork_producers},
    {"fork-workers", fork_workers},
};

int main(int argc, char **argv)
{
    /* No process outlives the script that started it. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(WATCHDOG_SECONDS);
    arguments = argv + (argc > 0);
    const char *name = next_word();
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (strcmp(name, commands[i].name) == 0)
            return commands[i].run() != 0;
    errx(2, "no command is called '%s'", name);
}
