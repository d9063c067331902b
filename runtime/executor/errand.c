#include "executor/errand.h"

async_executor *async__relay;

static void arrive(void *frame)
{
    const struct errand *errand = frame;
    errand->on_arrival(errand->subject);
}

static void turn_back(void *frame)
{
    const struct errand *errand = frame;
    errand->on_refusal(errand->subject);
}

void async__errand_send(async_executor *executor, struct errand errand, enum entry entry)
{
    static const struct async_slot whole = {
        .size = sizeof errand, .carry = ASYNC_CARRY_OWN, .release = turn_back};
    static struct async_function function = {
        .name = "a forwarded call", .run = arrive, .parameters = &whole, .parameter_count = 1};
    struct job job = {.function = &function,
                      .executor = executor,
                      .frame = &errand,
                      .size = sizeof errand,
                      .align = alignof(struct errand),
                      .traits = IS_DETACHED | IS_ERRAND,
                      .bare = true};
    struct failure *none;
    async_future *task = async__task_new(&job, (struct housing){0}, &none);
    if (task)
        async__admit(executor, task, entry);
    else
        turn_back(&errand);
}
