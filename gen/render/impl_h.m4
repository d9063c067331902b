m4_dnl NAME.impl.h, which the module includes.

m4_define(`IMPL_H_FILE', `BANNER
/* Include this first, in place of HEADER(name), wherever its functions are defined. */
#ifndef HEADER(guard)_IMPL_H
#define HEADER(guard)_IMPL_H

/* The proxies own the plain symbols. In this module the plain names are the bodies. */
#if defined(__APPLE__) && defined(__clang__) /* which adds no underscore to the new name */
HEADER(functions, `FN(has_proxy, `#pragma redefine_extname FN(symbol) _`'STUB`'_direct
')')#else
HEADER(functions, `FN(has_proxy, `#pragma redefine_extname FN(symbol) STUB`'_direct
')')#endif

#include "HEADER(stem).async.h"

/* So a plain call runs on the caller. The compiler warns of it, but -Werror does not fail. */
#ifndef ASYNC_ALLOW_SELF_CALLS
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#pragma GCC diagnostic ignored "-Wredundant-decls"
HEADER(functions, `extern __typeof__(FN(symbol)) FN(symbol) ASYNC_STUB_SELF_CALL(
    "a plain call to FN(name) from its own module runs on the caller: use m4_dnl
FN(fire, `FORM(is_possible, `FN(has_result, , `FN(stub_name)_fire or ')')')m4_dnl
FN(stub_name)_async to submit it, or FN(stub_name)_direct if you mean it");
')#pragma GCC diagnostic pop
ASYNC_STUB_ONLY_WARN
#endif

#endif
')
