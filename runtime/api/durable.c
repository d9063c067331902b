/* The public calls that ask about a store, and that add a provider. */
#include "api/lifecycle.h"
#include "api/registry.h"
#include "api/stores.h"
#include "future/last_error.h"
#include "stored/attachment.h"

/* Returns 0, or a code with async_last_error set. */
static int find_attachment(async_executor *executor, const struct attachment **attachment)
{
    int code = async__enter();
    if (code)
        return code;
    if (executor && executor_stores(executor)) {
        code = async__store_prepare(executor);
        *attachment = atomic_load(&executor->attachment);
    } else {
        code = ASYNC_EINVAL;
        async__explain(code, "executor \"%s\" has no store", executor ? executor->name : "");
    }
    pthread_mutex_unlock(&async__registry_lock);
    prepare_to_wait();
    return code;
}

int async_call_state_of(async_executor *executor, const char *id, enum async_call_state *state)
{
    UNCANCELLABLE;
    const struct attachment *attachment;
    struct async_reason reason;
    int code = find_attachment(executor, &attachment);
    *state = ASYNC_CALL_UNKNOWN;
    if (code || !id)
        return code;
    code = attachment->provider->state_of(attachment->state, id, state, &reason);
    async__attachment_after_use(attachment);
    return code ? async__explain(code, "%s", reason.text) : 0;
}

int async_executor_store_stats(async_executor *executor, struct async_store_stats *stats)
{
    UNCANCELLABLE;
    const struct attachment *attachment;
    struct async_reason reason;
    int code = find_attachment(executor, &attachment);
    *stats = (struct async_store_stats){0};
    if (code)
        return code;
    code = attachment->provider->count(attachment->state, stats, &reason);
    async__attachment_after_use(attachment);
    return code ? async__explain(code, "%s", reason.text) : 0;
}

int async_provider_add(const struct async_provider *provider)
{
    UNCANCELLABLE;
    note_use();
    pthread_mutex_lock(&async__registry_lock);
    bool added = provider && async__providers_add(provider);
    if (added && atomic_load(&async__started))
        async__stores_apply(false);
    pthread_mutex_unlock(&async__registry_lock);
    return added ? 0 : async__explain(ASYNC_EINVAL, "the provider is NULL, or there are too many");
}

bool async_provider_may_take(async_executor *executor)
{
    return !atomic_load(&executor->gate) && !async_shutdown_requested();
}
