#include "race.h"

#include "../native/system.h"
#include "load.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SAMPLE_MILLIS = 80,
    PATIENCE_MILLIS = 120000,
    SMOKE_DIVISOR = 100,
    SMALLEST_SIZE = 20
};

struct runner {
    struct result *result;
    pid_t pid;
    FILE *channel;
};

/* A child that dies with us, even while it is stopped. */
static pid_t fork_tied(void)
{
    pid_t pid = fork();
    if (pid < 0)
        die("cannot fork: %s", strerror(errno));
    if (pid == 0)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    return pid;
}

static pid_t start_neighbour(const struct workload *workload)
{
    if (workload->surroundings != BUSY_NEIGHBOUR)
        return 0;
    pid_t pid = fork_tied();
    if (pid != 0)
        return pid;
    for (;;)
        __asm__ volatile("");
}

static long smoke_size(long size)
{
    long smallest = size < SMALLEST_SIZE ? size : SMALLEST_SIZE;
    return size / SMOKE_DIVISOR > smallest ? size / SMOKE_DIVISOR : smallest;
}

__attribute__((noreturn)) static void
become(const struct entrant *entrant, const struct workload *workload, bool smoke, int rounds)
{
    char pin[32] = "";
    if (workload->surroundings == ONE_CORE)
        snprintf(pin, sizeof pin, "taskset -c %d", sched_getcpu());

    char *command;
    if (asprintf(&command, "exec %s %s job=%s variant=%s size=%ld millis=%d rounds=%d %s %s", pin,
                 entrant->command, workload->job, entrant->variant,
                 smoke ? smoke_size(workload->size) : workload->size, SAMPLE_MILLIS, rounds,
                 workload->options, smoke ? "millis=0" : "") < 0)
        die("out of memory");
    execl("/bin/sh", "sh", "-c", command, (char *)NULL);
    die("cannot run %s: %s", command, strerror(errno));
}

static void fail(struct runner *runner, const char *why)
{
    struct result *result = runner->result;
    if (result->outcome != FAILED)
        fprintf(stderr, "%s: %s %s %s\n", result->workload->name, result->entrant->peer,
                result->entrant->variant, why);
    result->outcome = FAILED;
    kill(runner->pid, SIGKILL);
}

static bool answers(struct runner *runner)
{
    struct pollfd wanted = {.fd = fileno(runner->channel), .events = POLLIN};
    if (poll(&wanted, 1, PATIENCE_MILLIS) == 1)
        return true;
    fail(runner, "hung, or lost a call");
    return false;
}

/* Reads the line that ends a turn, and stops the runner. */
static bool end_turn(struct runner *runner, char *line, int room)
{
    if (!answers(runner) || !fgets(line, room, runner->channel)) {
        fail(runner, "failed");
        return false;
    }
    kill(runner->pid, SIGSTOP);
    return true;
}

static void start_runner(struct runner *runner, bool smoke)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        die("cannot make a channel: %s", strerror(errno));
    runner->pid = fork_tied();
    if (runner->pid == 0) {
        dup2(ends[1], STDIN_FILENO);
        dup2(ends[1], STDOUT_FILENO);
        become(runner->result->entrant, runner->result->workload, smoke, 0);
    }
    close(ends[1]);
    runner->channel = fdopen(ends[0], "r");
    if (!runner->channel)
        die("out of memory");
    char line[256];
    if (end_turn(runner, line, sizeof line) && strcmp(line, "ready\n") != 0)
        fail(runner, "did not say that it was ready");
}

static void take_turn(struct runner *runner)
{
    char line[256];
    kill(runner->pid, SIGCONT);
    send(fileno(runner->channel), "\n", 1, MSG_NOSIGNAL);
    if (!end_turn(runner, line, sizeof line))
        return;
    double figures[MAX_FIGURES] = {0};
    char *end = line;
    bool is_number = true;
    for (int i = 0; i < (is_in_sweep(runner->result->workload) ? MAX_FIGURES : 1); i++) {
        const char *start = end;
        figures[i] = strtod(start, &end);
        is_number &= end != start;
    }
    if (!is_number || *end != '\n')
        fail(runner, "did not print a number");
    else
        add_sample(runner->result, figures);
}

static void finish_runner(struct runner *runner)
{
    kill(runner->pid, SIGCONT);
    shutdown(fileno(runner->channel), SHUT_WR);
    if (answers(runner) && fgetc(runner->channel) != EOF)
        fail(runner, "printed more than its samples");
    fclose(runner->channel);
    int status = 0;
    waitpid(runner->pid, &status, 0);
    if (status != 0)
        runner->result->outcome = FAILED;
}

static bool chosen(const struct entrant *entrant, const struct rules *rules)
{
    return strcmp(entrant->peer, OURS) == 0 || !rules->peers || listed(rules->peers, entrant->peer);
}

/* Returns how many it has started. */
static int start_runners(struct runner *runners, struct results *results,
                         const struct workload *workload, const struct rules *rules)
{
    int count = 0;
    for (const struct entrant *entrant = entrants; entrant->peer; entrant++) {
        if (!enters(entrant, workload) || !chosen(entrant, rules))
            continue;
        struct result *result = add_result(results, workload, entrant);
        if (find_rival(entrant->peer)->package && access(entrant->needs, F_OK) != 0) {
            result->outcome = SKIPPED;
            continue;
        }
        if (!rules->smoke && cpus_needed(workload) >= usable_cpus()) {
            result->outcome = TOO_FEW_CPUS;
            continue;
        }
        runners[count].result = result;
        start_runner(&runners[count++], rules->smoke);
    }
    return count;
}

void race(struct results *results, const struct workload *first, const struct workload *last,
          const struct rules *rules)
{
    /* A server that detaches itself becomes our child, so that its CPU time counts as ours. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    struct runner runners[MAX_RESULTS];
    int count = 0;
    struct load_mark start = mark_load();
    pid_t neighbour = start_neighbour(first);
    for (const struct workload *workload = first; workload <= last; workload++)
        count += start_runners(runners + count, results, workload, rules);

    int rounds = rules->rounds;
    if (first->most_rounds && rounds > first->most_rounds)
        rounds = first->most_rounds;
    for (int round = 0; round < rounds; round++)
        for (int i = 0; i < count; i++) {
            /* Each round starts one further on, so that nobody always goes first. */
            struct runner *runner = &runners[(round + i) % count];
            if (measured(runner->result))
                take_turn(runner);
        }

    if (neighbour) {
        kill(neighbour, SIGKILL);
        waitpid(neighbour, NULL, 0);
    }
    for (int i = 0; i < count; i++)
        finish_runner(&runners[i]);
    while (wait(NULL) > 0)
        continue;
    double load = foreign_load(start);
    for (int i = 0; i < count; i++)
        runners[i].result->foreign_load = load;
}

void run_alone(const struct workload *workload, const struct rules *rules)
{
    /* Ours come first in the list. */
    const struct entrant *entrant = entrants;
    while (!enters(entrant, workload))
        entrant++;
    start_neighbour(workload);
    become(entrant, workload, rules->smoke, rules->rounds);
}
