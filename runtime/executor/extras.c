#include "executor/extras.h"

#include "record/timing.h"
#include "record/trace.h"

_Atomic unsigned async__extras_wanted;

static _Atomic(const struct async_decorator *) current_decorator;

void async__extras_enable(enum extra extra, bool enabled)
{
    if (enabled)
        atomic_fetch_or(&async__extras_wanted, (unsigned)extra);
    else
        atomic_fetch_and(&async__extras_wanted, ~(unsigned)extra);
}

void async_set_decorator(const struct async_decorator *decorator)
{
    atomic_store(&current_decorator, decorator);
    /* Repeats until the flag agrees with the pointer, whoever else is setting it. */
    for (bool agreed = false; !agreed;) {
        bool enabled = atomic_load(&current_decorator) != NULL;
        async__extras_enable(EXTRA_DECORATOR, enabled);
        agreed = enabled == (atomic_load(&current_decorator) != NULL);
    }
}

void async_set_timing(bool enabled)
{
    async__extras_enable(EXTRA_TIMING, enabled);
}

void async__extras_init(struct extras *extras, bool decorate)
{
    *extras = (struct extras){.decorator = decorate ? atomic_load(&current_decorator) : NULL,
                              .wanted = (uint8_t)(extras_wanted() & (EXTRA_TIMING | EXTRA_TRACE))};
    if (extras->decorator)
        extras->captured = extras->decorator->capture();
    async__extras_stamp(extras);
}

void async__extras_stamp(struct extras *extras)
{
    if (extras->wanted & EXTRA_TRACE)
        extras->submitter = async__trace_thread(async_thread_name);
    if (extras->wanted)
        extras->submitted = clock_now();
}

void async__extras_run(struct extras *extras, const struct call *call)
{
    struct async_function *function = call->future->function;
    void *displaced = extras->decorator ? extras->decorator->enter(extras->captured) : NULL;
    int64_t start = extras->wanted ? clock_now() : 0;
    function->run(future_frame(call->future));
    int64_t end = extras->wanted ? clock_now() : 0;
    if (extras->decorator)
        extras->decorator->leave(displaced);

    if (extras->wanted & EXTRA_TIMING && function->module)
        async__timing_add(function, start - extras->submitted, end - start);
    if (extras->wanted & EXTRA_TRACE)
        async__trace_add(
            &(struct trace_call){.function = function->name,
                                 .submitted = extras->submitted,
                                 .start = start,
                                 .end = end,
                                 .submitter = extras->submitter,
                                 .runner = async__trace_thread(async_thread_name),
                                 .code = call->failure ? call->failure->error.code : 0});
}

void async__extras_release(struct extras *extras)
{
    if (extras->decorator && extras->decorator->release)
        extras->decorator->release(extras->captured);
}
