#include "uncaught.h"

#include <asyncgen/runtime.h>

#include <pthread.h>
#include <stdio.h>

enum {
    KEPT = 256
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t recorded = PTHREAD_COND_INITIALIZER;
static struct uncaught failures[KEPT];
static size_t count;

static void record(const struct async_error *error, void *context)
{
    (void)context;
    struct uncaught failure = {.code = error->code};
    (void)snprintf(failure.message, sizeof failure.message, "%s", error->message);
    (void)snprintf(failure.function, sizeof failure.function, "%s", error->function);
    pthread_mutex_lock(&lock);
    if (count < KEPT)
        failures[count] = failure;
    count++;
    pthread_cond_broadcast(&recorded);
    pthread_mutex_unlock(&lock);
}

void uncaught_catch(void)
{
    pthread_mutex_lock(&lock);
    count = 0;
    pthread_mutex_unlock(&lock);
    async_set_uncaught_handler(record, NULL);
}

size_t uncaught_count(void)
{
    pthread_mutex_lock(&lock);
    size_t seen = count;
    pthread_mutex_unlock(&lock);
    return seen;
}

struct uncaught uncaught_await(size_t index)
{
    pthread_mutex_lock(&lock);
    while (count <= index)
        pthread_cond_wait(&recorded, &lock);
    struct uncaught failure = index < KEPT ? failures[index] : (struct uncaught){0};
    pthread_mutex_unlock(&lock);
    return failure;
}
