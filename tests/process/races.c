/* Submits that race the end of an executor or of the runtime, and wake-ups that must not be lost.
 */
#include "scene.h"

#include <sched.h>
#include <stdlib.h>

enum {
    SUBMITTERS = 3,
    BATCH = 16,
    PARTIES = 4
};

static struct submitter {
    pthread_t thread;
    atomic_long ran;
    long succeeded, refused;
} submitters[SUBMITTERS];
static async_executor *target;
static atomic_bool stopping;
static atomic_long batches;

static void count_run(int *result, void *count)
{
    *result = add_to_direct(count);
}

/* A call that neither ran nor failed would hang this. */
static void *submit_until_stopped(void *context)
{
    struct submitter *self = context;
    for (bool last = false; !last; batches++) {
        last = stopping;
        ASYNC_FUTURE(int) calls[BATCH];
        for (size_t i = 0; i < BATCH; i++)
            calls[i] = target ? async_submit(target, int, count_run, &self->ran)
                              : add_to_async(&self->ran);
        for (size_t i = 0; i < BATCH; i++) {
            int result = outcome(calls[i]);
            REQUIRE(result == 1 || result == ASYNC_ESHUTDOWN || result == ASYNC_ECANCELLED);
            ++*(result == 1 ? &self->succeeded : &self->refused);
        }
    }
    return NULL;
}

static void start_submitters(void)
{
    stopping = false;
    batches = 0;
    for (struct submitter *each = submitters; each < submitters + SUBMITTERS; each++) {
        *each = (struct submitter){0};
        each->thread = spawn(submit_until_stopped, each);
    }
    while (batches < SUBMITTERS)
        sched_yield();
}

/* Returns how many calls were refused. */
static long stop_submitters(void)
{
    long refused = 0;
    stopping = true;
    for (struct submitter *each = submitters; each < submitters + SUBMITTERS; each++) {
        REQUIRE(pthread_join(each->thread, NULL) == 0);
        REQUIRE(each->ran == each->succeeded);
        refused += each->refused;
    }
    return refused;
}

SCENE(submits_race_the_runtime_s_shutdown)
{
    start_submitters();
    for (long round = 0; round < scene_number; round++) {
        REQUIRE(async_shutdown() == 0);
        for (long seen = batches; round % 2 && batches == seen;)
            sched_yield();
    }
    stop_submitters();
}

SCENE(submits_race_an_executor_s_shutdown)
{
    for (long round = 0; round < scene_number; round++) {
        target = create("target", (enum async_executor_type)(round / 2 % (ASYNC_TYPE_SYNC + 1)), 2);
        start_submitters();
        if (round % 2)
            async_executor_stop(target);
        else
            async_executor_shutdown(target);
        REQUIRE(stop_submitters() >= SUBMITTERS * BATCH);
        REQUIRE(async_executor_destroy(target) == 0);
    }
}

static void check_after_the_drain(void)
{
    REQUIRE(stop_submitters() >= SUBMITTERS * BATCH);
    say_direct("all accounted for");
}

SCENE(submits_race_the_exit)
{
    REQUIRE(atexit(check_after_the_drain) == 0);
    start_submitters();
}

static void pass_gate(void *gate)
{
    gate_pass(gate);
}

static void *call_target(void *count)
{
    REQUIRE(outcome(async_submit(target, int, count_run, count)) == 1);
    return NULL;
}

static void crowd(const struct async_config *config)
{
    struct gate gate = GATE;
    atomic_long count = 0;
    pthread_t callers[6];
    REQUIRE((target = async_executor_create("target", config)));
    for (size_t i = 0; i < config->max_pool_size + config->queue_capacity; i++)
        async_execute(target, pass_gate, &gate);
    for (size_t i = 0; i < COUNT(callers); i++)
        callers[i] = spawn(call_target, &count);
    sleep_micros(2000); /* nothing shows that they are in line; too short can only miss a fault */
    gate_open(&gate);
    for (size_t i = 0; i < COUNT(callers); i++)
        pthread_join(callers[i], NULL);
    REQUIRE(count == COUNT(callers) && async_executor_destroy(target) == 0);
}

/* One that is woken for a place in the queue may be given a thread instead, and leave it free. */
SCENE(every_caller_that_waits_for_room_gets_in)
{
    for (unsigned round = 0; round < (unsigned)scene_number; round++) {
        struct async_config config = async_config_of(ASYNC_TYPE_POOL);
        config.eager_growth = round % 2;
        config.queue_capacity = round / 2 % 3;
        config.max_pool_size = 1 + round / 6 % 3;
        config.core_pool_size = round / 18 % 4 % (config.max_pool_size + 1);
        config.keep_alive = round / 72 % 4 ? async_micros(0) : HOUR;
        crowd(&config);
    }
}

static void meet(void *result, void *barrier)
{
    (void)result;
    pthread_barrier_wait(barrier);
}

/* Shares the rounds among the ways in which a call can reach an idle worker. */
SCENE(four_calls_meet)
{
    async_executor *pools[] = {async_executor_find("default"), async_executor_find("steal"),
                               create("cached", ASYNC_TYPE_CACHED, PARTIES),
                               create("shrinking", ASYNC_TYPE_POOL, PARTIES)};
    struct async_config config = async_executor_config(pools[3]);
    config.allow_core_thread_timeout = true;
    config.keep_alive = async_micros(100);
    REQUIRE(async_executor_configure(pools[3], &config) == 0);

    pthread_barrier_t barrier;
    REQUIRE(pthread_barrier_init(&barrier, NULL, PARTIES) == 0);
    for (long round = 0; round < scene_number; round++) {
        async_executor *pool = pools[round * (long)COUNT(pools) / scene_number];
        ASYNC_FUTURE(void) calls[PARTIES];
        /* Catches the workers at every point between searching and sleeping. */
        for (int64_t until = now_ns() + round % 41 * 1000; round % 4 == 0 && now_ns() < until;)
            continue;
        for (size_t i = 0; i < PARTIES; i++)
            calls[i] = async_submit(pool, void, meet, &barrier);
        for (size_t i = 0; i < PARTIES; i++)
            REQUIRE(async_take(calls[i], NULL) == 0);
    }
}
