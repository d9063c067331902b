#include "store/store.h"

#include <stdarg.h>

enum store_status async__store_fail(enum store_status status, struct async_reason *reason,
                                    const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason->text, sizeof reason->text, format, arguments);
    va_end(arguments);
    return status;
}
