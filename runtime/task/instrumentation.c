#include "task/instrumentation.h"

#include "record/timing.h"
#include "record/trace.h"

_Atomic unsigned async__instruments;

static _Atomic(const struct async_decorator *) current_decorator;

void async__instrumentation_enable(enum instrument instrument, bool enabled)
{
    if (enabled)
        atomic_fetch_or(&async__instruments, (unsigned)instrument);
    else
        atomic_fetch_and(&async__instruments, ~(unsigned)instrument);
}

void async_set_decorator(const struct async_decorator *decorator)
{
    atomic_store(&current_decorator, decorator);
    /* Repeats until the flag agrees with the pointer, whoever else is setting it. */
    for (bool agreed = false; !agreed;) {
        bool enabled = atomic_load(&current_decorator) != NULL;
        async__instrumentation_enable(INSTRUMENT_DECORATOR, enabled);
        agreed = enabled == (atomic_load(&current_decorator) != NULL);
    }
}

void async_set_timing(bool enabled)
{
    async__instrumentation_enable(INSTRUMENT_TIMING, enabled);
}

void async__instrumentation_init(struct instrumentation *instrumentation, bool decorate)
{
    *instrumentation = (struct instrumentation){
        .decorator = decorate ? atomic_load(&current_decorator) : NULL,
        .wanted = (uint8_t)(instruments_enabled() & (INSTRUMENT_TIMING | INSTRUMENT_TRACE))};
    if (instrumentation->decorator)
        instrumentation->captured = instrumentation->decorator->capture();
    async__instrumentation_stamp(instrumentation);
}

void async__instrumentation_stamp(struct instrumentation *instrumentation)
{
    if (instrumentation->wanted & INSTRUMENT_TRACE)
        instrumentation->submitter = async__trace_thread(async_thread_name);
    if (instrumentation->wanted)
        instrumentation->submitted = clock_now();
}

void async__instrumentation_run(struct instrumentation *instrumentation, const struct call *call)
{
    struct async_function *function = call->future->function;
    void *displaced = instrumentation->decorator
                          ? instrumentation->decorator->enter(instrumentation->captured)
                          : NULL;
    int64_t start = instrumentation->wanted ? clock_now() : 0;
    function->run(future_frame(call->future));
    int64_t end = instrumentation->wanted ? clock_now() : 0;
    if (instrumentation->decorator)
        instrumentation->decorator->leave(displaced);

    if (instrumentation->wanted & INSTRUMENT_TIMING && function->module)
        async__timing_add(function, start - instrumentation->submitted, end - start);
    if (instrumentation->wanted & INSTRUMENT_TRACE)
        async__trace_add(
            &(struct trace_call){.function = function->name,
                                 .submitted = instrumentation->submitted,
                                 .start = start,
                                 .end = end,
                                 .submitter = instrumentation->submitter,
                                 .thread = async__trace_thread(async_thread_name),
                                 .code = call->failure ? call->failure->error.code : 0});
}

void async__instrumentation_release(struct instrumentation *instrumentation)
{
    if (instrumentation->decorator && instrumentation->decorator->release)
        instrumentation->decorator->release(instrumentation->captured);
}
