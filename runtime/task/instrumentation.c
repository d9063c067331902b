#include "task/instrumentation.h"

#include "record/timing.h"
#include "record/trace.h"

void async_set_timing(bool enabled)
{
    async__instrumentation_enable(INSTRUMENT_TIMING, enabled);
}

void async__instrumentation_init(struct instrumentation *instrumentation, struct captures *captures,
                                 origin_id origin)
{
    *instrumentation = (struct instrumentation){
        .captures = captures,
        .origin = origin % INTERN_BYTES,
        .wanted = (uint8_t)(instruments_enabled() & (INSTRUMENT_TIMING | INSTRUMENT_TRACE))};
    async__instrumentation_stamp(instrumentation);
}

void async__instrumentation_inherit(struct instrumentation *instrumentation,
                                    const struct instrumentation *whole)
{
    instrumentation->captures = async__captures_retain(whole->captures);
    instrumentation->origin = whole->origin;
}

void async__instrumentation_stamp(struct instrumentation *instrumentation)
{
    if (instrumentation->wanted & INSTRUMENT_TRACE)
        instrumentation->submitter = async__trace_thread(async_thread_name);
    if (instrumentation->wanted)
        instrumentation->submitted = clock_now();
}

struct run {
    bool timed;
    int64_t start, end;
};

static void run_body(void *subject)
{
    struct run *run = subject;
    run->start = run->timed ? clock_now() : 0;
    const struct landmark here = {__builtin_return_address(0), &here}, *outer = async__body_caller;
    async__body_caller = &here;
    call_body(async__self.call);
    async__body_caller = outer;
    run->end = run->timed ? clock_now() : 0;
}

void async__instrumentation_run(struct instrumentation *instrumentation, const struct call *call)
{
    struct async_function *function = call->future->function;
    struct run run = {.timed = instrumentation->wanted != 0};
    async__captures_run(instrumentation->captures, run_body, &run);

    if (instrumentation->wanted & INSTRUMENT_TIMING && function->module)
        async__timing_add(function, instrumentation->submitted, run.start, run.end);
    if (instrumentation->wanted & INSTRUMENT_TRACE) {
        struct trace_call traced = {.function = function->name,
                                    .submitted = instrumentation->submitted,
                                    .start = run.start,
                                    .end = run.end,
                                    .submitter = instrumentation->submitter,
                                    .thread = async__trace_thread(async_thread_name),
                                    .origin = instrumentation->origin,
                                    .code = call->failure ? call->failure->error.code : 0};
        if (call->future->traits & HAS_POLICY)
            async__governor->describe(call->future, &traced);
        async__trace_add(&traced);
    }
}
