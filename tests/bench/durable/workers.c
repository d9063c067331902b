#include "workers.h"

#include "../native/system.h"
#include "queue.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define BOARD_VARIABLE "BENCH_BOARD"

enum {
    MOST_WORKERS = 16,
    PATIENCE_SECONDS = 60
};

static struct board {
    sem_t ready, reached;
    atomic_long ended, goal, sum;
    _Atomic int64_t first_started, goal_reached;
} * board;

static bool is_worker;
static pid_t workers[MOST_WORKERS];
static long worker_count;

static void map_board(int descriptor)
{
    board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (board == MAP_FAILED)
        die("cannot map the shared memory: %s", strerror(errno));
}

static void need_board(void)
{
    if (board)
        return;
    int descriptor = memfd_create("board", 0);
    if (descriptor < 0 || ftruncate(descriptor, sizeof *board) != 0)
        die("cannot make the shared memory: %s", strerror(errno));
    map_board(descriptor);
    sem_init(&board->ready, 1, 0);
    sem_init(&board->reached, 1, 0);
    set_number(BOARD_VARIABLE, descriptor);
}

static void await(sem_t *event, const char *problem)
{
    struct timespec limit = {.tv_sec = time(NULL) + PATIENCE_SECONDS};
    while (sem_timedwait(event, &limit) != 0)
        if (errno != EINTR)
            die("%s", problem);
}

void start_workers(long count, const char *variant)
{
    if (count > MOST_WORKERS)
        die("there may be at most %d workers", MOST_WORKERS);
    need_board();
    char option[64];
    snprintf(option, sizeof option, "variant=%s", variant);
    char *arguments[] = {"worker", "job=serve", "size=1", option, NULL};
    for (; worker_count < count; worker_count++) {
        int error =
            posix_spawn(&workers[worker_count], "/proc/self/exe", NULL, NULL, arguments, environ);
        if (error)
            die("cannot start a worker: %s", strerror(error));
    }
    for (long i = 0; i < count; i++)
        await(&board->ready, "a worker did not start");
}

void stop_workers(void)
{
    for (long i = 0; i < worker_count; i++)
        kill(workers[i], SIGTERM);
    for (; worker_count > 0; worker_count--) {
        int status = 0;
        waitpid(workers[worker_count - 1], &status, 0);
        if (status != 0 && !(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM))
            die("a worker failed");
    }
}

int64_t workers_cpu_ns(void)
{
    int64_t total = 0;
    for (long i = 0; i < worker_count; i++) {
        clockid_t clock;
        struct timespec used;
        if (clock_getcpuclockid(workers[i], &clock) != 0 || clock_gettime(clock, &used) != 0)
            die("cannot read a worker's CPU time");
        total += (int64_t)used.tv_sec * 1000000000 + used.tv_nsec;
    }
    return total;
}

void set_goal(long calls)
{
    need_board();
    board->first_started = 0;
    board->goal = board->ended + calls;
}

void await_goal(void)
{
    await(&board->reached, "a call was lost");
}

struct progress read_progress(void)
{
    return (struct progress){board->ended, board->sum, board->first_started, board->goal_reached};
}

void join_producer(void)
{
    const char *descriptor = getenv(BOARD_VARIABLE);
    if (!descriptor)
        die("only a producer may start a worker");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    map_board((int)parse_count(BOARD_VARIABLE, descriptor));
    is_worker = true;
}

void note_ready(void)
{
    sem_post(&board->ready);
}

void note_start(const char *payload)
{
    if (!is_worker)
        die("a body ran in the producer");
    if (!board->first_started)
        atomic_compare_exchange_strong(&board->first_started, &(int64_t){0}, wall_ns());
    expect("a payload's length", (long)strlen(payload), PAYLOAD_BYTES);
    board->sum += parse_count("a payload", payload);
}

void note_end(void)
{
    if (++board->ended != board->goal)
        return;
    board->goal_reached = wall_ns();
    sem_post(&board->reached);
}
