#include "tuning.h"

#include "world.h"

struct bounds bounds[SERVED_FUNCTIONS];

static bool shares_rates;

void tuning_choose(struct dice *dice)
{
    for (size_t i = 0; i < SERVED_FUNCTIONS; i++)
        bounds[i] = (struct bounds){.retries = one_in(dice, 2) ? 1 + below(dice, 3) : 0,
                                    .concurrency = one_in(dice, 2) ? 1 + below(dice, 3) : 0,
                                    .rate = one_in(dice, 3) ? 10000U << below(dice, 5) : 0,
                                    .burst = 1 + below(dice, 4),
                                    .times_out = enabled(TIMEOUTS) && one_in(dice, 2)};
    shares_rates = one_in(dice, 6);
}

static unsigned at_most(struct dice *dice, unsigned least, unsigned most)
{
    return enabled(RESIZES) ? least + below(dice, most - least + 1) : most;
}

/* A limit that has no bound comes and goes as the round retunes. */
static bool is_set(struct dice *dice, unsigned bound)
{
    return bound || (enabled(RESIZES) && one_in(dice, 4));
}

static void write_function(FILE *out, struct dice *dice, struct bounds most)
{
    (void)fprintf(out, "max-retries = %u\nretry-on = EAGAIN, ASYNC_ETIMEOUT\nretry-delay = %uus\n",
                  at_most(dice, 0, most.retries), one_in(dice, 2) ? 0 : below(dice, 100));
    if (is_set(dice, most.concurrency))
        (void)fprintf(out, "concurrency-limit = %u\n",
                      at_most(dice, 1, most.concurrency ? most.concurrency : 2));
    if (is_set(dice, most.rate))
        (void)fprintf(out, "rate-limit = %u/s\nrate-burst = %u\n",
                      (most.rate ? most.rate : 50000) / (3 - at_most(dice, 1, 2)),
                      at_most(dice, 1, most.burst));
    if (most.times_out && at_most(dice, 0, 1))
        (void)fprintf(out, "timeout = %uus\n", 1 + below(dice, 200));
}

void tuning_write(FILE *out, struct dice *dice)
{
    static const char *const names[SERVED_FUNCTIONS] = {
        "keyed_left",     "deferred_left", "ranked_left", "keyed_right",
        "unmarked_right", "keyed_steal",   "tick_left"};
    static const char *const executors[] = {"left", "right", "steal"};
    if (!enabled(SERVICE))
        return;
    /* An executor's rate puts the other moves' marked functions under a policy too. */
    for (size_t i = 0; i < MADE_IN_CODE && shares_rates; i++)
        if (one_in(dice, 2))
            (void)fprintf(out, "%s.rate-limit = 500000/s\n%s.rate-burst = %u\n", executors[i],
                          executors[i], 1U << below(dice, 6));
    for (size_t i = 0; i < SERVED_FUNCTIONS; i++) {
        (void)fprintf(out, "[function %s]\n", names[i]);
        write_function(out, dice, bounds[i]);
    }
}
