#include "engine/request.h"

#include "os/timed_wait.h"

void async__requests_init(struct requests *requests)
{
    TAILQ_INIT(&requests->waiting[ACCESS_READ]);
    TAILQ_INIT(&requests->waiting[ACCESS_WRITE]);
    async__timed_wait_init(&requests->answered);
}

static enum access access_of(const struct request *request)
{
    return request->query ? ACCESS_READ : ACCESS_WRITE;
}

/* Needs the lock. */
static void fail(const struct engine *engine, struct request *request, const char *cause)
{
    request->code = async__engine_fail(request->is_in_doubt ? ASYNC_EINDOUBT : ASYNC_ESTORE,
                                       request->reason, "%s: %s", engine->store->name, cause);
}

static void time_out(const struct engine *engine, struct request *request)
{
    struct async_reason cause;
    const struct tuning *tuning = &engine->orders.tuning;
    async__engine_fail(
        0, &cause, "%s (after the %s of %lld ms)", async__health_cause(engine, access_of(request)),
        request->is_cut_short ? "keep-results" : "block-timeout",
        (long long)((request->is_cut_short ? tuning->keep_results : tuning->block_timeout) /
                    MILLISECOND));
    request->status = STORE_AWAY;
    fail(engine, request, cause.text);
}

int async__request_await(struct engine *engine, struct request *request)
{
    struct request_list *list = &engine->requests->waiting[access_of(request)];
    request->deadline = time_add(time_now(), engine->orders.tuning.block_timeout);
    TAILQ_INSERT_TAIL(list, request, in_list);
    engine_wake(engine);
    while (!request->is_answered) {
        if (!request->is_taken && time_now() >= request->deadline) {
            TAILQ_REMOVE(list, request, in_list);
            time_out(engine, request);
            break;
        }
        async__timed_wait(&engine->requests->answered, &engine->lock,
                          request->is_taken ? STORE_NEVER : request->deadline);
    }
    return request->code;
}

bool async__requests_are_waiting(const struct engine *engine, enum access access)
{
    return !TAILQ_EMPTY(&engine->requests->waiting[access]);
}

void async__requests_take(struct engine *engine, enum access access, struct request_list *taken)
{
    int64_t now = time_now();
    TAILQ_INIT(taken);
    engine_lock(engine);
    TAILQ_CONCAT(taken, &engine->requests->waiting[access], in_list);
    for (struct request *request = TAILQ_FIRST(taken); request;
         request = TAILQ_NEXT(request, in_list)) {
        request->is_taken = true;
        request->taken_at = now;
    }
    engine_unlock(engine);
}

static bool may_try_again(const struct request *request, enum store_status status)
{
    return status != STORE_OK && status != STORE_UNUSABLE && !request->tries_once;
}

/*
 * A second try does not store a call twice, because it finds the call's id in the store. That holds
 * only until the call has run and been removed, so the tries must end within `keep-results`.
 */
static void note_doubt(const struct engine *engine, struct request *request)
{
    int64_t deadline = time_add(request->taken_at, engine->orders.tuning.keep_results);
    request->is_in_doubt = true;
    request->is_cut_short |= deadline < request->deadline;
    request->deadline = least(request->deadline, deadline);
}

void async__requests_answer(struct engine *engine, struct request_list *taken,
                            enum store_status status, const struct async_reason *reason)
{
    if (TAILQ_EMPTY(taken))
        return;
    int64_t now = time_now();
    engine_lock(engine);
    for (struct request *request; (request = TAILQ_LAST(taken, request_list));) {
        TAILQ_REMOVE(taken, request, in_list);
        request->status = status;
        request->is_taken = false;
        if (status == STORE_IN_DOUBT)
            note_doubt(engine, request);
        request->is_answered = !may_try_again(request, status) || now >= request->deadline;
        if (!request->is_answered)
            TAILQ_INSERT_HEAD(&engine->requests->waiting[access_of(request)], request, in_list);
        else if (status != STORE_OK)
            fail(engine, request, reason->text);
    }
    engine_unlock(engine);
    pthread_cond_broadcast(&engine->requests->answered);
}

int64_t async__requests_query(struct engine *engine)
{
    engine_lock(engine);
    bool has_any = async__requests_are_waiting(engine, ACCESS_READ);
    engine_unlock(engine);
    int64_t due = has_any ? async__health_next_try(engine, ACCESS_READ, true) : STORE_NEVER;
    if (due > time_now())
        return due;
    struct request_list taken;
    async__requests_take(engine, ACCESS_READ, &taken);
    enum store_status status = STORE_OK;
    struct async_reason reason;
    for (struct request *request; (request = TAILQ_FIRST(&taken));) {
        struct request_list one = TAILQ_HEAD_INITIALIZER(one);
        TAILQ_REMOVE(&taken, request, in_list);
        TAILQ_INSERT_TAIL(&one, request, in_list);
        /* Once one has failed, the others would only wait as long to fail in the same way. */
        if (status == STORE_OK) {
            request->code = 0;
            status = request->query(engine, request, &reason);
            async__health_note(engine, ACCESS_READ, true, status, &reason);
        }
        async__requests_answer(engine, &one, status, &reason);
    }
    return due;
}
