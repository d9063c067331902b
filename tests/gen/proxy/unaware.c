/* A caller that has never heard of the generated files. */
#include "service.h"

#include "unaware.h"

void report_unaware(const char **where)
{
    report(where);
}
