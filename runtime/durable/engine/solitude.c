#include "engine/solitude.h"

#include <limits.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct solitude *members;
static struct solitude *owner; /* of the reservation, or NULL */

unsigned async__suspect_crashes(unsigned max_crashes)
{
    return max_crashes > 1 ? max_crashes - 1 : UINT_MAX;
}

void async__solitude_join(struct solitude *solitude, struct waker *waker)
{
    pthread_mutex_lock(&lock);
    solitude->waker = waker;
    solitude->next = members;
    members = solitude;
    pthread_mutex_unlock(&lock);
}

/* Needs the lock, as the next does. */
static bool is_quiet(void)
{
    const struct solitude *member = members;
    while (member && !member->runs)
        member = member->next;
    return member == NULL;
}

static void invite(struct solitude *solitude)
{
    if (!solitude->was_refused)
        return;
    solitude->was_refused = false;
    atomic_store(&solitude->is_invited, true);
    async__waker_wake(solitude->waker);
}

enum permit async__solitude_ask(struct solitude *solitude, bool wants_to_be_alone)
{
    pthread_mutex_lock(&lock);
    bool is_shut_out = owner && owner != solitude;
    if (wants_to_be_alone && !is_shut_out)
        owner = solitude;
    enum permit permit = is_shut_out          ? PERMIT_NONE
                         : !wants_to_be_alone ? PERMIT_ORDINARY
                         : is_quiet()         ? PERMIT_ALONE
                                              : PERMIT_NONE;
    solitude->runs += permit != PERMIT_NONE;
    solitude->was_refused = permit == PERMIT_NONE;
    pthread_mutex_unlock(&lock);
    return permit;
}

bool async__solitude_is_invited(struct solitude *solitude)
{
    return atomic_exchange(&solitude->is_invited, false);
}

void async__solitude_count(struct solitude *solitude, int change)
{
    pthread_mutex_lock(&lock);
    solitude->runs += change;
    if (owner && is_quiet())
        invite(owner);
    pthread_mutex_unlock(&lock);
}

bool async__solitude_has_runs(struct solitude *solitude)
{
    pthread_mutex_lock(&lock);
    bool has_runs = solitude->runs > 0;
    pthread_mutex_unlock(&lock);
    return has_runs;
}

void async__solitude_give_up(struct solitude *solitude)
{
    pthread_mutex_lock(&lock);
    if (owner == solitude) {
        owner = NULL;
        for (struct solitude *member = members; member; member = member->next)
            invite(member);
    }
    pthread_mutex_unlock(&lock);
}

void async__solitude_reset(struct solitude *solitude)
{
    pthread_mutex_lock(&lock);
    solitude->runs = 0;
    pthread_mutex_unlock(&lock);
    async__solitude_give_up(solitude);
}

void async__solitude_forget(void)
{
    pthread_mutex_init(&lock, NULL);
    owner = NULL;
}
