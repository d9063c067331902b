#include "time/calendar.h"

#include "os/fork.h"
#include "os/timeline.h"

#include <pthread.h>

enum {
    LARGEST_STEP_BACK = 3 * 60 * 60 /* seconds; cron(8) takes a larger one for a correction too */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int64_t date_in_seconds(void)
{
    return async__timeline_date() / SECOND;
}

static void look_ahead(struct calendar *calendar, int64_t earliest)
{
    calendar->epoch = async__timeline_epoch();
    calendar->after = clock_later(date_in_seconds(), earliest);
    calendar->due =
        calendar->suspended ? NEVER : async__cron_next(&calendar->cron, calendar->after);
}

bool async__calendar_set(struct calendar *calendar, const struct cron *cron)
{
    pthread_mutex_lock(&lock);
    bool changes = cron ? calendar->suspended || !async__cron_equal(cron, &calendar->cron)
                        : !calendar->suspended;
    if (changes) {
        calendar->suspended = !cron;
        calendar->cron = cron ? *cron : calendar->cron;
        look_ahead(calendar, 0);
    }
    pthread_mutex_unlock(&lock);
    return changes;
}

void async__calendar_advance(struct calendar *calendar)
{
    pthread_mutex_lock(&lock);
    look_ahead(calendar, calendar->epoch == async__timeline_epoch() ? calendar->after : 0);
    pthread_mutex_unlock(&lock);
}

int64_t async__calendar_wait(struct calendar *calendar)
{
    pthread_mutex_lock(&lock);
    int64_t date = async__timeline_date();
    if (calendar->epoch != async__timeline_epoch() ||
        date / SECOND < calendar->after - LARGEST_STEP_BACK) {
        look_ahead(calendar, 0);
        date = async__timeline_date();
    }
    int64_t wait = calendar->due >= NEVER / SECOND ? NEVER : calendar->due * SECOND - date;
    if (wait <= 0)
        calendar->after = date / SECOND;
    pthread_mutex_unlock(&lock);
    /* A test that moves a frozen clock wakes the timer itself. */
    return async__timeline_is_frozen() ? clock_later(wait, 0)
                                       : clock_earlier(clock_later(wait, 0), SECOND);
}

static void forget_lock(void)
{
    pthread_mutex_init(&lock, NULL);
}

__attribute__((constructor(101))) static void set_up(void)
{
    async__forget_in_child(forget_lock);
}
