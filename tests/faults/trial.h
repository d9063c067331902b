/*
 * A scenario is run once for each fault that it can meet, each time in a new process. It must get
 * either the right answers or errors that name the shortage.
 */
#ifndef TESTS_TRIAL_H
#define TESTS_TRIAL_H

#include "harness.h"
#include "inject.h"
#include "require.h"
#include "subjects.async.h"

#define COUNT(array) (sizeof(array) / sizeof(array)[0])

/* The runtime has started before a SCENARIO, but not before a COLD_SCENARIO. */
#define SCENARIO(name) SCENARIO_FROM(name, false)
#define COLD_SCENARIO(name) SCENARIO_FROM(name, true)
#define SCENARIO_FROM(name, cold)                              \
    static void play_##name(void);                             \
    TEST(name)                                                 \
    {                                                          \
        try_every_fault((struct scenario){play_##name, cold}); \
    }                                                          \
    static void play_##name(void)

struct scenario {
    void (*play)(void);
    bool cold;
};

void try_every_fault(struct scenario scenario);

/* Whether a fault has been injected, and `code` says so. */
bool is_shortage(int code);
/* Whether async_last_error says so. */
bool last_error_is_shortage(void);

/* True if the call that returned `code` worked. */
#define WORKED(code) worked(code, __FILE__, __LINE__)
/* These take the future, and are true if it ended as it should without a fault. */
#define GIVES(future, value) ends(future, 0, value, __FILE__, __LINE__)
#define FAILS_WITH(future, code) ends(future, code, 0, __FILE__, __LINE__)
bool worked(int code, const char *file, int line);
bool ends(ASYNC_FUTURE(int) future, int code, int value, const char *file, int line);

/* The executor, or NULL if the runtime could not start. */
async_executor *executor_named(const char *name);
/* Failures that have reached the uncaught-error handler. Only a fault may cause one. */
size_t unread_failures(void);

#endif
