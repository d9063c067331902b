#include "codes.h"

#include "os/errors.h"

#include <asyncgen/base.h>

#include <errno.h>

/* The errno names are listed because only glibc has a function that gives them. */
static const struct error_name common[] = {
    ERROR_NAME(ASYNC_EFAILED),
    ERROR_NAME(ASYNC_EREJECTED),
    ERROR_NAME(ASYNC_EDISCARDED),
    ERROR_NAME(ASYNC_ECANCELLED),
    ERROR_NAME(ASYNC_ETIMEOUT),
    ERROR_NAME(ASYNC_EDEADLOCK),
    ERROR_NAME(ASYNC_ESHUTDOWN),
    ERROR_NAME(ASYNC_ENOMEM),
    ERROR_NAME(ASYNC_ENOTHREAD),
    ERROR_NAME(ASYNC_EINVAL),
    ERROR_NAME(ASYNC_ETAKEN),
    ERROR_NAME(ASYNC_EABANDONED),
    ERROR_NAME(ASYNC_EFORKED),
    ERROR_NAME(ASYNC_ESETTINGS),
    ERROR_NAME(ASYNC_ESTORE),
    ERROR_NAME(ASYNC_EINDOUBT),
    ERROR_NAME(ASYNC_EEXPIRED),
    ERROR_NAME(ASYNC_EUNKNOWN),
    ERROR_NAME(ASYNC_ECRASHED),
    ERROR_NAME(ASYNC_EMISMATCH),
    ERROR_NAME(E2BIG),
    ERROR_NAME(EACCES),
    ERROR_NAME(EADDRINUSE),
    ERROR_NAME(EADDRNOTAVAIL),
    ERROR_NAME(EAFNOSUPPORT),
    ERROR_NAME(EAGAIN),
    ERROR_NAME(EALREADY),
    ERROR_NAME(EBADF),
    ERROR_NAME(EBADMSG),
    ERROR_NAME(EBUSY),
    ERROR_NAME(ECANCELED),
    ERROR_NAME(ECHILD),
    ERROR_NAME(ECONNABORTED),
    ERROR_NAME(ECONNREFUSED),
    ERROR_NAME(ECONNRESET),
    ERROR_NAME(EDEADLK),
    ERROR_NAME(EDESTADDRREQ),
    ERROR_NAME(EDOM),
    ERROR_NAME(EDQUOT),
    ERROR_NAME(EEXIST),
    ERROR_NAME(EFAULT),
    ERROR_NAME(EFBIG),
    ERROR_NAME(EHOSTDOWN),
    ERROR_NAME(EHOSTUNREACH),
    ERROR_NAME(EIDRM),
    ERROR_NAME(EILSEQ),
    ERROR_NAME(EINPROGRESS),
    ERROR_NAME(EINTR),
    ERROR_NAME(EINVAL),
    ERROR_NAME(EIO),
    ERROR_NAME(EISCONN),
    ERROR_NAME(EISDIR),
    ERROR_NAME(ELOOP),
    ERROR_NAME(EMFILE),
    ERROR_NAME(EMLINK),
    ERROR_NAME(EMSGSIZE),
    ERROR_NAME(EMULTIHOP),
    ERROR_NAME(ENAMETOOLONG),
    ERROR_NAME(ENETDOWN),
    ERROR_NAME(ENETRESET),
    ERROR_NAME(ENETUNREACH),
    ERROR_NAME(ENFILE),
    ERROR_NAME(ENOBUFS),
    ERROR_NAME(ENODEV),
    ERROR_NAME(ENOENT),
    ERROR_NAME(ENOEXEC),
    ERROR_NAME(ENOLCK),
    ERROR_NAME(ENOLINK),
    ERROR_NAME(ENOMEM),
    ERROR_NAME(ENOMSG),
    ERROR_NAME(ENOPROTOOPT),
    ERROR_NAME(ENOSPC),
    ERROR_NAME(ENOSYS),
    ERROR_NAME(ENOTBLK),
    ERROR_NAME(ENOTCONN),
    ERROR_NAME(ENOTDIR),
    ERROR_NAME(ENOTEMPTY),
    ERROR_NAME(ENOTRECOVERABLE),
    ERROR_NAME(ENOTSOCK),
    ERROR_NAME(ENOTSUP),
    ERROR_NAME(ENOTTY),
    ERROR_NAME(ENXIO),
    ERROR_NAME(EOPNOTSUPP),
    ERROR_NAME(EOVERFLOW),
    ERROR_NAME(EOWNERDEAD),
    ERROR_NAME(EPERM),
    ERROR_NAME(EPFNOSUPPORT),
    ERROR_NAME(EPIPE),
    ERROR_NAME(EPROTO),
    ERROR_NAME(EPROTONOSUPPORT),
    ERROR_NAME(EPROTOTYPE),
    ERROR_NAME(ERANGE),
    ERROR_NAME(EREMOTE),
    ERROR_NAME(EROFS),
    ERROR_NAME(ESHUTDOWN),
    ERROR_NAME(ESOCKTNOSUPPORT),
    ERROR_NAME(ESPIPE),
    ERROR_NAME(ESRCH),
    ERROR_NAME(ESTALE),
    ERROR_NAME(ETIMEDOUT),
    ERROR_NAME(ETOOMANYREFS),
    ERROR_NAME(ETXTBSY),
    ERROR_NAME(EUSERS),
    ERROR_NAME(EWOULDBLOCK),
    ERROR_NAME(EXDEV),
    {0},
};
static const struct error_name *const lists[] = {common, async__native_errors, NULL};

int async__code_find(struct span name)
{
    for (const struct error_name *const *list = lists; *list; list++)
        for (const struct error_name *code = *list; code->name; code++)
            if (async__same_letters(name, code->name))
                return code->value;
    return 0;
}

const char *async__code_nearest(struct span name)
{
    struct nearest nearest = {0};
    for (const struct error_name *const *list = lists; *list; list++)
        for (const struct error_name *code = *list; code->name; code++)
            async__nearest_offer(&nearest, code->name, async__typing_errors(name, code->name));
    return nearest.word;
}
