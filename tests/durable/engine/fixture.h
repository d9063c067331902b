/* A fresh store for each test, and ways to look into it and into the engine. */
#ifndef TESTS_ENGINE_FIXTURE_H
#define TESTS_ENGINE_FIXTURE_H

#include "body.h"
#include "check.h"
#include "faulty.h"
#include "harness.h"
#include "latch.h"
#include "require.h"
#include "subjects.async.h"
#include "uncaught.h"

#include <asyncgen/durable.h>
#include <stdatomic.h>

/*
 * Each takes lines for the two executors' sections. Until a test sets another, the body returns
 * value_of(n) and counts itself in `bodies_run`.
 */
void start(const char *jobs, const char *more);
/* The same, with a lease of a day and with no ticks. See faulty_stop_ticks. */
void start_still(const char *jobs, const char *more);
/* The first half of `start`: the store exists, and the runtime will start when it is next used. */
void prepare(const char *jobs, const char *more);
/* Replaces the settings that the next reload or start will read. */
void write_settings(const char *jobs, const char *more);
/* Shuts the runtime down and removes the store. The harness does this after each test. */
void finish(void);

extern atomic_int bodies_run;
int value_of(int n);

/* Runs a statement on the store, and returns the first value of its first row, or 0. */
long long sql(const char *format, ...) ASYNC_PRINTF(1, 2);
/* Adds a READY call behind the engines' backs, and wakes nobody. */
void insert_call(const char *executor, const char *function, int n, int crashes);
long long calls_in_state(const char *state);
/* Has the engines look at the store, as when another process has changed it. */
void ring_bell(void);

/* That of the executor "jobs". */
struct engine *jobs_engine(void);
/* How many lines the engines have meant to write to stderr that contain this text. */
unsigned times_said(const char *part);

#endif
