#include "submit/trampoline.h"

#include "submit/new_task.h"

struct frame {
    struct trampoline trampoline;
    struct sleeper blocker; /* in the forwarded task's list, if `link.input` is set */
};

static struct trampoline land(struct frame *frame)
{
    if (frame->blocker.link.input && !future_inherited(frame->blocker.link.input))
        async__sleeper_detach(&frame->blocker);
    return frame->trampoline;
}

static void arrive(void *frame)
{
    struct trampoline trampoline = land(frame);
    trampoline.on_arrival(trampoline.subject);
}

static void turn_back(void *frame)
{
    struct trampoline trampoline = land(frame);
    trampoline.on_refusal(trampoline.subject);
}

/* With no memory it calls `on_refusal` and returns NULL. */
static async_future *make(async_executor *executor, struct trampoline trampoline, unsigned traits)
{
    static const struct async_slot whole = {
        .size = sizeof(struct frame), .carry = ASYNC_CARRY_OWN, .release = turn_back};
    static struct async_function function = {.name = "a forwarded call",
                                             .run = arrive,
                                             .parameters = &whole,
                                             .parameter_count = 1,
                                             .bound.carries = CARRIES_OTHER_WORK};
    struct frame frame = {.trampoline = trampoline};
    struct job job = {.function = &function,
                      .executor = executor,
                      .frame = &frame,
                      .size = sizeof frame,
                      .align = alignof(struct frame),
                      .traits = traits,
                      .bare = true};
    struct failure *none;
    async_future *task = traits & IS_DETACHED ? async__task_new(&job, (struct node_layout){0},
                                                                (struct lineage){0}, &none)
                                              : new_task(&job, (struct node_layout){0}, &none);
    if (!task)
        turn_back(&frame);
    return task;
}

void async__trampoline_send(async_executor *executor, struct trampoline trampoline)
{
    async_future *task = make(executor, trampoline, IS_DETACHED);
    if (task)
        async__admit(executor, task, ENTRY_TIMER);
}

void async__trampoline_forward(async_executor *executor, struct trampoline trampoline)
{
    async_future *subject = trampoline.subject, *task = make(executor, trampoline, 0);
    if (!task)
        return;
    async__admit(executor, task, ENTRY_CALL);
    /* While the trampoline is pinned it cannot land, so the subject is still there. */
    if (async__future_pin(task)) {
        struct sleeper *blocker = &((struct frame *)future_frame(task))->blocker;
        *blocker = (struct sleeper){.link.input = subject, .blocker.future = task};
        if (subject->traits & IS_DETACHED || !async__link_attach(&blocker->link))
            blocker->link.input = NULL;
        future_unpin(task);
    }
    future_drop_reference(task);
}

async_future *async__forwarded_task(async_future *task)
{
    while (function_carries(task->function) & CARRIES_OTHER_WORK)
        task = ((struct frame *)future_frame(task))->trampoline.subject;
    return task;
}
