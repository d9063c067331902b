#include "engine/solitude.h"

#include <limits.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const struct engine *owner;
static int runs_in_process;

unsigned async__suspect_crashes(unsigned max_crashes)
{
    return max_crashes > 1 ? max_crashes - 1 : UINT_MAX;
}

enum permit async__solitude_ask(const struct engine *engine, bool wants_solitude)
{
    pthread_mutex_lock(&lock);
    if (wants_solitude ? !owner : owner == engine)
        owner = wants_solitude ? engine : NULL;
    enum permit permit = !owner                                ? PERMIT_ORDINARY
                         : owner == engine && !runs_in_process ? PERMIT_ALONE
                                                               : PERMIT_NONE;
    runs_in_process += permit != PERMIT_NONE;
    pthread_mutex_unlock(&lock);
    return permit;
}

void async__solitude_count(int runs)
{
    pthread_mutex_lock(&lock);
    runs_in_process += runs;
    pthread_mutex_unlock(&lock);
}

void async__solitude_give_up(const struct engine *engine)
{
    pthread_mutex_lock(&lock);
    if (owner == engine)
        owner = NULL;
    pthread_mutex_unlock(&lock);
}

void async__solitude_forget(void)
{
    pthread_mutex_init(&lock, NULL);
    owner = NULL;
    runs_in_process = 0;
}
