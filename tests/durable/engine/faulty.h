/* Stands between the engines and their real stores, to count their uses and to make them fail. */
#ifndef TESTS_ENGINE_FAULTY_H
#define TESTS_ENGINE_FAULTY_H

#include "store/store.h"

enum step {
    STEP_BEGIN,
    STEP_TURN,      /* a failure here rolls the turn back */
    STEP_COMMITTED, /* only STORE_IN_DOUBT makes sense here */
    STEP_READ,
    STEP_DISCONNECT, /* it cannot fail */
    STEPS
};

struct use {
    enum step step;
    const char *executor;
    const struct turn *turn; /* for STEP_TURN and STEP_COMMITTED */
    size_t claimed;          /* for STEP_COMMITTED */
};

/* It runs on the engine's thread, and may block. It returns what the store is to say. */
typedef enum store_status store_hook(const struct use *use);

/* NULL for none. */
void faulty_hook(store_hook *hook);
/*
 * With true, engines that start from now on never poll, and stop reaping after their second turn if
 * their lease is a day. So a call that would have waited for a tick waits for ever.
 */
void faulty_stop_ticks(bool stops);

/* How often the executor "jobs" has reached a step, and how many calls it has looked up. */
unsigned faulty_count(enum step step);
unsigned faulty_looked_up(void);
/* Whether that executor has taken a turn with the ticks stopped. */
bool faulty_is_still(const char *executor);

#endif
