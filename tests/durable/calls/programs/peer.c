/* Another process with the suite's functions. Its argument says what it does. */
#include "board.h"
#include "calls.async.h"
#include "latch.h"
#include "require.h"

#include <signal.h>
#include <string.h>

static void ignore_failure(const struct async_error *error, void *unused)
{
    (void)error;
    (void)unused;
}

static void stop_early(int number)
{
    (void)number;
    async_request_shutdown();
}

/* The suite may send its signal as soon as this has said that it is ready. */
static void serve(void)
{
    struct sigaction action = {.sa_handler = stop_early};
    REQUIRE(sigaction(SIGTERM, &action, NULL) == 0 && async_init() == 0);
    board->ready++;
    REQUIRE(async_serve() == 0);
    REQUIRE(signal(SIGTERM, SIG_DFL) == stop_early);
}

/* It has no handlers of its own, and async_serve starts the runtime. */
static void only_serve(void)
{
    REQUIRE(async_serve() == 0);
    REQUIRE(signal(SIGTERM, SIG_DFL) == SIG_DFL);
}

static void submit_and_die(void)
{
    note(1);
    async_release(act_after(async_millis(50), 2, RETURN));
    kill(getpid(), SIGKILL);
}

static void die_in_batch(void)
{
    REQUIRE(async_batch_open());
    submit_and_die();
}

static void exit_while_running(void)
{
    act_fire(1, HOLD);
    AWAIT(board->logged);
    note(2);
}

static void say_goodbye(void)
{
    note(7);
    ASYNC_FUTURE(int) call = act_async(8, RETURN);
    int code = async_take(call, NULL);
    REQUIRE(code == 0 || code == ASYNC_ESHUTDOWN);
    async_batch *batch = async_batch_open();
    note(9);
    REQUIRE(async_batch_close(batch) == 0);
}

static void call_at_exit(void)
{
    REQUIRE(atexit(say_goodbye) == 0 && async_init() == 0);
}

static void first_call_at_exit(void)
{
    REQUIRE(atexit(say_goodbye) == 0);
}

static void join_once(void)
{
    ASYNC_FUTURE(int) call = once_async(1, HOLD);
    board->ready++;
    int value;
    REQUIRE(async_take(call, &value) == 0 && value == 1);
}

/* The suite cannot wait for the daemon, so that says on the board when it has passed. */
static void become_daemon(void)
{
    ASYNC_FUTURE(int) later = act_after(async_millis(100), 1, RETURN);
    REQUIRE(async_daemon_prepare(ASYNC_FOREVER) == 0);
    pid_t child = fork();
    if (child != 0)
        _exit(child < 0);
    int value;
    REQUIRE(chdir("/") == 0 && async_daemon_resume() == 0);
    REQUIRE(async_take(later, &value) == 0 && value == 1);
    REQUIRE(async_take(worker_process_async(), &value) == 0 && value == getpid());
    REQUIRE(async_shutdown() == 0);
    board->ready++;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } roles[] = {{"serve", serve},
                 {"only-serve", only_serve},
                 {"submit-and-die", submit_and_die},
                 {"die-in-batch", die_in_batch},
                 {"exit-while-running", exit_while_running},
                 {"call-at-exit", call_at_exit},
                 {"first-call-at-exit", first_call_at_exit},
                 {"join-once", join_once},
                 {"become-daemon", become_daemon}};
    board_map();
    async_set_uncaught_handler(ignore_failure, NULL);
    for (size_t i = 0; i < sizeof roles / sizeof *roles && argc == 2; i++)
        if (strcmp(argv[1], roles[i].name) == 0) {
            roles[i].play();
            return EXIT_SUCCESS;
        }
    return EXIT_FAILURE;
}
