#include "task/origins.h"

#include "os/loader.h"
#include "record/stream.h"

#include <errno.h>

THREAD_LOCAL const struct landmark *async__body_caller;

static origin_id origin_in_code(const struct job *job)
{
    UNCANCELLABLE;
    int saved_errno = errno;
    const struct call *call = async__self.call;
    origin_id parent = current_origin();
    /* The body's caller, and the governor if that stands between the two. */
    size_t hidden = call && call->future->traits & HAS_POLICY ? 2 : 1;
    struct backtrace stack;
    async__loader_enter();
    async__backtrace(&stack, (struct landmark){job->caller, job},
                     parent ? async__body_caller : NULL, hidden);
    origin_id origin = async__origin_new(&(struct submission){.function = job->function->name,
                                                              .kind = SITE_IN_CODE,
                                                              .stack = &stack,
                                                              .has_parent = call != NULL,
                                                              .parent = parent});
    async__loader_leave();
    errno = saved_errno;
    return origin;
}

origin_id async__record_origin(const struct job *job)
{
    if (job->caller)
        return origin_in_code(job);
    if (!job->run && !job->by_cron)
        return 0;
    return async__origin_new(&(struct submission){
        .function = job->function->name, .kind = job->run ? SITE_IN_STORE : SITE_IN_SETTINGS});
}

int async_write_origin(FILE *out)
{
    UNCANCELLABLE;
    origin_id origin = async__self.reporting ? async__reported_origin() : current_origin();
    flockfile(out);
    async__origin_write(origin, 2, out);
    int code = flush_stream(out);
    funlockfile(out);
    return code;
}
