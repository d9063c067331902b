/* Plain callbacks, as calls and as stages. */
#include "api/lifecycle.h"
#include "api/submit.h"
#include "future/node.h"
#include "future/value.h"
#include "submit/chain.h"
#include "submit/stage.h"
#include "time/delay.h"
#include "time/repeat.h"
#include "wait/wait.h"

static void run_action(void *frame)
{
    const struct callback *callback = callback_before(frame);
    ((void (*)(void *))callback->function)(callback->context);
}

static CALLS_BY_CAST void run_supplier(void *frame)
{
    const struct callback *callback = callback_before(frame);
    ((void (*)(void *, void *))callback->function)(frame, callback->context);
}

static async_future *input_at(unsigned index)
{
    return ((struct node *)async__self.call->future)->links[index].input;
}

/* The running stage's input, as its callback sees it. */
struct view {
    const void *value;
    const struct async_error *error;
};

/* To a stage that handles failures, a value that someone else has taken is one. */
static inline struct view view_of(async_future *input)
{
    static const struct async_error taken = {.code = ASYNC_ETAKEN,
                                             .function = "async_take",
                                             .message = "someone else has taken the result"};
    struct failure *failure = future_failure(input);
    if (failure)
        return (struct view){NULL, failure_read(failure)};
    async_future *holder = future_holder(input);
    char nothing;
    if (UNLIKELY(holder->function->result.carry > ASYNC_CARRY_BORROW) &&
        async__value_read(input, &nothing, 0, READ_LEND))
        return (struct view){NULL, &taken};
    return (struct view){future_frame(holder), NULL};
}

/* False, with the stage failed, if the value has been taken. */
static inline bool view_input(unsigned index, struct view *view)
{
    *view = view_of(input_at(index));
    if (LIKELY(!view->error) || future_failure(input_at(index)))
        return true;
    async_fail(ASYNC_ETAKEN, "%s", async_strerror(ASYNC_ETAKEN));
    return false;
}

static void return_future(void *frame, async_future *future)
{
    memcpy(frame, &future, sizeof(async_future *));
}

static CALLS_BY_CAST void run_then(void *frame)
{
    const struct callback *callback = callback_before(frame);
    struct view input;
    if (view_input(0, &input))
        ((void (*)(void *, const void *, void *))callback->function)(frame, input.value,
                                                                     callback->context);
}

/* For async_compose, which is given the value, and async_recover_with, which is given the error. */
static CALLS_BY_CAST void run_compose(void *frame)
{
    const struct callback *callback = callback_before(frame);
    struct view input;
    if (view_input(0, &input))
        return_future(frame, ((async_future * (*)(const void *, void *)) callback->function)(
                                 input.error ? input.error : input.value, callback->context));
}

static CALLS_BY_CAST void run_handle(void *frame)
{
    const struct callback *callback = callback_before(frame);
    struct view input = view_of(input_at(0));
    ((void (*)(void *, const void *, const struct async_error *, void *))callback->function)(
        frame, input.value, input.error, callback->context);
}

static CALLS_BY_CAST void run_recover(void *frame)
{
    const struct callback *callback = callback_before(frame);
    ((void (*)(void *, const struct async_error *, void *))callback->function)(
        frame, failure_read(future_failure(input_at(0))), callback->context);
}

static CALLS_BY_CAST void call_observer(struct callback callback, struct view input)
{
    ((void (*)(const void *, const struct async_error *, void *))callback.function)(
        input.value, input.error, callback.context);
}

static void run_observe(void *frame)
{
    struct call *call = async__self.call;
    struct view input = view_of(input_at(0));
    return_future(frame, async__future_share(input_at(0)));
    call_observer(*callback_before(frame), input);
    /* The input's failure passes on, which leaves the callback's own with nobody to read it. */
    struct failure *displaced = future_failure(input_at(0)) ? call->failure : NULL;
    if (displaced) {
        async__failure_release(displaced);
        call->failure = NULL;
    }
}

static CALLS_BY_CAST void run_both(void *frame)
{
    const struct callback *callback = callback_before(frame);
    struct view a, b;
    if (view_input(0, &a) && view_input(1, &b))
        ((void (*)(void *, const void *, const void *, void *))callback->function)(
            frame, a.value, b.value, callback->context);
}

#define CALLBACK(title, body, result_carry)                                \
    {                                                                      \
        .name = (title), .executor = "default", .run = (body), .result = { \
            .carry = (result_carry)                                        \
        }                                                                  \
    }

static struct async_function execute_function =
    CALLBACK("async_execute", run_action, ASYNC_CARRY_VALUE);
static struct async_function repeat_function =
    CALLBACK("async_repeat", run_action, ASYNC_CARRY_VALUE);
static struct async_function submit_function =
    CALLBACK("async_submit", run_supplier, ASYNC_CARRY_VALUE);

static struct {
    struct async_function function;
    enum trigger trigger;
} stages[] = {
    [ASYNC_STAGE_THEN] = {CALLBACK("async_then", run_then, ASYNC_CARRY_VALUE), ON_SUCCESS},
    [ASYNC_STAGE_COMPOSE] = {CALLBACK("async_compose", run_compose, ASYNC_CARRY_FUTURE),
                             ON_SUCCESS},
    [ASYNC_STAGE_HANDLE] = {CALLBACK("async_handle", run_handle, ASYNC_CARRY_VALUE), ON_EITHER},
    [ASYNC_STAGE_RECOVER] = {CALLBACK("async_recover", run_recover, ASYNC_CARRY_VALUE), ON_FAILURE},
    [ASYNC_STAGE_RECOVER_WITH] = {CALLBACK("async_recover_with", run_compose, ASYNC_CARRY_FUTURE),
                                  ON_FAILURE},
    [ASYNC_STAGE_OBSERVE] = {CALLBACK("async_observe", run_observe, ASYNC_CARRY_FUTURE), ON_EITHER},
    [ASYNC_STAGE_BOTH] = {CALLBACK("async_both", run_both, ASYNC_CARRY_VALUE), ON_SUCCESS}};

/*
 * An observer runs even if no stage can be made for it. Its input is then cancelled and waited for.
 */
static async_future *observe_here(async_future *input, unsigned code, struct callback callback)
{
    input = checked_input(input, code, "async_observe");
    if (!future_is_shared(input))
        async_future_cancel(input);
    async__wait(input, NEVER, false);
    struct reader reader;
    async__reader_begin(&reader, input, input);
    call_observer(callback, view_of(input));
    async__reader_end(&reader);
    return input;
}

static OUT_OF_LINE async_future *any_stage(enum async_stage_kind kind, async_future *const *inputs,
                                           const unsigned *codes, async_executor *executor,
                                           struct callback callback, async__type result)
{
    bool adopts = stages[kind].function.result.carry == ASYNC_CARRY_FUTURE;
    struct job job = {.function = &stages[kind].function,
                      .executor = executor,
                      .size = adopts ? sizeof(async_future *) : result.size,
                      .align = adopts ? alignof(async_future *) : result.align,
                      .callback = callback,
                      .type = result.code,
                      .traits = kind == ASYNC_STAGE_OBSERVE ? ALWAYS_RUNS : 0,
                      .caller = CALLER};
    async_future *stage =
        async__stage(&job, stages[kind].trigger, inputs, codes, kind == ASYNC_STAGE_BOTH ? 2 : 1);
    /* Its executor may be shutting down, in which case an inline stage can still be made. */
    job.executor = NULL;
    stage = stage ? stage : async__stage(&job, ON_EITHER, inputs, codes, 1);
    return stage ? stage : observe_here(inputs[0], codes[0], callback);
}

async_future *async_future_stage(enum async_stage_kind kind, async_future *first,
                                 async_future *second, async_executor *executor,
                                 async__callback callback, void *context, async__type result,
                                 unsigned first_code, unsigned second_code)
{
    async_future *stage =
        kind == ASYNC_STAGE_THEN && !executor && first && future_fits(first, first_code)
            ? async__chain(first, &stages[kind].function, callback, context, result)
            : NULL;
    return stage ? stage
                 : any_stage(kind, (async_future *[]){first, second},
                             (unsigned[]){first_code, second_code}, executor,
                             (struct callback){callback, context}, result);
}

void async_own_result(void (*destroy)(void *pointer))
{
    struct call *call = async__self.call;
    void (*run)(void *frame) = call ? body_of(call->future->function) : NULL;
    if (run == run_supplier || run == run_then || run == run_handle || run == run_recover ||
        run == run_both)
        call->destroy = destroy;
    else
        async_fail(ASYNC_EINVAL, "async_own_result is only for a callback that writes a result");
}

/* Its executor is NULL, and `*failure` is set, if the call cannot be made. */
static ALWAYS_INLINE struct job job_of(struct async_function *function, async_executor *executor,
                                       struct callback callback, struct failure **failure)
{
    *failure = callback.function ? NULL
                                 : async__failure(ASYNC_EINVAL, function->name,
                                                  "%s was given no callback", function->name);
    note_use();
    if (callback.function && !executor)
        executor = executor_for(function, failure);
    return (struct job){.function = function,
                        .executor = *failure ? NULL : executor,
                        .align = 1,
                        .type = ASYNC__VOID_CODE,
                        .callback = callback,
                        .caller = CALLER};
}

void async_execute(async_executor *executor, void (*callback)(void *context), void *context)
{
    struct failure *failure;
    struct job job = job_of(&execute_function, executor,
                            (struct callback){(async__callback)callback, context}, &failure);
    job.traits = IS_DETACHED;
    submit_job(&job, failure);
}

async_future *async_future_submit(async_executor *executor, async_duration delay,
                                  async__callback callback, void *context, async__type type)
{
    struct failure *failure;
    struct job job =
        job_of(&submit_function, executor, (struct callback){callback, context}, &failure);
    job.size = type.size;
    job.align = type.align;
    job.type = type.code;
    return delay.ns > 0 && job.executor ? async__delay(&job, delay.ns) : submit_job(&job, failure);
}

ASYNC_FUTURE(void)
async_repeat(async_executor *executor, async_schedule schedule, void (*callback)(void *context),
             void *context)
{
    struct failure *failure;
    struct job job = job_of(&repeat_function, executor,
                            (struct callback){(async__callback)callback, context}, &failure);
    return (ASYNC_FUTURE(void))(job.executor ? async__repeat(&job, schedule)
                                             : async__future_failed(failure));
}
