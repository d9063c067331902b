#include "routes.h"

/* A job on its way through a callback or another call, which frees it. */
struct parcel {
    job *body;
    void *context;
};

static struct parcel *pack(job *body, void *context)
{
    struct parcel *parcel = malloc(sizeof *parcel);
    if (!parcel)
        abort();
    *parcel = (struct parcel){body, context};
    return parcel;
}

static ASYNC_FUTURE(int) submit_parcel(void *packed)
{
    struct parcel parcel = *(struct parcel *)packed;
    free(packed);
    return run_async(parcel.body, parcel.context);
}

static void copy_value(int *result, const int *value, void *unused)
{
    (void)unused;
    *result = *value;
}

static ASYNC_FUTURE(int) before_an_inline_stage(job *body, void *context)
{
    return async_then(run_async(body, context), NULL, int, copy_value, NULL);
}

static ASYNC_FUTURE(int) before_a_typed_stage(job *body, void *context)
{
    return subtract_then(run_async(body, context), 0);
}

static ASYNC_FUTURE(int) as_a_stage(job *body, void *context)
{
    return run_then_run(twice_async(1), body, context);
}

static ASYNC_FUTURE(int) as_a_stage_of_a_call_elsewhere(job *body, void *context)
{
    return run_then_run(on_back_async(answer, NULL), body, context);
}

static void copy_second(int *result, int *const *values, void *unused)
{
    (void)unused;
    *result = (*values)[1];
}

static ASYNC_FUTURE(int) through_gather(job *body, void *context)
{
    ASYNC_FUTURE(int) inputs[] = {twice_async(1), run_async(body, context)};
    return async_then(async_gather(inputs, 2), NULL, int, copy_second, NULL);
}

static ASYNC_FUTURE(int) through_any(job *body, void *context)
{
    ASYNC_FUTURE(int) call = run_async(body, context);
    ASYNC_FUTURE(int) inputs[] = {subtract_then(async_retain(call), 0), call};
    return async_any(inputs, 2);
}

static ASYNC_FUTURE(int) through_first_success(job *body, void *context)
{
    ASYNC_FUTURE(int) withdrawn = async_failed(int, ASYNC_ECANCELLED, "withdrawn");
    (void)async_error_of(withdrawn);
    ASYNC_FUTURE(int) inputs[] = {withdrawn, run_async(body, context)};
    return async_first_success(inputs, 2);
}

static ASYNC_FUTURE(int) through_as_completed(job *body, void *context)
{
    ASYNC_FUTURE(int) inputs[] = {async_completed(int, 0), run_async(body, context)};
    async_as_completed(inputs, 2);
    async_release(inputs[0]);
    return inputs[1];
}

static ASYNC_FUTURE(int) through_a_timeout(job *body, void *context)
{
    return async_timeout(run_async(body, context), HOUR);
}

static ASYNC_FUTURE(int) submit_in_stage(const int *value, void *parcel)
{
    (void)value;
    return submit_parcel(parcel);
}

static ASYNC_FUTURE(int) through_compose(job *body, void *context)
{
    return async_compose(twice_async(1), NULL, int, submit_in_stage, pack(body, context));
}

static ASYNC_FUTURE(int) as_a_returned_future(job *body, void *context)
{
    return run_later_async(submit_parcel, pack(body, context));
}

static ASYNC_FUTURE(int) after_a_delay(job *body, void *context)
{
    return run_after(async_millis(1), body, context);
}

static int submit_and_wait(void *parcel)
{
    return outcome(submit_parcel(parcel));
}

static ASYNC_FUTURE(int) through_a_waiter_elsewhere(job *body, void *context)
{
    return on_back_async(submit_and_wait, pack(body, context));
}

struct route route_at(size_t index)
{
    static const struct route routes[ROUTES] = {
        {"directly", run_async},
        {"before an inline stage", before_an_inline_stage},
        {"before a typed stage", before_a_typed_stage},
        {"as a stage", as_a_stage},
        {"as a stage of a call elsewhere", as_a_stage_of_a_call_elsewhere},
        {"through gather", through_gather},
        {"through any", through_any},
        {"through first_success", through_first_success},
        {"through as_completed", through_as_completed},
        {"through a timeout", through_a_timeout},
        {"through compose", through_compose},
        {"as a returned future", as_a_returned_future},
        {"after a delay", after_a_delay},
        {"through a waiter elsewhere", through_a_waiter_elsewhere},
    };
    return routes[index];
}

async_executor *use_kind_and_route(size_t index, unsigned left_out)
{
    async_executor *executor = use_kind(index / ROUTES, left_out);
    if (executor)
        label("%s, %s", kind_at(index / ROUTES).name, route_at(index % ROUTES).name);
    return executor;
}
