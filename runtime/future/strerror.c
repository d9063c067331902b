/* The text of each error code. */
#include "os/errors.h"

#include <asyncgen/base.h>
#include <string.h>

const char *async_strerror(int code)
{
    switch (code) {
    case ASYNC_EFAILED:
        return "the call failed";
    case ASYNC_EREJECTED:
        return "the executor rejected the call";
    case ASYNC_EDISCARDED:
        return "the executor discarded the call";
    case ASYNC_ECANCELLED:
        return "cancelled";
    case ASYNC_ETIMEOUT:
        return "timed out";
    case ASYNC_EDEADLOCK:
        return "the wait could never end";
    case ASYNC_ESHUTDOWN:
        return "the executor is shut down";
    case ASYNC_ENOMEM:
        return "out of memory";
    case ASYNC_ENOTHREAD:
        return "no thread could be started";
    case ASYNC_EINVAL:
        return "invalid argument";
    case ASYNC_ETAKEN:
        return "the result was already taken";
    case ASYNC_EABANDONED:
        return "the promise was released without being settled";
    case ASYNC_EFORKED:
        return "the call belongs to the parent process";
    case ASYNC_ESETTINGS:
        return "bad settings";
    case ASYNC_ESTORE:
        return "the store could not be used";
    case ASYNC_EINDOUBT:
        return "it is not known whether the call was stored";
    case ASYNC_EEXPIRED:
        return "the call has been removed from the store";
    case ASYNC_EUNKNOWN:
        return "the call was never stored";
    case ASYNC_ECRASHED:
        return "the call's worker died too often";
    case ASYNC_EMISMATCH:
        return "a stored value does not fit the function";
    default:
        /* Only the text for an unknown number lives in a buffer. */
        return code >= 0 && code <= async__highest_errno ? strerror(code) : "unknown error";
    }
}
