#include "policy/held.h"

#include "executor/report.h"
#include "policy/keys.h"
#include "policy/limit.h"
#include "policy/retry.h"

struct census {
    const async_executor *executor;
    struct array *calls;   /* or NULL */
    struct tally *tallies; /* by reason, if there is no array */
};

static void count_call(async_future *task, enum policy_part reason, void *context)
{
    const struct census *census = context;
    if (task->executor != census->executor || atomic_load(&task->state) & CLAIMED)
        return;
    async_future **place =
        census->calls ? async__array_add(census->calls, sizeof(async_future *)) : NULL;
    if (place)
        *place = future_retain(task);
    if (!census->calls)
        async__tally_add(&census->tallies[reason], task->function, origin_of(task));
}

static void take_census(struct census census)
{
    if (!atomic_load(&census.executor->queue.held))
        return;
    async__keys_visit(count_call, &census);
    async__limits_visit(count_call, &census);
    if (atomic_load(&census.executor->queue.backing_off))
        async__retries_visit(count_call, &census);
}

void async__list_held(const async_executor *executor, struct array *calls)
{
    take_census((struct census){.executor = executor, .calls = calls});
}

void async__report_held(const async_executor *executor, FILE *out)
{
    static const char *const labels[PART_RETRIES + 1] = {
        [PART_KEY] = "waiting for their keys",
        [PART_LIMIT] = "waiting for the concurrency-limit",
        [PART_RATE] = "waiting for the rate-limit",
        [PART_SHARED_RATE] = "waiting for the executor's rate-limit",
        [PART_RETRIES] = "waiting to be retried"};
    struct tally tallies[PART_RETRIES + 1] = {0};
    take_census((struct census){.executor = executor, .tallies = tallies});
    for (size_t reason = 0; reason <= PART_RETRIES; reason++)
        async__tally_write(&tallies[reason], labels[reason], out);
}
