#include "submit/trampoline.h"

async_executor *async__relay;

static void arrive(void *frame)
{
    const struct trampoline *trampoline = frame;
    trampoline->on_arrival(trampoline->subject);
}

static void turn_back(void *frame)
{
    const struct trampoline *trampoline = frame;
    trampoline->on_refusal(trampoline->subject);
}

void async__trampoline_send(async_executor *executor, struct trampoline trampoline,
                            enum entry entry)
{
    static const struct async_slot whole = {
        .size = sizeof trampoline, .carry = ASYNC_CARRY_OWN, .release = turn_back};
    static struct async_function function = {
        .name = "a forwarded call", .run = arrive, .parameters = &whole, .parameter_count = 1};
    struct job job = {.function = &function,
                      .executor = executor,
                      .frame = &trampoline,
                      .size = sizeof trampoline,
                      .align = alignof(struct trampoline),
                      .traits = IS_DETACHED | IS_TRAMPOLINE,
                      .bare = true};
    struct failure *none;
    async_future *task = async__task_new(&job, (struct node_layout){0}, &none);
    if (task)
        async__admit(executor, task, entry);
    else
        turn_back(&trampoline);
}
