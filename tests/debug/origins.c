/*
 * origins SCENE: makes calls whose origins are then reported on stderr. origins.sh turns each
 * address there into the label at the end of its line here.
 */
#include "calls.async.h"

#include "latch.h"
#include "require.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define HOUR async_seconds(3600)
#define NOT_INLINE __attribute__((noinline))

static struct gate gate = GATE;
static struct latch done = LATCH(1);

static void do_nothing(void)
{
}

static void hold(void)
{
    gate_pass(&gate);
}

static void finish(void)
{
    latch_count_down(&done);
}

static void fail_in_callback(void *unused)
{
    (void)unused;
    async_fail(EIO, "on purpose");
    finish();
}

static void fail_in_supplier(int *result, void *unused)
{
    *result = 0;
    fail_in_callback(unused);
}

static void fail_in_stage(int *result, const int *value, void *unused)
{
    (void)value;
    fail_in_supplier(result, unused);
}

static void by_proxy(void)
{
    fail(); /* @proxy */
}

static void by_async(void)
{
    async_release(fail_with_async(1)); /* @async */
}

static void by_fire(void)
{
    fail_with_fire(1); /* @fire */
}

static void by_after(void)
{
    async_clock_freeze(0);
    async_release(fail_after(HOUR)); /* @after */
    REQUIRE(async_clock_advance(HOUR) == 0);
}

static void run_twice(ASYNC_FUTURE(void) repeated)
{
    REQUIRE(async_clock_advance(HOUR) == 0 && async_clock_advance(HOUR) == 0);
    async_cancel(repeated);
    async_release(repeated);
}

static void by_every(void)
{
    async_clock_freeze(0);
    run_twice(fail_every(async_fixed_rate(HOUR, HOUR))); /* @every */
}

static void by_repeat(void)
{
    async_clock_freeze(0);
    run_twice(async_repeat(NULL, async_fixed_rate(HOUR, HOUR), fail_in_callback, NULL)); /* @rep */
}

static void by_cron(void)
{
    async_clock_freeze(0);
    REQUIRE(setenv("ASYNC_FUNCTION_FAIL_NIGHTLY_CRON", "0 0 3 * * *", 1) == 0);
    REQUIRE(async_init() == 0 && async_clock_advance(async_seconds(86400)) == 0);
}

/* A stage comes from where it was attached, and not from whatever settles its input. */
static void by_stage(void)
{
    ASYNC_FUTURE(int) input = async_promise(int);
    async_release(fail_with_then(async_retain(input))); /* @stage */
    async_complete(input, 1);
    async_release(input);
}

static void by_inline_stage(void)
{
    ASYNC_FUTURE(int) input = relay_forked_async(hold);
    async_release(async_then(input, NULL, int, fail_in_stage, NULL)); /* @then */
    gate_open(&gate);
}

static void by_execute(void)
{
    async_execute(NULL, fail_in_callback, NULL); /* @execute */
}

static void by_submit(void)
{
    async_release(async_submit(NULL, int, fail_in_supplier, NULL)); /* @submit */
}

static void in_scope(void)
{
    async_scope *scope = async_scope_open(ASYNC_FOREVER);
    fail(); /* @scope */
    async_release(async_scope_close(scope));
}

static void with_retries(void)
{
    fail_thrice(); /* @retried */
}

static void on_caller(void)
{
    fail_here(); /* @sync */
}

static void on_loop(void)
{
    async_executor *loop = async_loop_open("loop");
    async_execute(loop, fail_in_callback, NULL); /* @loop */
    REQUIRE(async_loop_run(loop) == 1);
    async_loop_close(loop);
}

static bool keep_task(async_task *task, void *place)
{
    *(async_task **)place = task;
    return true;
}

static void on_external(void)
{
    static async_task *task;
    async_executor *external = async_executor_register("external", keep_task, &task);
    async_execute(external, fail_in_callback, NULL); /* @external */
    async_task_forward(task, async_executor_find("line"));
    latch_wait(&done);
}

static void fork_and_join(void)
{
    struct fail_forked_frame frame;
    fail_forked_fork(&frame, do_nothing); /* @fork */
    fail_forked_join(&frame);
}

static void fork_for_thief(void)
{
    struct fail_forked_frame frame;
    fail_forked_fork(&frame, finish); /* @stolen */
    latch_wait(&done);
    fail_forked_join(&frame);
}

static void by_fork(void)
{
    REQUIRE(setenv("ASYNC_FORKS_PARALLELISM", "1", 1) == 0);
    relay_forked_fire(fork_and_join); /* @forker */
}

static void by_stolen_fork(void)
{
    relay_forked_fire(fork_for_thief); /* @victim */
}

static void refused(void)
{
    async_executor_shutdown(async_executor_find("line"));
    greet("Ann", 1); /* @refused */
}

static void never_made(void)
{
    REQUIRE(async_init() == 0);
    async_execute(NULL, NULL, NULL); /* @invalid */
}

static void timed_out(void)
{
    async_clock_freeze(0);
    ASYNC_FUTURE(void) slow = fail_after(async_seconds(7200)); /* @slow */
    async_release(async_timeout(slow, HOUR));
    REQUIRE(async_clock_advance(HOUR) == 0);
}

static NOT_INLINE void helper(void)
{
    fail(); /* @helper */
}

static inline __attribute__((always_inline)) void inlined(void)
{
    helper(); /* @inlined */
}

static void second_link(void)
{
    inlined(); /* @second */
}

static void first_link(void)
{
    relay_retried(second_link); /* @first */
}

static void chain(void)
{
    relay(first_link); /* @root */
}

static long turns_left;

/* A scene waits for its last turn, since a drain that took three seconds would write a notice. */
static void end_the_turns(void)
{
    by_proxy();
    finish();
}

static void again(void)
{
    if (--turns_left)
        relay(again); /* @again */
    else
        end_the_turns();
}

static void resubmits(void)
{
    turns_left = 1000;
    relay(again); /* @start */
    latch_wait(&done);
}

static void pong(void);

static void ping(void)
{
    if (--turns_left)
        pass_on(pong); /* @ping */
    else
        end_the_turns();
}

static void pong(void)
{
    relay(ping); /* @pong */
}

static void alternates(void)
{
    turns_left = 500;
    relay(ping); /* @serve */
    latch_wait(&done);
}

/* Each depth gives the call another origin. */
static NOT_INLINE void call_from_depth(uint32_t depth, void (*function)(action *act), action *act)
{
    if (depth)
        call_from_depth(depth - 1, function, act);
    else
        function(act);
}

static void last_turn(void)
{
    fail(); /* @last */
    finish();
}

static void wander(void)
{
    static uint32_t random = 1;
    random = random * 1664525U + 1013904223U;
    call_from_depth(random >> 30, random >> 29 & 1 ? relay : pass_on,
                    --turns_left ? wander : last_turn);
}

/* It goes on until the table has no room for more chains. */
static void fills_the_table(void)
{
    turns_left = 150000;
    wander();
    latch_wait(&done);
}

static void write_origin(void)
{
    REQUIRE(async_write_origin(stderr) == 0);
}

static void handle(const struct async_error *error, void *unused)
{
    (void)error, (void)unused;
    write_origin();
}

static void fail_inside(void)
{
    fail_here(); /* @handled */
    write_origin();
}

static void on_request(void)
{
    async_set_uncaught_handler(handle, NULL);
    write_origin();
    relay(fail_inside); /* @asked */
}

static void in_child(void)
{
    REQUIRE(async_take(relay_async(do_nothing), NULL) == 0);
    pid_t child = fork();
    int status = 1;
    if (!child) {
        fail(); /* @child */
        /* At exit, LeakSanitizer would complain about the parent's threads. */
        _Exit(async_shutdown());
    }
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static atomic_bool has_forked;

static void keep_submitting(void)
{
    while (!atomic_load(&has_forked))
        relay_here(do_nothing);
}

/* No child may inherit a lock that another thread took to record an origin. */
static void forks_meanwhile(void)
{
    relay(keep_submitting);
    for (int i = 0; i < 50; i++) {
        pid_t child = fork();
        int status = 1;
        if (!child) {
            alarm(60);
            relay_here(do_nothing);
            _Exit(0);
        }
        REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    }
    atomic_store(&has_forked, true);
}

static void dump(void)
{
    relay_in_line(hold); /* @running */
    gate_await(&gate, 1);
    for (volatile int i = 0; i < 2; i++)
        greet("Ann", 1); /* @twice */
    greet("Bob", 1);     /* @once */
    apply(7, 0);         /* @holder */
    apply(7, 0);         /* @held */

    ASYNC_FUTURE(void) later = greet_after(HOUR, "Cy", 1); /* @delayed */
    REQUIRE(async_dump(stderr) == 0);
    async_cancel(later);
    async_release(later);
    gate_open(&gate);
}

static void dump_many(void)
{
    relay_in_line(hold);
    gate_await(&gate, 1);
    for (uint32_t depth = 0; depth < 6; depth++)
        call_from_depth(depth, relay_in_line, do_nothing);
    REQUIRE(async_dump(stderr) == 0);
    gate_open(&gate);
}

static void wait_for_line(void)
{
    async_take(greet_async("Ann", 1), NULL); /* @awaited */
}

/* The script ends it by closing its input, once the report has come. */
static void stall(void)
{
    relay_in_line(hold);  /* @blocker */
    relay(wait_for_line); /* @waiter */
    while (getchar() != EOF) {
    }
    gate_open(&gate);
}

#define SCENE(name) \
    {               \
#name, name \
    }

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        action *play;
    } scenes[] = {
        SCENE(by_proxy),        SCENE(by_async),       SCENE(by_fire),        SCENE(by_after),
        SCENE(by_every),        SCENE(by_repeat),      SCENE(by_cron),        SCENE(by_stage),
        SCENE(by_inline_stage), SCENE(by_execute),     SCENE(by_submit),      SCENE(in_scope),
        SCENE(with_retries),    SCENE(on_caller),      SCENE(on_loop),        SCENE(on_external),
        SCENE(by_fork),         SCENE(by_stolen_fork), SCENE(refused),        SCENE(never_made),
        SCENE(timed_out),       SCENE(chain),          SCENE(resubmits),      SCENE(alternates),
        SCENE(fills_the_table), SCENE(in_child),       SCENE(dump),           SCENE(dump_many),
        SCENE(on_request),      SCENE(stall),          SCENE(forks_meanwhile)};
    size_t i = 0;
    while (count == 2 && i < sizeof scenes / sizeof *scenes &&
           strcmp(scenes[i].name, arguments[1]) != 0)
        i++;
    REQUIRE(count == 2 && i < sizeof scenes / sizeof *scenes);
    scenes[i].play();
    return async_shutdown();
}
