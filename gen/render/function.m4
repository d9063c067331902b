m4_dnl What is generated for each function. function.c defines the fields and picks the macros.

m4_define(`HEADING', `TO_ASYNC_H
/* NAME, on EXECUTOR */
TO_ASYNC_C
/* NAME */

')

m4_define(`PRIVATE_FRAME', `TO_ASYNC_C`'FRAME_DEFINITION')
m4_define(`SHARED_FRAME', `TO_ASYNC_H`'FRAME_DEFINITION')

m4_define(`RUN_WITHOUT_FRAME', `TO_ASYNC_C`'static void NAME`'__run(void *FRAME)
{
    (void)FRAME;
    BODY`'();
}

')

m4_define(`RUN_FOR_EFFECT', `TO_ASYNC_C`'static void NAME`'__run(void *FRAME)
{
    struct NAME`'__call *CALL = FRAME;
    BODY`'(FROM_CALL);
}

')

m4_define(`RUN_FOR_VALUE', `TO_ASYNC_C`'static void NAME`'__run(void *FRAME)
{
    struct NAME`'__call *CALL = FRAME;
    CALL->RESULT = BODY`'(FROM_CALL);
}

')

m4_dnl A struct may have const members, which forbid assignment.
m4_define(`RUN_FOR_RECORD', `TO_ASYNC_C`'static void NAME`'__run(void *FRAME)
{
    struct NAME`'__call *CALL = FRAME;
    RETURNS`'RESULT = BODY`'(FROM_CALL);
    __builtin_memcpy((void *)&CALL->RESULT, &RESULT, sizeof RESULT);
}

')

m4_define(`DESCRIPTION', `TO_ASYNC_C`'IF_PARAMETERS(`static const struct async_slot NAME`'__parameters[] = {
    PARAMETER_SLOTS,
};

')IF_FORKS(, `static ')struct async_function NAME`'__function = {
    .name = "NAME",
    .executor = EXECUTOR,
    .module = &async__module,
    .run = NAME`'__run,
IF_FRAME(`    .frame_size = sizeof(struct NAME`'__call),
    .frame_align = _Alignof(struct NAME`'__call),
', `    .frame_align = 1,
')    .result = RESULT_SLOT,
IF_PARAMETERS(`    .parameters = NAME`'__parameters,
    .parameter_count = PARAMETER_COUNT,
')};
')

m4_dnl The stages are not NAME__then, which would be the public name for a function called NAME_.
m4_define(`SUBMITTERS', `TO_ASYNC_H`'EXPORT`'ASYNC_MUST_USE FUTURE NAME`'_async(PARAMETERS);
EXPORT`'ASYNC_MUST_USE FUTURE NAME`'_after(async_duration DELAY`'MORE_PARAMETERS);
EXPORT`'ASYNC_MUST_USE FUTURE NAME`'__stage0(async_future *INPUT`'MORE_PARAMETERS);
#define NAME`'_then_run(INPUT`'MORE_ARGUMENTS) NAME`'__stage0(ASYNC_STUB_ANY_INPUT(INPUT)MORE_VALUES)
TO_ASYNC_C
FUTURE NAME`'_async(PARAMETERS)
{
FILL_FRAME    return (FUTURE)async_stub_submit(&NAME`'__function, FRAME_ADDRESS);
}

FUTURE NAME`'_after(async_duration DELAY`'MORE_PARAMETERS)
{
FILL_FRAME    return (FUTURE)async_stub_after(&NAME`'__function, FRAME_ADDRESS, DELAY);
}

FUTURE NAME`'__stage0(async_future *INPUT`'MORE_PARAMETERS)
{
FILL_FRAME    return (FUTURE)async_stub_then(&NAME`'__function, FRAME_ADDRESS, INPUT, NULL, 0);
}
')

m4_define(`EVERY', `TO_ASYNC_H`'EXPORT`'ASYNC_MUST_USE ASYNC_FUTURE(void) NAME`'_every(async_schedule SCHEDULE`'MORE_PARAMETERS);
TO_ASYNC_C
ASYNC_FUTURE(void) NAME`'_every(async_schedule SCHEDULE`'MORE_PARAMETERS)
{
FILL_FRAME    return (ASYNC_FUTURE(void))async_stub_every(&NAME`'__function, FRAME_ADDRESS, SCHEDULE);
}
')

m4_define(`THEN', `TO_ASYNC_H`'EXPORT`'ASYNC_MUST_USE FUTURE NAME`'__stage1(async_future *INPUT`'OTHER_PARAMETERS);
#define NAME`'_then(INPUT`'IF_OTHERS(`, ...')) \
    NAME`'__stage1(CHECKED_INPUT`'IF_OTHERS(`, __VA_ARGS__'))
TO_ASYNC_C
FUTURE NAME`'__stage1(async_future *INPUT`'OTHER_PARAMETERS)
{
FILL_OTHERS    return (FUTURE)async_stub_then(&NAME`'__function, &CALL, INPUT, NULL, 1);
}
')

m4_define(`THEN_BOTH', `TO_ASYNC_H`'EXPORT`'ASYNC_MUST_USE FUTURE NAME`'__stage2(async_future *INPUT, async_future *INPUT2`'OTHER_PARAMETERS);
#define NAME`'_then_both(INPUT, INPUT2`'IF_OTHERS(`, ...')) \
    NAME`'__stage2(CHECKED_INPUT, \
        CHECKED_INPUT2`'IF_OTHERS(`, __VA_ARGS__'))
TO_ASYNC_C
FUTURE NAME`'__stage2(async_future *INPUT, async_future *INPUT2`'OTHER_PARAMETERS)
{
FILL_OTHERS    return (FUTURE)async_stub_then(&NAME`'__function, &CALL, INPUT, INPUT2, 2);
}
')

m4_define(`UNAVAILABLE', `TO_ASYNC_H`'#define NAME`'_`'FORM`'(...) \
    __extension__({ ASYNC__ASSERT(0, OBSTACLE); async_done(); })
')

m4_define(`INLINE_DIRECT', `TO_ASYNC_H`'static inline RETURNS`'NAME`'_direct(PARAMETERS)RETURNS_AFTER
{
    RETURN`'BODY`'(ARGUMENTS);
}
')

m4_dnl The body is compiled under the symbol NAME_direct, so that name needs no code of its own.
m4_define(`PROXY', `TO_IMPL_H`'#pragma redefine_extname SYMBOL NAME`'_direct
TO_ASYNC_H`'EXPORT`'RETURNS`'NAME`'_direct(PARAMETERS_AS_WRITTEN)RETURNS_AFTER;
TO_ASYNC_C
RETURNS`'PLAIN_NAME`'(PARAMETERS_AS_WRITTEN)RETURNS_AFTER')

m4_define(`VOID_PROXY', `PROXY
{
FILL_FRAME    async_stub_fire(&NAME`'__function, FRAME_ADDRESS);
}
')

m4_define(`FUTURE_PROXY', `PROXY
{
    return NAME`'_async(ARGUMENTS);
}
')

m4_define(`FORK', `TO_ASYNC_H
struct NAME`'_frame {
    struct async_fork fork;
IF_FRAME(`    struct NAME`'__call call;
')};
EXPORT`'extern struct async_function NAME`'__function;

static inline void NAME`'_fork(struct NAME`'_frame *FRAME`'MORE_PARAMETERS)
{
INTO_FORK    async_stub_fork(&FRAME->fork, &NAME`'__function);
}

static inline RETURNS`'NAME`'_join(struct NAME`'_frame *FRAME)RETURNS_AFTER
{
    if (async_stub_join(&FRAME->fork))
        RETURN`'BODY`'(FROM_FORK);
IF_RESULT(`    return FRAME->call.RESULT;
')}
')
