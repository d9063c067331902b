#include "holds.h"

#include "stacks.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t released = PTHREAD_COND_INITIALIZER;
/* The lock guards these. A body holds its worker until the count that it watches changes. */
static unsigned brief_releases, full_releases;
static unsigned suspensions;
static unsigned held[EXECUTORS];

static void hold_worker(unsigned where, const unsigned *releases)
{
    pthread_mutex_lock(&lock);
    if (!suspensions && held[where] < world.holdable[where]) {
        held[where]++;
        for (unsigned seen = *releases; *releases == seen;)
            pthread_cond_wait(&released, &lock);
        held[where]--;
    }
    pthread_mutex_unlock(&lock);
}

/* A rejection policy may have run the body on its caller or forwarded it. Then it just returns. */
static void hold(struct ticket *ticket, const unsigned *releases)
{
    body_begins(ticket);
    unsigned where = world_current();
    if (where < EXECUTORS)
        hold_worker(where, releases);
    ticket->returned = true;
}

static void hold_briefly(void *ticket)
{
    hold(ticket, &brief_releases);
}

static void hold_throughout(void *ticket)
{
    hold(ticket, &full_releases);
}

static void submit_hold(struct hand hand, unsigned where, void (*body)(void *ticket))
{
    if (world.holdable[where])
        async_execute(world.executors[where], body, issue(hand, CALLBACK));
}

void holds_begin(struct dice *dice)
{
    for (unsigned where = 0; where < EXECUTORS; where++)
        for (unsigned i = 0; i < world.holdable[where]; i++)
            if (!one_in(dice, 4))
                submit_hold((struct hand){.dice = dice}, where, hold_throughout);
}

void hold_or_release(struct hand hand)
{
    if (!one_in(hand.dice, 4)) {
        unsigned where = below(hand.dice, EXECUTORS);
        submit_hold(hand, where, one_in(hand.dice, 8) ? hold_throughout : hold_briefly);
        return;
    }
    pthread_mutex_lock(&lock);
    brief_releases++;
    pthread_cond_broadcast(&released);
    pthread_mutex_unlock(&lock);
}

void holds_suspend(void)
{
    pthread_mutex_lock(&lock);
    suspensions++;
    brief_releases++;
    full_releases++;
    pthread_cond_broadcast(&released);
    pthread_mutex_unlock(&lock);
}

void holds_resume(void)
{
    pthread_mutex_lock(&lock);
    suspensions--;
    pthread_mutex_unlock(&lock);
}
