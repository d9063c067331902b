/* async_dump: the state of every executor and scope, for people to read. */
#include "api/lifecycle.h"
#include "api/registry.h"
#include "cancel/scope.h"
#include "executor/report.h"
#include "os/uncancellable.h"
#include "policy/held.h"
#include "record/stream.h"
#include "stored/attachment.h"
#include "time/delay.h"

int async_dump(FILE *out)
{
    UNCANCELLABLE;
    int code = async__start();
    FOR_EACH_EXECUTOR (executor, false) {
        int dumped = async__report_dump(executor, out);
        async__report_store(executor, out);
        async__report_held(executor, out);
        async__report_delayed(executor, out);
        code = code ? code : dumped;
    }
    async__report_scopes(out);
    return code ? code : flush_stream(out);
}
