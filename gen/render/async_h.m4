m4_dnl NAME.async.h, which callers include.

m4_define(`ASYNC_H_FILE', `BANNER
#ifndef HEADER(guard)_ASYNC_H
#define HEADER(guard)_ASYNC_H

HEADER(minds_cplusplus, `#include "HEADER(include)"
', `#ifdef __cplusplus
extern "C" {
#endif
#include "HEADER(include)"
#ifdef __cplusplus
}
#endif
')
#include <asyncgen/stub.h>

#if ASYNC_STUB_ABI != HEADER(abi)
#error "this file was generated for another version of the asyncgen runtime: generate it again"
#endif

#include <asyncgen/hide_macros.h>
#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#pragma GCC diagnostic ignored "-Wignored-qualifiers"
HEADER(functions, `DECLARATIONS')m4_dnl
HEADER(anchor, `
/* Brings the proxies out of an archive, so that a body that forgot HEADER(stem).impl.h cannot link. */
__attribute__((__used__)) static __typeof__(STUB`'_async) *const STUB`'__anchor = STUB`'_async;
')m4_dnl
HEADER(has_unproxied, `
/* These have no proxy, because a plain call could not tell its caller when it is over. */
#ifndef HEADER(guard)_IMPL_H
#pragma GCC diagnostic ignored "-Wredundant-decls"
HEADER(functions, `FN(has_proxy, , `PLAIN_CALL_WARNING')')#endif
')
#pragma GCC diagnostic pop
#ifdef __cplusplus
}
#endif
#include <asyncgen/restore_macros.h>

#endif
')

m4_define(`PLAIN_CALL_WARNING', `extern __typeof__(FN(symbol)) FN(symbol) __attribute__((__deprecated__(
    "a plain call runs on the caller: use FN(stub_name)_async, or FN(stub_name)_direct if you mean it")));
')

m4_define(`EXPORT', `FN(has_visibility, `__attribute__((__visibility__("FN(visibility)"))) ')')

m4_dnl IF_POSSIBLE(declaration): that, or a macro that says why the current form is missing.
m4_define(`IF_POSSIBLE', `FORM(is_possible, `$1', `#define STUB`'_`'FORM(suffix)(...) \
    ASYNC_STUB_MISSING("asyncgen: there is no FN(stub_name)_`'FORM(suffix): " FORM(obstacle))
')')

m4_define(`DECLARATIONS', `
/* FN(name), on FN(executor) */
ASYNC_STUB_ASSUME("FN(name)", ASYNC_STUB_HAS_TYPE(FN(symbol), m4_dnl
FN(type_attributes)FN(declared_result)(PARAMETERS)FN(declared_result_after)));
FN(aliases, `#define FN(stub_name)_`'ALIAS(suffix) STUB`'_`'ALIAS(suffix)
')m4_dnl
EXPORT`'ASYNC_MUST_USE FN(future) STUB`'_async(PARAMETERS);
EXPORT`'ASYNC_MUST_USE FN(future) STUB`'_after(async_duration HEADER(delay)MORE_PARAMETERS);
FN(every, `IF_POSSIBLE(`EXPORT`'ASYNC_MUST_USE ASYNC_FUTURE(void) STUB`'_every(m4_dnl
async_schedule HEADER(schedule)MORE_PARAMETERS);
')')m4_dnl
FN(stages, `IF_POSSIBLE(`STAGE_DECLARATION')')m4_dnl
FN(fire, `IF_POSSIBLE(`FIRE_DECLARATION')')m4_dnl
DIRECT_DECLARATION`'m4_dnl
REPLACE_DECLARATION`'m4_dnl
FN(is_durable, `EXPORT`'ASYNC_MUST_USE FIND_PROTOTYPE;
')m4_dnl
FN(fork, `IF_POSSIBLE(`FORK_AND_JOIN')FORM(is_possible, , `MISSING_JOIN')')')

m4_define(`STAGE_DECLARATION', `EXPORT`'ASYNC_MUST_USE STAGE_PROTOTYPE;
#define STUB`'_`'FORM(suffix)(HEADER(input)FORM(has_two_inputs, `, HEADER(input2)')m4_dnl
FORM(has_others, `, ...')) \
    STUB`'__stage`'FORM(fed)(FORM(inputs, `CHECKED_INPUT', `, \
        ', `ASYNC_STUB_ANY_INPUT(HEADER(input))')FORM(has_others, `, __VA_ARGS__'))
')

m4_define(`CHECKED_INPUT', `ASYNC_STUB_INPUT(ASYNC__FRESH, SLOT(input), SLOT(type), m4_dnl
"asyncgen: FN(stub_name)_`'FORM(suffix) needs a future of SLOT(type_in_string) for SLOT(title)")')

m4_define(`FIRE_DECLARATION', `FN(has_result, `static inline void STUB`'_fire(PARAMETERS)
{
    async_future_release((async_future *)STUB`'_async(ARGUMENTS));
}
', `EXPORT`'void STUB`'_fire(PARAMETERS);
')')

m4_dnl A proxied body is compiled under the symbol f_direct, so that name needs no code of its own.
m4_define(`DIRECT_DECLARATION', `FN(has_proxy, `EXPORT`'PROTOTYPE(`STUB`'_direct', `PARAMETERS_AS_WRITTEN');
', `static inline PROTOTYPE(`STUB`'_direct', `PARAMETERS')
{
    RETURN`'BODY`'(ARGUMENTS);
}
')')

m4_dnl What async_replace calls.
m4_define(`REPLACE_DECLARATION', `typedef PROTOTYPE(`STUB`'__body', `PARAMETERS');
EXPORT`'STUB`'__body *STUB`'__replace(STUB`'__body *);
')

m4_dnl A struct may have const members, which forbid assignment.
m4_define(`STORE_IN_FORK', `SLOT(is_record,
`__builtin_memcpy((void *)&FRAME->call.SLOT(variable), &SLOT(variable), sizeof SLOT(variable))',
`FRAME->call.SLOT(variable) = STORED_VALUE')')

m4_dnl The frame exists so that the first error that a program gets is the one that explains.
m4_define(`MISSING_JOIN', `#define STUB`'_join(...) \
    ASYNC_STUB_MISSING("asyncgen: there is no FN(stub_name)_join: " FORM(obstacle))
struct STUB`'_frame {
    struct async_fork fork;
};
')

m4_define(`FORK_AND_JOIN', `
FRAME_DEFINITION`'struct STUB`'_frame {
    struct async_fork fork;
FN(has_frame, `    struct STUB`'__call call;
')};
EXPORT`'extern struct async_function STUB`'__function;

static inline void STUB`'_fork(struct STUB`'_frame *FRAME`'MORE_PARAMETERS)
{
FN(parameters, `    STORE_IN_FORK;
')    async_stub_fork(&FRAME->fork, &STUB`'__function);
}

static inline PROTOTYPE(`STUB`'_join', `struct STUB`'_frame *FRAME')
{
    if (async_stub_join(&FRAME->fork))
        RETURN`'BODY`'(ARGUMENTS(`FRAME->call.'));
FN(has_result, `    return FRAME->call.RESULT;
')}
')
