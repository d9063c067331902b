#include "faulty.h"

#include "wrap.h"

#include <stdatomic.h>
#include <string.h>

#define DAY (INT64_C(86400) * 1000000)

/* An engine makes its new store before it frees the old one, so each executor has two of these. */
static struct faulty {
    struct store base;
    struct store *real;
    const char *executor;
    atomic_uint turns; /* since it connected */
    size_t claimed;
    void (*note_claimed)(void *context, const struct call_row *call);
} stores[4];

static store_hook *_Atomic hook;
static atomic_bool stops_ticks;
static atomic_uint counts[STEPS], looked_up, still[2];
static _Thread_local struct faulty *in_turn;

void faulty_hook(store_hook *new_hook)
{
    hook = new_hook;
}

void faulty_stop_ticks(bool stops)
{
    stops_ticks = stops;
    still[0] = still[1] = 0;
}

unsigned faulty_count(enum step step)
{
    return counts[step];
}

unsigned faulty_looked_up(void)
{
    return looked_up;
}

static bool is_jobs(const char *executor)
{
    return strcmp(executor, "jobs") == 0;
}

bool faulty_is_still(const char *executor)
{
    return still[is_jobs(executor)];
}

static struct store *real_of(const struct store *store)
{
    return ((const struct faulty *)store)->real;
}

static enum store_status consult(struct store *store, enum step step, const struct turn *turn,
                                 struct async_reason *reason)
{
    struct faulty *self = (struct faulty *)store;
    store_hook *current = hook;
    counts[step] += is_jobs(self->executor);
    enum store_status status =
        current ? current(&(struct use){step, self->executor, turn, self->claimed}) : STORE_OK;
    return status ? async__store_fail(status, reason, "an injected fault") : STORE_OK;
}

static void free_store(struct store *store)
{
    real_of(store)->kind->free(real_of(store));
    ((struct faulty *)store)->real = NULL;
}

static void disconnect(struct store *store)
{
    struct async_reason ignored;
    consult(store, STEP_DISCONNECT, NULL, &ignored);
    ((struct faulty *)store)->turns = 0;
    real_of(store)->kind->disconnect(real_of(store));
}

static void forget(struct store *store)
{
    real_of(store)->kind->forget(real_of(store));
}

static enum store_status begin(struct store *store, struct async_reason *reason)
{
    enum store_status status = consult(store, STEP_BEGIN, NULL, reason);
    return status ? status : real_of(store)->kind->begin(real_of(store), reason);
}

static void count_claimed(void *context, const struct call_row *call)
{
    in_turn->claimed++;
    in_turn->note_claimed(context, call);
}

static enum store_status take_turn(struct store *store, struct turn *turn,
                                   struct async_reason *reason)
{
    struct faulty *self = in_turn = (struct faulty *)store;
    self->claimed = 0;
    enum store_status status = consult(store, STEP_TURN, turn, reason);
    if (status) {
        struct async_reason ignored;
        struct turn empty = {.executor = turn->executor, .keep_results = STORE_NEVER};
        self->real->kind->turn(self->real, &empty, &ignored);
        return status;
    }
    if (turn->work) {
        self->note_claimed = turn->work->claimed;
        turn->work->claimed = count_claimed;
    }
    status = self->real->kind->turn(self->real, turn, reason);
    if (status || (status = consult(store, STEP_COMMITTED, turn, reason)))
        return status;
    /* The engine will take the clock to have been stepped, and not reap for half a lease. */
    if (stops_ticks && self->turns++ == 0) {
        turn->now -= 2 * DAY;
        if (turn->work && turn->work->next_due != STORE_NEVER)
            turn->work->next_due -= 2 * DAY;
    } else if (stops_ticks) {
        still[is_jobs(self->executor)] = true;
    }
    return STORE_OK;
}

static enum store_status
look_up(struct store *store, const char *const *ids, size_t count, bool with_arguments,
        void (*found)(void *context, size_t index, const struct call_row *call), void *context,
        struct async_reason *reason)
{
    struct store *real = real_of(store);
    enum store_status status = consult(store, STEP_READ, NULL, reason);
    looked_up += is_jobs(((struct faulty *)store)->executor) ? (unsigned)count : 0;
    return status ? status
                  : real->kind->look_up(real, ids, count, with_arguments, found, context, reason);
}

static enum store_status count_calls(struct store *store, const struct call_filter *filter,
                                     void (*found)(void *context, const struct call_count *count),
                                     void *context, struct async_reason *reason)
{
    struct store *real = real_of(store);
    enum store_status status = consult(store, STEP_READ, NULL, reason);
    return status ? status : real->kind->count(real, filter, found, context, reason);
}

static int descriptor(struct store *store)
{
    return real_of(store)->kind->descriptor(real_of(store));
}

static unsigned news(struct store *store)
{
    return real_of(store)->kind->news(real_of(store));
}

static enum store_status write_calls(const struct store *store, void *connection,
                                     struct new_call *calls, struct async_reason *reason)
{
    return real_of(store)->kind->write(real_of(store), connection, calls, reason);
}

WRAP(struct store *, async__store_make, const char *address, struct store_options options,
     struct async_reason *reason)
{
    static const struct store_kind kind = {.name = "sqlite",
                                           .free = free_store,
                                           .disconnect = disconnect,
                                           .forget = forget,
                                           .begin = begin,
                                           .turn = take_turn,
                                           .look_up = look_up,
                                           .count = count_calls,
                                           .descriptor = descriptor,
                                           .news = news,
                                           .write = write_calls};
    struct store *real = real_async__store_make(address, options, reason);
    if (!real)
        return NULL;
    struct faulty *self = stores;
    while (self->real)
        self++;
    *self = (struct faulty){.base = {&kind, real->name, stops_ticks ? DAY : real->poll_interval},
                            .real = real,
                            .executor = options.executor};
    return &self->base;
}
