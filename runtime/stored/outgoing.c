#include "stored/outgoing.h"

#include <stdlib.h>

void async__outgoing_add(struct outgoing_list *list, struct async_outgoing *call)
{
    call->next = NULL;
    *(list->first ? &list->last->next : &list->first) = call;
    list->last = call;
}

static struct async_outgoing *take(struct outgoing_list *list)
{
    struct async_outgoing *call = list->first;
    if (call)
        list->first = call->next;
    return call;
}

static void destroy(struct async_outgoing *call)
{
    if (call->remote)
        future_drop_reference(&call->remote->node.future);
    free(call->packed);
    free(call);
}

struct async_outgoing *async__outgoing_pack(const struct attachment *attachment,
                                            struct async_outgoing call, const void *frame,
                                            int *code, struct async_reason *reason)
{
    struct async_outgoing *packed = malloc(sizeof *packed);
    if (packed) {
        *packed = call;
        *code = attachment->provider->pack(attachment->state, packed, frame, reason);
    } else {
        *code = ASYNC_ENOMEM;
        (void)snprintf(reason->text, sizeof reason->text, "%s", async_strerror(*code));
    }
    if (*code) {
        free(packed);
        return NULL;
    }
    if (call.remote)
        async_remote_retain(call.remote);
    return packed;
}

void async__outgoing_seal(struct outgoing_list *list)
{
    struct outgoing_list kept = {0};
    for (struct async_outgoing *call; (call = take(list));) {
        uint32_t collected = REMOTE_COLLECTED;
        if (!call->remote ||
            atomic_compare_exchange_strong(&call->remote->phase, &collected, REMOTE_SENDING))
            async__outgoing_add(&kept, call);
        else
            destroy(call);
    }
    *list = kept;
}

void async__outgoing_update_ids(const struct outgoing_list *list)
{
    for (const struct async_outgoing *call = list->first; call; call = call->next)
        if (call->remote && strcmp(call->remote->id, call->id) != 0)
            memcpy(call->remote->id, call->id, sizeof call->id);
}

void async__outgoing_finish(struct outgoing_list *list)
{
    for (struct async_outgoing *call; (call = take(list)); destroy(call))
        if (call->remote)
            async__remote_note_stored(call->remote);
}

void async__outgoing_fail(struct outgoing_list *list, struct failure *failure)
{
    for (struct async_outgoing *call; (call = take(list)); destroy(call)) {
        if (call->remote)
            async__remote_refuse(call->remote, async__failure_retain(failure));
        call->remote = NULL;
    }
}
