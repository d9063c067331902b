/* A thread spins only while that has lately paid. These tests count polls, and measure no time. */
#include "fixture.h"
#include "os/spin.h"
#include "wrap.h"

enum {
    MANY = 100000
};

/* Waits for something that never happens. Returns how many times it polled. */
static size_t spin_in_vain(enum spin_purpose purpose)
{
    size_t polls = 0;
    for (struct spin spin = {.purpose = purpose}; async__spin(&spin);)
        polls++;
    return polls;
}

/* Waits for something that happens at once. False if it was told to sleep instead. */
static bool spin_with_success(enum spin_purpose purpose)
{
    return async__spin(&(struct spin){.purpose = purpose});
}

static void exhaust(enum spin_purpose purpose)
{
    while (spin_in_vain(purpose))
        continue;
}

struct findings {
    enum spin_purpose purpose;
    size_t successes, other_successes, retries, later_successes;
};

static size_t count_successes(enum spin_purpose purpose)
{
    size_t count = 0;
    for (size_t i = 0; i < MANY; i++)
        count += spin_with_success(purpose);
    return count;
}

static void *spin_through_good_and_bad_times(void *context)
{
    struct findings *found = context;
    found->successes = count_successes(found->purpose);
    exhaust(found->purpose);
    found->other_successes =
        count_successes(found->purpose == SPIN_FOR_WORK ? SPIN_FOR_PROGRESS : SPIN_FOR_WORK);
    for (bool was_refused = true; found->retries < 3;) {
        bool is_refused = !spin_in_vain(found->purpose);
        found->retries += was_refused && !is_refused;
        was_refused = is_refused;
    }
    while (!spin_with_success(found->purpose))
        continue;
    found->later_successes = count_successes(found->purpose);
    return NULL;
}

TEST(a_thread_stops_spinning_in_vain_tries_again_and_goes_on_once_that_pays)
{
    for (enum spin_purpose purpose = 0; purpose < SPIN_PURPOSES; purpose++) {
        label("purpose %d", purpose);
        struct findings found = {.purpose = purpose};
        pthread_join(spawn(spin_through_good_and_bad_times, &found), NULL);
        CHECK_EQ(found.successes, MANY);
        CHECK_EQ(found.other_successes, MANY);
        CHECK_EQ(found.later_successes, MANY);
    }
}

static void *count_refusals(void *context)
{
    size_t *refusals = context;
    (void)count_successes(SPIN_FOR_WORK);
    exhaust(SPIN_FOR_WORK);
    while (!spin_in_vain(SPIN_FOR_WORK))
        ++*refusals;
    return NULL;
}

TEST(an_idle_thread_sleeps_at_once_many_times_between_tries_at_spinning)
{
    size_t refusals = 0;
    pthread_join(spawn(count_refusals, &refusals), NULL);
    CHECK(refusals >= 100);
}

static _Thread_local size_t *slices_lost; /* set on a thread that shares its CPU with a busy one */

WRAP(int, sched_yield, void)
{
    if (!slices_lost)
        return real_sched_yield();
    ++*slices_lost;
    sleep_micros(4000);
    return 0;
}

enum {
    PAUSES = 200
};

static void *pause_as_in_a_stream(void *count)
{
    atomic_bool pausing = true;
    slices_lost = count;
    for (int i = 0; i < PAUSES; i++)
        async__spin_until(clock_after(50 * MICROSECOND), &pausing);
    return NULL;
}

TEST(a_worker_beside_a_busy_thread_does_not_lose_a_time_slice_at_each_pause)
{
    size_t lost = 0;
    pthread_join(spawn(pause_as_in_a_stream, &lost), NULL);
    CHECK(lost > 0);
    CHECK(lost < PAUSES / 4);
}
