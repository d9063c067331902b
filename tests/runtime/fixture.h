/*
 * What the suite's files share. After each test the fixture drains the runtime, restores its
 * defaults, and fails the test if a counted value is alive or a failure went uncaught unexpectedly.
 */
#ifndef TESTS_FIXTURE_H
#define TESTS_FIXTURE_H

#include "check.h"
#include "harness.h"
#include "scratch.h"
#include "uncaught.h"
#include "work.async.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof(array)[0])
/* The size of a long loop, which ThreadSanitizer or an emulator makes many times slower. */
#ifdef TESTS_ARE_SLOW
#define SCALED(count) ((count) / 10)
#else
#define SCALED(count) (count)
#endif
#define HOUR async_seconds(3600)
/* How long to watch for something that must not happen. Too short can only miss a fault. */
#define MOMENT async_millis(20)

/* Drains the runtime, and checks how many failures have gone uncaught in this test. */
#define CHECK_UNCAUGHT(count) CHECK_EQ(drain_uncaught(), count)
size_t drain_uncaught(void);

/* What follows each test. A test of many cases calls it between them. */
void reset(void);
/* restart_with, for settings that must be accepted. */
void start(const char *format, ...) ASYNC_PRINTF(1, 2);

struct async_config pool_of(unsigned core, unsigned max, size_t queue, enum async_policy policy);
/* An executor that the fixture destroys. */
async_executor *create(const char *name, struct async_config config);
/* Creates the executor "pool" and makes it the default. */
async_executor *use(struct async_config config);
/* use(), of one thread with a roomy queue. */
async_executor *use_one_thread(void);
struct async_stats stats_of(const char *name);

/* Every kind of executor that has threads, with two of them at most and a short queue. */
struct kind {
    const char *name;
    struct async_config config;
};
enum {
    KINDS = 10
};
struct kind kind_at(size_t index);
/* Sets of types for a test to leave out. */
enum {
    BUT_SINGLE = 1 << ASYNC_TYPE_SINGLE,
    BUT_FORK_JOIN = 1 << ASYNC_TYPE_FORK_JOIN
};
/* Labels the case and calls use() for the kind. Returns NULL if the kind's type is left out. */
async_executor *use_kind(size_t index, unsigned left_out);

/* Holds `count` more threads of the default executor at `gate`. */
void occupy(size_t count);
/* Sleeps for a MOMENT, to give something that must not happen the time to happen. */
void watch_a_moment(void);
/*
 * Whether the runtime, by its coarse clock, may have seen a second pass since now_ns() was `began`.
 * A few of its rules change then, so a quick case that a stall has made so long must allow for it.
 */
bool took_a_second(int64_t began);
struct place place_of(ASYNC_FUTURE(struct place) future);
/* False under an emulator, where the system cannot say that a thread is blocked on a lock. */
bool system_shows_lock_waits(void);
pthread_t spawn(void *(*body)(void *), void *context);

/* Jobs. */
int answer(void *unused);           /* 42 */
int answer_slowly(void *unused);    /* 42, after 20 ms */
int wait_for_default(void *unused); /* 42, from a call on the default executor */
int call_tick(void *unused);        /* 0 */
int take_future(void *future);      /* arrives at `gate`, then gives outcome(future) */
int thread_id(void *unused);        /* gettid() */
int pass_gate(void *a_gate);        /* 0 */
int meet(void *latch);              /* 0 */
/* Callbacks. */
void hold_worker(void *unused);
void note_in_stage(void *nothing, const void *ignored, void *text);
void give_answer(int *result, void *unused);
void add_one(int *result, const int *value, void *unused);
void tick_once(void *unused);

#endif
