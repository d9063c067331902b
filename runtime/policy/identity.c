#include "policy/identity.h"

#include "os/id.h"
#include "task/remote.h"

void async__identity_init(struct governed *governed, struct async_run *run)
{
    struct identity *identity = policy_part(governed, PART_IDENTITY);
    identity->run = run;
    if (run) {
        memcpy(identity->id, run->id, sizeof identity->id);
        governed->attempt = run->attempt;
    } else {
        async__new_call_id(identity->id);
    }
}

void async__identity_end_run(async_future *task, outcome result)
{
    struct async_run *run = stored_run_of(governed_of(task));
    struct failure *failure = outcome_failure(result);
    if (failure)
        run->ended(run, failure_read(failure), NULL);
    else
        run->ended(run, NULL, future_frame(result.word ? pointer_of(result.word) : task));
}

static const char *id_of_task(async_future *task)
{
    if (!(task->traits & HAS_POLICY))
        return NULL;
    async_future *const *whole = policy_part(governed_of(task), PART_WHOLE);
    const struct identity *identity =
        policy_part(governed_of(whole ? *whole : task), PART_IDENTITY);
    return identity ? identity->id : NULL;
}

const char *async_call_id(void)
{
    const struct call *call = root_of_forks(async__self.call);
    return call ? id_of_task(call->future) : NULL;
}

const char *async_future_id(async_future *future)
{
    return !future                    ? NULL
           : future_as_remote(future) ? future_as_remote(future)->id
                                      : id_of_task(future);
}
