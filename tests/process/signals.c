/* Signal masks, and waits that signals interrupt. */
#include "scene.h"

#include <dirent.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static sigset_t only(int signal_number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal_number);
    return set;
}

static void block_only(int signal_number)
{
    sigset_t set = only(signal_number);
    pthread_sigmask(SIG_SETMASK, &set, NULL);
}

static int blocks_only_sigusr1(void *unused)
{
    (void)unused;
    sigset_t mask;
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    for (int number = 1; number < 32; number++)
        if (sigismember(&mask, number) != (number == SIGUSR1))
            return 0;
    return 1;
}

static void check_mask_inline(int *result, const struct async_error *error, void *unused)
{
    (void)error;
    *result = blocks_only_sigusr1(unused);
}

static void *call_with_all_blocked(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    REQUIRE(outcome(run_async(blocks_only_sigusr1, NULL)) == 1);
    return unused;
}

/* Whichever thread starts them: the first user, one with another mask, or the timer's. */
SCENE(workers_have_the_first_user_s_mask)
{
    block_only(SIGUSR1);
    REQUIRE(outcome(run_async(blocks_only_sigusr1, NULL)) == 1);
    REQUIRE(blocks_only_sigusr1(NULL));
    pthread_join(spawn(call_with_all_blocked, NULL), NULL);
    REQUIRE(outcome(run_in_turn_after(async_millis(1), blocks_only_sigusr1, NULL)) == 1);
    ASYNC_FUTURE(int) late = async_timeout(async_promise(int), async_millis(20));
    REQUIRE(outcome(async_recover(late, NULL, check_mask_inline, NULL)) == 1);
}

/* If any thread of the runtime let the signal in, it would end the process. */
SCENE(sigwait_in_main)
{
    block_only(SIGTERM);
    for (int i = 0; i < 8; i++)
        REQUIRE(outcome(async_timeout(twice_after(async_micros(1), 21), HOUR)) == 42);
    sigset_t set = only(SIGTERM);
    int received;
    REQUIRE(kill(getpid(), SIGTERM) == 0);
    REQUIRE(outcome(twice_async(21)) == 42);
    REQUIRE(sigwait(&set, &received) == 0 && received == SIGTERM);
}

static int spawn_and_kill(void *unused)
{
    (void)unused;
    pid_t child;
    int status;
    REQUIRE(posix_spawnp(&child, "sleep", NULL, NULL, (char *[]){"sleep", "60", NULL}, environ) ==
            0);
    REQUIRE(kill(child, SIGTERM) == 0 && waitpid(child, &status, 0) == child);
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM;
}

SCENE(a_spawned_program_can_be_killed)
{
    REQUIRE(outcome(run_after(async_millis(1), spawn_and_kill, NULL)) == 1);
}

/* The signals that the thread of that name blocks, or 0 if there is none. */
static unsigned long long blocked_by(const char *name)
{
    unsigned long long mask = 0;
    DIR *tasks = opendir("/proc/self/task");
    REQUIRE(tasks);
    for (const struct dirent *task; (task = readdir(tasks));) {
        char line[300];
        (void)snprintf(line, sizeof line, "/proc/self/task/%s/status", task->d_name);
        FILE *status = task->d_name[0] == '.' ? NULL : fopen(line, "re");
        if (!status)
            continue;
        bool named = fgets(line, sizeof line, status) && strstr(line, name);
        while (named && fgets(line, sizeof line, status))
            if (strncmp(line, "SigBlk:", 7) == 0)
                mask = strtoull(line + 7, NULL, 16);
        (void)fclose(status);
    }
    closedir(tasks);
    return mask;
}

SCENE(the_timer_thread_blocks_every_signal)
{
    REQUIRE(outcome(twice_after(async_millis(1), 21)) == 42);
    unsigned long long mask = blocked_by("async-timer");
    for (int number = 1; number <= SIGRTMAX; number++)
        if (number != SIGKILL && number != SIGSTOP && (number < 32 || number >= SIGRTMIN))
            REQUIRE(mask >> (number - 1) & 1);
}

enum {
    SIGNALS_A_WAIT = 20
};

static atomic_long handled;
static atomic_bool calm;
static pthread_t victims[2];

static void count_signal(int signal_number)
{
    (void)signal_number;
    handled++;
}

static void *storm(void *unused)
{
    for (size_t turn = 0; !calm; turn++) {
        pthread_kill(victims[turn % COUNT(victims)], SIGUSR1);
        sleep_micros(100);
    }
    return unused;
}

static int enlist(void *unused)
{
    (void)unused;
    victims[1] = pthread_self();
    return 1;
}

static int outlast_signals(void *unused)
{
    (void)unused;
    long before = handled;
    AWAIT(handled > before + SIGNALS_A_WAIT);
    return 1;
}

static void outlast_signals_unseen(void *unused)
{
    outlast_signals(unused);
}

/* Signals come oftener than any limit here, so a wait that began afresh after each would not end.
 */
SCENE(signals_change_no_wait)
{
    static struct gate gate = GATE;
    const async_duration limit = async_millis(50);
    REQUIRE(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = count_signal}, NULL) == 0);
    victims[0] = pthread_self();
    REQUIRE(outcome(run_in_turn_async(enlist, NULL)) == 1);
    pthread_t stormer = spawn(storm, NULL);

    REQUIRE(outcome(run_async(outlast_signals, NULL)) == 1);
    ASYNC_FUTURE(int) held = hold_async(&gate);
    async_executor *serial = async_executor_find("serial");
    int64_t start = now_ns();
    REQUIRE(async_get_timed(held, NULL, limit) == ASYNC_ETIMEOUT);
    REQUIRE(now_ns() - start >= limit.ns);
    REQUIRE(async_executor_await_idle(serial, limit) == ASYNC_ETIMEOUT);
    REQUIRE(now_ns() - start >= 2 * limit.ns);
    REQUIRE(outcome(twice_after(limit, 21)) == 42);
    REQUIRE(now_ns() - start >= 3 * limit.ns);
    gate_open(&gate);
    REQUIRE(outcome(held) == 1);

    async_executor *full = create("full", ASYNC_TYPE_CACHED, 1);
    async_execute(full, outlast_signals_unseen, NULL);
    async_execute(full, outlast_signals_unseen, NULL);
    REQUIRE(async_executor_await_idle(full, ASYNC_FOREVER) == 0);
    REQUIRE(async_executor_stats(full).completed == 2);
    REQUIRE(async_executor_stats(serial).largest_threads == 1);
    calm = true;
    pthread_join(stormer, NULL);
}
