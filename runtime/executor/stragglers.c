#include "executor/stragglers.h"

#include "os/fork.h"

enum {
    LEAST_TO_SWEEP = 16
};
#define GIVEN_UP INT64_MIN

struct straggler {
    struct sleeper sleeper; /* its `input` and `executor` are only compared */
    const async_executor *executor;
    const struct async_function *function;
    int64_t since; /* or GIVEN_UP */
    struct straggler *next;
    origin_id origin;
    uint8_t source; /* of its block */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct straggler *first;
static size_t count, count_to_sweep_at;

static bool has_ended(struct straggler *straggler)
{
    return async__event_bits(&straggler->sleeper.event) & SLEEPER_WOKEN;
}

static void discard(struct straggler *straggler)
{
    block_give((struct block){straggler, straggler->source});
}

void async__stragglers_sweep(void)
{
    struct straggler *ended = NULL;
    pthread_mutex_lock(&lock);
    for (struct straggler **place = &first, *straggler; (straggler = *place);) {
        if (!has_ended(straggler)) {
            place = &straggler->next;
            continue;
        }
        *place = straggler->next;
        straggler->next = ended;
        ended = straggler;
        count--;
    }
    count_to_sweep_at = 2 * count + LEAST_TO_SWEEP;
    pthread_mutex_unlock(&lock);
    for (struct straggler *next; ended; ended = next) {
        next = ended->next;
        discard(ended);
    }
}

void async__stragglers_add(async_future *task)
{
    struct block block = block_take(sizeof(struct straggler), alignof(struct straggler));
    struct straggler *straggler = block.memory;
    if (!straggler)
        return;
    *straggler = (struct straggler){.sleeper.link.input = task,
                                    .executor = task->executor,
                                    .function = task->function,
                                    .origin = origin_of(task),
                                    .since = clock_now(),
                                    .source = block.source};
    if (!async__link_attach(&straggler->sleeper.link)) {
        discard(straggler);
        return;
    }
    pthread_mutex_lock(&lock);
    straggler->next = first;
    first = straggler;
    bool crowded = ++count > count_to_sweep_at;
    pthread_mutex_unlock(&lock);
    if (crowded)
        async__stragglers_sweep();
}

static bool is_overdue(struct straggler *straggler, int64_t cutoff)
{
    return straggler->since < cutoff && !has_ended(straggler);
}

bool async__is_straggler(const async_future *task, int64_t cutoff)
{
    pthread_mutex_lock(&lock);
    struct straggler *straggler = first;
    while (straggler && !(straggler->sleeper.link.input == task && is_overdue(straggler, cutoff)))
        straggler = straggler->next;
    pthread_mutex_unlock(&lock);
    return straggler != NULL;
}

size_t async__stragglers_of(const async_executor *executor, int64_t cutoff)
{
    size_t found = 0;
    pthread_mutex_lock(&lock);
    for (struct straggler *straggler = first; straggler; straggler = straggler->next)
        found += straggler->executor == executor && is_overdue(straggler, cutoff);
    pthread_mutex_unlock(&lock);
    return found;
}

void async__stragglers_give_up(int64_t cutoff, struct tally *tally)
{
    pthread_mutex_lock(&lock);
    for (struct straggler *straggler = first; straggler; straggler = straggler->next) {
        if (straggler->since != GIVEN_UP && is_overdue(straggler, cutoff)) {
            async__tally_add(tally, straggler->function, straggler->origin);
            straggler->since = GIVEN_UP;
        }
    }
    pthread_mutex_unlock(&lock);
}

static void forget_stragglers(void)
{
    pthread_mutex_init(&lock, NULL);
    first = NULL;
    count = count_to_sweep_at = 0;
}

__attribute__((constructor(101))) static void set_up(void)
{
    async__forget_in_child(forget_stragglers);
}
