/*
 * What the suite's files share. After each test it drains the runtime, and fails the test if a call
 * is still counted as queued, a counted value is alive, or a failure went uncaught unexpectedly.
 */
#ifndef TESTS_SETUP_H
#define TESTS_SETUP_H

#include "calls.async.h"
#include "check.h"
#include "harness.h"
#include "journal.h"
#include "uncaught.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof(array)[0])
#define HOUR 3600
#define DAY (24 * HOUR)
/* Midnight at the start of Monday 1 January 2024, in UTC. */
#define NEW_YEAR INT64_C(1704067200)

#define ONE_THREAD "[default]\ntype=single\n"
#define THREADS(count) "[default]\ntype=fixed\npool-size=" #count "\n"

/* Starts the runtime afresh with these settings, and with the clock frozen at NEW_YEAR. */
void start_with(const char *format, ...) ASYNC_PRINTF(1, 2);
/* Returns what async_reload does. */
int reload_with(const char *settings);
/* What follows each test. A test of many cases calls it between them. */
void clean_up(void);
/* Says how many failures this test should have left uncaught by the time that it ends. */
void expect_uncaught(size_t count);

/* Moves the clock on. With 0, it only waits until each call has ended or is blocked. */
void advance(int seconds);
/* Those of the default executor. The totals are counted from start_with. */
struct async_stats stats(void);

/* Holds a thread of the default executor at `gate`. */
void occupy_thread(void);
/* Keeps the key taken on the default executor, with no thread, until free_key or the test's end. */
void take_key(int key);
void free_key(void);

#endif
