/* The policies that a round's settings give to the functions of service.h. */
#ifndef TESTS_TUNING_H
#define TESTS_TUNING_H

#include "dice.h"

#include <stdio.h>

enum served_function {
    KEYED_LEFT,
    DEFERRED_LEFT,
    RANKED_LEFT,
    KEYED_RIGHT,
    UNMARKED_RIGHT,
    KEYED_STEAL,
    TICK_LEFT,
    SERVED_FUNCTIONS
};

/* What holds throughout the round, whichever of its settings files is in force. */
extern struct bounds {
    unsigned retries;
    unsigned concurrency; /* or 0, if there may be no limit */
    unsigned rate, burst; /* likewise; the rate is for one second */
    bool times_out;
} bounds[SERVED_FUNCTIONS];

/* Between rounds. */
void tuning_choose(struct dice *dice);
/* Writes the end of one settings file. In a round that retunes, each file is different. */
void tuning_write(FILE *out, struct dice *dice);

#endif
