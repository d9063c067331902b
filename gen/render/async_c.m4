m4_dnl NAME.async.c, which is linked with the module.

m4_define(`ASYNC_C_FILE', `BANNER
#include "HEADER(stem).async.h"

#include <asyncgen/hide_macros.h>
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
ASSUMPTIONS`'SCHEMAS
HEADER(has_settings, `static const char *const async__settings[] = {
HEADER(settings, `    PIECE(literal),
')    NULL,
};

')static struct async_module async__module;
HEADER(functions, `DEFINITIONS')
static struct async_function *const async__functions[] = {
HEADER(functions, `    &STUB`'__function,
')    NULL,
};

static struct async_module async__module = {
    .abi = ASYNC_STUB_ABI,
HEADER(has_settings, `    .settings_name = HEADER(settings_name),
    .settings = async__settings,
')    .functions = async__functions,
HEADER(needs_provider, `    .provider = &async_durable_executors_need_libasyncgen_durable,
')};

/* Early, so that other constructors may make calls. */
__attribute__((__constructor__(101))) static void async__register(void)
{
    async_stub_register(&async__module);
}

#include <asyncgen/restore_macros.h>
HEADER(functions, `FN(members, `SLOT_FUNCTIONS')')DEFAULT_DEFINITIONS')

m4_define(`DEFINITIONS', `
/* FN(name) */

FN(has_frame, `FN(forks, , `FRAME_DEFINITION')FN(has_record, `m4_dnl
ASYNC_STUB_ASSUME("the frame of FN(name)", ASYNC_STUB_FITS(struct STUB`'__call));

', `FN(forks, , `
')')')m4_dnl
RUN_FUNCTION
DESCRIPTION
FN(future) STUB`'_async(PARAMETERS)
{
FILL_FRAME    return (FN(future))async_stub_submit(&STUB`'__function, FRAME_ADDRESS);
}

FN(future) STUB`'_after(async_duration HEADER(delay)MORE_PARAMETERS)
{
FILL_FRAME    return (FN(future))async_stub_after(&STUB`'__function, FRAME_ADDRESS, HEADER(delay));
}
FN(every, `FORM(is_possible, `EVERY_DEFINITION')')m4_dnl
FN(stages, `FORM(is_possible, `STAGE_DEFINITION')')m4_dnl
FN(has_result, , `FN(fire, `FORM(is_possible, `
void STUB`'_fire(PARAMETERS)
FIRE_BODY')')')m4_dnl
FN(has_proxy, `PROXY_DEFINITION')m4_dnl
FN(is_durable, `FIND_DEFINITION')m4_dnl
REPLACE_DEFINITION')

m4_define(`RUN_FUNCTION', `static void STUB`'__run(void *FRAME)
{
FN(is_durable, `HEADER(submit_only, `NO_BODY_STATEMENTS', `RUN_STATEMENTS(`BODY')')',
    `RUN_STATEMENTS(`BODY')')}
')

m4_define(`NO_BODY_STATEMENTS', `    FN(has_result, `__builtin_memset(FRAME, 0, m4_dnl
sizeof ASYNC_STUB_MEMBER(struct STUB`'__call, RESULT));', `(void)FRAME;')
    async_fail(ASYNC_EINVAL, "FN(name) has no body here: this program was generated with --submit-only");
')

m4_dnl RUN_STATEMENTS(callee, indentation). A struct may have const members, which forbid assignment.
m4_define(`RUN_STATEMENTS', `$2    FN(has_members, `struct STUB`'__call *CALL = FRAME;', `(void)FRAME;')
$2    FN(result, `SLOT(is_record, `FN(returns)RESULT = RUN_CALL(`$1');
$2    __builtin_memcpy((void *)&CALL->RESULT, &RESULT, sizeof RESULT);',
    `CALL->RESULT = RUN_CALL(`$1');')', , `RUN_CALL(`$1');')
')
m4_define(`RUN_CALL', `$1`'(ARGUMENTS(`CALL->'))')

m4_dnl The first async_replace points `run` at f__run_double, and nothing points it back. Otherwise two
m4_dnl threads that replace at once could leave a double set while f__run, which ignores it, is in use.
m4_define(`REPLACE_DEFINITION', `
static STUB`'__body *STUB`'__double;

static void STUB`'__run_double(void *FRAME)
{
    STUB`'__body *async_body = __atomic_load_n(&STUB`'__double, __ATOMIC_SEQ_CST);
    if (async_body) {
RUN_STATEMENTS(`async_body', `    ')    } else {
        STUB`'__run(FRAME);
    }
}

STUB`'__body *STUB`'__replace(STUB`'__body *async_body)
{
    STUB`'__body *async_previous = __atomic_exchange_n(&STUB`'__double, async_body, __ATOMIC_SEQ_CST);
    __atomic_store_n(&STUB`'__function.run, &STUB`'__run_double, __ATOMIC_SEQ_CST);
FN(forks, `    async_stub_count_fork_doubles((async_body != NULL) - (async_previous != NULL));
')    return async_previous;
}
')

m4_define(`DESCRIPTION', `FN(parameters, `ROLE_ASSUMPTION')FN(members, `SLOT_PROTOTYPES')m4_dnl
FN(has_parameters, `static const struct async_slot STUB`'__parameters[] = {
FN(parameters, `    SLOT_ENTRY,
')};

')FN(is_durable, `SIGNATURE')FN(forks, , `static ')struct async_function STUB`'__function = {
    .name = "FN(name)",
    .executor = FN(executor),
    .module = &async__module,
    .run = STUB`'__run,
FN(has_frame, `    .frame_size = sizeof(struct STUB`'__call),
    .frame_align = _Alignof(struct STUB`'__call),
', `    .frame_align = 1,
')    .result = FN(result, `SLOT_ENTRY', , `{.type = ASYNC__VOID_CODE}'),
FN(has_parameters, `    .parameters = STUB`'__parameters,
    .parameter_count = FN(parameter_count),
')FN(is_durable, `    .signature = &STUB`'__signature,
')};
')

m4_dnl FILL_FROM(reader, list): declares a frame that holds the parameters in that list.
m4_define(`FILL_FROM', `FN(has_frame, `    struct STUB`'__call CALL = m4_dnl
{$1($2, `.SLOT(variable) = STORED_VALUE', `, ', `0')};
')')
m4_define(`FILL_FRAME', `FILL_FROM(`FN', `parameters')')
m4_define(`FRAME_ADDRESS', `FN(has_frame, `&CALL', `NULL')')

m4_define(`EVERY_DEFINITION', `
ASYNC_FUTURE(void) STUB`'_every(async_schedule HEADER(schedule)MORE_PARAMETERS)
{
FILL_FRAME    return (ASYNC_FUTURE(void))async_stub_every(&STUB`'__function, FRAME_ADDRESS, HEADER(schedule));
}
')

m4_define(`STAGE_DEFINITION', `
STAGE_PROTOTYPE
{
FILL_FROM(`FORM', `others')    return (FN(future))async_stub_then(&STUB`'__function, FRAME_ADDRESS, m4_dnl
HEADER(input), FORM(has_two_inputs, `HEADER(input2)', `NULL'), FORM(fed));
}
')

m4_define(`FIRE_BODY', `{
FILL_FRAME    async_stub_fire(&STUB`'__function, FRAME_ADDRESS);
}
')

m4_define(`PROXY_DEFINITION', `
PROTOTYPE(`PLAIN_NAME', `PARAMETERS_AS_WRITTEN')
FN(has_result, `{
    return STUB`'_async(ARGUMENTS);
}
', `FIRE_BODY')')
