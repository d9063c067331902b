#include "latch.h"

#include <errno.h>
#include <time.h>

void latch_count_down(struct latch *latch)
{
    pthread_mutex_lock(&latch->lock);
    if (latch->count > 0 && --latch->count == 0)
        pthread_cond_broadcast(&latch->changed);
    pthread_mutex_unlock(&latch->lock);
}

void latch_wait(struct latch *latch)
{
    pthread_mutex_lock(&latch->lock);
    while (latch->count > 0)
        pthread_cond_wait(&latch->changed, &latch->lock);
    pthread_mutex_unlock(&latch->lock);
}

void latch_meet(struct latch *latch)
{
    latch_count_down(latch);
    latch_wait(latch);
}

void gate_arrive(struct gate *gate)
{
    pthread_mutex_lock(&gate->lock);
    gate->arrivals++;
    pthread_cond_broadcast(&gate->arrived);
    pthread_mutex_unlock(&gate->lock);
}

void gate_pass(struct gate *gate)
{
    gate_arrive(gate);
    pthread_mutex_lock(&gate->lock);
    while (!gate->open)
        pthread_cond_wait(&gate->opened, &gate->lock);
    pthread_mutex_unlock(&gate->lock);
}

void gate_open(struct gate *gate)
{
    pthread_mutex_lock(&gate->lock);
    gate->open = true;
    pthread_cond_broadcast(&gate->opened);
    pthread_mutex_unlock(&gate->lock);
}

void gate_await(struct gate *gate, size_t count)
{
    pthread_mutex_lock(&gate->lock);
    while (gate->arrivals < count)
        pthread_cond_wait(&gate->arrived, &gate->lock);
    pthread_mutex_unlock(&gate->lock);
}

size_t gate_arrivals(struct gate *gate)
{
    pthread_mutex_lock(&gate->lock);
    size_t arrivals = gate->arrivals;
    pthread_mutex_unlock(&gate->lock);
    return arrivals;
}

void sleep_micros(long micros)
{
    struct timespec left = {micros / 1000000, micros % 1000000 * 1000};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}
