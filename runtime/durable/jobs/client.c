#include "jobs/client.h"

#include "jobs/report.h"
#include "jobs/watchdog.h"
#include "os/micros.h"

#include <time.h>

/* So that a short --wait still leaves a store the time to answer. */
#define LEAST_PATIENCE (2 * SECOND)

/* One request to the store, through all its tries. */
struct request {
    struct client *client;
    int64_t deadline;
    struct async_reason reason;

    call_visitor *visit_call;
    count_visitor *visit_count;
    void *context;
    bool has_visited;      /* another try would then show something twice */
    enum call_state state; /* of the call that was looked up */
};

static struct request request_to(struct client *client, void *context)
{
    return (struct request){
        .client = client, .deadline = time_now() + client->wait, .context = context};
}

static void report_failure(const struct request *request, enum store_status status)
{
    const struct store *store = request->client->store;
    /* A mistyped URL is taken for a file's path, which keeps any password. */
    const char *name = store->kind == &async__sqlite_store ? quotable(store->name) : store->name;
    report_error("%s: %s%s", name, request->reason.text,
                 status == STORE_BUSY       ? "; try again, or give a longer --wait"
                 : status == STORE_IN_DOUBT ? "; the last change may or may not have been made"
                                            : "");
}

/* Takes the outcome of a try, and returns whether to make another. */
static bool tries_again(struct request *request, enum store_status status)
{
    if (status == STORE_OK)
        return false;
    if (status == STORE_BUSY && !request->has_visited && time_now() < request->deadline) {
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
        return true;
    }
    report_failure(request, status);
    request->client->has_failed = true;
    return false;
}

static void pass_call(void *context, const struct call_row *call)
{
    struct request *request = context;
    request->has_visited = true;
    request->visit_call(request->context, call);
}

static void pass_call_if_stored(void *context, size_t index, const struct call_row *call)
{
    (void)index;
    struct request *request = context;
    request->state = call->state;
    if (call->state < CALL_STORED_STATES)
        pass_call(request, call);
}

static void pass_count(void *context, const struct call_count *count)
{
    struct request *request = context;
    request->has_visited = true;
    request->visit_count(request->context, count);
}

bool client_open(struct client *client, const char *address, int64_t wait)
{
    struct store_options options = {.patience = wait > LEAST_PATIENCE ? wait : LEAST_PATIENCE};
    struct async_reason reason;
    *client = (struct client){.store = async__store_make(address, options, &reason), .wait = wait};
    return client->store || report_error("%s", reason.text);
}

void client_close(struct client *client)
{
    client->store->kind->free(client->store);
}

bool client_look_up(struct client *client, const char *id, call_visitor *visit, void *context)
{
    struct store *store = client->store;
    struct request request = request_to(client, context);
    request.visit_call = visit;
    while (tries_again(&request, store->kind->look_up(store, &id, 1, true, pass_call_if_stored,
                                                      &request, &request.reason))) {
    }
    if (client->has_failed)
        return false;
    if (request.state == CALL_EXPIRED)
        return report_error("call %s has expired: calls of its age have been removed", id);
    if (request.state == CALL_UNKNOWN)
        return report_error("call %s is unknown%s", quotable(id),
                            async__is_call_id(id) ? "" : ": an id is 32 of the digits 0-9 and a-f");
    return true;
}

bool client_list(struct client *client, const struct call_filter *filter, size_t limit,
                 call_visitor *visit, void *context)
{
    struct store *store = client->store;
    struct request request = request_to(client, context);
    request.visit_call = visit;
    while (tries_again(
        &request, store->kind->list(store, filter, limit, pass_call, &request, &request.reason))) {
    }
    return !client->has_failed;
}

bool client_count(struct client *client, const struct call_filter *filter, count_visitor *visit,
                  void *context)
{
    struct store *store = client->store;
    struct request request = request_to(client, context);
    request.visit_count = visit;
    while (tries_again(&request,
                       store->kind->count(store, filter, pass_count, &request, &request.reason))) {
    }
    return !client->has_failed;
}

bool client_change(struct client *client, enum store_change change,
                   const struct call_filter *filter, uint64_t *changed)
{
    struct store *store = client->store;
    struct request request = request_to(client, NULL);
    enum store_status status;
    do {
        uint64_t before = *changed;
        watchdog_start(changed, client->wait + LEAST_PATIENCE);
        status = store->kind->change(store, change, filter, changed, &request.reason);
        watchdog_stop();
        /* Time spent on changing calls is not time spent waiting. */
        if (*changed != before)
            request.deadline = time_now() + client->wait;
    } while (tries_again(&request, status));
    return !client->has_failed;
}
